import { readdirSync, readFileSync } from 'node:fs';

/** USER_HZ, which is 100 on every architecture that Node supports. */
export const TICKS_PER_SECOND = 100;

export interface ProcessStat {
  pid: number;
  /** As the kernel keeps it: the first 15 bytes. */
  name: string;
  parentPid: number;
  sessionId: number;
  /** One letter: Z is dead but not yet reaped, T is stopped. */
  state: string;
  /** In clock ticks since boot. Together with the pid it identifies a process, even after pids are reused. */
  startTicks: number;
  userTicks: number;
  systemTicks: number;
  threads: number;
}

/** Undefined when the process has gone, which can happen between any two reads. */
export function readProcFile(pid: number, name: string): string | undefined {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'utf8');
  } catch {
    return undefined;
  }
}

/** The text of /proc/PID/stat. Undefined if it is cut short or malformed. */
export function parseStat(text: string): ProcessStat | undefined {
  // The name may hold spaces, brackets and line breaks, so the fields are counted from the last bracket.
  const [, pid, name, rest] = /^(\d+) \((.*)\) ([A-Za-z] .*)$/s.exec(text) ?? [];
  if (name === undefined || rest === undefined) return undefined;
  const fields = rest.split(' ');
  // Numbered as in proc(5), where the state is field 3.
  const field = (number: number) => Number.parseInt(fields[number - 3] ?? '', 10);
  const numbers = {
    pid: Number(pid),
    parentPid: field(4),
    sessionId: field(6),
    userTicks: field(14),
    systemTicks: field(15),
    threads: field(20),
    startTicks: field(22),
  };
  return Object.values(numbers).some(Number.isNaN) ? undefined : { ...numbers, name, state: rest.charAt(0) };
}

export const statOf = (pid: number) => parseStat(readProcFile(pid, 'stat') ?? '');

/** The processor time that it has used. None for a process that has gone. */
export const cpuTicksOf = (stat: ProcessStat | undefined) => (stat ? stat.userTicks + stat.systemTicks : 0);

export function listProcesses(): ProcessStat[] {
  return readdirSync('/proc').flatMap((name) => (/^\d+$/.test(name) ? (statOf(Number(name)) ?? []) : []));
}

/** The process `pid` and all that descend from it, parents first. */
export function familyOf(pid: number, processes: ProcessStat[]): ProcessStat[] {
  const family = processes.filter((process) => process.pid === pid);
  for (const member of family) family.push(...processes.filter((process) => process.parentPid === member.pid));
  return family;
}

/** The memory that ending the process would free, or nearly: it leaves out mapped files. */
export function memoryBytesOf(pid: number): number {
  const status = readProcFile(pid, 'status') ?? '';
  const kilobytes = [...status.matchAll(/^Rss(?:Anon|Shmem):\s+(\d+)/gm)].map((match) => Number(match[1]));
  return kilobytes.reduce((sum, value) => sum + value, 0) * 1024;
}
