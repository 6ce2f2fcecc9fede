import { CompiledQuery } from 'kysely';
import { expect, onTestFinished, test, vi } from 'vitest';
import { temporaryFolder, temporaryStore } from '../../test/harness/temporary.ts';
import { openStore } from '../store/open-store.ts';
import { createJournal } from './journal.ts';

const call = (summary, more = {}) => ({ kind: 'call', action: 'browser_click', summary, ...more });

test('pages through entries newest first, by filter', async () => {
  const journal = createJournal(await temporaryStore());
  for (const name of ['a', 'b', 'c']) await journal.record(call(name, { browserId: 'br_1', details: { name } }));
  await journal.record(call("other'; drop table journal; --", { browserId: 'br_2', outcome: 'timeout' }));

  const first = await journal.list({ browser_id: 'br_1' }, { limit: 2 });
  const second = await journal.list({ browser_id: 'br_1' }, { limit: 2, cursor: first.next_cursor });
  expect([...first.items, ...second.items].map((entry) => entry.details.name)).toEqual(['c', 'b', 'a']);
  expect(second.next_cursor).toBeNull();
  expect((await journal.list({ outcome: 'failed' }, { limit: 9 })).items).toMatchObject([{ browser_id: 'br_2' }]);
  expect(first.items[0].at).toBeGreaterThan(1e12);
  await expect(journal.list({}, { limit: 1, cursor: 'x' })).rejects.toMatchObject({ code: 'invalid_argument' });
});

test('pages through a span of time with no entry lost or repeated, although the clock went back', async () => {
  const journal = createJournal(await temporaryStore());
  const clock = vi.spyOn(Date, 'now');
  onTestFinished(() => clock.mockRestore());
  for (const [name, at] of Object.entries({ early: 9, a: 10, d: 30, b: 20, c: 20, late: 40, e: 39 })) {
    clock.mockReturnValue(at);
    await journal.record(call(name));
  }

  async function oneAtATime(filter, cursor = undefined) {
    const { items, next_cursor } = await journal.list(filter, { limit: 1, cursor });
    return items[0].summary + (next_cursor ? await oneAtATime(filter, next_cursor) : '');
  }
  expect(await oneAtATime({ since: 10, until: 40 })).toBe('edcba');
  expect(await oneAtATime({ since: 10, until: 40, kind: 'call' })).toBe('edcba');
  expect(await oneAtATime({})).toBe('elatecbdaearly');
});

test('every filter of the audit log and the timeline, on any page, is read from an index in its order', async () => {
  // Always SQLite: PostgreSQL plans by a table's statistics, which a test's few rows would not give it.
  const store = await openStore({ data_dir: temporaryFolder() });
  onTestFinished(() => store.close());
  const { id } = await createJournal(store).record(call('first'));
  let asked;
  const db = store.db.withPlugin({
    transformQuery({ node, queryId }) {
      asked = store.db.getExecutor().compileQuery(node, queryId);
      return node;
    },
    transformResult: async ({ result }) => result,
  });
  const journal = createJournal({ ...store, db });

  async function planOf(filter, cursor = undefined) {
    await journal.list(filter, { limit: 50, cursor });
    const { rows } = await store.db.executeQuery(
      CompiledQuery.raw(`explain query plan ${asked.sql}`, asked.parameters),
    );
    return rows.map((row) => row.detail).join('; ');
  }

  const choices = { kind: 'call', outcome: 'timeout', account_name: 'ada', action: 'browser_drag', browser_id: 'br_1' };
  const filters = Object.entries({ ...choices, since: 1, until: 2 }).reduce(
    (found, [name, value]) => found.flatMap((filter) => [filter, { ...filter, [name]: value }]),
    [{}],
  );
  for (const filter of filters.slice(1)) {
    const narrowest = Object.keys(choices).findLast((column) => column in filter);
    for (const cursor of [undefined, String(id)]) {
      const plan = await planOf(filter, cursor);
      expect(plan, JSON.stringify(filter)).toMatch(/^SEARCH journal USING INDEX [^;]+$/);
      const bounds = [narrowest && `${narrowest}=?`, filter.since && 'at>?', filter.until && 'at<?'];
      for (const bound of bounds.filter(Boolean)) expect(plan, JSON.stringify(filter)).toContain(bound);
    }
  }
  expect(await planOf({}, String(id))).toBe('SEARCH journal USING INTEGER PRIMARY KEY (rowid<?)');
  expect(await planOf({ outcome: 'failed' })).toBe('SCAN journal USING INDEX journal_failures_by_time');
  expect(await planOf({ outcome: 'failed', until: 2 })).toContain('journal_failures_by_time (at<?)');
});

test('records a worker event once, however often it is sent', async () => {
  const journal = createJournal(await temporaryStore());
  const heard = [];
  journal.follow((entry) => heard.push(entry.summary));
  await journal.record(call('first', { eventKey: 'br_1:1:7' }));
  await journal.record(call('again', { eventKey: 'br_1:1:7' }));
  expect(heard).toEqual(['first']);
  expect((await journal.list({}, { limit: 9 })).items).toHaveLength(1);
});
