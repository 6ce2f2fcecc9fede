// The numbers and layouts of RFB: RFC 6143, and the extensions that TigerVNC and noVNC share.
import { ProtocolError } from '../../base/byte-reader.ts';

export interface Size {
  width: number;
  height: number;
}

export interface Box extends Size {
  x: number;
  y: number;
}

export const ENCODING = {
  raw: 0,
  copyRect: 1,
  hextile: 5,
  tight: 7,
  desktopSize: -223,
  lastRect: -224,
  cursor: -239,
  qemuKeyEvent: -258,
  extendedDesktopSize: -308,
  extendedClipboard: 0xc0a1e5ce | 0,
} as const;

export const SERVER_MESSAGE = { update: 0, colourMap: 1, bell: 2, cutText: 3 } as const;

const MAX_SCREEN_SIDE = 8192;
export const MAX_CLIPBOARD_BYTES = 1024 * 1024;

export interface PixelFormat {
  /** The 16 bytes that say it on the wire. */
  bytes: Buffer;
  pixelBytes: number;
  /** Tight leaves out the padding of 24-bit colour. */
  tightPixelBytes: number;
}

export function parsePixelFormat(bytes: Buffer): PixelFormat {
  const bits = bytes.readUInt8(0);
  if (![8, 16, 32].includes(bits)) throw new ProtocolError('A pixel has 8, 16 or 32 bits.');
  const fullColour = bytes[1] === 24 && bytes[3] !== 0 && [4, 6, 8].every((at) => bytes.readUInt16BE(at) === 255);
  return { bytes: Buffer.from(bytes), pixelBytes: bits / 8, tightPixelBytes: bits === 32 && fullColour ? 3 : bits / 8 };
}

/** Red, green, blue and one byte of padding, in that order. */
export const RGBX = parsePixelFormat(Buffer.from([32, 24, 0, 1, 0, 255, 0, 255, 0, 255, 0, 8, 16, 0, 0, 0]));

export const uint16 = (value: number) => [(value >> 8) & 0xff, value & 0xff];
export const uint32 = (value: number) => [...uint16(value >> 16), ...uint16(value)];
export const boxBytes = ({ x, y, width, height }: Box) => [x, y, width, height].flatMap(uint16);

export function parseBox(bytes: Buffer, at = 0): Box {
  return {
    x: bytes.readUInt16BE(at),
    y: bytes.readUInt16BE(at + 2),
    width: bytes.readUInt16BE(at + 4),
    height: bytes.readUInt16BE(at + 6),
  };
}

export function checkScreenSize({ width, height }: Size): Size {
  if (Math.min(width, height) >= 1 && Math.max(width, height) <= MAX_SCREEN_SIDE) return { width, height };
  throw new ProtocolError(`A screen has 1 to ${MAX_SCREEN_SIDE} pixels a side.`);
}

/** Clipboard text in Latin-1, or, when `extended`, a message of the extension that carries any script. */
export interface CutText {
  extended: boolean;
  body: Buffer;
}

/** The extended clipboard's caps message holds no text: each side sends it once, to say what it can do. */
export function isClipboardCaps({ extended, body }: CutText): boolean {
  if (!extended || body.length < 4 || (body.readUInt8(0) & 1) === 0) return false;
  const formats = body.readUInt16BE(2).toString(2).replaceAll('0', '').length;
  return body.length === 4 + 4 * formats;
}

export function encodeCutText(type: number, { extended, body }: CutText): Buffer {
  return Buffer.concat([Buffer.from([type, 0, 0, 0, ...uint32(extended ? -body.length : body.length)]), body]);
}
