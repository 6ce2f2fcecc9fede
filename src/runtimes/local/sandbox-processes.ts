import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { z } from 'zod';
import { systemCodeOf, WheelhouseError } from '../../base/errors.ts';
import { familyOf, listProcesses, type ProcessStat, readProcFile, statOf } from '../../base/process-table.ts';
import { pause } from '../../base/waiting.ts';
import type { SandboxFolder } from './sandbox-folder.ts';

// A sandbox's pid file, kept where no sandbox can write. The start time guards against pid reuse.
const recordSchema = z.object({ generation: z.number(), bootId: z.string(), pid: z.number(), startTicks: z.number() });
type SandboxRecord = z.infer<typeof recordSchema>;

// Bubblewrap's first child starts within moments of it; another process that reuses the pid starts far later.
const INIT_WITHIN_TICKS = 3000;
const STOP_TIMEOUT_MS = 20_000;

const currentBootId = () => readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim();

function readIfThere(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch (error) {
    if (systemCodeOf(error) === 'ENOENT' || systemCodeOf(error) === 'ENOTDIR') return '';
    throw error;
  }
}

export function writeRecord(folder: SandboxFolder, generation: number, pid: number): void {
  const record: SandboxRecord = { generation, bootId: currentBootId(), pid, startTicks: statOf(pid)?.startTicks ?? 0 };
  writeFileSync(`${folder.record}.new`, JSON.stringify(record));
  renameSync(`${folder.record}.new`, folder.record);
}

function readRecord(folder: SandboxFolder): SandboxRecord | undefined {
  // An empty file is what a power cut leaves, and no sandbox survives that.
  const text = readIfThere(folder.record);
  const record = text ? recordSchema.parse(JSON.parse(text)) : undefined;
  return record?.bootId === currentBootId() ? record : undefined;
}

/** Bubblewrap and the sandbox's pid 1, where still running. Pid 1 can outlive bubblewrap, and killing it kills the rest. */
function runningRootProcesses(folder: SandboxFolder, record: SandboxRecord): ProcessStat[] {
  const launcher = statOf(record.pid);
  const [, initPid] = /"child-pid":\s*(\d+)/.exec(readIfThere(folder.info)) ?? [];
  const init = initPid ? statOf(Number(initPid)) : undefined;
  const lag = (init?.startTicks ?? -1) - record.startTicks;
  return [
    ...(launcher?.startTicks === record.startTicks ? [launcher] : []),
    ...(init && lag >= 0 && lag < INIT_WITHIN_TICKS && innerPidOf(init.pid) === 1 ? [init] : []),
  ].filter(({ state }) => state !== 'Z');
}

/** A process's pid inside the sandbox's pid namespace. */
export function innerPidOf(pid: number): number | undefined {
  const levels = (of: number) => /^NSpid:\s*(.*)$/m.exec(readProcFile(of, 'status') ?? '')?.[1]?.split(/\s+/) ?? [];
  const inner = levels(pid)[levels(process.pid).length];
  return inner === undefined ? undefined : Number(inner);
}

/** The generation of the folder's sandbox, if one is alive. */
export function runningGeneration(folder: SandboxFolder): number | undefined {
  const record = readRecord(folder);
  return record && runningRootProcesses(folder, record).length > 0 ? record.generation : undefined;
}

export function processesOf(folder: SandboxFolder, all = listProcesses()): ProcessStat[] {
  const record = readRecord(folder);
  const [root] = record ? runningRootProcesses(folder, record) : [];
  return root ? familyOf(root.pid, all) : [];
}

/** The variable that every process of a sandbox inherits. */
export function markerEnv(folder: SandboxFolder): Record<string, string> {
  return { SANDBOX_OF: basename(folder.root) };
}

function hasMarkerEnv(pid: number, folder: SandboxFolder): boolean {
  return (
    readProcFile(pid, 'environ')
      ?.split('\0')
      .includes(`SANDBOX_OF=${basename(folder.root)}`) ?? false
  );
}

export function kill(pid: number): void {
  try {
    process.kill(pid, 'SIGKILL');
  } catch (error) {
    if (systemCodeOf(error) !== 'ESRCH') throw error;
  }
}

/** Resolves once nothing of the folder's sandbox is alive. */
export async function killSandbox(folder: SandboxFolder): Promise<void> {
  const record = readRecord(folder);
  if (!record) return;
  // Without a pid namespace, a dead worker's orphans are found by session id. Ids are reused, so each must also
  // have the sandbox's marker variable.
  const all = listProcesses();
  const orphans = all.filter(({ pid, sessionId }) => sessionId === record.pid && hasMarkerEnv(pid, folder));
  let left = [...processesOf(folder, all), ...orphans];
  const giveUpAt = Date.now() + STOP_TIMEOUT_MS;
  while (left.length > 0) {
    if (Date.now() > giveUpAt) {
      throw new WheelhouseError('unavailable', `The browser's old sandbox (pid ${left[0]?.pid}) does not end.`, {
        next: 'It is probably stuck on a disk. Its profile cannot start again until it has gone.',
      });
    }
    for (const { pid } of left) kill(pid);
    await pause(5);
    left = [
      ...left,
      ...runningRootProcesses(folder, record).filter(({ pid }) => !left.some((known) => known.pid === pid)),
    ].filter(({ pid, startTicks }) => {
      const now = statOf(pid);
      return now?.startTicks === startTicks && now.state !== 'Z';
    });
  }
}
