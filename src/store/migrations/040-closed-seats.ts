import type { Migration } from '../migrate.ts';

export const up: Migration = async (db) => {
  await db.schema.alterTable('browsers').addColumn('closed_seats', 'text').execute();
};
