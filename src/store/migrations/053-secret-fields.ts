import type { Migration } from '../migrate.ts';

export const up: Migration = async (db) => {
  await db.schema
    .alterTable('secrets')
    .addColumn('fields', 'text', (column) => column.notNull().defaultTo('password'))
    .execute();
};
