import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { accessSync, constants, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { getPriority, setPriority } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { cgroupOf, type MemoryCgroupParent } from './memory-cap.ts';

/** A cgroup below which the hub may limit each sandbox's processor time. */
interface CpuCgroupParent {
  folder: string;
  version: 1 | 2;
}

const PERIOD_MICROSECONDS = 100_000;
const NICER_BY = 5;
const NICEST = 19;
/** Below the hub's, for which every browser waits. A third of the default is what five steps of niceness come to. */
const WEIGHT = { 1: ['cpu.shares', '335'], 2: ['cpu.weight', '33'] } as const;

/** In version 2 that is the same cgroup as for memory. In version 1 each controller has a tree of its own. */
export function findCpuCgroupParent(memoryParent: MemoryCgroupParent | undefined): CpuCgroupParent | undefined {
  try {
    if (memoryParent?.limitFile === 'memory.max') {
      writeFileSync(join(memoryParent.folder, 'cgroup.subtree_control'), '+cpu');
      return { folder: memoryParent.folder, version: 2 };
    }
    const [, path] = /^\d+:(?:\w+,)*cpu(?:,\w+)*:(.*)$/m.exec(readFileSync('/proc/self/cgroup', 'utf8')) ?? [];
    if (!path) return undefined;
    const folder = join('/sys/fs/cgroup/cpu', path);
    accessSync(join(folder, 'cpu.cfs_quota_us'), constants.W_OK);
    return { folder, version: 1 };
  } catch {
    return undefined;
  }
}

export function setCpuLimit(parent: CpuCgroupParent, browserId: string, cores: number): void {
  const folder = cgroupOf(parent, browserId);
  const [weightFile, weight] = WEIGHT[parent.version];
  writeFileSync(join(folder, weightFile), weight);
  const quota = Math.round(cores * PERIOD_MICROSECONDS);
  if (parent.version === 2) writeFileSync(join(folder, 'cpu.max'), `${quota} ${PERIOD_MICROSECONDS}`);
  else writeFileSync(join(folder, 'cpu.cfs_quota_us'), String(quota));
}

/** Every sandbox has the same weight, so busy browsers share the processor equally, however many threads each runs. */
function enterCpuCgroup(parent: CpuCgroupParent, browserId: string, pid: number, cores: number): void {
  const folder = cgroupOf(parent, browserId);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'cgroup.procs'), String(pid));
  setCpuLimit(parent, browserId, cores);
}

/** The cores that the hub may use, which the kernel lists like `0-3,8`. */
function allowedCores(): number[] {
  const [, list = ''] = /^Cpus_allowed_list:\s*(.*)$/m.exec(readFileSync('/proc/self/status', 'utf8')) ?? [];
  return list.split(',').flatMap((range) => {
    const [first = 0, last = first] = range.split('-').map(Number);
    return Array.from({ length: last - first + 1 }, (_, index) => first + index);
  });
}

/** The fallback without a cgroup: lower the priority and set the CPU affinity. The browser's id picks the cores. */
async function pinToCores(browserId: string, pid: number, cores: number): Promise<void> {
  setPriority(pid, Math.min(getPriority() + NICER_BY, NICEST));
  const allowed = allowedCores();
  if (Math.ceil(cores) >= allowed.length) return;
  const first = createHash('sha256').update(browserId).digest().readUInt32BE();
  const chosen = Array.from({ length: Math.ceil(cores) }, (_, index) => allowed[(first + index) % allowed.length]);
  await promisify(execFile)('taskset', ['--pid', '--cpu-list', chosen.join(','), String(pid)]);
}

/** Limits a process to `cores`. Call it before the process has children, so that they inherit the limit. */
export async function limitCpu(parent: CpuCgroupParent | undefined, browserId: string, pid: number, cores: number) {
  try {
    if (parent) return enterCpuCgroup(parent, browserId, pid, cores);
  } catch {
    // Version 1 refuses a quota above that of the hub's own cgroup, for one.
  }
  await pinToCores(browserId, pid, cores);
}
