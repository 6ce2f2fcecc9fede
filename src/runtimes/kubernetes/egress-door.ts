import { once } from 'node:events';
import { createServer, type Server, type Socket } from 'node:net';
import { messageOf, WheelhouseError } from '../../base/errors.ts';
import { DOOR_SOCKET_OPTIONS, digestOf, readWords } from '../../protocol/door.ts';
import type { EgressHandler } from '../runtime.ts';
import type { Credentials } from './credentials.ts';

/** Where pods bring their web traffic. The port above it serves nothing: a worker that reaches it is not fenced in. */
export function createEgressDoor(port: number, credentials: Credentials, onEgress: EgressHandler) {
  const sockets = new Set<Socket>();
  let opening: Promise<void> | undefined;

  async function admit(socket: Socket): Promise<void> {
    const [browserId = '', written, offered = ''] = await readWords(socket);
    const generation = Number(written);
    // Digests are compared, so the time taken says nothing of the credential.
    if (digestOf(offered) !== digestOf(credentials.of({ browserId, generation }))) return void socket.destroy();
    socket.write('ok\n');
    onEgress(browserId, socket, generation);
  }

  const door = createServer(DOOR_SOCKET_OPTIONS, (socket) => {
    sockets.add(socket);
    socket.on('error', () => socket.destroy()).on('close', () => sockets.delete(socket));
    admit(socket).catch(() => socket.destroy());
  });
  const closedPort = createServer((socket) => socket.destroy());

  async function listen(server: Server, on: number): Promise<void> {
    if (server.listening) return;
    await once(server.listen(on), 'listening').catch((cause) => {
      opening = undefined;
      throw new WheelhouseError('failed_precondition', `Port ${on} cannot be listened on: ${messageOf(cause)}`, {
        next: 'Set kubernetes.egress_port to the first of two free ports.',
        cause,
      });
    });
  }

  return {
    open(): Promise<void> {
      // In this order, or a worker could find the door open and take the other's silence for the policy's work.
      opening ??= listen(closedPort, port && port + 1).then(() => listen(door, port));
      return opening;
    },
    close(): void {
      door.close();
      closedPort.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
