import { readdir } from 'node:fs/promises';
import { sql } from 'kysely';
import { WheelhouseError } from '../base/errors.ts';
import type { Database, Store } from './store.ts';

/** What a file in `migrations/` exports as `up`. Files run once each, in the order of their names. */
export type Migration = (db: Database, dialect: Store['dialect']) => Promise<void>;

type Tables = { migrations: { name: string; applied_at: number } };

const FOLDER = new URL('./migrations/', import.meta.url);

async function migrationFiles(): Promise<Map<string, string>> {
  const files = (await readdir(FOLDER)).filter((file) => /^\d+-[a-z-]+\.[jt]s$/.test(file)).sort();
  return new Map(files.map((file) => [file.slice(0, -'.js'.length), new URL(file, FOLDER).href]));
}

async function pendingMigrations(db: Database, only?: string[]): Promise<[name: string, url: string][]> {
  const known = await migrationFiles();
  const rows = await db.withTables<Tables>().selectFrom('migrations').select('name').execute();
  const unknown = [...rows.map((row) => row.name), ...(only ?? [])].find((name) => !known.has(name));
  if (unknown) {
    throw new WheelhouseError('failed_precondition', 'This store was written by a newer Wheelhouse.', {
      next: 'Upgrade Wheelhouse, or restore a backup made by this version. The store was left untouched.',
      details: { migration: unknown },
    });
  }
  return [...known].filter(([name]) => !rows.some((row) => row.name === name) && (!only || only.includes(name)));
}

export async function migrate({ db, dialect }: Store, only?: string[]): Promise<void> {
  await db.schema
    .createTable('migrations')
    .ifNotExists()
    .addColumn('name', 'text', (column) => column.primaryKey())
    .addColumn('applied_at', 'bigint', (column) => column.notNull())
    .execute();
  if ((await pendingMigrations(db, only)).length === 0) return;

  // Kysely's migrator takes no lock across processes and no transaction on SQLite; a hub and a CLI may race here.
  await db.connection().execute(async (connection) => {
    await (dialect === 'sqlite' ? sql`begin immediate` : sql`begin`).execute(connection);
    try {
      for (const [name, url] of await pendingMigrations(connection, only)) {
        const { up }: { up: Migration } = await import(url);
        await up(connection, dialect);
        await connection
          .withTables<Tables>()
          .insertInto('migrations')
          .values({ name, applied_at: Date.now() })
          .execute();
      }
      await sql`commit`.execute(connection);
    } catch (error) {
      await sql`rollback`.execute(connection);
      throw error;
    }
  });
}
