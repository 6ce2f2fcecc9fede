import type { Migration } from '../migrate.ts';

export const up: Migration = async (db) => {
  await db.schema
    .createTable('rules')
    .addColumn('id', 'text', (column) => column.primaryKey())
    // Null for a rule of the whole hub.
    .addColumn('owner_id', 'text', (column) => column.references('people.id').onDelete('cascade'))
    // Null for a rule on all of the owner's browsers.
    .addColumn('browser_id', 'text', (column) => column.references('browsers.id').onDelete('cascade'))
    .addColumn('name', 'text', (column) => column.notNull())
    .addColumn('decision', 'text', (column) => column.notNull())
    .addColumn('conditions', 'text', (column) => column.notNull())
    .addColumn('created_by', 'text', (column) => column.notNull())
    .addColumn('created_at', 'bigint', (column) => column.notNull())
    .execute();
  await db.schema.createIndex('rules_by_owner').on('rules').column('owner_id').execute();
  await db.schema.createIndex('rules_by_browser').on('rules').column('browser_id').execute();
};
