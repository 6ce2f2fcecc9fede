import { Duplex } from 'node:stream';
import { setImmediate as settled } from 'node:timers/promises';
import { constants, deflateSync, inflateSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { anyClientMessage, splitAt } from '../../../test/harness/rfb-messages.ts';
import { fc } from '../../../test/harness/seeded.ts';
import { ProtocolError, StreamEnded } from '../../base/byte-reader.ts';
import { encodeClientMessage } from '../rfb/client-messages.ts';
import { peerOf } from '../rfb/handshake.ts';
import { boxBytes, ENCODING, encodeCutText, isClipboardCaps, RGBX, uint32 } from '../rfb/wire.ts';
import { startRelay } from './relay.ts';

const SIZE = { width: 400, height: 300 };
const WHOLE = { x: 0, y: 0, ...SIZE };

function fakePeer({ stalled = false } = {}) {
  const received = [];
  const stream = new Duplex({
    read() {},
    write(chunk, _, done) {
      received.push(chunk);
      if (!stalled) done();
    },
  });
  async function say(...chunks) {
    for (const chunk of chunks) stream.push(chunk);
    await settled();
  }
  return { ...peerOf(stream), size: SIZE, format: RGBX, received, say };
}

function relayIn(mode, viewer = fakePeer(), prepareKey = undefined) {
  const servers = [fakePeer()];
  const ends = [];
  const relay = startRelay({
    viewer,
    server: servers[0],
    mode,
    reconnect: async () => servers[servers.push(fakePeer()) - 1],
    prepareKey,
    onInput() {},
    isPrivate: () => false,
    onEnd: (side, error) => ends.push({ side, error }),
  });
  return { relay, viewer, server: servers[0], servers, ends };
}

const encoded = (...messages) => messages.map(encodeClientMessage);
const update = (encoding, body, box = WHOLE) =>
  Buffer.concat([Buffer.from([0, 0, 0, 1, ...boxBytes(box), ...uint32(encoding)]), Buffer.from(body)]);
const request = (incremental) => ({ type: 'updateRequest', incremental, box: WHOLE });
const key = (keysym, down) => ({ type: 'key', down, keysym });

test('no input of a watcher reaches the server, however it is split or damaged', () =>
  fc.assert(
    fc.asyncProperty(fc.array(anyClientMessage), fc.uint8Array(), fc.array(fc.nat()), async (messages, junk, cuts) => {
      const { viewer, server, ends } = relayIn('watch');
      await viewer.say(...splitAt(Buffer.concat([...encoded(...messages), junk]), cuts), null);
      for (const bytes of server.received) {
        const isCaps =
          bytes.readInt32BE(bytes.length >= 8 ? 4 : 0) < 0 &&
          isClipboardCaps({ extended: true, body: bytes.subarray(8) });
        expect(isCaps ? [0, 2, 3, 6] : [0, 2, 3]).toContain(bytes[0]);
      }
      const requests = messages.filter(({ type }) => type === 'updateRequest');
      expect(server.received).toEqual(expect.arrayContaining(encoded(...requests)));
      expect(ends).toEqual([{ side: 'viewer', error: expect.any(Error) }]);
    }),
    { numRuns: 300 },
  ));

test("a watcher's request to resize is answered as prohibited", async () => {
  const { viewer } = relayIn('watch');
  const resize = { type: 'resize', width: 800, height: 600, screens: Buffer.alloc(16) };
  await viewer.say(...encoded({ type: 'encodings', encodings: [ENCODING.extendedDesktopSize] }, resize));
  expect(viewer.received).toEqual([update(ENCODING.extendedDesktopSize, [0, 0, 0, 0], { x: 1, y: 1, ...SIZE })]);
});

describe("a key that the screen's keymap lacks", () => {
  const ZHE = key(0x6d6, true);
  const pastedText = { type: 'cutText', extended: true, body: Buffer.of(16, 0, 0, 1) };

  function driveSlowly() {
    let prepared;
    const driving = relayIn('drive', fakePeer(), () => new Promise((resolve) => (prepared = resolve)));
    return { ...driving, finishPreparing: () => settled(prepared()) };
  }

  test('delays later input until it is mapped, but not screen updates or pasted text', async () => {
    const { viewer, server, finishPreparing } = driveSlowly();
    await viewer.say(...encoded(ZHE, key(0x61, true), request(true), pastedText));
    expect(server.received).toEqual(encoded(request(true), pastedText));
    await finishPreparing();
    expect(server.received.slice(2)).toEqual(encoded(ZHE, key(0x61, true)));
  });

  test('is dropped if its viewer loses the wheel meanwhile', async () => {
    const { relay, viewer, server, finishPreparing } = driveSlowly();
    await viewer.say(...encoded(ZHE, key(0x61, true)));
    relay.setMode('watch');
    await finishPreparing();
    expect(server.received).toEqual([]);
  });
});

test('any bytes from a server end in a protocol error or the end of the stream', () => {
  const rectangle = fc
    .tuple(fc.constantFrom(...Object.values(ENCODING)), fc.nat(40), fc.nat(40), fc.uint8Array({ size: 'medium' }))
    .map(([encoding, width, height, body]) => update(encoding, body, { x: 0, y: 0, width, height }));
  return fc.assert(
    fc.asyncProperty(fc.array(fc.oneof(rectangle, fc.uint8Array({ minLength: 1 }))), async (chunks) => {
      const { server, ends } = relayIn('watch');
      await server.say(...chunks, null);
      expect(ends.map(({ side }) => side)).toEqual(['server']);
      expect([ProtocolError, StreamEnded]).toContain(ends[0].error.constructor);
    }),
    { numRuns: 300 },
  );
});

test('a viewer gets only encodings that the gateway can parse', async () => {
  const { viewer, server } = relayIn('watch');
  const [zrle, continuousUpdates, power, quality] = [16, -313, -309, -26];
  await viewer.say(
    ...encoded({ type: 'encodings', encodings: [zrle, ENCODING.tight, continuousUpdates, power, quality] }),
  );
  expect(server.received).toEqual(encoded({ type: 'encodings', encodings: [ENCODING.tight, quality] }));
});

test('losing the wheel releases held keys and buttons, and empties the clipboard', async () => {
  const { relay, viewer, server } = relayIn('drive');
  const pasted = { type: 'cutText', extended: false, body: Buffer.from('hunter2') };
  const input = [key(1, true), key(2, true), key(1, false), { type: 'pointer', buttons: 1, x: 5, y: 6 }, pasted];
  await viewer.say(...encoded(...input));
  relay.setMode('watch');
  await viewer.say(...encoded(key(3, true)));
  const undone = [key(2, false), { type: 'pointer', buttons: 0, x: 5, y: 6 }, { ...pasted, body: Buffer.alloc(0) }];
  expect(server.received).toEqual(encoded(...input, ...undone));
});

test("the server's clipboard goes only to the viewer who has the wheel", async () => {
  const text = encodeCutText(3, { extended: false, body: Buffer.from('copied') });
  const { relay, viewer, server } = relayIn('watch');
  await server.say(text);
  expect(viewer.received).toEqual([]);
  relay.setMode('drive');
  await server.say(text);
  expect(viewer.received).toEqual([text]);
});

test('a viewer of a hidden screen gets only black, and a fresh connection when it is shown again', async () => {
  const { relay, viewer, server, servers } = relayIn('watch');
  const encodings = { type: 'encodings', encodings: [ENCODING.tight] };
  await viewer.say(...encoded(encodings, request(true)));
  relay.setMode('blank');
  await server.say(update(ENCODING.tight, [0x80, 1, 2, 3]));
  await viewer.say(...encoded(request(true)));
  expect(Buffer.concat(viewer.received)).toEqual(update(ENCODING.tight, [0x80, 0, 0, 0]));

  viewer.received.length = 0;
  relay.setMode('watch');
  await settled();
  expect(servers[1].received).toEqual(encoded({ type: 'pixelFormat', format: RGBX }, encodings, request(false)));
});

test("a fresh connection's zlib streams continue those that the viewer has open", async () => {
  const deflated = (text) => deflateSync(text, { finishFlush: constants.Z_SYNC_FLUSH });
  const onStream = (number, data) => update(ENCODING.tight, [number << 4, data.length, ...data]);
  const [before, after] = [deflated('before before, '), deflated('after after')];
  const { relay, viewer, server, servers } = relayIn('watch');
  await server.say(onStream(1, before));
  relay.setMode('blank');
  relay.setMode('watch');
  await settled();
  await servers[1].say(onStream(1, after), onStream(2, after));

  const [first, joined, other] = viewer.received;
  const stream = Buffer.concat([first, joined].map((message) => message.subarray(-message[17])));
  expect(String(inflateSync(stream, { finishFlush: constants.Z_SYNC_FLUSH }))).toBe('before before, after after');
  expect(other).toEqual(onStream(2, after));
});

test('nothing is buffered for a stalled viewer, and it gets no more of an update once the screen is hidden', async () => {
  const { relay, viewer, server, ends } = relayIn('watch', fakePeer({ stalled: true }));
  const frame = update(ENCODING.raw, Buffer.alloc(SIZE.width * SIZE.height * 4));
  const pieces = splitAt(
    frame,
    Array.from({ length: 7 }, (_, index) => index * 65_536),
  );
  for (let frames = 0; frames < 20; frames++) for (const piece of pieces) await server.say(piece);
  expect(viewer.stream.writableLength).toBeLessThan(frame.length);
  relay.setMode('blank');
  expect(ends.map(({ side }) => side)).toEqual(['server']);
});
