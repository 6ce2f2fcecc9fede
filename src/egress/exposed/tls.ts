// The two halves of an HTTPS connection to an exposed port: browser to hub, and hub to app.
import { once } from 'node:events';
import { isIP } from 'node:net';
import type { Duplex } from 'node:stream';
import { connect, createSecureContext, type SecureContext, TLSSocket } from 'node:tls';
import type { Keys } from '../../accounts/keys.ts';
import { within } from '../../base/waiting.ts';
import { errorWithCode } from '../../protocol/tunnel.ts';
import { certificateFor } from './certificates.ts';

const TLS_HANDSHAKE = 0x16;
const HANDSHAKE_MS = 30_000;
// A page can make up any number of names under localhost.
const MAX_KEPT_CERTIFICATES = 100;
const ALPNProtocols = ['http/1.1'];

/** Given the browser's end of a CONNECT, calls back with a stream of the plain HTTP inside it. */
export function createUnwrapper(keys: Pick<Keys, 'secrets'>) {
  const contexts = new Map<string, SecureContext>();

  function contextFor(host: string): SecureContext {
    if (contexts.size > MAX_KEPT_CERTIFICATES) contexts.clear();
    const context = contexts.get(host) ?? createSecureContext(certificateFor(keys, host));
    contexts.set(host, context);
    return context;
  }

  return (socket: Duplex, host: string, onPlain: (plain: Duplex, secure: boolean) => void): void => {
    socket.once('end', () => socket.end());
    socket.once('data', (first: Buffer) => {
      socket.pause().unshift(first);
      if (first[0] !== TLS_HANDSHAKE) return onPlain(socket, false);
      const plain = new TLSSocket(socket, { isServer: true, secureContext: contextFor(host), ALPNProtocols });
      onPlain(
        plain.on('error', () => plain.destroy()),
        true,
      );
    });
  };
}

/**
 * Any certificate will do. The connection ends on the loopback of the machine that the account chose, and the hub
 * cannot know the authorities that this machine trusts.
 */
export async function secureToApp(socket: Duplex, host: string): Promise<Duplex> {
  // If the stream closed by itself at its end, TLS would drop what it had decrypted and not yet handed on.
  socket.allowHalfOpen = true;
  const servername = isIP(host) ? undefined : host;
  const secure = connect({ socket, servername, ALPNProtocols, rejectUnauthorized: false }).on('error', () => {});
  secure.allowHalfOpen = false;
  try {
    await within(once(secure, 'secureConnect'), HANDSHAKE_MS, () => errorWithCode('ETIMEDOUT'));
    return secure;
  } catch (error) {
    secure.destroy();
    throw error;
  }
}
