import { chownSync, mkdirSync, rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import { z } from 'zod';
import { type Engine, ifMissing } from '../../base/docker-engine.ts';
import { WheelhouseError } from '../../base/errors.ts';
import type { Settings } from '../../config/settings.ts';
import type { EngineFacts } from './engine-facts.ts';

export type DockerSettings = Pick<Settings, 'data_dir' | 'isolation' | 'sandbox_uid' | 'browser' | 'docker'>;

/** Shows a container one file or folder of the shared folder, and nothing beside it. */
export type Mounter = (path: string, target: string, access: 'read' | 'write') => object;

const volumeSchema = z.object({ Mountpoint: z.string() });

export const sharedRoot = ({ docker, data_dir }: DockerSettings) => docker.sockets_folder ?? join(data_dir, 'sockets');

/** Browsers run as the hub's user, so that it can open their sockets, unless that is root. */
export const containerUid = (settings: DockerSettings) => process.getuid?.() || settings.sandbox_uid;

/** One container's place in the shared folder. It can write `sockets`, and read `boot`. */
export function sharedFolder(settings: DockerSettings, name: string) {
  const root = join(sharedRoot(settings), name);
  return { root, boot: join(root, 'boot'), sockets: join(root, 'run'), log: join(root, 'sandbox.log') };
}

export type SharedFolder = ReturnType<typeof sharedFolder>;

/** Only for a folder whose container has ended. */
export function renewSockets(folder: SharedFolder, uid: number): void {
  rmSync(folder.sockets, { recursive: true, force: true });
  mkdirSync(folder.sockets, { recursive: true, mode: 0o700 });
  chownSync(folder.sockets, uid, -1);
}

/**
 * A part of a named volume is mounted by its subpath. Before Docker 26 there are none, so it is bound from where the
 * engine keeps the volume. With no volume, the hub and the engine see the same files.
 */
export async function mounterFor(settings: DockerSettings, engine: Engine, facts: EngineFacts): Promise<Mounter> {
  const root = sharedRoot(settings);
  const { sockets_volume: name } = settings.docker;
  // Asked of every engine, since a mount would make a missing volume anew.
  const volume = name && (await engine.read(volumeSchema, 'GET', `/volumes/${name}`).catch(ifMissing));
  if (name && !volume) {
    throw new WheelhouseError('failed_precondition', `The volume ${name} in docker.sockets_volume does not exist.`, {
      next: `Give the name of the volume that is mounted on ${root}, as \`docker volume ls\` shows it.`,
    });
  }
  return (path, target, access) => {
    const mount = { Target: target, ReadOnly: access === 'read' };
    if (!volume) return { ...mount, Type: 'bind', Source: path };
    const subpath = relative(root, path);
    if (!facts.subpaths) return { ...mount, Type: 'bind', Source: join(volume.Mountpoint, subpath) };
    return { ...mount, Type: 'volume', Source: name, VolumeOptions: { Subpath: subpath, NoCopy: true } };
  };
}
