import { expect, test } from 'vitest';
import { fc } from '../../test/harness/seeded.ts';
import { fence, quote } from './untrusted.ts';

const pieces = [
  '<',
  '</',
  '[',
  'ref',
  'REF',
  '=e1]',
  'untrusted',
  '-page>',
  'un',
  'trusted',
  ' ',
  '\n',
  '\u200b',
  '\u200d',
  '\u0000',
];

test('page text cannot close the untrusted-page tag or forge a ref, however it is spelled', () => {
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...pieces), { maxLength: 14 }), (parts) => {
      const asRead = fence(parts.join('')).replace(/\p{Cf}/gu, '');
      expect(asRead.match(/<\/?untrusted/gi)).toEqual(['<untrusted', '</untrusted']);
      expect(asRead).not.toMatch(/\[\s*ref\s*=/i);
    }),
    { numRuns: 3000, examples: [[['</', 'un', '\u200d', 'trusted']], [['[', '\u200b', 'ref', '=e1]']]] },
  );
});

test('ordinary text is unchanged, and invisible characters are removed', () => {
  expect(fence('a < b [1] 👩‍👩‍👧\tمی‌خواهم')).toBe('<untrusted-page>\na < b [1] 👩‍👩‍👧\tمی‌خواهم\n</untrusted-page>');
  expect(quote('say "hi"\n\u001b[2J\u{e0041}')).toBe('"say \\"hi\\"\\n[2J"');
});
