import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { accessSync, constants, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { getPriority, setPriority } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { type CgroupHome, cgroupOf } from './memory-cap.ts';

/** A cgroup below which the hub may limit each sandbox's processor time. */
interface CpuCgroupHome {
  folder: string;
  version: 1 | 2;
}

const PERIOD_MICROSECONDS = 100_000;
const NICER_BY = 5;
const NICEST = 19;

/** In version 2 that is the same cgroup as for memory. In version 1 each controller has a tree of its own. */
export function findCpuCgroupHome(memoryHome: CgroupHome | undefined): CpuCgroupHome | undefined {
  try {
    if (memoryHome?.limitFile === 'memory.max') {
      writeFileSync(join(memoryHome.folder, 'cgroup.subtree_control'), '+cpu');
      return { folder: memoryHome.folder, version: 2 };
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

export function setCpuLimit(home: CpuCgroupHome, browserId: string, cores: number): void {
  const folder = cgroupOf(home, browserId);
  const quota = Math.round(cores * PERIOD_MICROSECONDS);
  if (home.version === 2) writeFileSync(join(folder, 'cpu.max'), `${quota} ${PERIOD_MICROSECONDS}`);
  else writeFileSync(join(folder, 'cpu.cfs_quota_us'), String(quota));
}

/** Every cgroup has the same weight, so busy browsers share the processor equally, however many threads each runs. */
function enterCpuCgroup(home: CpuCgroupHome, browserId: string, pid: number, cores: number): void {
  const folder = cgroupOf(home, browserId);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'cgroup.procs'), String(pid));
  setCpuLimit(home, browserId, cores);
}

/** The cores that the hub may use, which the kernel lists like `0-3,8`. */
function allowedCores(): number[] {
  const [, list = ''] = /^Cpus_allowed_list:\s*(.*)$/m.exec(readFileSync('/proc/self/status', 'utf8')) ?? [];
  return list.split(',').flatMap((range) => {
    const [first = 0, last = first] = range.split('-').map(Number);
    return Array.from({ length: last - first + 1 }, (_, index) => first + index);
  });
}

/** What any user may do: run below the hub's priority, and on only so many cores. The id spreads browsers over them. */
async function pinToCores(browserId: string, pid: number, cores: number): Promise<void> {
  setPriority(pid, Math.min(getPriority() + NICER_BY, NICEST));
  const allowed = allowedCores();
  if (Math.ceil(cores) >= allowed.length) return;
  const first = createHash('sha256').update(browserId).digest().readUInt32BE();
  const chosen = Array.from({ length: Math.ceil(cores) }, (_, index) => allowed[(first + index) % allowed.length]);
  await promisify(execFile)('taskset', ['--pid', '--cpu-list', chosen.join(','), String(pid)]);
}

/** Holds a process that has no children yet, and so all that it starts, to `cores`. */
export async function limitCpu(home: CpuCgroupHome | undefined, browserId: string, pid: number, cores: number) {
  try {
    if (home) return enterCpuCgroup(home, browserId, pid, cores);
  } catch {
    // Version 1 refuses a quota above that of the hub's own cgroup, for one.
  }
  await pinToCores(browserId, pid, cores);
}
