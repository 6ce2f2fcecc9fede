import { sql } from 'kysely';
import type { Migration } from '../migrate.ts';

// From the filter that matches most entries to the one that matches fewest: of two that apply, SQLite takes the later.
const FILTERED = ['kind', 'outcome', 'account_name', 'action', 'browser_id'];

export const up: Migration = async (db) => {
  const index = (name: string) => db.schema.createIndex(name).on('journal');
  for (const column of FILTERED) {
    // A browser's timeline stays in the order of writing.
    if (column !== 'browser_id') await db.schema.dropIndex(`journal_by_${column}`).execute();
    await index(`journal_by_${column}_and_time`).columns([column, 'at', 'id']).execute();
  }
  await index('journal_failures_by_time').columns(['at', 'id']).where(sql.ref('outcome'), '!=', 'ok').execute();
};
