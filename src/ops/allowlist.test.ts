import { expect, test } from 'vitest';
import { fc } from '../../test/harness/seeded.ts';
import { isListed, matchesGlob } from './allowlist.ts';

test.each([
  ['cache:clear', 'cache:clear', true],
  ['cache:clear', 'cache:clear2', false],
  ['cache:clear', 'Cache:clear', false],
  ['debug:*', 'debug:router', true],
  ['debug:*', 'x-debug:router', false],
  ['app-?.service', 'app-1.service', true],
  ['app-?.service', 'app-12.service', false],
  ['a.b', 'axb', false],
  ['kworker*', 'kworker/0:1', true],
  ['!nginx', 'apache', false],
  ['*', '', true],
])('the pattern %s matches %s: %s', (pattern, name, expected) => {
  expect(matchesGlob(pattern, name)).toBe(expected);
});

test('an empty list allows nothing', () => {
  expect(isListed([], 'nginx.service')).toBe(false);
  expect(isListed(['a', 'nginx.*'], 'nginx.service')).toBe(true);
});

test('glob matching agrees with an equivalent regular expression', () => {
  const word = (...letters) => fc.string({ unit: fc.constantFrom(...letters), maxLength: 8 });
  fc.assert(
    fc.property(word('a', 'b', '*', '?'), word('a', 'b', '*'), (pattern, name) => {
      const oracle = new RegExp(`^${pattern.replaceAll('?', '.').replaceAll('*', '.*')}$`);
      expect(matchesGlob(pattern, name)).toBe(oracle.test(name));
    }),
    { numRuns: 2000 },
  );
});

test('a pattern that would make a regular expression backtrack for ever is still matched promptly', () => {
  expect(matchesGlob(`${'*a'.repeat(60)}b`, 'a'.repeat(250))).toBe(false);
});
