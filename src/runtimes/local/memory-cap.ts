import { accessSync, constants, existsSync, mkdirSync, readFileSync, rmdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { memoryBytesOf, type ProcessStat } from '../../base/process-table.ts';

/** A cgroup below which the hub may make one for each sandbox. */
export interface CgroupHome {
  folder: string;
  limitFile: 'memory.max' | 'memory.limit_in_bytes';
}

function candidateHome(): CgroupHome | undefined {
  const memberships = readFileSync('/proc/self/cgroup', 'utf8');
  const [, legacy] = /^\d+:memory:(.*)$/m.exec(memberships) ?? [];
  if (legacy) return { folder: join('/sys/fs/cgroup/memory', legacy), limitFile: 'memory.limit_in_bytes' };
  // A unified cgroup with processes in it cannot have children, so the hub must be in a leaf beside its sandboxes.
  // systemd arranges that with Delegate=yes and DelegateSubgroup=hub. The unit's ExecStopPost undoes the write below.
  const [, unified = ''] = /^0::(.*)$/m.exec(memberships) ?? [];
  if (basename(unified) !== 'hub') return undefined;
  const folder = join('/sys/fs/cgroup', dirname(unified));
  writeFileSync(join(folder, 'cgroup.subtree_control'), '+memory');
  return { folder, limitFile: 'memory.max' };
}

export function findCgroupHome(): CgroupHome | undefined {
  try {
    const home = candidateHome();
    if (home) accessSync(home.folder, constants.W_OK);
    return home;
  } catch {
    return undefined;
  }
}

type AnyHome = Pick<CgroupHome, 'folder'>;

export const cgroupOf = (home: AnyHome, browserId: string) => join(home.folder, `wheelhouse-${browserId}`);

export function setMemoryLimit(home: CgroupHome, browserId: string, maxBytes: number): void {
  const folder = cgroupOf(home, browserId);
  writeFileSync(join(folder, home.limitFile), String(maxBytes));
  // `memory.max` leaves swap unlimited, so a runaway page would fill it. The file is missing where swap is not counted.
  const swapLimit = join(folder, 'memory.swap.max');
  if (existsSync(swapLimit)) writeFileSync(swapLimit, '0');
}

/** Moves a process that has no children yet into a cgroup of its own. */
export function enterCgroup(home: CgroupHome, browserId: string, pid: number, maxBytes: number): void {
  const folder = cgroupOf(home, browserId);
  mkdirSync(folder, { recursive: true });
  setMemoryLimit(home, browserId, maxBytes);
  writeFileSync(join(folder, 'cgroup.procs'), String(pid));
}

export function hasCgroup(home: AnyHome | undefined, browserId: string): boolean {
  return home !== undefined && existsSync(cgroupOf(home, browserId));
}

/** False while the kernel still counts a process in it. */
export function removeCgroup(home: AnyHome, browserId: string): boolean {
  try {
    rmdirSync(cgroupOf(home, browserId));
  } catch {
    // Busy, or never made.
  }
  return !hasCgroup(home, browserId);
}

/** The watchdog's choice where there is no cgroup: the largest process, as the kernel would choose. Mostly a tab. */
export function processOverCap(processes: ProcessStat[], maxBytes: number): number | undefined {
  const sizes = processes.map(({ pid }) => ({ pid, bytes: memoryBytesOf(pid) })).sort((a, b) => b.bytes - a.bytes);
  return sizes.reduce((total, { bytes }) => total + bytes, 0) > maxBytes ? sizes[0]?.pid : undefined;
}
