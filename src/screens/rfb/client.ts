import { ProtocolError } from '../../base/byte-reader.ts';
import type { Frame } from '../../base/frame.ts';
import { pause } from '../../base/waiting.ts';
import { type ClientMessage, encodeClientMessage } from './client-messages.ts';
import { clipboardCaps, isRequestForText, notifyText, provideText, supportsNotify } from './clipboard.ts';
import type { ServerConnection } from './handshake.ts';
import { cursorBytes, readServerCutText } from './server-messages.ts';
import {
  type Box,
  type CutText,
  checkScreenSize,
  ENCODING,
  isClipboardCaps,
  parseBox,
  RGBX,
  SERVER_MESSAGE,
  type Size,
} from './wire.ts';

/** The hub's own viewer, for the desktop tools. It does one thing at a time. */
export interface RfbClient {
  readonly size: Size;
  send(...messages: ClientMessage[]): void;
  /** Resolves once the server has read all that was sent. */
  flush(): Promise<void>;
  /**
   * Puts text on the server's clipboard. The function says whether a program has fetched it, as of the last `flush`.
   * Undefined if the server's clipboard cannot carry every script.
   */
  offerText(text: string): Promise<(() => boolean) | undefined>;
  capture(): Promise<Frame>;
  /** Keeps up with the screen from now on. The function gives the newest frame, which is the same object until it changes. */
  follow(): Promise<() => Frame>;
}

const FOLLOW_EVERY_MS = 80;

/** `cover` may paint over each frame before anyone gets it. */
export function createRfbClient(
  { stream, reader, size: firstSize }: ServerConnection,
  cover?: (frame: Frame) => Promise<void>,
): RfbClient {
  let size = firstSize;
  let pixels: Buffer | undefined;
  let hasClipboard = false;
  let offer: { text: string; fetched: boolean } | undefined;

  const send = (...messages: ClientMessage[]) => void stream.write(Buffer.concat(messages.map(encodeClientMessage)));
  const whole = (): Box => ({ x: 0, y: 0, ...size });
  const canvas = () => (pixels ??= Buffer.alloc(size.width * size.height * 4));

  async function readRaw({ x, y, width, height }: Box): Promise<void> {
    if (x + width > size.width || y + height > size.height) throw new ProtocolError('The server drew off its screen.');
    const target = canvas();
    if (width === size.width) return void (await reader.fill(target.subarray(y * width * 4, (y + height) * width * 4)));
    for (let row = y; row < y + height; row++) (await reader.read(width * 4)).copy(target, (row * size.width + x) * 4);
  }

  function onCutText(cutText: CutText | undefined): void {
    if (cutText && isClipboardCaps(cutText)) {
      hasClipboard = supportsNotify(cutText);
      send(clipboardCaps());
    } else if (cutText && offer && isRequestForText(cutText)) {
      send(provideText(offer.text));
      offer.fetched = true;
    }
  }

  /** The number of pixels that the next update paints, or undefined if it resizes the screen. */
  async function readUpdate(): Promise<number | undefined> {
    for (let type = await reader.byte(); type !== SERVER_MESSAGE.update; type = await reader.byte()) {
      if (type === SERVER_MESSAGE.cutText) onCutText(await readServerCutText(reader));
      else if (type === SERVER_MESSAGE.colourMap) await reader.skip(6 * (await reader.read(5)).readUInt16BE(3));
      else if (type !== SERVER_MESSAGE.bell) throw new ProtocolError('The server sent an unknown message.');
    }
    const sizeBefore = size;
    let painted = 0;
    for (let left = (await reader.read(3)).readUInt16BE(1); left > 0; left--) {
      const header = await reader.read(12);
      const box = parseBox(header);
      const encoding = header.readInt32BE(8);
      if (encoding === ENCODING.raw) {
        await readRaw(box);
        painted += box.width * box.height;
      } else if (encoding === ENCODING.desktopSize) {
        size = checkScreenSize(box);
        pixels = undefined;
      } else if (encoding === ENCODING.cursor) await reader.skip(cursorBytes(box, RGBX));
      else throw new ProtocolError('The server used an encoding that nobody asked for.');
    }
    return size === sizeBefore ? painted : undefined;
  }

  /** A server may answer with the cursor alone, or with a new size, so the request is repeated until pixels come. */
  async function refresh(area: () => Box): Promise<void> {
    do send({ type: 'updateRequest', incremental: false, box: area() });
    while (!(await readUpdate()));
  }

  // Asking for the cursor separately keeps it out of the picture, where it would count as a change.
  const encodings = [ENCODING.raw, ENCODING.desktopSize, ENCODING.cursor, ENCODING.extendedClipboard];
  send({ type: 'pixelFormat', format: RGBX }, { type: 'encodings', encodings });

  const flush = () => refresh(() => ({ x: 0, y: 0, width: 1, height: 1 }));
  async function snapshot(): Promise<{ drawn: Buffer; frame: Frame }> {
    const drawn = Buffer.from(canvas());
    const frame = { ...size, pixels: cover ? Buffer.from(drawn) : drawn };
    await cover?.(frame);
    return { drawn, frame };
  }

  return {
    get size() {
      return size;
    },
    send,
    flush,
    async offerText(text) {
      await flush();
      if (!hasClipboard) return undefined;
      const own = { text, fetched: false };
      offer = own;
      send(notifyText());
      return () => own.fetched;
    },
    async capture() {
      await refresh(whole);
      const frame = { ...size, pixels: canvas() };
      pixels = undefined;
      await cover?.(frame);
      return frame;
    },
    async follow() {
      await refresh(whole);
      let latest = await snapshot();
      let failure: unknown;
      async function keepUp(): Promise<never> {
        for (;;) {
          send({ type: 'updateRequest', incremental: true, box: whole() });
          if ((await readUpdate()) === undefined) await refresh(whole);
          if (latest.frame.width !== size.width || !latest.drawn.equals(canvas())) latest = await snapshot();
          await pause(FOLLOW_EVERY_MS);
        }
      }
      keepUp().catch((error: unknown) => {
        failure = error;
      });
      return () => {
        if (failure) throw failure;
        return latest.frame;
      };
    },
  };
}
