import { expect, test } from 'vitest';
import { previewRule } from './rules.ts';

const parse = (draft) => previewRule.body.safeParse({ scope: 'account', action: 'browser_click', ...draft });

test.each([
  [' Shop.Example.com ', 'shop.example.com'],
  ['https://shop.example.com/cart?x=1', 'shop.example.com'],
  ['*.example.com', 'example.com'],
  ['http://localhost:80/', 'localhost:80'],
  ['bücher.example', 'xn--bcher-kva.example'],
  ['http://intranet/', 'intranet'],
])('the site %j is normalized to %s', (written, host) => {
  expect(parse({ sites: [written] }).data.sites).toEqual([host]);
});

test.each([
  ['post  /pay', 'POST /pay'],
  ['/pay/*', '* /pay/*'],
  ['delete', 'DELETE *'],
])('the request pattern %j is normalized to %s', (written, request) => {
  expect(parse({ action: 'request', requests: [written] }).data.requests).toEqual([request]);
});

test.each([
  [{ sites: ['My bank'] }, 'sites'],
  [{ sites: ['bank'] }, 'sites'],
  [{ sites: ['a.example,b.example'] }, 'sites'],
  [{ words: ['/(a+)+$/'] }, 'words'],
  [{ words: ['*'] }, 'words'],
  [{ action: 'request' }, 'requests'],
  [{ action: 'request', requests: ['PSOT /pay'] }, 'requests'],
  [{ action: 'request', requests: ['POST https://shop.example/pay'] }, 'requests'],
  [{ action: 'request', requests: ['POST /orders/:id'] }, 'requests'],
  [{ scope: 'browser' }, 'scope'],
])('%j could not work as meant, and is refused at %s', (draft, field) => {
  expect(parse(draft).error.issues[0].path[0]).toBe(field);
});
