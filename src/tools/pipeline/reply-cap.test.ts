import { expect, test } from 'vitest';
import { fc } from '../../../test/harness/seeded.ts';
import { WheelhouseError } from '../../base/errors.ts';
import { failureJson, failureText } from '../failure-reply.ts';
import { capError, capImages, capReply } from './reply-cap.ts';

test('truncated text says so, and still closes its untrusted-page tag', () => {
  const { text } = capReply({ text: `<untrusted-page>\n${'😀'.repeat(2000)}\n</untrusted-page>` }, 1000);
  expect(text.length).toBeLessThanOrEqual(1000);
  expect(text.isWellFormed()).toBe(true);
  expect(text).toMatch(/…\n<\/untrusted-page>\n\[Cut at limits.reply_characters \(1000\)/);
});

test('truncated JSON keeps its small fields and the start of its large one', () => {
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

test('a reply exactly at the limit is kept whole, and one character more is truncated', () => {
  const text = 'x'.repeat(1000);
  expect(capReply({ text }, 1000).text).toBe(text);
  expect(capReply({ text: `${text}x` }, 1000).text).toContain('limits.reply_characters');
});

test('images that exceed the size limit are left out, and the reply says so', () => {
  const images = [600, 600, 400].map((length) => ({ mimeType: 'image/png', base64: 'A'.repeat(length) }));
  expect(capImages({ text: 'Three', images }, 1000)).toMatchObject({
    text: 'Three\nLeft out 1 image, to keep the reply under 1 MB.',
    images: [images[0], images[2]],
  });
});

test('a long failure is cut, and keeps its code, its beginning and its next step', () => {
  const details = { notices: Array(20).fill('n'.repeat(500)), dom_snapshot: `<untrusted-page>${'x'.repeat(900)}` };
  const error = new WheelhouseError('not_found', `There is no ${'"'.repeat(50_000)}`, { next: 'Look.', details });
  for (const max of [1000, 32_000]) {
    const capped = capError(error, max);
    expect(JSON.stringify(failureJson(capped)).length).toBeLessThanOrEqual(max);
    expect(failureText(capped)).toMatch(/^Error not_found: There is no "+…\n\[Cut at .*\nNext: Look\./);
    expect(failureText(capped)).not.toContain('<untrusted-page>');
  }
});
