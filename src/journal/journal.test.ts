import { expect, onTestFinished, test, vi } from 'vitest';
import { temporaryStore } from '../../test/harness/temporary.ts';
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
  expect(await oneAtATime({ since: 10, until: 40, kind: 'call' })).toBe('ecbda');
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
