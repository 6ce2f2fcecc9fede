import type { Migration } from '../migrate.ts';

export const up: Migration = async (db) => {
  await db.schema
    .createTable('exposed_ports')
    .addColumn('account_id', 'text', (column) => column.notNull().references('people.id').onDelete('cascade'))
    .addColumn('port', 'integer', (column) => column.notNull())
    // Empty for all of the account's browsers.
    .addColumn('browser_id', 'text', (column) => column.notNull())
    .addColumn('command_id', 'text', (column) => column.notNull())
    .addColumn('tunnel_id', 'text', (column) => column.notNull())
    .addColumn('machine', 'text', (column) => column.notNull())
    .addColumn('credential_name', 'text', (column) => column.notNull())
    // Where other replicas reach the hub that holds the tunnel. Null on SQLite.
    .addColumn('replica_host', 'text')
    .addColumn('replica_port', 'integer')
    .addColumn('connected_until', 'bigint', (column) => column.notNull())
    .addColumn('ended', 'integer', (column) => column.notNull())
    .addPrimaryKeyConstraint('exposed_ports_key', ['account_id', 'port', 'browser_id'])
    .execute();
  await db.schema.createIndex('exposed_ports_by_tunnel').on('exposed_ports').column('tunnel_id').execute();
};
