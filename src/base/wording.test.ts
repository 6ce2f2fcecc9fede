import { expect, test } from 'vitest';
import { compareWording, showsWords, wordingFilter } from './wording.ts';

const PAIRS = [
  ['Save', ' SAVE… ', 'same'],
  ['Email *', 'Email:', 'same'],
  ['Save', 'Save changes', 'reworded'],
  ['Log in', 'Sign in', 'reworded'],
  ['Check out', 'Checkout', 'reworded'],
  ['Add to cart', 'Add to your basket »', 'reworded'],
  ['Inbox (3)', 'Inbox (12)', 'reworded'],
  ['Delete', 'Delete all', 'extended'],
  ['Plan', 'Plan A', 'extended'],
  ['Save', "Don't save", 'different'],
  ['Follow', 'Unfollow', 'different'],
  ['Order 104', 'Order 1042', 'different'],
  ['Pay $1.50', 'Pay $150', 'different'],
  ['Pay $5', 'Pay €5', 'different'],
  ['+1', '-1', 'different'],
  ['×', '+', 'different'],
  ['Copy A to B', 'Copy B to A', 'different'],
];

test.each(PAIRS)('the wordings %s and %s are judged %s', (one, other, likeness) => {
  expect(compareWording(one, other)).toBe(likeness);
  expect(compareWording(other, one)).toBe(likeness);
});

test('the quick pre-filter accepts every pair of texts that the full comparison finds alike', () => {
  for (const [one, other] of PAIRS.filter(([, , likeness]) => likeness !== 'different')) {
    expect([other, wordingFilter(one).test(other), wordingFilter(other).test(one)]).toEqual([other, true, true]);
  }
});

test("a control's name still matches when it repeats words of its heading", () => {
  expect(compareWording('Create', 'Create issue', 'New issue')).toBe('reworded');
  expect(compareWording('Create', 'Create project', 'New issue')).toBe('extended');
});

test('a phrase is found in a text only as whole words', () => {
  expect(showsWords('Order 1042 (a+b)', 'order 1042')).toBe(true);
  expect(showsWords('Order 1042 (a+b)', '(a+b)')).toBe(true);
  expect(showsWords('Order 1042', '104')).toBe(false);
  expect(showsWords('Order 1042', ' ')).toBe(false);
});
