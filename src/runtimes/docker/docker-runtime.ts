import { appendFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { createEngine, ifMissing } from '../../base/docker-engine.ts';
import { writeBootFiles } from '../boot-files.ts';
import { createEgressSockets } from '../egress-sockets.ts';
import { workerSpecInImage } from '../image.ts';
import type { EgressHandler, Runtime, SandboxSpec } from '../runtime.ts';
import { lastLines, trimLog } from '../sandbox-log.ts';
import { dialSocket } from '../unix-sockets.ts';
import { checkDockerRuntime } from './checks.ts';
import { browserContainer, containerName, profileVolume } from './container-config.ts';
import { createContainer, findContainer, listRunning, outputOf, removeContainer } from './containers.ts';
import { factsOf } from './engine-facts.ts';
import { hubIdOf } from './hub-id.ts';
import { describeIsolation } from './isolation.ts';
import { containerUid, type DockerSettings, mounterFor, renewSockets, sharedFolder } from './shared-folder.ts';

const LOG_LINES_KEPT = 2000;

/** A container for each browser, on one Docker engine. */
export function createDockerRuntime(settings: DockerSettings, onEgress: EgressHandler): Runtime {
  const engine = createEngine(settings.docker.host);
  const folderOf = (browserId: string) => sharedFolder(settings, browserId);
  const egress = createEgressSockets((browserId) => join(folderOf(browserId).boot, 'egress.sock'), onEgress);

  // Made at first use, since a check must leave the data folder as it is.
  let knownId: string | undefined;
  function hubId(): string {
    knownId ??= hubIdOf(settings.data_dir);
    return knownId;
  }
  const find = (browserId: string) => findContainer(engine, hubId(), browserId);

  /** The engine drops a container's log with the container, which is just when it is wanted. */
  async function keepLog(containerId: string, log: string): Promise<void> {
    await appendFile(log, await outputOf(engine, containerId, LOG_LINES_KEPT), { mode: 0o600 });
    await trimLog(log);
  }

  async function stop(browserId: string): Promise<void> {
    const container = await find(browserId);
    if (container) {
      // A full disk must not keep a browser running.
      await keepLog(container.id, folderOf(browserId).log).catch(() => undefined);
      await removeContainer(engine, container.id);
    }
    egress.close(browserId);
  }

  async function start(spec: SandboxSpec): Promise<void> {
    const { browserId, generation } = spec;
    const existing = await find(browserId);
    if (existing?.running && existing.generation === generation) return egress.open(browserId);
    await stop(browserId);

    const facts = await factsOf(engine);
    const mount = await mounterFor(settings, engine, facts);
    const folder = folderOf(browserId);
    const uid = containerUid(settings);
    renewSockets(folder, uid);
    writeBootFiles(folder.boot, workerSpecInImage(settings, spec), uid);
    const config = browserContainer(settings, facts, { hubId: hubId(), browserId, generation, folder, mount });
    const id = await createContainer(engine, containerName(browserId), config);
    await egress.open(browserId);
    await engine.send('POST', `/containers/${id}/start`);
  }

  return {
    check: () => checkDockerRuntime(settings, engine),
    isolation: async () => describeIsolation(settings, await factsOf(engine).catch(() => undefined)),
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
      const live = container && (await outputOf(engine, container.id, lines).catch(ifMissing));
      const earlier = await lastLines(folderOf(browserId).log, lines);
      return [...earlier, ...(live ?? '').split('\n').filter(Boolean)].slice(-lines);
    },
    // The engine names a container's pids on its host, but not which is which.
    hostPids: async () => new Map(),
    close: async () => egress.closeAll(),
  };
}
