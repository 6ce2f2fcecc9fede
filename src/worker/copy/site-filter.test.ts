import { expect, test } from 'vitest';
import { hasCookie, hasOrigin, hasSecret } from './site-filter.ts';

test.each([
  ['shop.test', 'https://shop.test', true],
  ['shop.test', 'http://login.shop.test:8080', true],
  ['shop.test', 'https://myshop.test', false],
  ['app.shop.test', 'https://shop.test', false],
  ['shop.test:443', 'https://shop.test', true],
  ['localhost:3000', 'http://localhost:3001', false],
  ['[::1]:3000', 'http://[::1]:3000', true],
  ['[::1]', 'http://[::1]:3000', true],
])('the site %s covers the storage of %s: %s', (site, origin, expected) => {
  expect(hasOrigin(site, origin)).toBe(expected);
});

test.each([
  ['app.shop.test', '.shop.test', true],
  ['app.shop.test', 'shop.test', false],
  ['app.shop.test', '.other.shop.test', false],
  ['shop.test', 'app.shop.test', true],
  ['shop.test', '.myshop.test', false],
  ['localhost:3000', 'localhost', true],
])('the site %s covers a cookie of %s: %s', (site, domain, expected) => {
  expect(hasCookie(site, { domain })).toBe(expected);
});

test('a site covers the secrets of its registrable domain, and of no other', () => {
  expect(hasSecret('app.shop.test', { site: 'shop.test:' })).toBe(true);
  expect(hasSecret('app.shop.test', { site: 'bank.test:' })).toBe(false);
});
