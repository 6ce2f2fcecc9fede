import { constants } from 'node:crypto';
import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { connect as connectTls, createServer, type Server, type TLSSocket } from 'node:tls';

// In a cluster, each worker has a listener for its channels, and each hub has one for web traffic.
//
// 1. Both sides hold the sandbox's credential: a hub derives it, and the worker reads it from its pod's Secret.
// 2. The caller starts a TLS 1.3 handshake with that credential as the pre-shared key. The key's identity names the
//    channel and the sandbox.
// 3. The listener looks the credential up by that identity. The handshake succeeds only if both have the same one, so
//    each side has proved itself, and the credential has not crossed the network.
// 4. A worker then sends one byte, which says what its network check found. From there on, the connection is the channel.

export const WORKER_LISTENER_PORT = 8934;

const FINDINGS = ['closed', 'open'] as const;

/** The result of the worker's test of the NetworkPolicy. */
export type NetworkFinding = (typeof FINDINGS)[number];

/** What a connection is for. */
export interface Identity {
  channel: string;
  browserId: string;
  generation: number;
}

const CONNECT_TIMEOUT_MS = 3000;
const HANDSHAKE_TIMEOUT_MS = 10_000;

// Keep-alives, because a lost node never closes its connections.
const SOCKET_OPTIONS = { allowHalfOpen: true, noDelay: true, keepAlive: true, keepAliveInitialDelay: 10_000 };

const TLS_OPTIONS = {
  minVersion: 'TLSv1.3',
  // Node's pre-shared keys work only with the SHA-256 suites.
  ciphers: 'TLS_AES_128_GCM_SHA256:TLS_CHACHA20_POLY1305_SHA256',
  // No certificate is trusted.
  ca: [] as string[],
  // A resumed session would skip the look-up of the credential.
  secureOptions: constants.SSL_OP_NO_TICKET,
} as const;

const keyOf = (credential: string) => Buffer.from(credential, 'hex');

/** Calls `onConnection` only for a caller that holds what `credentialFor` gives for its identity. */
export function createListener(
  credentialFor: (identity: Identity) => string | undefined,
  onConnection: (socket: TLSSocket, identity: Identity) => void,
): Server {
  const identities = new WeakMap<TLSSocket, Identity>();
  const server = createServer({
    ...SOCKET_OPTIONS,
    ...TLS_OPTIONS,
    handshakeTimeout: HANDSHAKE_TIMEOUT_MS,
    pskCallback(socket, written) {
      const [channel = '', browserId = '', generation] = written.split(' ');
      const identity = { channel, browserId, generation: Number(generation) };
      const credential = credentialFor(identity);
      if (!credential) return null;
      identities.set(socket, identity);
      return keyOf(credential);
    },
  });
  server.on('tlsClientError', (_, socket) => socket.destroy());
  return server.on('secureConnection', (socket) => {
    socket.on('error', () => socket.destroy());
    const identity = identities.get(socket);
    if (identity) onConnection(socket, identity);
    else socket.destroy();
  });
}

export async function connectWithin(host: string, port: number, ms = CONNECT_TIMEOUT_MS): Promise<Socket> {
  const socket = connect({ host, port, ...SOCKET_OPTIONS }).on('error', () => socket.destroy());
  const giveUp = () => socket.connecting && socket.destroy(new Error(`${host} does not answer on port ${port}.`));
  // After an event-loop stall, the timer fires before a connection that arrived in time. Let that connection in first.
  const timer = setTimeout(() => setImmediate(giveUp), ms);
  await once(socket, 'connect').finally(() => clearTimeout(timer));
  return socket;
}

/** Waits for one step of a handshake. If that fails or takes too long, the socket is destroyed. */
async function awaitStep(socket: Socket, event: 'secureConnect' | 'readable'): Promise<void> {
  const fail = () => socket.destroy(new Error('No answer'));
  const timer = setTimeout(fail, HANDSHAKE_TIMEOUT_MS);
  socket.once('end', fail);
  try {
    await once(socket, event);
  } catch (cause) {
    throw new Error('The handshake failed.', { cause });
  } finally {
    clearTimeout(timer);
    socket.off('end', fail);
  }
}

/** Resolves with an encrypted connection, once the listener has proved that it holds the credential too. */
export async function handshake(host: string, port: number, identity: Identity, credential: string): Promise<Socket> {
  const { channel, browserId, generation } = identity;
  const socket = connectTls({
    ...TLS_OPTIONS,
    socket: await connectWithin(host, port),
    pskCallback: () => ({ psk: keyOf(credential), identity: `${channel} ${browserId} ${generation}` }),
    rejectUnauthorized: true,
    // Skipped when the pre-shared key was used. Nothing else may stand in for it.
    checkServerIdentity: () => new Error('The listener did not use the pre-shared key.'),
  });
  socket.on('error', () => socket.destroy());
  await awaitStep(socket, 'secureConnect');
  return socket;
}

export const writeFinding = (socket: Socket, finding: NetworkFinding) =>
  void socket.write(Uint8Array.of(FINDINGS.indexOf(finding)));

/** Reads the one-byte result, and leaves later bytes in the socket. */
export async function readFinding(socket: Socket): Promise<NetworkFinding> {
  await awaitStep(socket, 'readable');
  const finding = FINDINGS[socket.read(1)?.[0]];
  // Until the next tick the stream still counts that listener, and would not flow for its next reader.
  await new Promise((resolve) => process.nextTick(resolve));
  if (finding) return finding;
  socket.destroy();
  throw new Error('The handshake failed.');
}
