import type { Duplex } from 'node:stream';
import type { WebSocket } from 'ws';
import { systemCodeOf, WheelhouseError } from '../base/errors.ts';
import { splice } from '../base/splice.ts';
import { createTunnelStream, MAX_DATA_BYTES, type TunnelStream } from './tunnel-stream.ts';

// Many TCP connections in one WebSocket. A binary message is a frame: a type byte, a 4-byte stream id, and a payload.
//
// 1. The hub sends `open` with a port, and the IP version to try first. There is no way to name a host.
// 2. The other side connects and answers `opened`, or else `reset` with a system error code.
// 3. Both send `data`, and `credit` for what they have read.
// 4. `end` follows a side's last data, and the other then ends too. `reset` forgets the stream.
const FRAME = { open: 1, opened: 2, data: 3, credit: 4, end: 5, reset: 6 } as const;
const HEADER_BYTES = 5;

export const MAX_STREAMS = 256;
export const SOCKET_OPTIONS = { maxPayload: HEADER_BYTES + MAX_DATA_BYTES, perMessageDeflate: false };

// Shorter than the idle timeout of a reverse proxy.
const PING_EVERY_MS = 5000;
const MAX_SILENT_PINGS = 6;
const OPEN_TIMEOUT_MS = 30_000;
const CLOSE_HANDSHAKE_MS = 1000;
// Each stream queues one frame at most, so only a side that provokes answers and reads none gets past this.
const MAX_QUEUED_BYTES = 2 * MAX_STREAMS * MAX_DATA_BYTES;
const PROTOCOL_ERROR = 1002;

export interface Target {
  port: number;
  family: 4 | 6;
}

export interface Closure {
  code: number;
  reason: string;
}

export type Tunnel = ReturnType<typeof createTunnel>;

export const errorWithCode = (code: string) => Object.assign(new Error(code), { code });

// With no ECONNRESET in it, so that the browser does not send the request again.
const broken = () =>
  new WheelhouseError(
    'unavailable',
    'The connection to `wheelhouse expose` broke during the request, which the app may have received.',
    { next: 'Check what happened before you repeat it.' },
  );

function uint32(value: number): Buffer {
  const bytes = Buffer.allocUnsafe(4);
  bytes.writeUInt32BE(value);
  return bytes;
}

/** Either end of a tunnel. The end with `connect` answers `open`; the other sends it. */
export function createTunnel(webSocket: WebSocket, connect?: (target: Target) => Promise<Duplex>) {
  const streams = new Map<number, TunnelStream>();
  const opening = new Map<number, () => void>();
  let lastId = 0;
  let silentPings = 0;
  let closure: Closure | undefined;
  let markClosed = (_: Closure) => {};
  const closed = new Promise<Closure>((resolve) => {
    markClosed = resolve;
  });

  function send(type: number, id: number, payload: Buffer = Buffer.alloc(0), sent?: () => void): void {
    if (!closure) webSocket.send(Buffer.concat([Buffer.of(type), uint32(id), payload]), (error) => error || sent?.());
  }

  function addStream(id: number): Duplex {
    const stream = createTunnelStream({
      data: (bytes, sent) => send(FRAME.data, id, bytes, sent),
      credit: (bytes) => send(FRAME.credit, id, uint32(bytes)),
      end: () => send(FRAME.end, id),
      reset: () => streams.delete(id) && send(FRAME.reset, id),
    });
    streams.set(id, stream);
    return stream.socket;
  }

  async function answerOpen(id: number, target: Target): Promise<void> {
    const socket = addStream(id);
    try {
      if (!connect || streams.size > MAX_STREAMS) throw errorWithCode('EMFILE');
      const onward = await connect(target);
      send(FRAME.opened, id);
      splice(socket, onward);
    } catch (error) {
      if (streams.delete(id)) send(FRAME.reset, id, Buffer.from(systemCodeOf(error) ?? ''));
      socket.destroy();
    }
  }

  /** False for a frame that breaks the protocol. */
  function receive(frame: Buffer): boolean {
    if (frame.length < HEADER_BYTES) return false;
    const [type, id, payload] = [frame[0], frame.readUInt32BE(1), frame.subarray(HEADER_BYTES)];
    const stream = streams.get(id);
    if (type === FRAME.open) {
      if (!connect || stream || payload.length !== 3) return false;
      void answerOpen(id, { port: payload.readUInt16BE(), family: payload[2] === 6 ? 6 : 4 });
      return true;
    }
    // It crossed this side's `reset`.
    if (!stream) return true;
    if (type === FRAME.data) return stream.onData(payload);
    if (type === FRAME.credit) return payload.length === 4 && stream.onCredit(payload.readUInt32BE());
    if (type === FRAME.opened) {
      opening.get(id)?.();
      opening.delete(id);
    } else if (type === FRAME.end && !opening.has(id)) stream.onEnd();
    else if (type === FRAME.reset) {
      streams.delete(id);
      stream.onGone(errorWithCode(/^E[A-Z]{1,20}$/.exec(payload.toString('latin1'))?.[0] ?? 'ECONNRESET'));
    } else return false;
    return true;
  }

  const pinging = setInterval(() => {
    if (++silentPings > MAX_SILENT_PINGS || webSocket.bufferedAmount > MAX_QUEUED_BYTES) webSocket.terminate();
    else if (webSocket.readyState === webSocket.OPEN) webSocket.ping();
  }, PING_EVERY_MS).unref();

  function finish(how: Closure): void {
    if (closure) return;
    closure = how;
    clearInterval(pinging);
    markClosed(how);
    for (const stream of streams.values()) stream.onGone(broken());
    streams.clear();
  }

  /** Traffic stops at once, whether or not the other side answers. */
  function close(code: number, reason = ''): void {
    finish({ code, reason });
    webSocket.close(code, reason);
    setTimeout(() => webSocket.terminate(), CLOSE_HANDSHAKE_MS).unref();
  }

  const heard = () => {
    silentPings = 0;
  };
  webSocket.on('ping', heard).on('pong', heard).on('message', heard);
  webSocket.on('message', (frame: Buffer, isBinary) => {
    if (isBinary && !closure && !receive(frame)) close(PROTOCOL_ERROR, 'A frame was malformed.');
  });
  webSocket.on('error', () => webSocket.terminate());
  webSocket.once('close', (code, reason) => finish({ code, reason: reason.toString() }));

  return {
    closed,
    close,
    isOpen: () => !closure,

    /** Rejects with a system error code: the other side's, or EMFILE when the tunnel is full. */
    async open({ port, family }: Target): Promise<Duplex> {
      if (closure) throw broken();
      if (streams.size >= MAX_STREAMS) throw errorWithCode('EMFILE');
      const id = ++lastId;
      const socket = addStream(id);
      const timer = setTimeout(() => socket.destroy(errorWithCode('ETIMEDOUT')), OPEN_TIMEOUT_MS);
      send(FRAME.open, id, Buffer.of(port >> 8, port & 0xff, family));
      await new Promise<void>((resolve, reject) => {
        opening.set(id, resolve);
        socket.once('error', reject);
      }).finally(() => {
        clearTimeout(timer);
        opening.delete(id);
      });
      // An app may accept and close at once, and the caller would never hear of a close that has already happened.
      if (socket.destroyed) throw errorWithCode('ECONNRESET');
      return socket;
    },
  };
}
