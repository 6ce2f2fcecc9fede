import type { Migration } from '../migrate.ts';

export const up: Migration = async (db) => {
  await db.schema.alterTable('browsers').addColumn('copying_until', 'bigint').execute();
  await db.schema
    .alterTable('rules')
    .addColumn('copied', 'integer', (column) => column.notNull().defaultTo(0))
    .execute();
};
