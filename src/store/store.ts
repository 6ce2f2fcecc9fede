import { join } from 'node:path';
import { Kysely, SqliteDialect } from 'kysely';
import { migrate } from './migrate.ts';
import { createPrepare, type Prepare } from './prepared.ts';
import { openSqlite } from './sqlite.ts';

/** Each domain names its own tables: `store.db.withTables<{ tokens: TokenRow }>()`. */
export type Database = Kysely<Record<never, never>>;

/** How hubs that share a store keep out of each other's way. With SQLite there is one hub, and this does nothing. */
export interface Replicas {
  /** Runs `work` while no other process runs any under that key. A process that dies lets go. */
  exclusively<T>(key: string, work: () => Promise<T>): Promise<T>;
  /** Tells the other hubs something small, at most once: nothing may depend on its arrival but promptness. */
  tell(topic: string, message: unknown): void;
  /** Returns the way to stop. */
  hear(topic: string, listener: (message: unknown) => void): () => void;
}

/**
 * Queries and migrations keep to what SQLite and PostgreSQL share: times are milliseconds in a bigint,
 * flags are 0 or 1 in an integer, and JSON is text.
 */
export interface Store {
  db: Database;
  prepare: Prepare;
  dialect: 'sqlite' | 'postgres';
  replicas: Replicas;
  close(): Promise<void>;
}

export const STORE_FILE = 'wheelhouse.db';

const ALONE: Replicas = { exclusively: (_, work) => work(), tell: () => undefined, hear: () => () => undefined };

async function openSqliteStore(dataDir: string): Promise<Store> {
  const database = await openSqlite(join(dataDir, STORE_FILE));
  const db: Database = new Kysely({ dialect: new SqliteDialect({ database }) });
  return { db, prepare: createPrepare(db), dialect: 'sqlite', replicas: ALONE, close: () => db.destroy() };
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
