import type { Migration } from '../migrate.ts';

export const up: Migration = async (db) => {
  await db.schema
    .createTable('rate_windows')
    .addColumn('key', 'text', (column) => column.primaryKey())
    .addColumn('used', 'integer', (column) => column.notNull())
    .addColumn('resets_at', 'bigint', (column) => column.notNull())
    .execute();

  await db.schema
    .createTable('webhook_outbox')
    .addColumn('id', 'text', (column) => column.primaryKey())
    .addColumn('body', 'text', (column) => column.notNull())
    .addColumn('attempts', 'integer', (column) => column.notNull())
    .addColumn('due_at', 'bigint', (column) => column.notNull())
    .execute();

  await db.schema
    .createTable('requests')
    .addColumn('id', 'text', (column) => column.primaryKey())
    .addColumn('kind', 'text', (column) => column.notNull())
    .addColumn('state', 'text', (column) => column.notNull())
    .addColumn('summary', 'text', (column) => column.notNull())
    .addColumn('private', 'integer', (column) => column.notNull())
    .addColumn('account_id', 'text', (column) => column.notNull().references('people.id').onDelete('cascade'))
    .addColumn('account_name', 'text', (column) => column.notNull())
    .addColumn('credential_id', 'text', (column) => column.notNull())
    .addColumn('credential_name', 'text', (column) => column.notNull())
    .addColumn('browser_id', 'text', (column) => column.references('browsers.id').onDelete('cascade'))
    .addColumn('tool', 'text')
    .addColumn('arguments', 'text', (column) => column.notNull())
    .addColumn('intent', 'text')
    .addColumn('sealed_content', 'text')
    .addColumn('call_key', 'text', (column) => column.notNull())
    .addColumn('target_key', 'text', (column) => column.notNull())
    // Set only while pending, so that two racing calls open one request.
    .addColumn('pending_key', 'text', (column) => column.unique())
    .addColumn('created_at', 'bigint', (column) => column.notNull())
    .addColumn('expires_at', 'bigint', (column) => column.notNull())
    .addColumn('decided_at', 'bigint')
    .addColumn('decided_by', 'text')
    .addColumn('note', 'text')
    .addColumn('used_at', 'bigint')
    .addColumn('result', 'text')
    .execute();
  await db.schema.createIndex('requests_by_call').on('requests').columns(['call_key', 'created_at']).execute();
  await db.schema.createIndex('requests_by_state').on('requests').columns(['state', 'expires_at']).execute();
  await db.schema.createIndex('requests_by_browser').on('requests').columns(['browser_id', 'created_at']).execute();
  await db.schema.createIndex('requests_by_age').on('requests').columns(['created_at', 'id']).execute();
};
