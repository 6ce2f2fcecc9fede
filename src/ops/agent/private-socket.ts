import { once } from 'node:events';
import { lchownSync, lstatSync, mkdirSync, rmSync, statSync } from 'node:fs';
import { connect, type Server } from 'node:net';
import { dirname, resolve } from 'node:path';
import { systemCodeOf, WheelhouseError } from '../../base/errors.ts';
import type { OpsSettings } from '../../config/sections/ops.ts';
import { readUserNames } from '../processes/process-source.ts';

/** Linux cuts a longer path silently. */
const MAX_SOCKET_PATH_BYTES = 107;

async function uidOf(user: string): Promise<number> {
  if (/^\d+$/.test(user)) return Number(user);
  const [uid] = [...(await readUserNames())].find(([, name]) => name === user) ?? [];
  if (uid !== undefined) return uid;
  throw new WheelhouseError('invalid_argument', `ops_agent.hub_user names ${user}, who is not in /etc/passwd.`, {
    next: "Give the name or the number of the hub's user.",
  });
}

async function removeStale(path: string): Promise<void> {
  const existing = lstatSync(path, { throwIfNoEntry: false });
  if (!existing) return;
  const next = 'Set another ops_agent.socket.';
  if (!existing.isSocket()) throw new WheelhouseError('failed_precondition', `${path} is not a socket.`, { next });
  const probe = connect(path);
  const alive = await once(probe, 'connect').then(Boolean, (error) => systemCodeOf(error) !== 'ECONNREFUSED');
  probe.destroy();
  if (alive) throw new WheelhouseError('failed_precondition', `Another process listens on ${path}.`, { next });
  rmSync(path);
}

/** Listens where only the hub's user, and root, can connect. */
export async function listenPrivately(server: Server, settings: OpsSettings['ops_agent']): Promise<void> {
  const path = resolve(settings.socket);
  if (Buffer.byteLength(path) > MAX_SOCKET_PATH_BYTES) {
    throw new WheelhouseError('invalid_argument', `ops_agent.socket is longer than ${MAX_SOCKET_PATH_BYTES} bytes.`);
  }
  const owner = settings.hub_user === undefined ? undefined : await uidOf(settings.hub_user);
  const folder = dirname(path);
  mkdirSync(folder, { recursive: true, mode: 0o755 });
  const { mode } = statSync(folder);
  if (mode & 0o002 && !(mode & 0o1000)) {
    throw new WheelhouseError('failed_precondition', `Anyone can replace the socket in ${folder}.`, {
      next: `Run: chmod o-w ${folder}`,
    });
  }
  await removeStale(path);

  // The socket is made during `listen`, so there is no moment at which it is open to others.
  const umask = process.umask(0o177);
  try {
    server.listen(path);
  } finally {
    process.umask(umask);
  }
  await once(server, 'listening');
  try {
    if (owner !== undefined) lchownSync(path, owner, -1);
  } catch (cause) {
    server.close();
    throw new WheelhouseError('failed_precondition', `The socket could not be given to ${settings.hub_user}.`, {
      next: 'Run the agent as root, or leave ops_agent.hub_user empty.',
      cause,
    });
  }
}
