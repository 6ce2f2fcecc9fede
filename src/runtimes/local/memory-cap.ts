import { accessSync, constants, existsSync, mkdirSync, readFileSync, rmdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { memoryBytesOf, type ProcessStat } from '../../base/process-table.ts';

/** A cgroup below which the hub may make one for each sandbox. */
export interface MemoryCgroupParent {
  folder: string;
  limitFile: 'memory.max' | 'memory.limit_in_bytes';
}

function candidateParent(): MemoryCgroupParent | undefined {
  const memberships = readFileSync('/proc/self/cgroup', 'utf8');
  const [, legacy] = /^\d+:memory:(.*)$/m.exec(memberships) ?? [];
  if (legacy) return { folder: join('/sys/fs/cgroup/memory', legacy), limitFile: 'memory.limit_in_bytes' };
  // In cgroup v2, a cgroup with processes cannot pass controllers on, so the hub must be in a leaf beside its sandboxes.
  // systemd arranges that with Delegate=yes and DelegateSubgroup=hub. The unit's ExecStopPost undoes the write below.
  const [, unified = ''] = /^0::(.*)$/m.exec(memberships) ?? [];
  if (basename(unified) !== 'hub') return undefined;
  const folder = join('/sys/fs/cgroup', dirname(unified));
  writeFileSync(join(folder, 'cgroup.subtree_control'), '+memory');
  return { folder, limitFile: 'memory.max' };
}

export function findMemoryCgroupParent(): MemoryCgroupParent | undefined {
  try {
    const parent = candidateParent();
    if (parent) accessSync(parent.folder, constants.W_OK);
    return parent;
  } catch {
    return undefined;
  }
}

type CgroupParent = Pick<MemoryCgroupParent, 'folder'>;

export const cgroupOf = (parent: CgroupParent, browserId: string) => join(parent.folder, `wheelhouse-${browserId}`);

export function setMemoryLimit(parent: MemoryCgroupParent, browserId: string, maxBytes: number): void {
  const folder = cgroupOf(parent, browserId);
  writeFileSync(join(folder, parent.limitFile), String(maxBytes));
  // `memory.max` leaves swap unlimited, so a runaway page would fill it. The file is missing where swap is not counted.
  const swapLimit = join(folder, 'memory.swap.max');
  if (existsSync(swapLimit)) writeFileSync(swapLimit, '0');
}

/** Moves a process that has no children yet into a cgroup of its own. */
export function enterCgroup(parent: MemoryCgroupParent, browserId: string, pid: number, maxBytes: number): void {
  const folder = cgroupOf(parent, browserId);
  mkdirSync(folder, { recursive: true });
  setMemoryLimit(parent, browserId, maxBytes);
  writeFileSync(join(folder, 'cgroup.procs'), String(pid));
}

export function hasCgroup(parent: CgroupParent | undefined, browserId: string): boolean {
  return parent !== undefined && existsSync(cgroupOf(parent, browserId));
}

/** False while the kernel still counts a process in it. */
export function removeCgroup(parent: CgroupParent, browserId: string): boolean {
  try {
    rmdirSync(cgroupOf(parent, browserId));
  } catch {
    // Busy, or never made.
  }
  return !hasCgroup(parent, browserId);
}

/** If the processes together use more than `maxBytes`, the pid of the largest, which is usually a tab. */
export function pickProcessToKill(processes: ProcessStat[], maxBytes: number): number | undefined {
  const sizes = processes.map(({ pid }) => ({ pid, bytes: memoryBytesOf(pid) })).sort((a, b) => b.bytes - a.bytes);
  return sizes.reduce((total, { bytes }) => total + bytes, 0) > maxBytes ? sizes[0]?.pid : undefined;
}
