import { createReadStream, createWriteStream } from 'node:fs';
import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { pipeline } from 'node:stream/promises';
import { type Kysely, sql } from 'kysely';
import { z } from 'zod';
import { printable } from '../../base/text.ts';
import { openStore, STORE_FILE, type Store } from '../../store/store.ts';

// A dump is a file of JSON lines per table, with an object per row, and so belongs to no one database.

type Row = Record<string, unknown>;
type AnyTables = Kysely<Record<string, Row>>;

export const dumpSchema = z.object({
  /** The migrations that give the tables their shape. */
  migrations: z.array(z.string()),
  /** A table comes after those that it refers to. */
  tables: z.array(z.object({ name: z.string().regex(/^\w+$/), rows: z.int() })),
});
export type Dump = z.infer<typeof dumpSchema>;

const rowSchema = z.record(z.string(), z.union([z.string(), z.number(), z.null()]));

const BATCH = 200;

async function tablesInOrder(db: AnyTables): Promise<string[]> {
  const seen = new Set(['migrations']);
  const ordered: string[] = [];
  async function add(name: string) {
    if (seen.has(name)) return;
    seen.add(name);
    const parents = await sql<{ table: string }>`select "table" from pragma_foreign_key_list(${name})`.execute(db);
    for (const { table } of parents.rows) await add(table);
    ordered.push(name);
  }
  for (const { name } of await db.introspection.getTables()) await add(name);
  return ordered;
}

async function dumpTable(db: AnyTables, name: string, path: string): Promise<number> {
  let count = 0;
  async function* lines() {
    for (let after: unknown = Number.MIN_SAFE_INTEGER; ; ) {
      const query = db.selectFrom(name).selectAll().select('rowid as _position');
      const rows = await query.where('rowid', '>', after).orderBy('rowid').limit(BATCH).execute();
      if (rows.length === 0) return;
      count += rows.length;
      after = rows.at(-1)?._position;
      yield rows.map(({ _position, ...row }) => `${printable(JSON.stringify(rowSchema.parse(row)))}\n`).join('');
    }
  }
  await pipeline(lines, createWriteStream(path, { mode: 0o600 }));
  return count;
}

/** Copies the store as it is at one moment into `folder`. Writers wait for this, and not for the slower dump. */
export async function snapshotStore(store: Store, folder: string): Promise<void> {
  await mkdir(folder, { mode: 0o700 });
  await sql`vacuum into ${join(folder, STORE_FILE)}`.execute(store.db);
}

/** Turns a snapshot into a dump in `folder`, and removes it. */
export async function dumpSnapshot(snapshot: string, folder: string): Promise<Dump> {
  await mkdir(folder, { mode: 0o700 });
  const store = await openStore({ data_dir: snapshot }, []);
  try {
    const db = store.db.withTables<Record<string, Row>>();
    const migrations = await db.selectFrom('migrations').select('name').orderBy('name').execute();
    const tables: Dump['tables'] = [];
    for (const name of await tablesInOrder(db)) {
      tables.push({ name, rows: await dumpTable(db, name, join(folder, `${name}.jsonl`)) });
    }
    return { migrations: migrations.map(({ name }) => String(name)), tables };
  } finally {
    await store.close();
    await rm(snapshot, { recursive: true });
  }
}

async function loadTable(db: AnyTables, name: string, path: string): Promise<number> {
  let count = 0;
  let batch: Row[] = [];
  async function flush() {
    if (batch.length > 0) await db.insertInto(name).values(batch).execute();
    count += batch.length;
    batch = [];
  }
  for await (const line of createInterface({ input: createReadStream(path) })) {
    if (batch.push(rowSchema.parse(JSON.parse(line))) === BATCH) await flush();
  }
  await flush();
  return count;
}

/** Fills a new store, which has had just the dump's migrations, from the dump in `folder`. */
export async function loadDump(store: Store, dump: Dump, folder: string): Promise<void> {
  const tables = store.db.withTables<Record<string, Row>>();
  await tables.transaction().execute(async (db) => {
    // A migration may have put in rows of its own.
    for (const { name } of dump.tables.toReversed()) await db.deleteFrom(name).execute();
    for (const { name, rows } of dump.tables) {
      const loaded = await loadTable(db, name, join(folder, `${name}.jsonl`));
      if (loaded !== rows) throw new Error(`its table ${name} has ${loaded} of ${rows} rows`);
    }
  });
}
