import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, mkdirSync, openSync } from 'node:fs';
import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { systemCodeOf } from '../../base/errors.ts';
import type { Logger } from '../../base/logger.ts';
import { listProcesses } from '../../base/process-table.ts';
import { pause } from '../../base/waiting.ts';
import { createEgressSockets } from '../egress-sockets.ts';
import type { EgressHandler, Runtime, SandboxSpec } from '../runtime.ts';
import { lastLines, trimLog } from '../sandbox-log.ts';
import { dialSocket } from '../unix-sockets.ts';
import { checkLocalRuntime } from './checks.ts';
import { findCpuCgroupParent, limitCpu, setCpuLimit } from './cpu-share.ts';
import { describeIsolation } from './isolation.ts';
import { type LocalSettings, planLaunch, sandboxUid } from './launch-plan.ts';
import {
  enterCgroup,
  findMemoryCgroupParent,
  hasCgroup,
  pickProcessToKill,
  removeCgroup,
  setMemoryLimit,
} from './memory-cap.ts';
import { prepareFolder, removeStagedUploads, sandboxFolder } from './sandbox-folder.ts';
import {
  innerPidOf,
  kill,
  killSandbox,
  markerEnv,
  processesOf,
  runningGeneration,
  writeRecord,
} from './sandbox-processes.ts';

interface LocalRuntimeDeps {
  settings: LocalSettings;
  logger: Logger;
  onEgress: EgressHandler;
}

const WATCH_EVERY_MS = 2000;

/** A bubblewrap sandbox for each browser, on the hub's own machine. */
export function createLocalRuntime({ settings, logger, onEgress }: LocalRuntimeDeps): Runtime {
  const browsersFolder = join(settings.data_dir, 'browsers');
  const folderOf = (browserId: string) => sandboxFolder(browsersFolder, browserId);
  const cgroups = findMemoryCgroupParent();
  const cpuCgroups = findCpuCgroupParent(cgroups);
  const maxBytes = settings.browser.max_memory;
  const egress = createEgressSockets((browserId) => folderOf(browserId).egressSocket, onEgress);
  /** Sandboxes whose cgroup has counted their memory from the start. The watchdog measures all others. */
  const cappedByKernel = new Set<string>();

  async function stop(browserId: string): Promise<void> {
    const folder = folderOf(browserId);
    await killSandbox(folder);
    egress.close(browserId);
    cappedByKernel.delete(browserId);
    removeStagedUploads(folder);
    for (const path of [folder.record, folder.info, folder.sockets]) await rm(path, { recursive: true, force: true });
    for (const parent of [cgroups, cpuCgroups]) {
      for (let tries = 0; parent && !removeCgroup(parent, browserId) && tries < 100; tries += 1) await pause(10);
    }
  }

  async function start(spec: SandboxSpec): Promise<void> {
    const { browserId } = spec;
    const folder = folderOf(browserId);
    if (runningGeneration(folder) === spec.generation) return adopt(browserId);
    const plan = planLaunch(settings, folder, spec);
    await stop(browserId);
    mkdirSync(folder.root, { recursive: true, mode: 0o700 });
    prepareFolder(folder, plan.workerSpec, sandboxUid(settings));
    await egress.open(browserId);

    const [program = '', ...args] = plan.command;
    const log = openSync(folder.log, 'a', 0o600);
    const info = openSync(folder.info, 'w', 0o600);
    const env = { ...plan.env, ...markerEnv(folder) };
    // Detached, so that it outlives the hub and a Ctrl-C at the hub's terminal.
    const child = spawn(program, args, { cwd: folder.root, env, detached: true, stdio: ['pipe', log, log, info] });
    for (const descriptor of [log, info]) closeSync(descriptor);
    child.unref();
    child.stdin?.on('error', () => undefined);
    await once(child, 'spawn');
    try {
      writeRecord(folder, spec.generation, child.pid ?? 0);
      if (cgroups) {
        enterCgroup(cgroups, browserId, child.pid ?? 0, maxBytes);
        cappedByKernel.add(browserId);
      }
      if (child.pid) await limitCpu(cpuCgroups, browserId, child.pid, settings.browser.max_cpus);
      child.stdin?.write('go\n');
    } finally {
      child.stdin?.end();
    }
  }

  /**
   * Under systemd, cgroup v2 controllers are off between two hubs (see deploy/wheelhouse.service). A sandbox's cgroup
   * comes back with no limits, and counts only the memory that it takes from then on.
   */
  function restoreLimits(browserId: string): void {
    if (!cgroups || !hasCgroup(cgroups, browserId)) return;
    if (cgroups.limitFile !== 'memory.max') return void cappedByKernel.add(browserId);
    try {
      setMemoryLimit(cgroups, browserId, maxBytes);
      if (cpuCgroups) setCpuLimit(cpuCgroups, browserId, settings.browser.max_cpus);
    } catch (error) {
      // No reason to restart the browser: the watchdog still limits its memory.
      logger.warn({ err: error, browser_id: browserId }, "A browser's cgroup limits could not be set again");
    }
  }

  async function adopt(browserId: string): Promise<void> {
    if (!egress.browserIds().includes(browserId)) restoreLimits(browserId);
    await egress.open(browserId);
  }

  async function watch(): Promise<void> {
    const uncapped = egress.browserIds().filter((browserId) => !cappedByKernel.has(browserId));
    const all = uncapped.length > 0 ? listProcesses() : [];
    for (const browserId of uncapped) {
      const pid = pickProcessToKill(processesOf(folderOf(browserId), all), maxBytes);
      if (pid === undefined) continue;
      logger.warn({ browser_id: browserId, pid }, 'A browser is over browser.max_memory; ending its largest process');
      kill(pid);
    }
    for (const browserId of egress.browserIds()) await trimLog(folderOf(browserId).log);
  }

  const watchdog = setInterval(() => {
    watch().catch((error) => logger.error({ err: error }, 'The sandbox watchdog failed'));
  }, WATCH_EVERY_MS).unref();

  return {
    check: () => checkLocalRuntime(settings),
    isolation: async () =>
      describeIsolation(settings, { memory: cgroups !== undefined, cpu: cpuCgroups !== undefined }),
    start,
    adopt,
    stop,
    async list() {
      const browserIds = await readdir(browsersFolder).catch((error) => {
        if (systemCodeOf(error) === 'ENOENT') return [];
        throw error;
      });
      return browserIds.flatMap((browserId) => {
        const generation = runningGeneration(folderOf(browserId));
        return generation === undefined ? [] : [{ browserId, generation }];
      });
    },
    isAlive: async (browserId) => runningGeneration(folderOf(browserId)) !== undefined,
    async destroy(browserId) {
      await stop(browserId);
      await rm(folderOf(browserId).root, { recursive: true, force: true });
    },
    dial: (browserId, channel) => dialSocket(join(folderOf(browserId).sockets, `${channel}.sock`)),
    logs: (browserId, lines) => lastLines(folderOf(browserId).log, lines),
    async hostPids(browserId) {
      const pids = processesOf(folderOf(browserId)).map(({ pid }) => pid);
      return new Map(pids.map((pid) => [settings.isolation === 'none' ? pid : (innerPidOf(pid) ?? 0), pid]));
    },
    async close() {
      clearInterval(watchdog);
      egress.closeAll();
    },
  };
}
