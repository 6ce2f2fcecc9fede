import type { Migration } from '../migrate.ts';

export const up: Migration = async (db, dialect) => {
  await db.schema
    .createTable('journal')
    .addColumn('id', dialect === 'sqlite' ? 'integer' : 'bigserial', (column) =>
      dialect === 'sqlite' ? column.primaryKey().autoIncrement() : column.primaryKey(),
    )
    .addColumn('at', 'bigint', (column) => column.notNull())
    .addColumn('kind', 'text', (column) => column.notNull())
    .addColumn('action', 'text', (column) => column.notNull())
    .addColumn('summary', 'text', (column) => column.notNull())
    .addColumn('outcome', 'text', (column) => column.notNull())
    .addColumn('actor_kind', 'text', (column) => column.notNull())
    // No foreign keys: the record outlives the accounts and browsers that it names.
    .addColumn('account_id', 'text')
    .addColumn('account_name', 'text')
    .addColumn('credential_id', 'text')
    .addColumn('credential_name', 'text')
    .addColumn('browser_id', 'text')
    .addColumn('duration_ms', 'integer')
    .addColumn('details', 'text', (column) => column.notNull())
    .addColumn('event_key', 'text', (column) => column.unique())
    .execute();
  for (const column of ['browser_id', 'account_name', 'kind', 'action', 'outcome', 'at']) {
    await db.schema.createIndex(`journal_by_${column}`).on('journal').columns([column, 'id']).execute();
  }
};
