import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { type Kysely, sql } from 'kysely';
import { openStore } from '../../store/open-store.ts';
import { type Database, STORE_FILE, type Store } from '../../store/store.ts';

export type Row = Record<string, unknown>;
export type AnyTables = Kysely<Record<string, Row>>;

/** The store as it was at one moment, however it has changed since. */
export interface Snapshot {
  db: AnyTables;
  tables(): Promise<string[]>;
  /** The tables that a table refers to. */
  parentsOf(table: string): Promise<string[]>;
  rowsOf(table: string, batch: number): AsyncIterable<Row[]>;
  close(): Promise<void>;
}

const names = ({ rows }: { rows: { name: string }[] }) => rows.map(({ name }) => name);

export async function postgresTables(db: Database | AnyTables): Promise<string[]> {
  const query = sql<{ name: string }>`select tablename as name from pg_tables where schemaname = current_schema()`;
  return names(await query.execute(db)).sort();
}

async function postgresSnapshot(store: Store): Promise<Snapshot> {
  const tables = store.db.withTables<Record<string, Row>>();
  const db = await tables.startTransaction().setIsolationLevel('repeatable read').execute();
  // The moment is that of the first query.
  await sql`select 1`.execute(db);
  return {
    db,
    tables: () => postgresTables(db),
    async parentsOf(table) {
      const query = sql<{
        name: string;
      }>`select relname as name from pg_constraint join pg_class on pg_class.oid = confrelid
        where conrelid = quote_ident(${table})::regclass`;
      return names(await query.execute(db));
    },
    async *rowsOf(table, batch) {
      await sql`declare dumped no scroll cursor for select * from ${sql.id(table)}`.execute(db);
      for (;;) {
        const { rows } = await sql<Row>`fetch ${sql.lit(batch)} from dumped`.execute(db);
        if (rows.length === 0) break;
        yield rows;
      }
      await sql`close dumped`.execute(db);
    },
    close: () => db.rollback().execute(),
  };
}

/** A copy, so that writers wait for the copying and not for the slower dump. */
async function sqliteSnapshot(store: Store, folder: string): Promise<Snapshot> {
  await mkdir(folder, { mode: 0o700 });
  await sql`vacuum into ${join(folder, STORE_FILE)}`.execute(store.db);
  const copy = await openStore({ data_dir: folder }, []);
  const db = copy.db.withTables<Record<string, Row>>();
  return {
    db,
    tables: async () => names({ rows: await db.introspection.getTables() }),
    async parentsOf(table) {
      return names(
        await sql<{ name: string }>`select "table" as name from pragma_foreign_key_list(${table})`.execute(db),
      );
    },
    async *rowsOf(table, batch) {
      const query = db.selectFrom(table).selectAll().select('rowid as _position').orderBy('rowid').limit(batch);
      for (let after: unknown = Number.MIN_SAFE_INTEGER; ; ) {
        const rows = await query.where('rowid', '>', after).execute();
        if (rows.length === 0) return;
        after = rows.at(-1)?._position;
        yield rows.map(({ _position, ...row }) => row);
      }
    },
    async close() {
      await copy.close();
      await rm(folder, { recursive: true });
    },
  };
}

/** `scratch` is a folder that does not exist yet, and is gone again after `close`. */
export function snapshotOf(store: Store, scratch: string): Promise<Snapshot> {
  return store.dialect === 'sqlite' ? sqliteSnapshot(store, scratch) : postgresSnapshot(store);
}
