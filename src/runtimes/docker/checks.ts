import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { type Engine, ifMissing, refusalIn } from '../../base/docker-engine.ts';
import { messageOf, WheelhouseError } from '../../base/errors.ts';
import { newId } from '../../base/ids.ts';
import { VERSION } from '../../base/installation.ts';
import { IN_IMAGE } from '../image.ts';
import type { Check } from '../runtime.ts';
import { baseContainerConfig, containerName } from './container-config.ts';
import { buildImageHint, createContainer, removeContainer } from './containers.ts';
import { type EngineInfo, readEngineInfo } from './engine-info.ts';
import { type DockerSettings, recreateSocketsFolder, sharedFolder, sharedRoot, sharingWith } from './shared-folder.ts';

// The probe writes its results into the sockets folder, which also proves that the hub shares that folder.
const PROBE = `cd ${IN_IMAGE.sockets} && { cat /app/package.json >package; unshare --user true 2>namespaces; }`;

const NAMESPACE_FIX =
  "Allow unprivileged user namespaces on the engine's machine (the sysctls user.max_user_namespaces and " +
  "kernel.unprivileged_userns_clone), or accept containers without Chromium's own sandbox by passing --isolation none.";

const sharingFix = (settings: DockerSettings) =>
  `A hub in a container needs a named volume on ${sharedRoot(settings)}, and that volume's name in ` +
  "docker.sockets_volume. Any other hub must run on the engine's own machine, and be able to write that folder.";

function failed(name: string, error: unknown, fix?: string): Check {
  return { name, ok: false, detail: messageOf(error), fix: (error instanceof WheelhouseError && error.next) || fix };
}

/** Runs the probe as a browser would be run, and returns what it wrote. */
async function probe(settings: DockerSettings, engine: Engine, engineInfo: EngineInfo) {
  const name = newId('check');
  const folder = sharedFolder(settings, name);
  const sharing = await sharingWith(settings, engine, engineInfo);
  recreateSocketsFolder(folder, settings, engineInfo);
  const { HostConfig, ...config } = baseContainerConfig(settings, engineInfo, folder, sharing);
  const Mounts = [sharing.mount(folder.sockets, IN_IMAGE.sockets, 'write')];
  const container = { ...config, Cmd: ['sh', '-c', PROBE], HostConfig: { ...HostConfig, Mounts, AutoRemove: true } };
  try {
    const id = await createContainer(engine, containerName(name), container);
    try {
      await engine.send('POST', `/containers/${id}/start`);
      await engine.send('POST', `/containers/${id}/wait`).catch(ifMissing);
    } finally {
      await removeContainer(engine, id);
    }
    const written = (file: string) => readFile(join(folder.sockets, file), 'utf8');
    return { manifest: await written('package'), namespaceError: (await written('namespaces')).trim() };
  } finally {
    await rm(folder.root, { recursive: true, force: true });
  }
}

function imageCheck(image: string, manifest: string): Check {
  const version = /"version":\s*"([^"]+)"/.exec(manifest)?.[1];
  if (version === VERSION) return { name: 'image', ok: true, detail: `${image} holds Wheelhouse ${version}.` };
  const detail = `${image} holds ${version ? `Wheelhouse ${version}` : 'no Wheelhouse'}, and this hub is ${VERSION}.`;
  return { name: 'image', ok: false, detail, fix: buildImageHint(image) };
}

function sandboxCheck(settings: DockerSettings, fault: string): Check {
  const name = "Chromium's sandbox";
  if (settings.isolation === 'none') return { name, ok: true, detail: 'Not used: isolation is set to none.' };
  if (fault) return { name, ok: false, detail: fault, fix: NAMESPACE_FIX };
  return { name, ok: true, detail: 'The user namespace that it needs can be made inside a container.' };
}

async function containerChecks(settings: DockerSettings, engine: Engine, engineInfo: EngineInfo): Promise<Check[]> {
  const { image } = settings.docker;
  if (!(await engine.send('GET', `/images/${encodeURI(image)}/json`).then(() => true, ifMissing))) {
    return [
      { name: 'image', ok: false, detail: `The Docker engine has no image ${image}.`, fix: buildImageHint(image) },
    ];
  }
  try {
    const { manifest, namespaceError } = await probe(settings, engine, engineInfo);
    return [
      imageCheck(image, manifest),
      {
        name: 'sockets',
        ok: true,
        detail: `A confined container starts, and shares a part of ${sharedRoot(settings)}.`,
      },
      sandboxCheck(settings, namespaceError),
    ];
  } catch (error) {
    const said = refusalIn(error)?.said;
    if (said === undefined || /mount|path|volume/i.test(said)) return [failed('sockets', error, sharingFix(settings))];
    return [failed('container', error, 'Check the settings under `docker`, and browser.max_memory.')];
  }
}

export async function checkDockerRuntime(settings: DockerSettings, engine: Engine): Promise<Check[]> {
  if (process.platform !== 'linux') {
    const detail = "The hub must share a Linux kernel with its browsers' containers.";
    return [{ name: 'system', ok: false, detail, fix: 'Run the hub in a container too, with deploy/compose.yaml.' }];
  }
  try {
    const engineInfo = await readEngineInfo(engine);
    if (!engineInfo.linux) {
      return [{ name: 'engine', ok: false, detail: 'It runs no Linux containers.', fix: 'Switch it to Linux ones.' }];
    }
    const kind = `${engineInfo.rootless ? 'Rootless ' : ''}${engineInfo.podman ? 'Podman' : 'Docker'}`;
    const found = { name: 'engine', ok: true, detail: `${kind} ${engineInfo.version} at ${engine.host}.` };
    return [found, ...(await containerChecks(settings, engine, engineInfo))];
  } catch (error) {
    return [failed('engine', error, 'Check docker.host and docker.image.')];
  }
}
