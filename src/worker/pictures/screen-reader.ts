import { connect } from 'node:net';
import { Mutex } from 'async-mutex';
import { createByteReader, ProtocolError } from '../../base/byte-reader.ts';
import { blackFrame, type Frame } from '../../base/frame.ts';

/** While a viewer is connected, the display tracks what is drawn, and the worker holds a copy of the screen. */
const IDLE_MS = 1000;
const ANSWER_MS = 2000;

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

/** A viewer that asks for no other encoding, so it gets raw pixels and is disconnected if the screen is resized. */
function openViewer(path: string) {
  const socket = connect(path);
  const reader = createByteReader(socket);
  let frame: Frame | undefined;

  async function greet(): Promise<Frame> {
    socket.write(GREETING);
    // The server's version, its one security type, the result, and ServerInit up to the length of its name.
    const init = (await reader.read(42)).subarray(18);
    await reader.skip(init.readUInt32BE(20));
    return blackFrame({ width: init.readUInt16BE(0), height: init.readUInt16BE(2) });
  }

  async function readUpdate({ pixels, width: screenWidth }: Frame): Promise<void> {
    for (let type = await reader.byte(); type !== UPDATE; type = await reader.byte()) {
      if (type === CUT_TEXT) await reader.skip((await reader.read(7)).readUInt32BE(3));
      else if (type !== BELL) throw new ProtocolError('The display sent an unknown message.');
    }
    for (let left = (await reader.read(3)).readUInt16BE(1); left > 0; left--) {
      const header = await reader.read(12);
      const [x = 0, y = 0, width = 0, height = 0] = [0, 2, 4, 6].map((at) => header.readUInt16BE(at));
      const bytes = await reader.read(width * height * 4);
      for (let row = 0; row < height; row++) {
        bytes.copy(pixels, ((y + row) * screenWidth + x) * 4, row * width * 4, (row + 1) * width * 4);
      }
    }
  }

  return {
    socket,
    async read(): Promise<Frame> {
      const isFirst = !frame;
      frame ??= await greet();
      // A request for changes is answered only once there are some, so one pixel is asked for outright as well.
      const changes = updateRequest(!isFirst, frame.width, frame.height);
      socket.write(isFirst ? changes : Buffer.concat([changes, updateRequest(false, 1, 1)]));
      await readUpdate(frame);
      return frame;
    },
  };
}

/** Reads the display's pixels. Reads in quick succession share a connection, and transfer only what has changed. */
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

  /** The frame is the caller's own copy. */
  return (): Promise<Frame> =>
    mutex.runExclusive(async () => {
      if (viewer?.socket.destroyed) close();
      viewer ??= openViewer(path);
      closeAfter(ANSWER_MS);
      try {
        const frame = await viewer.read();
        closeAfter(IDLE_MS);
        return { ...frame, pixels: Buffer.from(frame.pixels) };
      } catch (error) {
        close();
        throw error;
      }
    });
}
