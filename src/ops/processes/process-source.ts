import { readFile } from 'node:fs/promises';
import type { ProcessDetails } from '../../protocol/ops-replies.ts';

/** With the list of open files, it still fits one reply. */
export const MAX_COMMAND_LINE = 16_000;

export interface ProcessInfo {
  pid: number;
  ppid: number;
  /** The effective user. */
  uid: number;
  user: string;
  name: string;
  /** Not masked. */
  argv: string[];
  state: string;
  threads: number | null;
  cpuTimes: ProcessDetails['cpu_times'];
  /** Given by a source whose CPU times are too coarse to sample. */
  cpuPercent?: number;
  memoryBytes: number;
  /** Milliseconds since 1970. With the pid, it tells a process from a later one that reuses the number. */
  startTime: number;
}

/** Reads the machine's processes, from /proc or through ps. One that vanishes while being read is left out. */
export interface ProcessSource {
  all(signal: AbortSignal): Promise<ProcessInfo[]>;
  one(pid: number, signal: AbortSignal): Promise<ProcessInfo | undefined>;
  openFiles(pid: number): Promise<ProcessDetails['open_files']>;
}

/** Local accounts by id. Those of a directory service stay numbers. */
export async function readUserNames(passwd = '/etc/passwd'): Promise<Map<number, string>> {
  const text = await readFile(passwd, 'utf8').catch(() => '');
  const entries = Array.from(
    text.matchAll(/^([^:\n]+):[^:\n]*:(\d+):/gm),
    ([, name = '', uid]) => [Number(uid), name] as const,
  );
  // Of two names for one id, the first counts.
  return new Map(entries.reverse());
}
