import { expect, test } from 'vitest';
import { fc } from '../../test/harness/seeded.ts';
import { costOfText, paginate, showPage } from './paging.ts';

test('splitting text into pages loses nothing, and no page exceeds the size', () => {
  const word = fc.oneof(fc.string({ unit: 'grapheme', maxLength: 300 }), fc.constant('\n'));
  fc.assert(
    fc.property(fc.array(word, { maxLength: 60, size: 'max' }), (words) => {
      const text = words.join(' ').replaceAll('|', '');
      const pages = paginate(text, 200);
      expect(pages.join('').replace(/\s/g, '')).toBe(text.replace(/\s/g, ''));
      for (const page of pages) expect(costOfText(page)).toBeLessThanOrEqual(210);
    }),
  );
});

test("a table's header is repeated on each of its pages, but not on the pages after it", () => {
  const rows = Array.from({ length: 60 }, (_, n) => `| ${n} | name |`);
  const pages = paginate(['| Id | Name |', '|---|---|', ...rows, '', 'word '.repeat(300)].join('\n'), 200);
  const withRows = pages.filter((page) => page.includes('| name |'));
  expect(withRows.length).toBeGreaterThan(1);
  for (const page of withRows) expect(page).toMatch(/^\| Id \| Name \|\n\|---\|---\|\n/);
  expect(pages.at(-1)).not.toContain('|');
});

test('a page says how to get the next, and one past the end is refused', () => {
  expect(showPage(['a', 'b'], 1)).toContain('page=2');
  expect(showPage(['a', 'b'], 2)).not.toContain('page=');
  expect(() => showPage(['a', 'b'], 3)).toThrow('no page 3');
});
