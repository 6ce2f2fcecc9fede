import { onTestFinished } from 'vitest';
import { createAccounts } from '../../src/accounts/accounts.ts';
import { createLogger } from '../../src/base/logger.ts';
import { settingsSchema } from '../../src/config/settings.ts';
import { createJournal } from '../../src/journal/journal.ts';
import { openStore } from '../../src/store/open-store.ts';
import { temporaryDatabase, temporaryFolder } from './temporary.ts';

const databases = new Map();

/** Accounts over a real store, with no hub. A second call with the same folder stands for another process. */
export async function temporaryAccounts({
  folder = temporaryFolder(),
  publicUrl = 'http://127.0.0.1:1',
  settings: given = {},
} = {}) {
  if (!databases.has(folder)) databases.set(folder, await temporaryDatabase());
  const settings = { ...settingsSchema.parse(given), data_dir: folder, database_url: databases.get(folder) };
  const store = await openStore(settings);
  onTestFinished(() => store.close());
  const journal = createJournal(store);
  const accounts = createAccounts({ store, settings, journal, logger: createLogger('silent'), publicUrl });
  return { accounts, store, journal, folder, owner: await accounts.localCaller() };
}

/** Every row of every table, to search for what must not be stored. */
export async function everythingStored({ db }) {
  const tables = await db.introspection.getTables();
  return JSON.stringify(await Promise.all(tables.map(({ name }) => db.selectFrom(name).selectAll().execute())));
}

export const bearer = (token) => new Headers({ authorization: `Bearer ${token}` });

/** What a browser would send back after these `Set-Cookie` values. */
export const cookieHeader = (setCookies) => setCookies.map((cookie) => cookie.split(';')[0]).join('; ');
