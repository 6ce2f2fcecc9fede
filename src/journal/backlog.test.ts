import { expect, onTestFinished, test } from 'vitest';
import { temporaryStore } from '../../test/harness/temporary.ts';
import { createLogger } from '../base/logger.ts';
import { storeIsAway } from '../base/outage.ts';
import { createBacklog } from './backlog.ts';
import { createJournal } from './journal.ts';

const entry = (summary) => ({ kind: 'call', action: 'browser_click', summary });

test('entries wait out an outage and are written once, also one whose commit went unheard', async () => {
  const journal = createJournal(await temporaryStore());
  let away = true;
  async function record(given) {
    if (!away || given.summary === 'unheard') await journal.record(given);
    if (away) throw storeIsAway('Away.');
  }
  const backlog = createBacklog({ record }, createLogger('silent'));
  onTestFinished(backlog.close);
  for (const summary of ['unheard', 'refused']) expect(await backlog.record(entry(summary))).toBe(false);
  away = false;
  await expect
    .poll(async () => (await journal.list({}, { limit: 10 })).items, { timeout: 20_000 })
    .toMatchObject([{ summary: 'refused', details: { happened_at: expect.any(Number) } }, { summary: 'unheard' }]);
});

test('with 10,000 entries waiting, calls are refused until those are written', async () => {
  let full = Object.assign(new Error('No room'), { code: 'SQLITE_FULL' });
  const backlog = createBacklog({ record: async () => full && Promise.reject(full) }, createLogger('silent'));
  for (let count = 0; count < 10_000; count++) {
    backlog.requireRoom();
    await backlog.record(entry('waiting'));
  }
  expect(backlog.requireRoom).toThrow('10000 entries wait');
  full = undefined;
  await backlog.close();
  expect(backlog.requireRoom).not.toThrow();
});
