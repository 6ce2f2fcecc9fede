import { RGBX } from '../../src/screens/rfb/wire.ts';
import { fc } from './seeded.ts';

const side = fc.nat(65_535);
const bytes = (limits) => fc.uint8Array(limits).map((array) => Buffer.from(array));
const message = (type, fields) => fc.record({ type: fc.constant(type), ...fields }, { noNullPrototype: true });

/** What only a driver may send. */
const anyInput = fc.oneof(
  message('key', { down: fc.boolean(), keysym: fc.nat(2 ** 31 - 1) }),
  message('pointer', { buttons: fc.nat(255), x: side, y: side }),
  message('cutText', { extended: fc.constant(false), body: bytes() }),
  message('cutText', { extended: fc.constant(true), body: bytes({ minLength: 4 }) }),
  message('resize', { width: side, height: side, screens: bytes({ minLength: 16, maxLength: 16 }) }),
);

export const anyClientMessage = fc.oneof(
  { arbitrary: anyInput, weight: 3 },
  message('pixelFormat', { format: fc.constant(RGBX) }),
  message('encodings', { encodings: fc.array(fc.integer()) }),
  message('updateRequest', {
    incremental: fc.boolean(),
    box: fc.record({ x: side, y: side, width: side, height: side }, { noNullPrototype: true }),
  }),
);

export function splitAt(whole, places) {
  const ends = [...new Set([...places.map((place) => place % (whole.length + 1)), whole.length])].sort((a, b) => a - b);
  return ends.map((end, index) => whole.subarray(ends[index - 1] ?? 0, end)).filter((piece) => piece.length > 0);
}
