import type { Migration } from '../migrate.ts';

export const up: Migration = async (db) => {
  await db.schema
    .createTable('browsers')
    .addColumn('id', 'text', (column) => column.primaryKey())
    // Null for a warm spare, which has never been anyone's.
    .addColumn('owner_id', 'text', (column) => column.references('people.id'))
    .addColumn('name', 'text', (column) => column.notNull())
    .addColumn('persistent', 'integer', (column) => column.notNull())
    .addColumn('options', 'text', (column) => column.notNull())
    .addColumn('allowed_addresses', 'text', (column) => column.notNull())
    .addColumn('unread_account', 'text')
    .addColumn('state', 'text', (column) => column.notNull())
    .addColumn('state_reason', 'text')
    .addColumn('state_changed_at', 'bigint', (column) => column.notNull())
    .addColumn('generation', 'integer', (column) => column.notNull())
    .addColumn('launch_key', 'text')
    .addColumn('headless', 'integer', (column) => column.notNull())
    .addColumn('ref_floor', 'bigint', (column) => column.notNull())
    .addColumn('failures', 'integer', (column) => column.notNull())
    .addColumn('retry_at', 'bigint')
    .addColumn('created_at', 'bigint', (column) => column.notNull())
    .addColumn('last_used_at', 'bigint', (column) => column.notNull())
    .addUniqueConstraint('browser_names', ['owner_id', 'name'])
    .execute();
  await db.schema.createIndex('browsers_by_state').on('browsers').columns(['state', 'owner_id']).execute();

  await db.schema
    .createTable('browser_shares')
    .addColumn('browser_id', 'text', (column) => column.notNull().references('browsers.id').onDelete('cascade'))
    .addColumn('account_id', 'text', (column) => column.notNull().references('people.id').onDelete('cascade'))
    .addColumn('level', 'text', (column) => column.notNull())
    .addPrimaryKeyConstraint('browser_shares_key', ['browser_id', 'account_id'])
    .execute();
  await db.schema.createIndex('browser_shares_by_account').on('browser_shares').column('account_id').execute();
};
