import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { createEngine, ifMissing } from '../../base/docker-engine.ts';
import { newId } from '../../base/ids.ts';
import { readOrCreateKey } from '../../base/key-file.ts';
import { writeBootFiles } from '../boot-files.ts';
import { createEgressSockets } from '../egress-sockets.ts';
import { workerSpecInImage } from '../image.ts';
import type { EgressHandler, Runtime, SandboxSpec } from '../runtime.ts';
import { keepLog, lastLines } from '../sandbox-log.ts';
import { dialSocket } from '../unix-sockets.ts';
import { checkDockerRuntime } from './checks.ts';
import { browserContainer, containerName, profileVolume } from './container-config.ts';
import { containerLogs, createContainer, findContainer, listRunning, removeContainer } from './containers.ts';
import { readEngineInfo } from './engine-info.ts';
import { describeIsolation } from './isolation.ts';
import {
  containerUid,
  type DockerSettings,
  recreateSocketsFolder,
  sharedFolder,
  sharingWith,
} from './shared-folder.ts';

/** A container for each browser, on one Docker engine. */
export function createDockerRuntime(settings: DockerSettings, onEgress: EgressHandler): Runtime {
  const engine = createEngine(settings.docker.host);
  const folderOf = (browserId: string) => sharedFolder(settings, browserId);
  const egress = createEgressSockets((browserId) => join(folderOf(browserId).boot, 'egress.sock'), onEgress);

  let knownId: string | undefined;
  /**
   * The label that tells this data folder's containers from those of other hubs on the engine. No backup holds it, so
   * that a restored copy cannot take the original's browsers for orphans.
   */
  function hubId(): string {
    // Made at first use, since a check must leave the data folder as it is.
    knownId ??= readOrCreateKey(join(settings.data_dir, 'docker-hub-id'), () => newId('hub'));
    return knownId;
  }
  const find = (browserId: string) => findContainer(engine, hubId(), browserId);

  async function stop(browserId: string): Promise<void> {
    const container = await find(browserId);
    if (container) {
      await keepLog(folderOf(browserId).log, (lines) => containerLogs(engine, container.id, lines));
      await removeContainer(engine, container.id);
    }
    egress.close(browserId);
  }

  async function start(spec: SandboxSpec): Promise<void> {
    const { browserId, generation } = spec;
    const existing = await find(browserId);
    if (existing?.running && existing.generation === generation) return egress.open(browserId);
    await stop(browserId);

    const engineInfo = await readEngineInfo(engine);
    const sharing = await sharingWith(settings, engine, engineInfo);
    const folder = folderOf(browserId);
    recreateSocketsFolder(folder, settings, engineInfo);
    writeBootFiles(folder.boot, workerSpecInImage(settings, spec), containerUid(settings, engineInfo));
    const config = browserContainer(settings, engineInfo, { hubId: hubId(), browserId, generation, folder, sharing });
    const id = await createContainer(engine, containerName(browserId), config);
    await egress.open(browserId);
    await engine.send('POST', `/containers/${id}/start`);
  }

  return {
    check: () => checkDockerRuntime(settings, engine),
    isolation: async () => describeIsolation(settings, await readEngineInfo(engine).catch(() => undefined)),
    start,
    adopt: egress.open,
    stop,
    list: async () => listRunning(engine, hubId()),
    isAlive: async (browserId) => (await find(browserId))?.running ?? false,
    async destroy(browserId) {
      await stop(browserId);
      await engine.send('DELETE', `/volumes/${profileVolume(browserId)}`).catch(ifMissing);
      await rm(folderOf(browserId).root, { recursive: true, force: true });
    },
    dial: (browserId, channel) => dialSocket(join(folderOf(browserId).sockets, `${channel}.sock`)),
    async logs(browserId, lines) {
      const container = await find(browserId);
      const live = container && (await containerLogs(engine, container.id, lines).catch(ifMissing));
      const earlier = await lastLines(folderOf(browserId).log, lines);
      return [...earlier, ...(live ?? '').split('\n').filter(Boolean)].slice(-lines);
    },
    // The engine names a container's pids on its host, but not which is which.
    hostPids: async () => new Map(),
    close: async () => egress.closeAll(),
  };
}
