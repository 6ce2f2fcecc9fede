import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { connect, type Socket } from 'node:net';

// In a cluster, hub and worker reach each other through TCP doors. The caller knocks with one line that holds the
// worker's credential, the door answers with one line or hangs up, and from then on the connection is the channel.

export const WORKER_DOOR_PORT = 8934;

/** What a worker found when it tried the port that the NetworkPolicy closes. It is its answer to every knock. */
export type NetworkFinding = 'closed' | 'open';

const MAX_LINE_BYTES = 256;
const CONNECT_TIMEOUT_MS = 3000;
const LINE_TIMEOUT_MS = 10_000;
// A lost node sends no goodbye.
const KEEP_ALIVE = { keepAlive: true, keepAliveInitialDelay: 10_000 };

export const DOOR_SOCKET_OPTIONS = { allowHalfOpen: true, noDelay: true, ...KEEP_ALIVE };

export const digestOf = (credential: string) => createHash('sha256').update(credential).digest('base64url');

/** The words of the first line. What follows it is left to be read. On failure the socket is destroyed. */
export function readWords(socket: Socket): Promise<string[]> {
  return new Promise((resolve, reject) => {
    let line = '';
    const timer = setTimeout(() => socket.destroy(), LINE_TIMEOUT_MS);
    const onEnd = () => socket.destroy();
    function onClose(): void {
      clearTimeout(timer);
      reject(new Error('The door was not opened.'));
    }
    function onReadable(): void {
      for (let byte = socket.read(1); byte !== null; byte = socket.read(1)) {
        if (line.length >= MAX_LINE_BYTES) return void socket.destroy();
        if (byte[0] !== 0x0a) {
          line += byte.toString('latin1');
          continue;
        }
        clearTimeout(timer);
        socket.off('readable', onReadable).off('end', onEnd).off('close', onClose);
        // Until the next tick the stream still counts that listener, and would not flow for its next reader.
        return void process.nextTick(resolve, line.split(' '));
      }
    }
    socket.on('readable', onReadable).on('end', onEnd).on('close', onClose);
  });
}

export async function connectWithin(host: string, port: number, ms = CONNECT_TIMEOUT_MS): Promise<Socket> {
  const socket = connect({ host, port, ...DOOR_SOCKET_OPTIONS }).on('error', () => socket.destroy());
  const giveUp = () => socket.connecting && socket.destroy(new Error(`${host} does not answer on port ${port}.`));
  // A process that was starved sees its timer before the connection that was made in time.
  const timer = setTimeout(() => setImmediate(giveUp), ms);
  await once(socket, 'connect').finally(() => clearTimeout(timer));
  return socket;
}

export async function knock(host: string, port: number, words: (string | number)[]) {
  const socket = await connectWithin(host, port);
  socket.write(`${words.join(' ')}\n`);
  const [answer] = await readWords(socket);
  return { socket, answer };
}
