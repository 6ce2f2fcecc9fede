import { join } from 'node:path';
import { Kysely, type SqliteDatabase, SqliteDialect } from 'kysely';
import { migrate } from './migrate.ts';
import { openSqlite } from './sqlite.ts';

/** Each domain names its own tables: `store.db.withTables<{ tokens: TokenRow }>()`. */
export type Database = Kysely<Record<never, never>>;

/**
 * Queries and migrations keep to what SQLite and PostgreSQL share: times are milliseconds in a bigint,
 * flags are 0 or 1 in an integer, and JSON is text.
 */
export interface Store {
  db: Database;
  dialect: 'sqlite' | 'postgres';
  close(): Promise<void>;
}

export const STORE_FILE = 'wheelhouse.db';

/** Opens the store in a data folder that exists, and brings its tables up to date, or to just those `migrations`. */
export async function openStore(settings: { data_dir: string }, migrations?: string[]): Promise<Store> {
  const database: SqliteDatabase = await openSqlite(join(settings.data_dir, STORE_FILE));
  const db: Database = new Kysely({ dialect: new SqliteDialect({ database }) });
  const store: Store = { db, dialect: 'sqlite', close: () => db.destroy() };
  try {
    await migrate(store, migrations);
  } catch (error) {
    await store.close();
    throw error;
  }
  return store;
}
