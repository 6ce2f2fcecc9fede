import { createCipheriv, randomBytes, timingSafeEqual } from 'node:crypto';
import type { Duplex } from 'node:stream';
import { type ByteReader, createByteReader, ProtocolError } from '../../base/byte-reader.ts';
import { checkScreenSize, type PixelFormat, parsePixelFormat, type Size, uint16, uint32 } from './wire.ts';

const SECURITY = { none: 1, password: 2 } as const;
const MAX_TEXT_BYTES = 4096;

export interface Peer {
  stream: Duplex;
  reader: ByteReader;
}

/** A connection to a server, after the handshake. */
export interface ServerConnection extends Peer {
  size: Size;
  format: PixelFormat;
}

export const peerOf = (stream: Duplex): Peer => ({ stream, reader: createByteReader(stream) });

const versionLine = (minor: number) => Buffer.from(`RFB 003.00${minor}\n`);
const textBytes = (text: string) => [...uint32(Buffer.byteLength(text)), ...Buffer.from(text)];

/** The minor version to speak: 3, 7 or 8. */
async function readVersion(reader: ByteReader): Promise<number> {
  const [, major, minor] = /^RFB (\d{3})\.(\d{3})\n$/.exec((await reader.read(12)).toString('latin1')) ?? [];
  if (!(Number(major) >= 3)) throw new ProtocolError('The other side does not speak RFB.');
  if (Number(major) > 3 || Number(minor) >= 8) return 8;
  return Number(minor) === 7 ? 7 : 3;
}

async function readText(reader: ByteReader): Promise<string> {
  const length = await reader.uint32();
  if (length > MAX_TEXT_BYTES) throw new ProtocolError('The server sent an overlong text.');
  return (await reader.read(length)).toString();
}

/** VNC's DES key has the bits of each byte reversed. OpenSSL 3 has only triple DES, so the key is given three times. */
export function vncCipherKey(key: Buffer): Buffer {
  const single = Buffer.alloc(8);
  key.copy(single);
  const reversed = single.map((byte) => Number.parseInt([...byte.toString(2).padStart(8, '0')].reverse().join(''), 2));
  return Buffer.concat([reversed, reversed, reversed]);
}

function answerChallenge(challenge: Buffer, password: Buffer): Buffer {
  return createCipheriv('des-ede3-ecb', vncCipherKey(password), null).setAutoPadding(false).update(challenge);
}

/** A client's side of the handshake, up to where it would say whether it shares the screen. */
export async function authenticateToServer({ stream, reader }: Peer, password?: Buffer): Promise<void> {
  const version = await readVersion(reader);
  stream.write(versionLine(version));
  const offered = version === 3 ? [await reader.uint32()] : [...(await reader.read(await reader.byte()))];
  if (!offered[0]) throw new Error(`The server refused the connection: ${await readText(reader)}`);
  const security = [SECURITY.none, SECURITY.password].find((type) => offered.includes(type));
  if (!security) throw new Error('The server offers neither the security type None nor VncAuth.');
  if (version > 3) stream.write(Buffer.of(security));
  if (security === SECURITY.password) {
    if (!password) throw new Error('The server wants a password.');
    stream.write(answerChallenge(await reader.read(16), password));
  } else if (version < 8) return;
  if ((await reader.uint32()) !== 0) throw new Error('The server refused the password.');
}

/** Always shares the screen, so that no connection pushes another out. */
export async function handshakeWithServer(stream: Duplex, password?: Buffer): Promise<ServerConnection> {
  const peer = peerOf(stream);
  await authenticateToServer(peer, password);
  stream.write(Buffer.of(1));
  const init = await peer.reader.read(20);
  await readText(peer.reader);
  const size = checkScreenSize({ width: init.readUInt16BE(0), height: init.readUInt16BE(2) });
  return { ...peer, size, format: parsePixelFormat(init.subarray(4)) };
}

/** A server's side of the handshake, up to where the viewer says whether it shares. `admit` lets it in. */
export async function authenticateViewer(
  { stream, reader }: Peer,
  lock?: { password: Buffer; admit(passwordIsRight: boolean): boolean },
): Promise<void> {
  stream.write(versionLine(8));
  const version = await readVersion(reader);
  const security = lock ? SECURITY.password : SECURITY.none;
  stream.write(Buffer.from(version === 3 ? uint32(security) : [1, security]));
  if (version > 3 && (await reader.byte()) !== security) throw new ProtocolError('That security type was not offered.');
  if (lock) {
    const challenge = randomBytes(16);
    stream.write(challenge);
    if (!lock.admit(timingSafeEqual(await reader.read(16), answerChallenge(challenge, lock.password)))) {
      stream.end(Buffer.from([...uint32(1), ...(version === 8 ? textBytes('Wrong password, or used before') : [])]));
      throw new Error('The viewer gave a wrong password.');
    }
  } else if (version < 8) return;
  stream.write(Buffer.from(uint32(0)));
}

export async function handshakeWithViewer(viewer: Peer, { width, height }: Size, format: PixelFormat, name: string) {
  await authenticateViewer(viewer);
  await viewer.reader.skip(1);
  viewer.stream.write(Buffer.from([...uint16(width), ...uint16(height), ...format.bytes, ...textBytes(name)]));
}
