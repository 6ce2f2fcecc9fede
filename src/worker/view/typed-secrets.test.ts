import { expect, test } from 'vitest';
import { createTypedSecrets } from './typed-secrets.ts';

function typing(...values) {
  const remembered = [];
  const secrets = createTypedSecrets({ remember: (value) => remembered.push(value) });
  const document = { key: 1 };
  for (const value of values) secrets.note(document, { field: 1, value, done: false });
  return { remembered, secrets, document };
}

test('only the whole value is remembered, slips and all', () => {
  const { remembered, secrets, document } = typing('a', 'ab', 'abx', 'ab', 'abc');
  secrets.settle({ key: 2 });
  expect(remembered).toEqual([]);
  secrets.settle(document);
  expect(remembered).toEqual(['abc']);
});

test('a value that the page took out of the field is remembered when the next is begun', () => {
  expect(typing('123', '1234', '5').remembered).toEqual(['1234']);
});
