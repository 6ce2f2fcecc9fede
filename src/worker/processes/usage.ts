import {
  cpuTicksOf,
  familyOf,
  listProcesses,
  memoryBytesOf,
  type ProcessStat,
  TICKS_PER_SECOND,
} from '../../base/process-table.ts';
import { pause } from '../../base/waiting.ts';
import type { Part } from '../../protocol/commands/processes.ts';

const SAMPLE_MS = 250;

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

function membersOf(part: Part, processes: ProcessStat[]): ProcessStat[] {
  const family = part.pid === null ? [] : familyOf(part.pid, processes);
  // The other processes are the worker's children, and have their own rows.
  return part.name === 'worker' ? family.slice(0, 1) : family;
}

/** Fills in each process's memory, and its CPU over a short sample, children included. */
export async function withUsage(parts: Part[]): Promise<Part[]> {
  const before = new Map(listProcesses().map((process) => [process.pid, cpuTicksOf(process)]));
  const startedAt = performance.now();
  await pause(SAMPLE_MS);
  const after = listProcesses();
  const seconds = (performance.now() - startedAt) / 1000;
  return parts.map((part) => {
    const members = membersOf(part, after);
    if (members.length === 0) return part;
    const ticks = sum(members.map((member) => cpuTicksOf(member) - (before.get(member.pid) ?? 0)));
    return {
      ...part,
      memory_bytes: sum(members.map(({ pid }) => memoryBytesOf(pid))),
      cpu_percent: Math.round((ticks / TICKS_PER_SECOND / seconds) * 100),
    };
  });
}
