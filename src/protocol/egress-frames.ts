import { Duplex, Transform } from 'node:stream';

// When a connection that it has used before closes with no answer, Chromium assumes that the site never saw the
// request, and sends it again. That is right if the site closed it, and pays twice if a hub died. To tell them apart:
//
// 1. The hub sends a sandbox its web traffic in frames: a 4-byte length, then that many bytes.
// 2. When the hub closes a connection on purpose, its last frame has the length 0.
// 3. The worker's relay takes any other end for the hub's death, whether or not another hub has taken its place.
//
// What the sandbox sends is not framed.

const HEADER_BYTES = 4;
const END_FRAME = Buffer.alloc(HEADER_BYTES);
// Closing over unread data resets a connection, which could overtake the last frame.
const LINGER_MS = 2000;

/** The hub's end of a sandbox's connection. Destroying it with an error sends no last frame. */
export function framed(socket: Duplex): Duplex {
  const stream = new Duplex({
    read: () => void socket.resume(),
    write(chunk: Buffer, _, done) {
      if (chunk.length === 0) return done();
      const header = Buffer.allocUnsafe(HEADER_BYTES);
      header.writeUInt32BE(chunk.length);
      socket.cork();
      socket.write(header);
      socket.write(chunk, done);
      socket.uncork();
    },
    final: (done) => void socket.end(END_FRAME, done),
    destroy(error, done) {
      if (error) socket.destroy();
      if (!socket.destroyed) {
        if (!socket.writableEnded) socket.end(END_FRAME);
        const timer = setTimeout(() => socket.destroy(), LINGER_MS).unref();
        socket.resume().once('close', () => clearTimeout(timer));
      }
      done(error);
    },
  });
  socket.on('data', (chunk) => stream.destroyed || stream.push(chunk) || socket.pause());
  socket.on('end', () => stream.push(null));
  socket.on('error', () => socket.destroy());
  socket.on('close', () => stream.destroy());
  if (socket.destroyed) stream.destroy();
  return stream;
}

/** Gives the bytes in a hub's frames. If they end with no last frame, it adds those that `onCut` returns. */
export function unframed(onCut: () => string | undefined): Transform {
  let header = Buffer.alloc(0);
  let bytesLeft = 0;
  let ended = false;
  return new Transform({
    transform(chunk: Buffer, _, done) {
      for (let rest = chunk; rest.length > 0 && !ended; ) {
        const part = rest.subarray(0, bytesLeft || HEADER_BYTES - header.length);
        rest = rest.subarray(part.length);
        if (bytesLeft > 0) {
          bytesLeft -= part.length;
          this.push(part);
          continue;
        }
        header = Buffer.concat([header, part]);
        if (header.length < HEADER_BYTES) continue;
        bytesLeft = header.readUInt32BE();
        header = Buffer.alloc(0);
        ended = bytesLeft === 0;
      }
      done();
    },
    flush: (done) => done(null, ended ? undefined : onCut()),
  });
}
