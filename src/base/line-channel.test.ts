import { Readable } from 'node:stream';
import { expect, test } from 'vitest';
import { fitting, spoiled } from '../../test/harness/generated.ts';
import { splitAt } from '../../test/harness/rfb-messages.ts';
import { fc } from '../../test/harness/seeded.ts';
import { outlineOf } from '../config/outline.ts';
import { opsReplySchema, opsRequestSchema } from '../protocol/ops-link.ts';
import { hubMessageSchema, workerMessageSchema } from '../protocol/worker-link.ts';
import { openLineChannel } from './line-channel.ts';

function received(schema, chunks, maxLineBytes = 1_000_000) {
  const messages = [];
  return new Promise((resolve) => {
    const onClose = (fault) => resolve({ messages, fault: fault?.message });
    openLineChannel(Readable.from(chunks), { schema, maxLineBytes, onMessage: (one) => messages.push(one), onClose });
  });
}

const cuts = fc.array(fc.nat());
const bytesOf = (lines) => Buffer.from(lines.map((line) => `${line}\n`).join(''));

test.each([
  ['hub to worker', hubMessageSchema],
  ['worker to hub', workerMessageSchema],
  ['hub to ops agent', opsRequestSchema],
  ['ops agent to hub', opsReplySchema],
])('%s: messages arrive however they are split, up to the first that is malformed', (_, schema) => {
  const good = fitting(outlineOf(schema));
  const line = fc.oneof({ arbitrary: good, weight: 5 }, spoiled(good)).map((message) => JSON.stringify(message));
  return fc.assert(
    fc.asyncProperty(fc.array(line, { maxLength: 4 }), cuts, async (lines, places) => {
      const parsed = lines.map((one) => schema.safeParse(JSON.parse(one)));
      const firstBad = parsed.findIndex(({ success }) => !success);
      expect(await received(schema, splitAt(bytesOf(lines), places))).toEqual({
        messages: parsed.slice(0, firstBad < 0 ? undefined : firstBad).map(({ data }) => data),
        fault: firstBad < 0 ? undefined : 'The peer sent a malformed message.',
      });
    }),
  );
});

test('a line is refused exactly when its bytes are over the limit', () =>
  fc.assert(
    fc.asyncProperty(
      fc.string({ unit: 'grapheme' }),
      fc.integer({ min: -2, max: 2 }),
      cuts,
      async (text, spare, at) => {
        const line = JSON.stringify(text);
        const limit = Buffer.byteLength(line) + spare;
        expect(await received({ parse: (value) => value }, splitAt(bytesOf([line, line]), at), limit)).toEqual(
          spare < 0 ? { messages: [], fault: expect.stringContaining(`over ${limit}`) } : { messages: [text, text] },
        );
      },
    ),
  ));
