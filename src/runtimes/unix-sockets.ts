import { once } from 'node:events';
import { closeSync, constants, fstatSync, openSync, rmSync } from 'node:fs';
import { connect, createServer, type Socket } from 'node:net';
import { basename, dirname } from 'node:path';

// Going through a descriptor keeps a socket's address short, however deep its folder: the limit is 108 bytes.
const viaDescriptor = (descriptor: number) => `/proc/self/fd/${descriptor}`;

// Node has no name for this flag. It opens the socket's file without connecting to it.
const O_PATH = 0o10000000;

/** Connects to a socket in a folder that a sandbox can write. A link left there in its place is not followed. */
export async function dialSocket(path: string): Promise<Socket> {
  const descriptor = openSync(path, O_PATH | constants.O_NOFOLLOW);
  try {
    if (!fstatSync(descriptor).isSocket()) throw new Error(`${basename(path)} is not a socket.`);
    const socket = connect(viaDescriptor(descriptor));
    await once(socket, 'connect');
    return socket;
  } finally {
    closeSync(descriptor);
  }
}

/** Listens in a folder that only the hub can write. Returns a function that stops listening and closes all connections. */
export async function listenOnSocket(path: string, onConnection: (socket: Socket) => void): Promise<() => void> {
  rmSync(path, { force: true });
  const folder = openSync(dirname(path), constants.O_RDONLY | constants.O_DIRECTORY);
  const open = new Set<Socket>();
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    open.add(socket);
    socket.on('error', () => socket.destroy()).on('close', () => open.delete(socket));
    onConnection(socket);
  });
  // One sandbox must not use up the hub's descriptors.
  server.maxConnections = 1024;
  try {
    // The sandbox may run as another user. The folders above keep everyone else out.
    await once(server.listen({ path: `${viaDescriptor(folder)}/${basename(path)}`, writableAll: true }), 'listening');
  } catch (error) {
    closeSync(folder);
    throw error;
  }
  return () => {
    // Closing unlinks the socket by its address, so the descriptor must still be open then.
    server.close();
    closeSync(folder);
    for (const socket of open) socket.destroy();
  };
}
