import { readdirSync, readFileSync } from 'node:fs';

export interface ProcessStat {
  pid: number;
  parentPid: number;
  sessionId: number;
  /** One letter: Z is dead but not yet reaped, T is stopped. */
  state: string;
  /** In clock ticks since boot. With the pid, it names one process for good. */
  startTicks: number;
  cpuTicks: number;
}

/** Undefined when the process has gone, which can happen between any two reads. */
export function readProcFile(pid: number, name: string): string | undefined {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'utf8');
  } catch {
    return undefined;
  }
}

export function statOf(pid: number): ProcessStat | undefined {
  const line = readProcFile(pid, 'stat');
  if (!line) return undefined;
  // The name before these fields may itself hold spaces and brackets.
  const fields = line.slice(line.lastIndexOf(')') + 2).split(' ');
  return {
    pid,
    state: fields[0] ?? '',
    parentPid: Number(fields[1]),
    sessionId: Number(fields[3]),
    cpuTicks: Number(fields[11]) + Number(fields[12]),
    startTicks: Number(fields[19]),
  };
}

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
