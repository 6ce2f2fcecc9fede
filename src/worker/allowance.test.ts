import { expect, onTestFinished, test, vi } from 'vitest';
import { createAllowance } from './allowance.ts';

test('allows a set number a minute, reports only the first refusal, and resets the next minute', () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const take = createAllowance(2);
  expect([take(), take(), take()]).toEqual(['allowed', 'allowed', 'first refused']);
  vi.advanceTimersByTime(59_999);
  expect(take()).toBe('refused');
  vi.advanceTimersByTime(1);
  expect([take(), take(), take()]).toEqual(['allowed', 'allowed', 'first refused']);
});
