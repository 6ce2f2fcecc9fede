import type { Migration } from '../migrate.ts';

export const up: Migration = async (db) => {
  const addFlag = (table: string, name: string) =>
    db.schema
      .alterTable(table)
      .addColumn(name, 'integer', (column) => column.notNull().defaultTo(0))
      .execute();
  await addFlag('browsers', 'renamed_default');
  await addFlag('browser_shares', 'read_only_tokens');
};
