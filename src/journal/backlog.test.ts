import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { temporaryFolder, temporaryStore } from '../../test/harness/temporary.ts';
import { createLogger } from '../base/logger.ts';
import { storeUnavailable } from '../base/outage.ts';
import { createBacklog } from './backlog.ts';
import { createJournal } from './journal.ts';

const entry = (summary) => ({ kind: 'call', action: 'browser_click', summary });
const backlogOn = (record, dataDir) => createBacklog({ record }, createLogger('silent'), dataDir);
const entriesOf = async (journal) => (await journal.list({}, { limit: 10 })).items;
const filesIn = (dataDir) => readdirSync(join(dataDir, 'journal-backlog'));
const refuse = () => Promise.reject(storeUnavailable('Away.'));

test('entries are kept through a store outage and written once, even if a commit was not acknowledged', async () => {
  const journal = createJournal(await temporaryStore());
  let away = true;
  async function record(given) {
    if (!away || given.summary === 'unheard') await journal.record(given);
    if (away) await refuse();
  }
  const backlog = backlogOn(record, temporaryFolder());
  onTestFinished(backlog.close);
  for (const summary of ['unheard', 'refused']) expect(await backlog.record(entry(summary))).toBe(false);
  away = false;
  await expect
    .poll(() => entriesOf(journal), { timeout: 20_000 })
    .toMatchObject([{ summary: 'refused', details: { happened_at: expect.any(Number) } }, { summary: 'unheard' }]);
});

test('later hubs write, once and in order, the entries that the store refused or never acknowledged', async () => {
  const [journal, dataDir] = [createJournal(await temporaryStore()), temporaryFolder()];
  const dying = backlogOn(({ summary }) => (summary === 'refused' ? refuse() : new Promise(() => {})), dataDir);
  await dying.record(entry('refused'));
  void dying.record(entry('unanswered'));
  await expect.poll(() => filesIn(dataDir)).toHaveLength(3);
  await dying.close();
  writeFileSync(join(dataDir, 'journal-backlog/0-damaged.json'), '{');

  await Promise.all([1, 2].map(() => backlogOn(journal.record, dataDir).close()));
  expect(await entriesOf(journal)).toMatchObject([{ summary: 'unanswered' }, { summary: 'refused' }]);
  expect(filesIn(dataDir)).toEqual(['reserve']);
});

test('a credential in an address is masked on disk too', async () => {
  const dataDir = temporaryFolder();
  const backlog = backlogOn(refuse, dataDir);
  const url = 'https://site.example/?token=s3cret';
  await backlog.record({ ...entry(`Open ${url}`), details: { url } });
  await backlog.close();
  const text = readFileSync(join(dataDir, 'journal-backlog', filesIn(dataDir)[0]), 'utf8');
  expect(text).toContain('site.example');
  expect(text).not.toContain('s3cret');
});

test('calls are refused while an entry can be saved to neither the store nor the data folder', async () => {
  const dataDir = temporaryFolder();
  const record = vi.fn(refuse);
  const backlog = backlogOn(record, dataDir);
  rmSync(join(dataDir, 'journal-backlog'), { recursive: true });
  await backlog.record(entry('in memory'));
  expect(backlog.requireRoom).toThrow('no more entries');
  record.mockReset().mockResolvedValue(undefined);
  await backlog.close();
  expect(record.mock.calls).toMatchObject([[{ summary: 'in memory' }]]);
  expect(backlog.requireRoom).not.toThrow();
});
