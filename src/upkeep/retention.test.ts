import { expect, onTestFinished, test, vi } from 'vitest';
import { temporaryStore } from '../../test/harness/temporary.ts';
import { createLogger } from '../base/logger.ts';
import { pruneJournal, startRetention } from './retention.ts';

const HOUR = 3_600_000;

test('prunes all journal entries before the cutoff, however many, and no other', async () => {
  const store = await temporaryStore();
  const row = { kind: 'call', action: 'a', summary: '', outcome: 'ok', actor_kind: 'system', details: '{}' };
  await store.db
    .insertInto('journal')
    .values(Array.from({ length: 2502 }, (_, at) => ({ ...row, at })))
    .execute();
  expect(await pruneJournal(store, 2500, new AbortController().signal)).toBe(2500);
  expect(await store.db.selectFrom('journal').select('at').execute()).toEqual([{ at: 2500 }, { at: 2501 }]);
});

test('runs at start and hourly, continues after a failure, skips data kept for ever, and can be stopped', async () => {
  vi.useFakeTimers({ now: 100 * HOUR });
  onTestFinished(() => vi.useRealTimers());
  const [failing, forEver, daily] = [vi.fn().mockRejectedValue(new Error('disk')), vi.fn(), vi.fn()];
  const retention = startRetention(
    [
      { what: 'failing', keepMs: HOUR, removeOlderThan: failing },
      { what: 'for ever', keepMs: 0, removeOlderThan: forEver },
      { what: 'daily', keepMs: 24 * HOUR, removeOlderThan: daily },
    ],
    createLogger('silent'),
  );
  await vi.advanceTimersByTimeAsync(0);
  await vi.advanceTimersByTimeAsync(HOUR);
  await retention.stop();
  await vi.advanceTimersByTimeAsync(HOUR);
  expect(daily.mock.calls.map(([cutoff]) => cutoff / HOUR)).toEqual([76, 77]);
  expect(forEver.mock.calls.map(([cutoff]) => cutoff)).toEqual([0, 0]);
});
