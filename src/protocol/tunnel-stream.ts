import { Duplex } from 'node:stream';

export const MAX_DATA_BYTES = 64 * 1024;
const WINDOW_BYTES = 512 * 1024;
// Each frame also costs memory of its own, so tiny ones use the window up sooner.
const costOf = (data: Buffer) => data.length + 256;

interface Wire {
  /** `sent` is called once the frame has left this process. */
  data(bytes: Buffer, sent: () => void): void;
  credit(bytes: number): void;
  end(): void;
  reset(): void;
}

export type TunnelStream = ReturnType<typeof createTunnelStream>;

/** One connection in a tunnel. A side sends at most a window more than the other has read, so a stalled one holds up no other. */
export function createTunnelStream(wire: Wire) {
  let credit = WINDOW_BYTES;
  let unacknowledged = 0;
  let resumeWriting: (() => void) | undefined;
  let [peerEnded, peerGone] = [false, false];

  function acknowledge(): void {
    if (peerGone || unacknowledged < WINDOW_BYTES / 4) return;
    wire.credit(unacknowledged);
    unacknowledged = 0;
  }

  function write(rest: Buffer, done: () => void): void {
    if (rest.length === 0 || peerGone || socket.destroyed) return void done();
    const piece = rest.subarray(0, MAX_DATA_BYTES);
    if (credit < costOf(piece)) {
      resumeWriting = () => write(rest, done);
      return;
    }
    credit -= costOf(piece);
    wire.data(piece, () => write(rest.subarray(piece.length), done));
  }

  function resume(): void {
    const waiting = resumeWriting;
    resumeWriting = undefined;
    waiting?.();
  }

  const socket: Duplex = new Duplex({
    allowHalfOpen: false,
    read: acknowledge,
    write: (chunk, _, done) => write(chunk, done),
    final(done) {
      if (!peerGone) wire.end();
      done();
    },
    destroy(error, done) {
      if (!peerGone) wire.reset();
      done(error);
    },
  });
  socket.on('error', () => {});
  // An HTTP agent calls these on the sockets that it keeps.
  const ignore = () => socket;
  Object.assign(socket, { setKeepAlive: ignore, setTimeout: ignore, ref: ignore, unref: ignore });

  return {
    socket,

    /** False if the other side had no right to send this. */
    onData(data: Buffer): boolean {
      unacknowledged += costOf(data);
      if (peerEnded || unacknowledged > WINDOW_BYTES) return false;
      // A copy, since a view would keep alive all that arrived with it.
      if (socket.push(Buffer.from(data))) acknowledge();
      return true;
    },

    /** False if the other side acknowledges more than was sent. */
    onCredit(bytes: number): boolean {
      credit += bytes;
      if (credit > WINDOW_BYTES) return false;
      resume();
      return true;
    },

    onEnd(): void {
      peerEnded = true;
      socket.push(null);
      // So that an idle connection, which nobody reads, closes too.
      socket.read(0);
    },

    /** After an orderly end, what has arrived can still be read. */
    onGone(error: Error): void {
      peerGone = true;
      if (peerEnded) resume();
      else socket.destroy(error);
    },
  };
}
