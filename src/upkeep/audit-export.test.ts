import { expect, onTestFinished, test, vi } from 'vitest';
import { temporaryStore } from '../../test/harness/temporary.ts';
import { createJournal } from '../journal/journal.ts';
import { exportAuditLog } from './audit-export.ts';
import { parseAuditFlags } from './audit-flags.ts';

async function exported(summaries, format, { filter = {}, limit } = {}) {
  const store = await temporaryStore();
  await store.db.transaction().execute(async (db) => {
    const journal = createJournal({ ...store, db });
    for (const summary of summaries) await journal.record({ kind: 'call', action: 'browser_click', summary });
  });
  let text = '';
  for await (const piece of exportAuditLog(createJournal(store), filter, format, limit)) text += piece;
  return text;
}

const summariesOf = (text) => text.match(/.+/g)?.map((line) => JSON.parse(line).summary) ?? [];

test('gives every entry once, across pages, and honours a limit and a filter', async () => {
  const summaries = Array.from({ length: 1001 }, (_, index) => `entry ${index}`);
  expect(summariesOf(await exported(summaries, 'jsonl'))).toEqual(summaries.toReversed());
  expect(summariesOf(await exported(summaries, 'jsonl', { limit: 501 }))).toEqual(summaries.slice(500).reverse());
  expect(await exported(['a'], 'jsonl', { filter: { outcome: 'failed' } })).toBe('');
});

test('JSON lines keep text exactly, with nothing that a terminal would act on', async () => {
  const hostile = '\u001b[2J\u009b\u202e\u2028"\n<b>日本';
  const text = await exported([hostile], 'jsonl');
  expect(summariesOf(text)).toEqual([hostile]);
  expect(text.trimEnd()).not.toMatch(/[\p{Cc}\u202e\u2028]/u);
});

test.each([
  ['=1+1', `"'=1+1"`],
  ['  @SUM(A1)', `"'  @SUM(A1)"`],
  ['-2', `"'-2"`],
  ['a;=1+1', `"a;'=1+1"`],
  ['\t=1', '"\\u0009=1"'],
  ['say "hi",\nthen go', '"say ""hi"",\\u000athen go"'],
])('CSV keeps %j as text in one cell', async (summary, cell) => {
  const [header, row, end] = (await exported([summary], 'csv')).split('\r\n');
  expect(header).toMatch(/^\ufeffid,at,kind,action,summary,outcome,/);
  expect(row).toMatch(/^1,"20\d\d-.*Z","call"/);
  expect(row).toContain(`"browser_click",${cell},"ok"`);
  expect(end).toBe('');
});

test('time flags take a duration ago or ISO 8601, and an invalid one is named in the error', () => {
  vi.setSystemTime(10_000_000);
  onTestFinished(() => vi.useRealTimers());
  expect(parseAuditFlags({ since: '1h', until: '1970-01-02', user: 'ann', kind: 'CALL', limit: '5' })).toEqual({
    since: 6_400_000,
    until: 86_400_000,
    account_name: 'ann',
    kind: 'call',
    limit: 5,
  });
  for (const since of ['2026', '01/02/2026', '2026-02-30', 'yesterday']) {
    expect(() => parseAuditFlags({ since })).toThrow(/--since is wrong. Use a time ago/);
  }
  expect(() => parseAuditFlags({ kind: 'calls' })).toThrow(/--kind is wrong.*call/);
});
