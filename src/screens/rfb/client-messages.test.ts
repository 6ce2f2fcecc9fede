import { Readable } from 'node:stream';
import { expect, test } from 'vitest';
import { anyClientMessage, splitAt } from '../../../test/harness/rfb-messages.ts';
import { fc } from '../../../test/harness/seeded.ts';
import { createByteReader, ProtocolError, StreamEnded } from '../../base/byte-reader.ts';
import { encodeClientMessage, readClientMessage } from './client-messages.ts';

async function readAll(chunks) {
  const reader = createByteReader(Readable.from(chunks));
  const messages = [];
  try {
    for (;;) messages.push(await readClientMessage(reader));
  } catch (error) {
    return { messages, error };
  }
}

const cuts = fc.array(fc.nat());
const hex = (text) => Buffer.from(text.replaceAll(' ', ''), 'hex');

test('messages read back the same however their bytes are split or joined', () =>
  fc.assert(
    fc.asyncProperty(fc.array(anyClientMessage), cuts, async (sent, places) => {
      const { messages, error } = await readAll(splitAt(Buffer.concat(sent.map(encodeClientMessage)), places));
      expect(messages).toEqual(sent);
      expect(error).toBeInstanceOf(StreamEnded);
    }),
    { numRuns: 200 },
  ));

test('damaged streams end in a protocol error or the end of input, the same however they are split', () => {
  const damaged = fc
    .tuple(fc.array(anyClientMessage, { minLength: 1 }), fc.array(fc.tuple(fc.nat(), fc.nat(255))), fc.uint8Array())
    .map(([messages, changes, tail]) => {
      const bytes = Buffer.concat([...messages.map(encodeClientMessage), tail]);
      for (const [at, value] of changes) bytes[at % bytes.length] = value;
      return bytes;
    });
  return fc.assert(
    fc.asyncProperty(damaged, cuts, async (bytes, places) => {
      const whole = await readAll([bytes]);
      expect([ProtocolError, StreamEnded]).toContain(whole.error.constructor);
      expect(await readAll(splitAt(bytes, places))).toEqual(whole);
      // What the gateway would write for them is read by a server as the same messages.
      const understood = whole.messages.filter(Boolean);
      expect((await readAll(understood.map(encodeClientMessage))).messages).toEqual(understood);
    }),
    { numRuns: 500 },
  );
});

test.each([
  ['a key', '04 01 0000 0000ff0d', { type: 'key', down: true, keysym: 0xff0d }],
  ["QEMU's key", 'ff 00 0001 00000061 0000001e', { type: 'key', down: true, keysym: 0x61, scancode: 0x1e }],
  ['the pointer', '05 01 0102 0304', { type: 'pointer', buttons: 1, x: 258, y: 772 }],
  ['Latin-1 text', '06 000000 00000002 6869', { type: 'cutText', extended: false, body: Buffer.from('hi') }],
  ['a fence', 'f8 000000 00000001 02 abcd', undefined],
  ['continuous updates', '96 01 0000 0000 0010 0010', undefined],
  ['a shutdown', 'fa 00 01 02', undefined],
])('%s is read as the protocol lays it out', async (_, bytes, message) => {
  expect((await readAll([hex(bytes)])).messages).toEqual([message]);
});

test.each([
  ['an unknown type', '63'],
  ['2 GB of clipboard', '06 000000 7fffffff'],
  ['2 GB of extended clipboard', '06 000000 80000000'],
  ['an extended clipboard with no flags', '06 000000 ffffffff'],
  ['65,535 encodings', '02 00 ffff'],
  ['pixels of 7 bits', `00 000000 07${'00'.repeat(15)}`],
  ["QEMU's audio", 'ff 01'],
])('%s is refused without waiting for more bytes', async (_, bytes) => {
  expect((await readAll([hex(bytes)])).error).toBeInstanceOf(ProtocolError);
});
