import type { Migration } from '../migrate.ts';

export const up: Migration = async (db) => {
  await db.schema.alterTable('people').addColumn('display_name', 'text').execute();
  await db.schema.alterTable('tokens').addColumn('ends_with', 'text').execute();
};
