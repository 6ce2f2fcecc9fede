import type { Migration } from '../migrate.ts';

export const up: Migration = async (db) => {
  await db.schema
    .createTable('files')
    .addColumn('id', 'text', (column) => column.primaryKey())
    .addColumn('browser_id', 'text', (column) => column.notNull())
    .addColumn('name', 'text', (column) => column.notNull())
    .addColumn('size', 'bigint', (column) => column.notNull())
    .addColumn('sha256', 'text', (column) => column.notNull())
    .addColumn('media_type', 'text', (column) => column.notNull())
    .addColumn('source', 'text', (column) => column.notNull())
    .addColumn('created_at', 'bigint', (column) => column.notNull())
    // Names the download or upload link behind the file, so that neither is stored twice.
    .addColumn('once_key', 'text', (column) => column.unique())
    .addUniqueConstraint('files_name', ['browser_id', 'name'])
    .execute();
  await db.schema.createIndex('files_by_age').on('files').columns(['browser_id', 'created_at', 'id']).execute();
};
