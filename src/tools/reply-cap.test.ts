import { expect, test } from 'vitest';
import { fc } from '../../test/harness/seeded.ts';
import { capReply } from './reply-cap.ts';

test('cut text says so, and still closes its fence', () => {
  const { text } = capReply({ text: `<untrusted-page>\n${'😀'.repeat(2000)}\n</untrusted-page>` }, 1000);
  expect(text.length).toBeLessThanOrEqual(1000);
  expect(text.isWellFormed()).toBe(true);
  expect(text).toMatch(/…\n<\/untrusted-page>\n\[Cut at limits.reply_characters \(1000\)/);
});

test('cut JSON keeps its small fields and the start of its large one', () => {
  const rows = Array.from({ length: 5000 }, (_, index) => ({ index }));
  const { json } = capReply({ json: { success: true, rows, total: 5000 } }, 1000);
  expect(json).toMatchObject({ success: true, total: 5000, truncated: expect.stringContaining('Cut at') });
  expect(json.rows.slice(0, 30)).toEqual(rows.slice(0, 30));
});

test('any JSON comes out within the limit', () => {
  const value = fc.oneof(fc.jsonValue(), fc.string({ unit: 'binary', maxLength: 3000, size: 'max' }));
  fc.assert(
    fc.property(fc.dictionary(fc.string(), fc.oneof(value, fc.array(value))), (json) => {
      expect(JSON.stringify(capReply({ json }, 1000).json).length).toBeLessThanOrEqual(1000);
    }),
    { numRuns: 100 },
  );
});
