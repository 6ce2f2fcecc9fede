import { createReadStream, createWriteStream } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { pipeline } from 'node:stream/promises';
import { sql } from 'kysely';
import { z } from 'zod';
import { printable } from '../../base/text.ts';
import type { Store } from '../../store/store.ts';
import type { AnyTables, Row, Snapshot } from './snapshot.ts';

// A dump is a file of JSON lines per table, with an object per row, and so belongs to no one database.

export const dumpSchema = z.object({
  /** The migrations that give the tables their shape. */
  migrations: z.array(z.string()),
  /** A table comes after those that it refers to. */
  tables: z.array(z.object({ name: z.string().regex(/^\w+$/), rows: z.int() })),
});
export type Dump = z.infer<typeof dumpSchema>;

const rowSchema = z.record(z.string(), z.union([z.string(), z.number(), z.null()]));

const BATCH = 200;

async function tablesInOrder(snapshot: Snapshot): Promise<string[]> {
  const seen = new Set(['migrations']);
  const ordered: string[] = [];
  async function add(name: string) {
    if (seen.has(name)) return;
    seen.add(name);
    for (const parent of await snapshot.parentsOf(name)) await add(parent);
    ordered.push(name);
  }
  for (const name of await snapshot.tables()) await add(name);
  return ordered;
}

async function dumpTable(snapshot: Snapshot, name: string, path: string): Promise<number> {
  let count = 0;
  async function* lines() {
    for await (const rows of snapshot.rowsOf(name, BATCH)) {
      count += rows.length;
      yield rows.map((row) => `${printable(JSON.stringify(rowSchema.parse(row)))}\n`).join('');
    }
  }
  await pipeline(lines, createWriteStream(path, { mode: 0o600 }));
  return count;
}

export async function writeDump(snapshot: Snapshot, folder: string): Promise<Dump> {
  await mkdir(folder, { mode: 0o700 });
  const migrations = await snapshot.db.selectFrom('migrations').select('name').orderBy('name').execute();
  const tables: Dump['tables'] = [];
  for (const name of await tablesInOrder(snapshot)) {
    tables.push({ name, rows: await dumpTable(snapshot, name, join(folder, `${name}.jsonl`)) });
  }
  return { migrations: migrations.map(({ name }) => String(name)), tables };
}

/** PostgreSQL's counters do not notice ids that they did not give out. */
async function advanceSequences(db: AnyTables): Promise<void> {
  const serials = await sql<{ table_name: string; column_name: string }>`select table_name, column_name
    from information_schema.columns where table_schema = current_schema() and column_default like 'nextval(%'`.execute(
    db,
  );
  for (const { table_name: table, column_name: column } of serials.rows) {
    await sql`select setval(pg_get_serial_sequence(quote_ident(${table}), ${column}), max(${sql.id(column)}))
      from ${sql.id(table)}`.execute(db);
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
    if (store.dialect === 'postgres') await advanceSequences(db);
  });
}
