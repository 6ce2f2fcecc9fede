import { expect, test } from 'vitest';
import { z } from 'zod';
import { createMasker } from './masking.ts';
import { maskResult } from './secrets/mask-result.ts';
import { siteOf } from './secrets/sites.ts';
import { MASK } from './walker/occurrences.ts';

const site = siteOf('https://login.shop.example', 'shop.example');

function maskerOf(values, kind = 'stored') {
  const masker = createMasker();
  for (const value of [values].flat()) masker.secrets.add({ value, kind, site });
  return masker;
}

const SECRET = 'p@ss "wörd" <&> (1+1)';

test.each([
  ['as it is', SECRET],
  ['in an address', encodeURIComponent(SECRET)],
  ['in a form', new URLSearchParams({ p: SECRET }).toString().slice(2)],
  ['in JSON', JSON.stringify(SECRET).slice(1, -1)],
  ['in HTML', 'p@ss &quot;wörd&quot; &lt;&amp;&gt; (1+1)'],
  ['in base64', Buffer.from(SECRET).toString('base64')],
  ['in hex', Buffer.from(SECRET).toString('hex')],
])('a secret is masked %s', (_, spelling) => {
  expect(maskerOf(SECRET).mask(`a ${spelling} b`)).toBe(`a ${MASK} b`);
});

test.each(['a', 'ab', 'abc'])('a secret is masked inside the Basic header of the user %s', (user) => {
  expect(maskerOf(SECRET).mask(Buffer.from(`${user}:${SECRET}`).toString('base64'))).toContain(MASK);
});

test.each(['PIN 737.', '4242424242424242,737', 'a%20737', 'a\\n737', '暗証番号は737です', 'pin_737'])(
  'the secret 737 is masked in %s',
  (text) => {
    expect(maskerOf('737').mask(text)).toBe(text.replace('737', MASK));
  },
);

test.each(['B737', '7370', '1,737', '737,000', '737.50', '0.737', '737,50 €'])(
  '%s is not masked, since 737 is only a part of it',
  (text) => {
    expect(maskerOf('737').mask(text)).toBe(text);
  },
);

test("a card's number is masked however it is grouped", () => {
  expect(maskerOf('4242 4242 4242 4242').mask('4242424242424242 4242-4242-4242-4242')).toBe(`${MASK} ${MASK}`);
});

test("an agent's own short password is masked as a value, and left alone as a word", () => {
  const masked = maskerOf('admin', 'field').mask('The admin page: pass=admin&x=administer {"p":"admin"}');
  expect(masked).toBe(`The admin page: pass=${MASK}&x=administer {"p":"${MASK}"}`);
});

test.each([
  ['https://app.shop.example/', MASK],
  ['blob:https://shop.example/1', MASK],
  ['https://myshop.example/', 'hunter2'],
  ['https://shop.example:8443/', 'hunter2'],
])('a secret in text from %s is shown as %s', (address, shown) => {
  expect(maskerOf('hunter2').mask('hunter2', [address])).toBe(shown);
});

test("an address of the secret's site is masked in any site's text", () => {
  const masked = maskerOf('hunter2').mask('hunter2 https://shop.example/?p=hunter2', ['https://other.example']);
  expect(masked).toBe(`hunter2 https://shop.example/?p=${MASK}`);
});

test('nested data is masked at every depth, and overlapping secrets get one mask', () => {
  const data = { list: [{ text: 'red fox den' }], count: 3, none: null };
  expect(maskerOf(['red fox', 'fox den']).maskData(data)).toEqual({ ...data, list: [{ text: MASK }] });
});

test('fixed values of a schema are not masked', () => {
  const schema = z.array(z.object({ kind: z.enum(['clicked']), what: z.string() }));
  const steps = [{ kind: 'clicked', what: 'clicked' }];
  expect(maskResult(maskerOf('clicked'), schema, steps)).toEqual([{ kind: 'clicked', what: MASK }]);
});

test('a flood of passwords from a page does not evict a stored secret', () => {
  const masker = maskerOf('hunter2');
  for (let count = 0; count < 1100; count++) masker.secrets.add({ value: `flood-${count}`, kind: 'field', site });
  expect(masker.mask('hunter2 flood-0 flood-1099')).toBe(`${MASK} flood-0 ${MASK}`);
});
