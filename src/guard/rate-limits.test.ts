import { expect, onTestFinished, test, vi } from 'vitest';
import { temporaryStore } from '../../test/harness/temporary.ts';
import { createRateLimits } from './rate-limits.ts';

const RESTARTS = { key: 'restart:a', max: 2, perMs: 60_000, what: 'Restarts of a', setting: 'restarts' };

test('a stored rate limit holds across hubs and concurrent calls, per key, until its window ends', async () => {
  const store = await temporaryStore();
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => vi.useRealTimers());
  const takes = await Promise.allSettled([1, 2, 3, 4].map(() => createRateLimits(store, 1).take(RESTARTS)));
  expect(takes.filter(({ status }) => status === 'fulfilled')).toHaveLength(2);

  const limits = createRateLimits(store, 1);
  await limits.take({ ...RESTARTS, key: 'restart:b' });
  vi.advanceTimersByTime(45_000);
  await expect(limits.take(RESTARTS)).rejects.toMatchObject({
    code: 'resource_exhausted',
    details: { limit: 'restarts', retry_after_seconds: 15 },
  });
  vi.advanceTimersByTime(15_000);
  await expect(limits.take(RESTARTS)).resolves.toBeUndefined();
});

test("one account's calls do not use up another's", async () => {
  const limits = createRateLimits(await temporaryStore(), 1);
  await limits.takeCall('a');
  await expect(limits.takeCall('a')).rejects.toMatchObject({ details: { limit: 'limits.calls_per_minute' } });
  await expect(limits.takeCall('b')).resolves.toBeUndefined();
});
