import type { Migration } from '../migrate.ts';

// A screen may be an outside desktop, which has no row, so `screen_id` is no foreign key.
export const up: Migration = async (db, dialect) => {
  await db.schema
    .createTable('control_leases')
    .addColumn('screen_id', 'text', (column) => column.primaryKey())
    .addColumn('epoch', 'integer', (column) => column.notNull())
    .addColumn('generation', 'integer', (column) => column.notNull())
    .addColumn('state', 'text', (column) => column.notNull())
    .addColumn('holder', 'text', (column) => column.notNull())
    .addColumn('viewer_id', 'text')
    .addColumn('private', 'integer', (column) => column.notNull())
    .addColumn('taken_at', 'bigint', (column) => column.notNull())
    .addColumn('expires_at', 'bigint', (column) => column.notNull())
    .addColumn('ending', 'text')
    .execute();
  await db.schema.createIndex('control_leases_by_state').on('control_leases').column('state').execute();

  await db.schema
    .createTable('screen_viewers')
    .addColumn('id', 'text', (column) => column.primaryKey())
    .addColumn('screen_id', 'text', (column) => column.notNull())
    .addColumn('account_name', 'text', (column) => column.notNull())
    .addColumn('kind', 'text', (column) => column.notNull())
    .addColumn('since', 'bigint', (column) => column.notNull())
    .addColumn('seen_at', 'bigint', (column) => column.notNull())
    .execute();
  await db.schema.createIndex('screen_viewers_by_screen').on('screen_viewers').column('screen_id').execute();

  await db.schema
    .createTable('screen_observations')
    .addColumn('id', dialect === 'sqlite' ? 'integer' : 'bigserial', (column) => column.primaryKey())
    .addColumn('screen_id', 'text', (column) => column.notNull())
    .addColumn('at', 'bigint', (column) => column.notNull())
    .addColumn('type', 'text', (column) => column.notNull())
    .addColumn('facts', 'text', (column) => column.notNull())
    .execute();
  await db.schema
    .createIndex('screen_observations_by_screen')
    .on('screen_observations')
    .columns(['screen_id', 'id'])
    .execute();

  await db.schema
    .createTable('thumbnails')
    .addColumn('entry_id', 'bigint', (column) => column.primaryKey())
    .addColumn('browser_id', 'text', (column) => column.notNull())
    .addColumn('blob_key', 'text', (column) => column.notNull())
    .addColumn('taken_at', 'bigint', (column) => column.notNull())
    .execute();
  await db.schema.createIndex('thumbnails_by_browser').on('thumbnails').columns(['browser_id', 'entry_id']).execute();
  await db.schema.createIndex('thumbnails_by_time').on('thumbnails').column('taken_at').execute();
};
