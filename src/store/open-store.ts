import { join } from 'node:path';
import { Kysely, SqliteDialect } from 'kysely';
import { migrate } from './migrate.ts';
import { openSqlite } from './sqlite.ts';
import { type Database, type Replicas, STORE_FILE, type Store } from './store.ts';

const ALONE: Replicas = {
  exclusively: (_, work) => work(),
  publish: () => undefined,
  subscribe: () => () => undefined,
  addLabel: async () => undefined,
  anyHasLabel: async () => false,
};

async function openSqliteStore(dataDir: string): Promise<Store> {
  const database = await openSqlite(join(dataDir, STORE_FILE));
  const db: Database = new Kysely({ dialect: new SqliteDialect({ database }) });
  return { db, dialect: 'sqlite', replicas: ALONE, close: () => db.destroy() };
}

/**
 * Opens the PostgreSQL database, or else the SQLite file in a data folder that exists, and brings its tables up to
 * date, or to just those `migrations`.
 */
export async function openStore(
  settings: { data_dir: string; database_url?: string },
  migrations?: string[],
): Promise<Store> {
  const { data_dir: dataDir, database_url: url } = settings;
  const store = await (url ? (await import('./postgres.ts')).openPostgresStore(url) : openSqliteStore(dataDir));
  try {
    await store.replicas.exclusively('migrations', () => migrate(store, migrations));
  } catch (error) {
    await store.close();
    throw error;
  }
  return store;
}
