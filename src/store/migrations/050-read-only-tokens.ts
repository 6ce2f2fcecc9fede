import type { Migration } from '../migrate.ts';

export const up: Migration = async (db) => {
  for (const table of ['tokens', 'grants']) {
    await db.schema
      .alterTable(table)
      .addColumn('read_only', 'integer', (column) => column.notNull().defaultTo(0))
      .execute();
  }
};
