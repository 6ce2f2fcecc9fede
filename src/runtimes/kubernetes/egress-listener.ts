import { once } from 'node:events';
import { createServer, type Server, type Socket } from 'node:net';
import { messageOf, WheelhouseError } from '../../base/errors.ts';
import { createListener } from '../../protocol/listener.ts';
import type { EgressHandler } from '../runtime.ts';
import type { Credentials } from './credentials.ts';

/** Accepts pods' web traffic. The next port up only tests the NetworkPolicy: no worker should be able to connect to it. */
export function createEgressListener(port: number, credentials: Credentials, onEgress: EgressHandler) {
  const sockets = new Set<Socket>();
  let opening: Promise<void> | undefined;

  const listener = createListener(
    (identity) => (identity.channel === 'egress' ? credentials.of(identity) : undefined),
    (socket, { browserId, generation }) => onEgress(browserId, socket, generation),
  );
  listener.on('connection', (socket: Socket) => {
    sockets.add(socket);
    socket.on('close', () => sockets.delete(socket));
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
      // The test port opens first. Otherwise a worker could find it closed, and conclude that the policy is enforced.
      opening ??= listen(closedPort, port && port + 1).then(() => listen(listener, port));
      return opening;
    },
    close(): void {
      listener.close();
      closedPort.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
