import { existsSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { familyOf, listProcesses, readProcFile } from '../../src/base/process-table.ts';
import { findCpuCgroupParent } from '../../src/runtimes/local/cpu-share.ts';
import { findMemoryCgroupParent } from '../../src/runtimes/local/memory-cap.ts';

const PARTS = [
  ['renderer', /--type=renderer/],
  ['network', /--utility-sub-type=network/],
  ['helper', /--type=|crashpad/],
  ['chromium', /--remote-debugging-pipe/],
  ['display', /^Xtigervnc/],
  ['window manager', /^openbox/],
  ['worker', /^\S*node \S*worker\.mjs/],
  ['bubblewrap', /^\S*bwrap /],
];

function partOf(pid) {
  const command = (readProcFile(pid, 'cmdline') ?? '').replaceAll('\0', ' ');
  return PARTS.find(([, pattern]) => pattern.test(command))?.[0] ?? command;
}

/** The living processes of one browser. They are found by what they inherit, and not by the hub's own records. */
export function processesOf(browserId) {
  const all = listProcesses().filter(({ state }) => state !== 'Z');
  const marked = all.filter(({ pid }) => readProcFile(pid, 'environ')?.includes(`SANDBOX_OF=${browserId}\0`));
  // Chromium writes its titles over its environment.
  const family = new Set(marked.flatMap(({ pid }) => familyOf(pid, all)));
  return [...family].map((process) => ({ ...process, part: partOf(process.pid) }));
}

/** What a process holds open besides TCP connections, which clients and their pools keep as they please. */
export function descriptorsOf(pid) {
  const tcp = readFileSync(`/proc/${pid}/net/tcp`, 'utf8').split('\n');
  const connections = new Set(tcp.map((line) => `socket:[${line.trim().split(/\s+/)[9]}]`));
  return readdirSync(`/proc/${pid}/fd`)
    .flatMap((number) => {
      try {
        return readlinkSync(`/proc/${pid}/fd/${number}`);
      } catch {
        return [];
      }
    })
    .filter((target) => !connections.has(target))
    .map((target) => target.replace(/:\[\d+\]$/, ''))
    .sort();
}

/** Everything below a folder but folders. */
export const filesBelow = (folder, prefix = '') =>
  (existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : [])
    .flatMap((entry) =>
      entry.isDirectory() ? filesBelow(join(folder, entry.name), `${prefix}${entry.name}/`) : prefix + entry.name,
    )
    .sort();

export function cgroupsOf(browserId) {
  const home = findMemoryCgroupParent();
  const names = [home, findCpuCgroupParent(home)].flatMap((each) => (each ? readdirSync(each.folder) : []));
  return names.filter((name) => name.includes(browserId));
}
