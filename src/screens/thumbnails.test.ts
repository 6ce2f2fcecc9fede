import { expect, test } from 'vitest';
import { pictureDueAt } from './thumbnails.ts';

test.each([
  { lastAt: 0, interval: 0, dueAt: 300 },
  { lastAt: 1900, interval: 0, dueAt: 2000 },
  { lastAt: 10_000, interval: 60_000, dueAt: 60_000 },
  { lastAt: 59_900, interval: 60_000, dueAt: 60_200 },
  { lastAt: 61_900, interval: 60_000, dueAt: 62_000 },
])(
  'calls until $lastAt ms, with an interval of $interval, get their picture at $dueAt',
  ({ lastAt, interval, dueAt }) => {
    expect(pictureDueAt(0, lastAt, interval)).toBe(dueAt);
  },
);
