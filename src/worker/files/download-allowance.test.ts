import { expect, onTestFinished, test, vi } from 'vitest';
import { createDownloadAllowance } from './download-allowance.ts';

test('allows so many in a minute, tells of one refusal, and starts afresh', () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const take = createDownloadAllowance(2);
  expect([take(), take(), take()]).toEqual(['allowed', 'allowed', 'first refused']);
  vi.advanceTimersByTime(59_999);
  expect(take()).toBe('refused');
  vi.advanceTimersByTime(1);
  expect([take(), take(), take()]).toEqual(['allowed', 'allowed', 'first refused']);
});
