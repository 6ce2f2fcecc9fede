import { expect, test } from 'vitest';
import { fc } from '../../../test/harness/seeded.ts';
import { matchInOrder } from './match-lines.ts';

test('paired lines are equal, and pairs keep their order', () => {
  const keys = fc.array(fc.constantFrom(...'abcdefgh'));
  fc.assert(
    fc.property(keys, keys, (before, after) => {
      const matches = matchInOrder(before, after);
      for (const [place, old] of matches.entries()) if (old !== undefined) expect(before[old]).toBe(after[place]);
      const olds = matches.filter((old) => old !== undefined);
      expect(olds).toEqual([...new Set(olds)].sort((one, other) => one - other));
    }),
  );
});

test('lines that repeat are paired between those that do not', () => {
  expect(matchInOrder([...'0AxBxC1'], [...'2AxBxC3'])).toEqual([undefined, 1, 2, 3, 4, 5, undefined]);
});

test('one moved line leaves the others paired', () => {
  expect(matchInOrder([...'abcd'], [...'dabc'])).toEqual([undefined, 0, 1, 2]);
});
