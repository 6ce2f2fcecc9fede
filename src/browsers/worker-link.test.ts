import { Duplex } from 'node:stream';
import { expect, test, vi } from 'vitest';
import { z } from 'zod';
import { fc } from '../../test/harness/seeded.ts';
import { storeUnavailable } from '../base/outage.ts';
import { MAX_LINK_LINE_BYTES } from '../protocol/worker-link.ts';
import { openWorkerLink } from './worker-link.ts';

const ECHO = { name: 'echo', params: z.object({}), result: z.object({ text: z.string() }) };
const later = () => ({ deadline: Date.now() + 60_000 });

async function linked(hooks = {}) {
  const sent = [];
  const stream = new Duplex({
    read() {},
    write(line, _, done) {
      sent.push(JSON.parse(line));
      done();
    },
  });
  const say = (message) => stream.push(`${JSON.stringify(message)}\n`);
  const all = { onEvent: vi.fn(async () => {}), reserveRefs: vi.fn(async () => {}), onLost: vi.fn(), ...hooks };
  const opening = openWorkerLink(stream, all);
  say({ type: 'hello', version: 1, browserId: 'br_1', generation: 1 });
  return { link: await opening, stream, say, sent, ...all };
}

test('a reply is read however it is split, and its refs are reserved before it is returned', async () => {
  const reply = Buffer.from(`${JSON.stringify({ type: 'result', id: 1, value: { text: '漢😀' }, nextRef: 42 })}\n`);
  await fc.assert(
    fc.asyncProperty(fc.nat(reply.length), async (cut) => {
      const { link, stream, reserveRefs } = await linked();
      const call = link.call(ECHO, {}, later());
      for (const piece of [reply.subarray(0, cut), reply.subarray(cut)]) stream.push(piece);
      expect(await call).toEqual({ text: '漢😀' });
      expect(reserveRefs).toHaveBeenCalledWith(42);
    }),
    { numRuns: 40 },
  );
});

test('any malformed message from a worker closes the link, and its call fails with outcome_unknown', async () => {
  async function expectCutOff(bytes) {
    const { link, stream, onLost } = await linked();
    const call = link.call(ECHO, {}, later());
    stream.push(bytes);
    await expect(call).rejects.toMatchObject({ code: 'outcome_unknown' });
    expect(onLost).toHaveBeenCalledOnce();
  }
  const garbage = fc.oneof(fc.json(), fc.string({ unit: 'binary' }));
  await fc.assert(
    fc.asyncProperty(garbage, (line) => expectCutOff(`${line}\n`)),
    { numRuns: 100 },
  );
  await expectCutOff(Buffer.alloc(MAX_LINK_LINE_BYTES + 1, 'x'));
});

test('a worker that does not answer is told to stop, and the call ends as a timeout', async () => {
  const { link, sent } = await linked();
  await expect(link.call(ECHO, {}, { deadline: Date.now() + 5 })).rejects.toMatchObject({ code: 'timeout' });
  expect(sent.map(({ type }) => type)).toEqual(['call', 'cancel']);
});

test('an event is acknowledged only once it has been handled', async () => {
  const { say, sent } = await linked({
    onEvent: async ({ number }) => (number === 1 ? Promise.reject(new Error()) : undefined),
  });
  for (const number of [1, 2]) say({ type: 'event', number, name: 'any', data: {} });
  await expect.poll(() => sent).toEqual([{ type: 'ack', number: 2 }]);
});

test('an event whose handler failed in a store outage is retried on the same connection', async () => {
  const onEvent = vi.fn(async () => {}).mockRejectedValueOnce(storeUnavailable('Away.'));
  const { say, sent } = await linked({ onEvent });
  say({ type: 'event', number: 1, name: 'any', data: {} });
  await expect.poll(() => sent, { timeout: 20_000 }).toEqual([{ type: 'ack', number: 1 }]);
});

test('a worker is given a secret only during a call that may use it', async () => {
  const { link, say, sent } = await linked();
  link.call(ECHO, {}, later()).catch(() => undefined);
  const question = { kind: 'secret', form: 'secret', name: 'bank', origin: 'https://bank.test', field: 'password' };
  for (const callId of [1, 9]) say({ type: 'ask', id: callId, callId, question });
  await expect
    .poll(() => sent.flatMap(({ failure }) => failure?.error_code ?? []))
    .toEqual(['not_found', 'unavailable']);
  link.close();
});
