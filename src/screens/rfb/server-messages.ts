import { type ByteReader, ProtocolError } from '../../base/byte-reader.ts';
import {
  type Box,
  boxBytes,
  type CutText,
  checkScreenSize,
  ENCODING,
  MAX_CLIPBOARD_BYTES,
  type PixelFormat,
  parseBox,
  SERVER_MESSAGE,
  type Size,
  uint16,
  uint32,
} from './wire.ts';

const KNOWN_ENCODINGS: readonly number[] = Object.values(ENCODING);
const TIGHT_FILL = 8;
const TIGHT_JPEG = 9;
const TIGHT_MAX_WIDTH = 2048;
const ZLIB_HEADER_BYTES = 2;

/** A viewer may ask only for encodings whose end the gateway can find. Every viewer can do with Raw. */
export function isSupportedEncoding(encoding: number): boolean {
  const jpegQuality = encoding >= -32 && encoding <= -23;
  const compression = encoding >= -256 && encoding <= -247;
  return jpegQuality || compression || KNOWN_ENCODINGS.includes(encoding);
}

export const cursorBytes = ({ width, height }: Size, format: PixelFormat) =>
  width * height * format.pixelBytes + Math.ceil(width / 8) * height;

/** Reads a clipboard message after its type. One that is too large is passed over. */
export async function readServerCutText(reader: ByteReader): Promise<CutText | undefined> {
  const length = (await reader.read(7)).readInt32BE(3);
  if (Math.abs(length) <= MAX_CLIPBOARD_BYTES)
    return { extended: length < 0, body: await reader.read(Math.abs(length)) };
  await reader.skip(Math.abs(length));
  return undefined;
}

export interface Copier {
  /** Copies one message whose type has been read. Returns the screen's size if the message gave one. */
  copyMessage(type: number, format: PixelFormat): Promise<Size | undefined>;
  /** A bit for each of Tight's four zlib streams that has begun. */
  openStreams(): number;
}

async function readCompactLength(reader: ByteReader): Promise<number> {
  const first = await reader.byte();
  const second = first & 0x80 ? await reader.byte() : 0;
  const third = second & 0x80 ? await reader.byte() : 0;
  return (first & 0x7f) | ((second & 0x7f) << 7) | (third << 14);
}

function compactLength(length: number): Buffer {
  if (length < 0x80) return Buffer.of(length);
  return length < 0x4000
    ? Buffer.of(length | 0x80, length >> 7)
    : Buffer.of(length | 0x80, (length >> 7) | 0x80, length >> 14);
}

/**
 * Copies one server's messages to `write` without decoding them, and so knows where each ends.
 *
 * `inherited` names the zlib streams that an earlier connection left open in the viewer. This one's are joined onto
 * them by dropping their headers. Tight could reset them instead, but noVNC fails a few rectangles after a reset.
 */
export function createCopier(
  reader: ByteReader,
  inherited: number,
  write: (bytes: Buffer) => Promise<void> | undefined,
): Copier {
  let streamsToJoin = inherited;
  let openStreams = inherited;

  async function take(count: number): Promise<Buffer> {
    const bytes = await reader.read(count);
    await write(bytes);
    return bytes;
  }

  const takeByte = async () => (await take(1)).readUInt8();

  async function copy(count: number): Promise<void> {
    for (let left = count; left > 0; ) {
      const bytes = await reader.readSome(left);
      left -= bytes.length;
      await write(bytes);
    }
  }

  /** `zlibStream` is the bit of the stream that the data belongs to, if any. */
  async function copyTightData(zlibStream = 0): Promise<void> {
    const dropped = streamsToJoin & zlibStream ? ZLIB_HEADER_BYTES : 0;
    const length = (await readCompactLength(reader)) - dropped;
    if (length < 0) throw new ProtocolError('The server began a zlib stream without its header.');
    streamsToJoin &= ~zlibStream;
    openStreams |= zlibStream;
    await reader.skip(dropped);
    await write(compactLength(length));
    await copy(length);
  }

  async function copyTight({ width, height }: Box, { tightPixelBytes }: PixelFormat): Promise<void> {
    const control = await takeByte();
    const resetStreams = control & 0x0f;
    streamsToJoin &= ~resetStreams;
    openStreams &= ~resetStreams;
    const method = control >> 4;
    if (method === TIGHT_FILL) return copy(tightPixelBytes);
    if (method === TIGHT_JPEG) return copyTightData();
    if (method > TIGHT_JPEG) throw new ProtocolError('The server used an unknown Tight method.');
    let rowBytes = width * tightPixelBytes;
    const usesPalette = (method & 4) !== 0 && (await takeByte()) === 1;
    if (usesPalette) {
      const colours = (await takeByte()) + 1;
      await copy(colours * tightPixelBytes);
      rowBytes = colours <= 2 ? Math.ceil(width / 8) : width;
    }
    // Fewer than 12 bytes go uncompressed, and without a length.
    return rowBytes * height < 12 ? copy(rowBytes * height) : copyTightData(1 << (method & 3));
  }

  async function copyHextile({ width, height }: Box, { pixelBytes }: PixelFormat): Promise<void> {
    for (let top = 0; top < height; top += 16) {
      for (let left = 0; left < width; left += 16) {
        const flags = await takeByte();
        const [raw, background, foreground, hasParts, partsAreColoured] = [1, 2, 4, 8, 16].map((bit) => flags & bit);
        if (raw) {
          await copy(Math.min(16, width - left) * Math.min(16, height - top) * pixelBytes);
          continue;
        }
        await copy((background ? pixelBytes : 0) + (foreground ? pixelBytes : 0));
        if (hasParts) await copy((await takeByte()) * (partsAreColoured ? 2 + pixelBytes : 2));
      }
    }
  }

  async function copyUpdate(format: PixelFormat): Promise<Size | undefined> {
    let size: Size | undefined;
    for (let left = (await take(3)).readUInt16BE(1); left > 0; left--) {
      const header = await take(12);
      const box = parseBox(header);
      const encoding = header.readInt32BE(8);
      if (encoding === ENCODING.lastRect) break;
      if (encoding === ENCODING.qemuKeyEvent) continue;
      if (encoding === ENCODING.raw) await copy(box.width * box.height * format.pixelBytes);
      else if (encoding === ENCODING.copyRect) await copy(4);
      else if (encoding === ENCODING.hextile) await copyHextile(box, format);
      else if (encoding === ENCODING.tight) await copyTight(box, format);
      else if (encoding === ENCODING.cursor) await copy(cursorBytes(box, format));
      else if (encoding === ENCODING.desktopSize) size = checkScreenSize(box);
      else if (encoding === ENCODING.extendedDesktopSize) {
        await copy(16 * (await take(4)).readUInt8());
        // Here `y` is a status, and a refusal's size means nothing.
        if (box.y === 0) size = checkScreenSize(box);
      } else throw new ProtocolError('The server used an encoding that nobody asked for.');
    }
    return size;
  }

  return {
    openStreams: () => openStreams,
    async copyMessage(type, format) {
      await write(Buffer.of(type));
      if (type === SERVER_MESSAGE.update) return copyUpdate(format);
      if (type === SERVER_MESSAGE.colourMap) await copy(6 * (await take(5)).readUInt16BE(3));
      else if (type !== SERVER_MESSAGE.bell) throw new ProtocolError('The server sent an unknown message.');
      return undefined;
    },
  };
}

/** The answer to a resize that is not allowed. In its rectangle, `x` is the reason and `y` the status. */
export function resizeRefusal(size: Size): Buffer {
  const [askedByThisViewer, prohibited] = [1, 1];
  const rectangle = [
    ...boxBytes({ x: askedByThisViewer, y: prohibited, ...size }),
    ...uint32(ENCODING.extendedDesktopSize),
  ];
  const noScreens = uint32(0);
  return Buffer.from([SERVER_MESSAGE.update, 0, ...uint16(1), ...rectangle, ...noScreens]);
}

/** An update that paints the whole screen black, in pieces that share their memory. */
export function blackUpdate({ width, height }: Size, format: PixelFormat, encodings: readonly number[]): Buffer[] {
  const header = (rectangles: number) => Buffer.from([SERVER_MESSAGE.update, 0, ...uint16(rectangles)]);
  if (!encodings.includes(ENCODING.tight)) {
    const whole = Buffer.from([...boxBytes({ x: 0, y: 0, width, height }), ...uint32(ENCODING.raw)]);
    return [header(1), whole, ...Array<Buffer>(height).fill(Buffer.alloc(width * format.pixelBytes))];
  }
  const fills: Buffer[] = [];
  for (let x = 0; x < width; x += TIGHT_MAX_WIDTH) {
    const box = { x, y: 0, width: Math.min(TIGHT_MAX_WIDTH, width - x), height };
    const black = Buffer.alloc(format.tightPixelBytes);
    fills.push(Buffer.from([...boxBytes(box), ...uint32(ENCODING.tight), TIGHT_FILL << 4, ...black]));
  }
  return [header(fills.length), ...fills];
}
