import { sql } from 'kysely';
import type { Migration } from '../migrate.ts';

export const up: Migration = async (db) => {
  await sql`insert into rate_windows (key, used, resets_at) select key, count, resets_at from attempts`.execute(db);
  await db.schema.dropTable('attempts').execute();
};
