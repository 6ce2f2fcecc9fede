import { Duplex } from 'node:stream';
import { expect, test } from 'vitest';
import { damaged } from '../../../test/harness/generated.ts';
import { splitAt } from '../../../test/harness/rfb-messages.ts';
import { fc } from '../../../test/harness/seeded.ts';
import { ProtocolError, StreamEnded } from '../../base/byte-reader.ts';
import { createRfbClient } from './client.ts';
import { handshakeWithServer, handshakeWithViewer, peerOf } from './handshake.ts';
import { boxBytes, ENCODING, RGBX, uint16, uint32 } from './wire.ts';

function saying(bytes, places) {
  const stream = new Duplex({ readableObjectMode: true, read() {}, write: (_chunk, _encoding, done) => done() });
  for (const piece of [...splitAt(bytes, places), null]) stream.push(piece);
  return stream;
}

const capture = async (stream) => createRfbClient(await handshakeWithServer(stream, Buffer.from('pass'))).capture();
const cuts = fc.array(fc.nat());
const side = fc.integer({ min: 1, max: 4 });
const CHALLENGE = Array(16).fill(7);

/** What a server says before its size, in each version and with each kind of security. */
const GREETINGS = [
  ['003', uint32(1)],
  ['003', [...uint32(2), ...CHALLENGE, ...uint32(0)]],
  ['007', [1, 1]],
  ['007', [2, 16, 2, ...CHALLENGE, ...uint32(0)]],
  ['008', [2, 2, 1, ...uint32(0)]],
  ['889', [2, 30, 2, ...CHALLENGE, ...uint32(0)]],
].map(([minor, rest]) => [...Buffer.from(`RFB 003.${minor}\n`), ...rest]);

const ASIDES = [
  [2],
  [1, 0, ...uint16(0), ...uint16(1), 1, 2, 3, 4, 5, 6],
  [3, 0, 0, 0, ...uint32(2), 104, 105],
  [3, 0, 0, 0, ...uint32(-8), 9, 0, 0, 1, ...uint32(0)],
  [0, 0, 0, 1, ...boxBytes({ x: 0, y: 0, width: 1, height: 1 }), ...uint32(ENCODING.cursor), 1, 2, 3, 4, 5],
];

/** A server's whole side of one capture, which paints row by row. */
const session = fc
  .tuple(fc.constantFrom(...GREETINGS), side, side, fc.array(fc.constantFrom(...ASIDES), { maxLength: 3 }), fc.nat())
  .map(([handshake, width, height, otherMessages, first]) => {
    const pixels = Buffer.from(Array.from({ length: width * height * 4 }, (_, index) => first + index));
    const rows = Array.from({ length: height }, (_, y) => [
      ...boxBytes({ x: 0, y, width, height: 1 }),
      ...uint32(ENCODING.raw),
      ...pixels.subarray(y * width * 4, (y + 1) * width * 4),
    ]);
    const init = [...uint16(width), ...uint16(height), ...RGBX.bytes, ...uint32(1), 65];
    const bytes = Buffer.from([handshake, init, ...otherMessages, [0, 0, ...uint16(height)], ...rows].flat());
    return { bytes, frame: { width, height, pixels } };
  });

test("a server's picture is read the same in each version, whatever comes between and however it is split", () =>
  fc.assert(
    fc.asyncProperty(session, cuts, async ({ bytes, frame }, places) => {
      expect(await capture(saying(bytes, places))).toEqual(frame);
    }),
  ));

function expectNamedFault(error) {
  if (!(error instanceof ProtocolError || error instanceof StreamEnded)) expect(error.message).toMatch(/^The server /);
}

test('a damaged session gives either a whole picture or a specific error', () =>
  fc.assert(
    fc.asyncProperty(damaged(session.map(({ bytes }) => bytes)), cuts, (bytes, places) =>
      capture(saying(bytes, places)).then(
        ({ width, height, pixels }) => void expect(pixels.length).toBe(width * height * 4),
        expectNamedFault,
      ),
    ),
    { numRuns: 300 },
  ));

test("a viewer's handshake is read to its last byte, and a damaged one ends in a specific error", () => {
  const handshake = fc.constantFrom('003\n\x01', '005\n\x01', '007\n\x01\x01', '008\n\x01\0');
  const bytes = handshake.map((rest) => Buffer.from(`RFB 003.${rest}*`));
  async function nextByte(said, places) {
    const viewer = peerOf(saying(said, places));
    await handshakeWithViewer(viewer, { width: 1, height: 1 }, RGBX, 'screen');
    return String(await viewer.reader.read(1));
  }
  return fc.assert(
    fc.asyncProperty(bytes, damaged(bytes), cuts, async (whole, broken, places) => {
      expect(await nextByte(whole, places)).toBe('*');
      await nextByte(broken, places).catch(expectNamedFault);
    }),
  );
});
