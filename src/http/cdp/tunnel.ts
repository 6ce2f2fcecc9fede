import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import type { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { WheelhouseError } from '../../base/errors.ts';
import { cdpClientPath } from '../../protocol/commands/cdp-clients.ts';
import type { Upgrade } from '../../screens/gateway/viewer-socket.ts';

const HANDSHAKE_MS = 10_000;
/** From RFC 6455. */
const ACCEPT_SUFFIX = '258EAFA5-E914-47DA-95CA-C5AB0DC85B11';

export function webSocketKeyOf({ headers }: IncomingMessage): string {
  const key = headers['sec-websocket-key'] ?? '';
  if (headers['sec-websocket-version'] === '13' && /^[+/\dA-Za-z]{22}==$/.test(key)) return key;
  throw new WheelhouseError('invalid_argument', 'This is no WebSocket handshake of version 13.');
}

/** Opens an admitted client's WebSocket on a connection to a worker's `files` socket. */
export async function upgradeToCdp(worker: Duplex, clientId: string, key: string): Promise<void> {
  const asking = request({
    path: cdpClientPath(clientId),
    headers: { connection: 'upgrade', upgrade: 'websocket', 'sec-websocket-version': '13', 'sec-websocket-key': key },
    createConnection: () => worker as Socket,
  });
  worker.on('error', () => worker.destroy());
  try {
    asking.on('error', () => {}).end();
    const [, , head] = await once(asking, 'upgrade', { signal: AbortSignal.timeout(HANDSHAKE_MS) });
    if (head.length > 0) worker.unshift(head);
  } catch (cause) {
    worker.destroy();
    throw new WheelhouseError('unavailable', 'The browser did not take the connection.', { next: 'Try again.', cause });
  }
}

/**
 * Completes the client's handshake, and from then on copies bytes. The hub reads no message and holds none, so a slow
 * or flooding client costs it two sockets' buffers. Nothing of the worker's own HTTP answer is passed on.
 */
export function joinSockets({ socket, head }: Upgrade, worker: Duplex, key: string): void {
  const accept = createHash('sha1').update(`${key}${ACCEPT_SUFFIX}`).digest('base64');
  socket.write(
    `HTTP/1.1 101 Switching Protocols\r\nupgrade: websocket\r\nconnection: upgrade\r\nsec-websocket-accept: ${accept}\r\n\r\n`,
  );
  worker.write(head);
  socket.pipe(worker).pipe(socket);
}
