import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { drained, StreamEnded } from '../base/byte-reader.ts';
import { WheelhouseError } from '../base/errors.ts';
import { authenticateToServer, authenticateViewer, type Peer, peerOf } from './rfb/handshake.ts';

export interface NativePort {
  port: number;
  password: string;
  /** Settles when the one viewer has left, or the port has been closed. */
  finished: Promise<void>;
  close(): void;
}

// VNC reads only eight characters of a password.
const PASSWORD_LENGTH = 8;
const ALPHABET = 'abcdefghjkmnpqrstuvwxyzABCDEFGHJKLMNPQRSTUVWXYZ23456789';
const MAX_WRONG_PASSWORDS = 5;

async function forward(from: Peer, to: Peer): Promise<never> {
  for (;;) {
    to.stream.write(await from.reader.readSome(Number.MAX_SAFE_INTEGER));
    await drained(to.stream);
  }
}

/**
 * A loopback port for one native viewer. Any user of this machine can reach such a port, hence the password, which
 * works once. Only then is the gateway dialled, and it judges the viewer's messages as it does any other's.
 */
export async function openNativePort(wantedPort: number, dialGateway: () => Promise<Duplex>): Promise<NativePort> {
  const password = Array.from({ length: PASSWORD_LENGTH }, () => ALPHABET[randomInt(ALPHABET.length)]).join('');
  const streams = new Set<Duplex>();
  let wrongPasswords = 0;
  let used = false;
  let finish: (error?: unknown) => void = () => {};

  function admit(passwordIsRight: boolean): boolean {
    if (used) return false;
    used = passwordIsRight || ++wrongPasswords >= MAX_WRONG_PASSWORDS;
    if (used && !passwordIsRight) {
      const message = `${MAX_WRONG_PASSWORDS} wrong passwords were tried, so the port is closed.`;
      finish(new WheelhouseError('permission_denied', message, { next: 'Run the command again for a new password.' }));
    }
    return passwordIsRight;
  }

  async function serve(viewer: Peer): Promise<void> {
    const gateway = peerOf(await dialGateway());
    streams.add(gateway.stream);
    if (viewer.stream.destroyed) return void gateway.stream.destroy();
    await authenticateToServer(gateway);
    await Promise.race([forward(viewer, gateway), forward(gateway, viewer)]);
  }

  function onConnection(socket: Socket): void {
    const viewer = peerOf(socket);
    streams.add(socket.once('close', () => streams.delete(socket)));
    authenticateViewer(viewer, { password: Buffer.from(password), admit }).then(
      () => serve(viewer).then(finish, (error: unknown) => finish(error instanceof StreamEnded ? undefined : error)),
      () => socket.end(),
    );
  }

  const server = createServer({ noDelay: true }, onConnection).listen(wantedPort, '127.0.0.1');
  await once(server, 'listening').catch((cause: unknown) => {
    throw new WheelhouseError('failed_precondition', `Port ${wantedPort} cannot be listened on.`, {
      next: 'Pick another with --port, or leave that out for any free one.',
      cause,
    });
  });
  const finished = new Promise<void>((resolve, reject) => {
    finish = (error) => {
      server.close();
      for (const stream of streams) stream.destroy();
      if (error) reject(error);
      else resolve();
    };
  });
  return { port: (server.address() as AddressInfo).port, password, finished, close: () => finish() };
}
