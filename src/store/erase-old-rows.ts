import { sql } from 'kysely';
import type { Store } from './store.ts';

/** Rewrites SQLite's file, where earlier versions of a row linger in free space. PostgreSQL vacuums by itself. */
export async function eraseOldRows({ db, dialect }: Store): Promise<void> {
  if (dialect !== 'sqlite') return;
  await sql`vacuum`.execute(db);
  await sql`pragma wal_checkpoint(truncate)`.execute(db);
}
