import { sql } from 'kysely';
import type { JournalEntry } from '../protocol/api/journal.ts';
import type { Store } from '../store/store.ts';

type Tables = {
  people: { id: string; name: string; display_name: string | null; email: string };
  browsers: { id: string; name: string };
  journal: { id: number; action: string; browser_id: string; details: string };
};

/** This entry outlives its browser, and has the browser's last name in its details. */
const REMOVED = 'browser.removed';

// One-off browsers may have been given the same name any number of times.
const MAX_NAMESAKES = 1000;

/** Not done by the store, because SQLite knows the cases of ASCII letters only. */
const fold = (text: string) => text.trim().normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();

const nameIn = (details: string): string => JSON.parse(details).name ?? '';

/** Entries hold ids and usernames. This translates between those and the names that people know. */
export function createNames(store: Store) {
  const db = store.db.withTables<Tables>();
  const removals = () => db.selectFrom('journal').select(['browser_id', 'details']).where('action', '=', REMOVED);

  async function browserNames(ids: string[]): Promise<Map<string, string>> {
    if (ids.length === 0) return new Map();
    const present = await db.selectFrom('browsers').select(['id', 'name']).where('id', 'in', ids).execute();
    const names = new Map(present.map(({ id, name }) => [id, name]));
    const gone = ids.filter((id) => !names.has(id));
    const removed = gone.length > 0 ? await removals().where('browser_id', 'in', gone).execute() : [];
    for (const { browser_id, details } of removed) names.set(browser_id, nameIn(details));
    return names;
  }

  return {
    /** A username in any letter case; failing that, everyone with this email, display name, first name or last name. */
    async usernamesFor(text: string): Promise<string[]> {
      const wanted = fold(text);
      if (await db.selectFrom('people').select('id').where('name', '=', wanted).executeTakeFirst()) return [wanted];
      const people = await db.selectFrom('people').select(['name', 'display_name', 'email']).execute();
      const matching = people.filter(
        ({ display_name, email }) => email === wanted || ` ${fold(display_name ?? '')} `.includes(` ${wanted} `),
      );
      // An account that has been removed is still in the journal under its username.
      return [wanted, ...matching.map(({ name }) => name)];
    },

    /** An id, or else every browser with this name, whoever owns it and whether or not it has been removed. */
    async browserIdsFor(text: string): Promise<string[]> {
      const wanted = fold(text);
      if (wanted.startsWith('br_')) return [wanted];
      const present = await db.selectFrom('browsers').select(['id', 'name']).execute();
      // `_` stands for any letter that is not ASCII, and `fold` then decides.
      const pattern = `%"name":"${text
        .trim()
        .toLowerCase()
        .replace(/[^a-z0-9 .-]/gu, '_')}"%`;
      const removed = await removals()
        .where(sql`lower(details)`, 'like', pattern)
        .orderBy('id', 'desc')
        .limit(MAX_NAMESAKES)
        .execute();
      const all = [
        ...present,
        ...removed.map(({ browser_id, details }) => ({ id: browser_id, name: nameIn(details) })),
      ];
      return [wanted, ...all.filter(({ name }) => fold(name) === wanted).map(({ id }) => id)];
    },

    async addTo(entries: JournalEntry[]) {
      const idsOf = (column: 'browser_id' | 'account_id') => [
        ...new Set(entries.flatMap((entry) => entry[column] ?? [])),
      ];
      const browsers = await browserNames(idsOf('browser_id'));
      const people = await db
        .selectFrom('people')
        .select(['id', 'display_name'])
        .where('id', 'in', ['', ...idsOf('account_id')])
        .execute();
      const displayNames = new Map(people.map(({ id, display_name }) => [id, display_name]));
      return entries.map((entry) => ({
        ...entry,
        browser_name: browsers.get(entry.browser_id ?? '') ?? null,
        account_display_name: displayNames.get(entry.account_id ?? '') ?? entry.account_name,
      }));
    },
  };
}
