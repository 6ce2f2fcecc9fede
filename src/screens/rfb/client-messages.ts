import { type ByteReader, ProtocolError } from '../../base/byte-reader.ts';
import {
  type Box,
  boxBytes,
  type CutText,
  encodeCutText,
  MAX_CLIPBOARD_BYTES,
  type PixelFormat,
  parseBox,
  parsePixelFormat,
  uint16,
  uint32,
} from './wire.ts';

export type ClientMessage =
  | { type: 'pixelFormat'; format: PixelFormat }
  | { type: 'encodings'; encodings: number[] }
  | { type: 'updateRequest'; incremental: boolean; box: Box }
  /** `scancode` is the key's place on a PC keyboard, if the viewer says it. It is never sent on. */
  | { type: 'key'; down: boolean; keysym: number; scancode?: number }
  | { type: 'pointer'; buttons: number; x: number; y: number }
  | ({ type: 'cutText' } & CutText)
  | { type: 'resize'; width: number; height: number; screens: Buffer };

const TYPE = {
  pixelFormat: 0,
  encodings: 2,
  updateRequest: 3,
  key: 4,
  pointer: 5,
  cutText: 6,
  continuousUpdates: 150,
  fence: 248,
  power: 250,
  resize: 251,
  qemu: 255,
} as const;

const MAX_ENCODINGS = 256;
const SCREEN_BYTES = 16;

async function readEncodings(reader: ByteReader): Promise<ClientMessage> {
  const count = (await reader.read(3)).readUInt16BE(1);
  if (count > MAX_ENCODINGS) throw new ProtocolError(`A viewer may name ${MAX_ENCODINGS} encodings.`);
  const list = await reader.read(4 * count);
  return { type: 'encodings', encodings: Array.from({ length: count }, (_, index) => list.readInt32BE(4 * index)) };
}

async function readCutText(reader: ByteReader): Promise<ClientMessage> {
  const length = (await reader.read(7)).readInt32BE(3);
  if (Math.abs(length) > MAX_CLIPBOARD_BYTES) throw new ProtocolError('The clipboard holds 1 MB at most.');
  if (length < 0 && length > -4) throw new ProtocolError('A clipboard message lacks its flags.');
  return { type: 'cutText', extended: length < 0, body: await reader.read(Math.abs(length)) };
}

/** The next message of a viewer. Undefined for one of an extension that the gateway knows and never offers. */
export async function readClientMessage(reader: ByteReader): Promise<ClientMessage | undefined> {
  switch (await reader.byte()) {
    case TYPE.pixelFormat:
      return { type: 'pixelFormat', format: parsePixelFormat((await reader.read(19)).subarray(3)) };
    case TYPE.encodings:
      return readEncodings(reader);
    case TYPE.updateRequest: {
      const body = await reader.read(9);
      return { type: 'updateRequest', incremental: body[0] !== 0, box: parseBox(body, 1) };
    }
    case TYPE.key: {
      const body = await reader.read(7);
      return { type: 'key', down: body[0] !== 0, keysym: body.readUInt32BE(3) };
    }
    case TYPE.pointer: {
      const body = await reader.read(5);
      return { type: 'pointer', buttons: body.readUInt8(0), x: body.readUInt16BE(1), y: body.readUInt16BE(3) };
    }
    case TYPE.cutText:
      return readCutText(reader);
    case TYPE.resize: {
      const body = await reader.read(7);
      const screens = await reader.read(SCREEN_BYTES * body.readUInt8(5));
      return { type: 'resize', width: body.readUInt16BE(1), height: body.readUInt16BE(3), screens };
    }
    case TYPE.qemu: {
      if ((await reader.byte()) !== 0) throw new ProtocolError('Of the QEMU messages, only the key is known.');
      const body = await reader.read(10);
      return {
        type: 'key',
        down: body.readUInt16BE(0) !== 0,
        keysym: body.readUInt32BE(2),
        scancode: body.readUInt32BE(6),
      };
    }
    case TYPE.continuousUpdates:
      await reader.skip(9);
      return undefined;
    case TYPE.fence:
      await reader.skip((await reader.read(8)).readUInt8(7));
      return undefined;
    case TYPE.power:
      await reader.skip(3);
      return undefined;
    default:
      throw new ProtocolError('That is no RFB message.');
  }
}

/** A viewer's own bytes never reach a server, so the server cannot parse them differently from the gateway. */
export function encodeClientMessage(message: ClientMessage): Buffer {
  const type = TYPE[message.type];
  switch (message.type) {
    case 'pixelFormat':
      return Buffer.from([type, 0, 0, 0, ...message.format.bytes]);
    case 'encodings':
      return Buffer.from([type, 0, ...uint16(message.encodings.length), ...message.encodings.flatMap(uint32)]);
    case 'updateRequest':
      return Buffer.from([type, Number(message.incremental), ...boxBytes(message.box)]);
    case 'key':
      return Buffer.from([type, Number(message.down), 0, 0, ...uint32(message.keysym)]);
    case 'pointer':
      return Buffer.from([type, message.buttons, ...uint16(message.x), ...uint16(message.y)]);
    case 'cutText':
      return encodeCutText(type, message);
    case 'resize': {
      const { width, height, screens } = message;
      return Buffer.from([type, 0, ...uint16(width), ...uint16(height), screens.length / SCREEN_BYTES, 0, ...screens]);
    }
  }
}
