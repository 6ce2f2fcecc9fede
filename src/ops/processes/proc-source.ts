import { readdir, readFile, readlink } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { parseStat, TICKS_PER_SECOND } from '../../base/process-table.ts';
import { shorten } from '../../base/text.ts';
import { MAX_COMMAND_LINE, type ProcessInfo, type ProcessSource, readUserNames } from './process-source.ts';

const KERNEL_NAME_LENGTH = 15;
const MAX_PATHS = 50;
const READ_AT_ONCE = 32;

const STATES: Record<string, string> = {
  R: 'running',
  S: 'sleeping',
  D: 'waiting',
  I: 'idle',
  T: 'stopped',
  t: 'stopped',
  Z: 'zombie',
};

export const stateName = (letter: string) => STATES[letter] ?? letter;

interface ProcFiles {
  stat: string;
  status: string;
  cmdline: string;
}

function parseProcess(pid: number, files: ProcFiles, bootSeconds: number): Omit<ProcessInfo, 'user'> | undefined {
  const stat = parseStat(files.stat);
  const status = (pattern: RegExp) => Number(pattern.exec(files.status)?.[1]);
  const uid = status(/^Uid:\s+\d+\s+(\d+)/m);
  if (!stat || Number.isNaN(uid)) return undefined;
  // A thread has a folder too, and a signal to its id would reach its whole process.
  if (status(/^Tgid:\s+(\d+)/m) !== pid) return undefined;

  const argv = shorten(files.cmdline, MAX_COMMAND_LINE).split('\0');
  while (argv.at(-1) === '') argv.pop();
  const program = basename(argv[0] ?? '');
  const { name, userTicks, systemTicks } = stat;
  return {
    pid,
    ppid: stat.parentPid,
    uid,
    name: name.length === KERNEL_NAME_LENGTH && program.startsWith(name) && !/\s/.test(program) ? program : name,
    argv,
    state: stateName(stat.state),
    threads: stat.threads,
    cpuTimes: {
      total_seconds: (userTicks + systemTicks) / TICKS_PER_SECOND,
      user_seconds: userTicks / TICKS_PER_SECOND,
      system_seconds: systemTicks / TICKS_PER_SECOND,
    },
    memoryBytes: (status(/^VmRSS:\s+(\d+)/m) || 0) * 1024,
    startTime: bootSeconds * 1000 + (stat.startTicks * 1000) / TICKS_PER_SECOND,
  };
}

/** Undefined where `root` is not Linux's /proc. A process's environment is never opened. */
export async function openProc(root = '/proc'): Promise<ProcessSource | undefined> {
  const bootSeconds = Number(/^btime (\d+)/m.exec(await readFile(join(root, 'stat'), 'utf8').catch(() => ''))?.[1]);
  if (!bootSeconds) return undefined;
  const users = await readUserNames();

  async function one(pid: number): Promise<ProcessInfo | undefined> {
    const read = (file: string) => readFile(join(root, String(pid), file), 'utf8');
    const files = await Promise.all([read('stat'), read('status'), read('cmdline')]).catch(() => undefined);
    const facts = files && parseProcess(pid, { stat: files[0], status: files[1], cmdline: files[2] }, bootSeconds);
    return facts && { ...facts, user: users.get(facts.uid) ?? String(facts.uid) };
  }

  return {
    one,

    async all(signal) {
      const pids = (await readdir(root)).filter((name) => /^\d+$/.test(name)).map(Number);
      const found = [];
      for (let start = 0; start < pids.length; start += READ_AT_ONCE) {
        signal.throwIfAborted();
        found.push(...(await Promise.all(pids.slice(start, start + READ_AT_ONCE).map(one))));
      }
      return found.filter((facts) => facts !== undefined);
    },

    async openFiles(pid) {
      const folder = join(root, String(pid), 'fd');
      const descriptors = await readdir(folder).catch(() => undefined);
      if (!descriptors) return null;
      const first = descriptors.sort((a, b) => Number(a) - Number(b)).slice(0, MAX_PATHS);
      const paths = await Promise.all(first.map((name) => readlink(join(folder, name)).catch(() => '')));
      return { count: descriptors.length, paths: paths.filter(Boolean) };
    },
  };
}
