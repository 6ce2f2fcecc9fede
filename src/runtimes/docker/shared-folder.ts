import { chmodSync, chownSync, mkdirSync, rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import { z } from 'zod';
import { type Engine, ifMissing } from '../../base/docker-engine.ts';
import { WheelhouseError } from '../../base/errors.ts';
import type { Settings } from '../../config/settings.ts';
import type { EngineInfo } from './engine-info.ts';

export type DockerSettings = Pick<Settings, 'data_dir' | 'isolation' | 'sandbox_uid' | 'browser' | 'docker'>;

/** How the engine reaches the shared folder. Both take a path in it as the hub sees it. */
export interface Sharing {
  /** Shows a container one file or folder, and nothing beside it. */
  mount(path: string, target: string, access: 'read' | 'write'): object;
  pathOnEngine(path: string): string;
}

const IMAGE_UID = 1000;

const volumeSchema = z.object({ Mountpoint: z.string() });

export const sharedRoot = ({ docker, data_dir }: DockerSettings) => docker.sockets_folder ?? join(data_dir, 'sockets');

/** A rootless engine gives containers other user ids than its machine's. A hub in a container shares them. */
const mapsUsers = ({ docker }: DockerSettings, engineInfo?: EngineInfo) =>
  Boolean(engineInfo?.rootless && !docker.sockets_volume);

/** Browsers run as the hub's user, unless that is root, or an id that a container may not have. */
export const containerUid = (settings: DockerSettings, engineInfo: EngineInfo | undefined) =>
  mapsUsers(settings, engineInfo) ? IMAGE_UID : process.geteuid?.() || settings.sandbox_uid;

/** One container's place in the shared folder. It can write `sockets`, and read `boot`. */
export function sharedFolder(settings: DockerSettings, name: string) {
  const root = join(sharedRoot(settings), name);
  return {
    root,
    boot: join(root, 'boot'),
    sockets: join(root, 'run'),
    log: join(root, 'sandbox.log'),
    seccomp: join(root, 'seccomp.json'),
  };
}

export type SharedFolder = ReturnType<typeof sharedFolder>;

/** Only for a folder whose container has ended. */
export function recreateSocketsFolder(folder: SharedFolder, settings: DockerSettings, engineInfo: EngineInfo): void {
  rmSync(folder.sockets, { recursive: true, force: true });
  mkdirSync(folder.sockets, { recursive: true, mode: 0o700 });
  // The hub cannot give the folder to a user that it has no id for. The folder above keeps everyone else out.
  if (mapsUsers(settings, engineInfo)) chmodSync(folder.sockets, 0o777);
  else chownSync(folder.sockets, containerUid(settings, engineInfo), -1);
}

async function mountPointOf(settings: DockerSettings, engine: Engine, name: string): Promise<string> {
  const volume = await engine.read(volumeSchema, 'GET', `/volumes/${name}`).catch(ifMissing);
  if (volume) return volume.Mountpoint;
  throw new WheelhouseError('failed_precondition', `The volume ${name} in docker.sockets_volume does not exist.`, {
    next: `Give the name of the volume that is mounted on ${sharedRoot(settings)}, as \`docker volume ls\` shows it.`,
  });
}

/**
 * A part of a named volume is mounted by its subpath. Before Docker 26 there are none, so it is bound from where the
 * engine keeps the volume. With no volume, the hub and the engine see the same files.
 */
export async function sharingWith(settings: DockerSettings, engine: Engine, engineInfo: EngineInfo): Promise<Sharing> {
  const root = sharedRoot(settings);
  const { sockets_volume: volume } = settings.docker;
  // Asked of every engine, since a mount would make a missing volume anew.
  const rootOnEngine = volume ? await mountPointOf(settings, engine, volume) : root;
  const pathOnEngine = (path: string) => join(rootOnEngine, relative(root, path));
  return {
    pathOnEngine,
    mount(path, target, access) {
      const mount = { Target: target, ReadOnly: access === 'read' };
      if (!volume || !engineInfo.subpaths) return { ...mount, Type: 'bind', Source: pathOnEngine(path) };
      return {
        ...mount,
        Type: 'volume',
        Source: volume,
        VolumeOptions: { Subpath: relative(root, path), NoCopy: true },
      };
    },
  };
}
