import { expect, test } from 'vitest';
import { fc } from '../../test/harness/seeded.ts';
import { formatSize, numberedName, toFileName } from './file-name.ts';

test.each([
  ['../../etc/passwd', 'passwd'],
  ['C:\\Users\\me\\a b.txt', 'a b.txt'],
  ['out/', 'out'],
  ['e\u0301.txt', 'é.txt'],
  ['photo\u202egpj.exe', 'photo_gpj.exe'],
  ['a\r\nb', 'a__b'],
  [`${'語'.repeat(300)}.tar.gz`, `${'語'.repeat(64)}.tar.gz`],
  ['a/..', undefined],
  [' ', undefined],
])('%j is sanitized to %j', (given, name) => {
  expect(toFileName(given)).toBe(name);
});

test("any sanitized name, numbered or not, fits the file system's limit and sanitizes to itself", () => {
  const piece = fc.oneof(
    fc.string({ unit: 'binary', maxLength: 80 }),
    fc.constantFrom('/', '.', ' ', '.pdf', ' '.repeat(199)),
  );
  fc.assert(
    fc.property(fc.array(piece), fc.integer({ min: 1, max: 9999 }), (pieces, number) => {
      const name = numberedName(toFileName(pieces.join('')) ?? 'download', number);
      expect(Buffer.byteLength(name)).toBeLessThanOrEqual(200);
      expect(toFileName(name)).toBe(name);
    }),
    { numRuns: 1000 },
  );
});

test('numbers go before the extension, and sizes are short', () => {
  expect(['a.tar.gz', '.env', 'a'].map((name) => numberedName(name, 2))).toEqual(['a (2).tar.gz', '.env (2)', 'a (2)']);
  expect([0, 1023, 1536, 500 * 1024 ** 2].map(formatSize)).toEqual(['0 B', '1023 B', '1.5 KB', '500 MB']);
});
