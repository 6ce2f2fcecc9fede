// The PNG libraries filter and compress on the main thread, which would hold up calls. Here zlib's threads do the work.
import { promisify } from 'node:util';
import { crc32, deflate, inflate } from 'node:zlib';
import { blackFrame, type Frame } from './frame.ts';

const SIGNATURE = Buffer.from([0x89, 0x50, 0x4e, 0x47, 0x0d, 0x0a, 0x1a, 0x0a]);
const EIGHT_BIT_RGB = [8, 2, 0, 0, 0];
const SIZE_AT = 16;
const DATA_AT = 41;

const uint32 = (value: number) => [value >>> 24, (value >>> 16) & 255, (value >>> 8) & 255, value & 255];

function chunk(name: string, data: Buffer): Buffer[] {
  const checksum = crc32(data, crc32(name));
  return [Buffer.from(uint32(data.length)), Buffer.from(name), data, Buffer.from(uint32(checksum))];
}

export async function encodePng({ width, height, pixels }: Frame): Promise<Buffer> {
  // Each row starts with its filter. None, which is 0, suits the flat colours of a screen.
  const rows = Buffer.alloc(height * (1 + width * 3));
  for (let y = 0, from = 0, to = 1; y < height; y++, to++) {
    for (let x = 0; x < width; x++, from += 4, to += 3) {
      rows[to] = pixels[from] ?? 0;
      rows[to + 1] = pixels[from + 1] ?? 0;
      rows[to + 2] = pixels[from + 2] ?? 0;
    }
  }
  return Buffer.concat([
    SIGNATURE,
    ...chunk('IHDR', Buffer.from([...uint32(width), ...uint32(height), ...EIGHT_BIT_RGB])),
    ...chunk('IDAT', await promisify(deflate)(rows, { level: 3, chunkSize: 256 * 1024 })),
    ...chunk('IEND', Buffer.alloc(0)),
  ]);
}

/** Reads back what `encodePng` wrote, and no other PNG. */
export async function decodeOwnPng(png: Buffer): Promise<Frame> {
  const frame = blackFrame({ width: png.readUInt32BE(SIZE_AT), height: png.readUInt32BE(SIZE_AT + 4) });
  const data = png.subarray(DATA_AT, DATA_AT + png.readUInt32BE(DATA_AT - 8));
  const rows = await promisify(inflate)(data, { chunkSize: 256 * 1024 });
  for (let y = 0, from = 1, to = 0; y < frame.height; y++, from++) {
    for (let x = 0; x < frame.width; x++, from += 3, to += 4) {
      frame.pixels[to] = rows[from] ?? 0;
      frame.pixels[to + 1] = rows[from + 1] ?? 0;
      frame.pixels[to + 2] = rows[from + 2] ?? 0;
    }
  }
  return frame;
}
