import { connect } from 'node:net';
import { Mutex } from 'async-mutex';
import { blackFrame, type Frame } from '../../base/frame.ts';

/** The worker holds a copy of the screen for this long: across an agent's thinking, but not once the browser is idle. */
const IDLE_MS = 20_000;
const ANSWER_MS = 2000;
const CHUNK_BYTES = 64 * 1024;

// RFC 6143. The version, the security type None, a shared session, and SetPixelFormat for red, green, blue and a spare byte.
const GREETING = Buffer.concat([
  Buffer.from('RFB 003.008\n'),
  Buffer.from([1, 1]),
  Buffer.from([0, 0, 0, 0, 32, 24, 0, 1, 0, 255, 0, 255, 0, 255, 0, 8, 16, 0, 0, 0]),
  // SetEncodings with compression level 0, at which TigerVNC does not compare each frame with the last.
  Buffer.from([2, 0, 0, 1, 0xff, 0xff, 0xff, 0]),
]);
const [UPDATE, BELL, CUT_TEXT] = [0, 2, 3];

function updateRequest(incremental: boolean, width: number, height: number): Buffer {
  const message = Buffer.from([3, Number(incremental), 0, 0, 0, 0, 0, 0, 0, 0]);
  message.writeUInt16BE(width, 6);
  message.writeUInt16BE(height, 8);
  return message;
}

/** A parser yields the buffer that the next bytes belong in, and goes on once that is full. */
type Parser<Result = void> = Generator<Buffer, Result>;

function* read(count: number): Parser<Buffer> {
  const bytes = Buffer.allocUnsafe(count);
  yield bytes;
  return bytes;
}

function* skip(count: number): Parser {
  for (let left = count; left > 0; left -= CHUNK_BYTES) yield* read(Math.min(left, CHUNK_BYTES));
}

function* readGreeting(): Parser<Frame> {
  // The server's version, its one security type, the result, and ServerInit up to the length of its name.
  const init = (yield* read(42)).subarray(18);
  yield* skip(init.readUInt32BE(20));
  return blackFrame({ width: init.readUInt16BE(0), height: init.readUInt16BE(2) });
}

function* readUpdate({ pixels, width: screenWidth }: Frame): Parser {
  for (let [type] = yield* read(1); type !== UPDATE; [type] = yield* read(1)) {
    if (type === CUT_TEXT) yield* skip((yield* read(7)).readUInt32BE(3));
    else if (type !== BELL) throw new Error('The display sent an unknown message.');
  }
  for (let left = (yield* read(3)).readUInt16BE(1); left > 0; left--) {
    const header = yield* read(12);
    const [x = 0, y = 0, width = 0, height = 0] = [0, 2, 4, 6].map((at) => header.readUInt16BE(at));
    for (let row = y; row < y + height; row++) {
      const start = (row * screenWidth + x) * 4;
      yield pixels.subarray(start, start + width * 4);
    }
  }
}

/**
 * A viewer that asks for no other encoding, so it gets raw pixels and is disconnected if the screen is resized.
 * They go straight into one frame: a stream's fresh buffers would cost a full garbage collection for each picture.
 */
function openViewer(path: string) {
  let frame: Frame | undefined;
  let waiting: { resolve(frame: Frame): void; reject(error: Error): void } | undefined;

  function* converse(): Parser<never> {
    frame = yield* readGreeting();
    socket.write(updateRequest(false, frame.width, frame.height));
    for (;;) {
      yield* readUpdate(frame);
      waiting?.resolve(frame);
    }
  }

  const parser = converse();
  const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
  let target = parser.next().value;
  let filled = 0;
  function receive(length: number): boolean {
    try {
      for (let at = 0; at < length; ) {
        const copied = chunk.copy(target, filled, at, length);
        at += copied;
        filled += copied;
        if (filled === target.length) [target, filled] = [parser.next().value, 0];
      }
    } catch (error) {
      socket.destroy(error as Error);
    }
    return true;
  }

  const socket = connect({ path, onread: { buffer: chunk, callback: receive } });
  socket.on('error', (error) => waiting?.reject(error));
  socket.on('close', () => waiting?.reject(new Error('The display closed the connection.')));

  return {
    socket,
    read: () =>
      new Promise<Frame>((resolve, reject) => {
        waiting = { resolve, reject };
        if (!frame) return void socket.write(GREETING);
        // A request for changes is answered only once there are some, so one pixel is asked for outright as well.
        socket.write(Buffer.concat([updateRequest(true, frame.width, frame.height), updateRequest(false, 1, 1)]));
      }),
  };
}

/** Reads the display's pixels. Reads share a connection, and transfer only what has changed. */
export function createScreenReader(path: string) {
  const mutex = new Mutex();
  let viewer: ReturnType<typeof openViewer> | undefined;
  let timer: NodeJS.Timeout | undefined;

  function close(): void {
    viewer?.socket.destroy();
    viewer = undefined;
  }

  function closeAfter(ms: number): void {
    clearTimeout(timer);
    timer = setTimeout(close, ms).unref();
  }

  /** `use` must neither change nor keep the frame, since the next read builds on it. */
  return <Result>(use: (frame: Frame) => Result): Promise<Result> =>
    mutex.runExclusive(async () => {
      if (viewer?.socket.destroyed) close();
      viewer ??= openViewer(path);
      closeAfter(ANSWER_MS);
      const frame = await viewer.read();
      closeAfter(IDLE_MS);
      return use(frame);
    });
}
