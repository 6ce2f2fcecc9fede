import { expect, test } from 'vitest';
import { createMasker, MASK } from './masking.ts';

function maskerOf(...secrets) {
  const masker = createMasker();
  for (const secret of secrets) masker.remember(secret);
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

test('a short secret is masked as a value, and left alone as a word', () => {
  const masked = maskerOf('admin').mask('The admin page: pass=admin&x=administer {"p":"admin"}');
  expect(masked).toBe(`The admin page: pass=${MASK}&x=administer {"p":"${MASK}"}`);
});

test('data is masked at every depth, the longer of two secrets whole', () => {
  const data = { list: [{ text: 'hunter22 and hunter2' }], count: 3, none: null };
  expect(maskerOf('hunter2', 'hunter22').maskData(data)).toEqual({ ...data, list: [{ text: `${MASK} and ${MASK}` }] });
});
