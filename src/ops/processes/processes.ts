import { shorten } from '../../base/text.ts';
import { pause } from '../../base/waiting.ts';
import type { ProcessSettings } from '../../config/sections/ops.ts';
import type { ProcessDetails, ProcessSummary } from '../../protocol/ops-replies.ts';
import { matchesGlob } from '../allowlist.ts';
import { maskArguments } from '../mask-secrets.ts';
import { checkProcess, checkSignal, isProcessAllowed, type SignalRequest } from './process-rules.ts';
import type { ProcessInfo, ProcessSource } from './process-source.ts';

interface ProcessFilter {
  name?: string;
  user?: string;
  pids?: number[];
  pid_min?: number;
  pid_max?: number;
}

/** An average over a process's life would hide the one that is busy now, so CPU time is read twice. */
const SAMPLE_MS = 200;
const EXIT_WAIT_MS = 500;

export function commandLine({ argv, name }: ProcessInfo): string {
  return argv.length > 0 ? maskArguments(argv).join(' ') : `[${name}]`;
}

function matches(facts: ProcessInfo, { name, user, pids, pid_min = 0, pid_max = Infinity }: ProcessFilter): boolean {
  return (
    (name === undefined || matchesGlob(name, facts.name)) &&
    (user === undefined || user === facts.user || user === String(facts.uid)) &&
    (pids === undefined || pids.includes(facts.pid)) &&
    facts.pid >= pid_min &&
    facts.pid <= pid_max
  );
}

/** Reads the processes that the allowlists permit. The hub and the ops agent each have one, from their own settings. */
export function createProcesses(settings: ProcessSettings, source: ProcessSource) {
  /** Those that end meanwhile are left out. */
  async function sample(read: () => Promise<ProcessInfo[]>, signal: AbortSignal) {
    const startedAt = performance.now();
    const earlier = await read();
    if (earlier.every((facts) => facts.cpuPercent !== undefined)) return earlier;
    await pause(SAMPLE_MS, signal);
    const seconds = (performance.now() - startedAt) / 1000;
    const before = new Map(earlier.map((facts) => [`${facts.pid}@${facts.startTime}`, facts.cpuTimes.total_seconds]));
    return (await read()).map((facts) => {
      const total = facts.cpuTimes.total_seconds;
      const used = total - (before.get(`${facts.pid}@${facts.startTime}`) ?? total);
      return { ...facts, cpuPercent: Math.round((used / seconds) * 100) };
    });
  }

  function summarize(facts: ProcessInfo): ProcessSummary {
    return {
      pid: facts.pid,
      ppid: facts.ppid,
      user: facts.user,
      name: facts.name,
      command: shorten(commandLine(facts), 200),
      cpu_percent: facts.cpuPercent ?? 0,
      memory_bytes: facts.memoryBytes,
      start_time: facts.startTime,
    };
  }

  return {
    /** In the order of their pids. */
    async list(filter: ProcessFilter, signal: AbortSignal): Promise<ProcessSummary[]> {
      const read = async () =>
        (await source.all(signal)).filter((facts) => isProcessAllowed(settings, facts) && matches(facts, filter));
      return (await sample(read, signal)).map(summarize).sort((a, b) => a.pid - b.pid);
    },

    async details(pid: number, signal: AbortSignal): Promise<ProcessDetails> {
      const [sampled] = await sample(async () => [checkProcess(settings, pid, await source.one(pid, signal))], signal);
      const facts = checkProcess(settings, pid, sampled);
      const files = await source.openFiles(pid);
      return {
        ...summarize(facts),
        command_line: commandLine(facts),
        state: facts.state,
        threads: facts.threads,
        cpu_times: facts.cpuTimes,
        open_files: files && { ...files, paths: files.paths.map((path) => shorten(path, 200)) },
      };
    },

    /** Whether the process has ended, or does so within a moment. */
    async ends({ pid, startTime }: ProcessInfo, signal: AbortSignal): Promise<boolean> {
      for (const until = Date.now() + EXIT_WAIT_MS; ; await pause(25, signal)) {
        const now = await source.one(pid, signal);
        if (now?.startTime !== startTime || now.state === 'zombie') return true;
        if (Date.now() >= until) return false;
      }
    },

    /** The process, if every rule allows the signal. */
    async resolve(request: SignalRequest, signal: AbortSignal, hubPid = process.pid): Promise<ProcessInfo> {
      return checkSignal(settings, request, await source.one(request.pid, signal), [process.pid, hubPid]);
    },
  };
}
