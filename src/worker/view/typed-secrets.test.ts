import { expect, test } from 'vitest';
import { createMasker } from '../masking.ts';
import { MASK } from '../walker/occurrences.ts';
import { createTypedSecrets } from './typed-secrets.ts';

function field() {
  const masker = createMasker();
  const secrets = createTypedSecrets(masker.secrets);
  const document = { key: 1, site: 'shop.example:' };
  const type = (value, done = false) => secrets.note(document, { field: 1, value, kind: 'field', done });
  return { masker, secrets, document, type };
}

test('only the final value is remembered, even after typos and corrections', () => {
  const { masker, secrets, document, type } = field();
  for (const value of ['winter', 'winterx', 'winter', 'winter7']) type(value);
  secrets.finishIn({ key: 2 });
  expect(masker.mask('winter7')).toBe('winter7');
  secrets.finishIn(document);
  expect(masker.mask('winter winterx winter7')).toBe(`winter winterx ${MASK}`);
});

test('a snapshot during typing masks the partial value, but does not remember it', () => {
  const { masker, secrets, type } = field();
  type('winter');
  secrets.settle();
  expect(masker.mask('winter')).toBe(MASK);
  type('winter-garden', true);
  expect(masker.mask('winter winter-garden')).toBe(`winter ${MASK}`);
});

test('a prefix that is a secret in its own right stays one', () => {
  const { masker, secrets, type } = field();
  masker.secrets.add({ value: 'winter', kind: 'field', site: 'shop.example:' });
  type('winter');
  secrets.settle();
  type('winter-garden', true);
  expect(masker.mask('winter')).toBe(MASK);
});

test.each(['5', '654321'])('a value that the page removed from the field is remembered when %s follows', (next) => {
  const { masker, type } = field();
  type('123456');
  type(next);
  expect(masker.mask('123456')).toBe(MASK);
});
