import type { ColumnDefinitionBuilder } from 'kysely';
import type { Migration } from '../migrate.ts';

const required = (column: ColumnDefinitionBuilder) => column.notNull();
const belongsTo = (target: string) => (column: ColumnDefinitionBuilder) =>
  column.notNull().references(target).onDelete('cascade');

export const up: Migration = async (db, dialect) => {
  await db.schema
    .createTable('recent_steps')
    .addColumn('id', dialect === 'sqlite' ? 'integer' : 'bigserial', (column) =>
      dialect === 'sqlite' ? column.primaryKey().autoIncrement() : column.primaryKey(),
    )
    .addColumn('browser_id', 'text', belongsTo('browsers.id'))
    .addColumn('account_id', 'text', belongsTo('people.id'))
    .addColumn('credential_id', 'text', required)
    .addColumn('seat', 'text', required)
    .addColumn('actor_kind', 'text', required)
    .addColumn('actor_name', 'text', required)
    .addColumn('number', 'integer', required)
    .addColumn('entry_id', 'bigint')
    .addColumn('at', 'bigint', required)
    .addColumn('sealed_step', 'text', required)
    .addColumn('event_key', 'text', (column) => column.unique())
    .execute();
  await db.schema
    .createIndex('recent_steps_by_caller')
    .on('recent_steps')
    .columns(['browser_id', 'credential_id', 'number'])
    .execute();

  await db.schema
    .createTable('routines')
    .addColumn('id', 'text', (column) => column.primaryKey())
    .addColumn('account_id', 'text', belongsTo('people.id'))
    .addColumn('name', 'text', required)
    .addColumn('definition', 'text', required)
    .addColumn('revision', 'integer', required)
    .addColumn('browser_id', 'text')
    .addColumn('created_at', 'bigint', required)
    .addColumn('updated_at', 'bigint', required)
    .addUniqueConstraint('routines_name', ['account_id', 'name'])
    .execute();

  await db.schema
    .createTable('routine_runs')
    .addColumn('id', 'text', (column) => column.primaryKey())
    .addColumn('account_id', 'text', belongsTo('people.id'))
    .addColumn('routine', 'text', required)
    // A run keeps its own copy, so that an edit of the routine does not change it midway.
    .addColumn('definition', 'text', required)
    .addColumn('browser_id', 'text', required)
    .addColumn('caller_kind', 'text', required)
    .addColumn('credential_id', 'text', required)
    .addColumn('started_by', 'text', required)
    .addColumn('seat', 'text', required)
    .addColumn('state', 'text', required)
    .addColumn('notice', 'text')
    .addColumn('rows_file', 'text')
    .addColumn('total', 'integer', required)
    .addColumn('results_id', 'text')
    .addColumn('results_name', 'text')
    .addColumn('lease', 'text')
    .addColumn('renewed_at', 'bigint', required)
    .addColumn('created_at', 'bigint', required)
    .addColumn('ended_at', 'bigint')
    .execute();
  await db.schema
    .createIndex('routine_runs_by_age')
    .on('routine_runs')
    .columns(['account_id', 'created_at', 'id'])
    .execute();
  await db.schema.createIndex('routine_runs_by_lease').on('routine_runs').columns(['lease']).execute();

  await db.schema
    .createTable('routine_rows')
    .addColumn('run_id', 'text', belongsTo('routine_runs.id'))
    .addColumn('number', 'integer', required)
    .addColumn('status', 'text', required)
    .addColumn('params', 'text', required)
    .addColumn('sealed_passwords', 'text')
    .addColumn('progress', 'text', required)
    .addColumn('in_flight', 'integer', required)
    .addColumn('error', 'text')
    .addColumn('first_entry_id', 'bigint')
    .addColumn('last_entry_id', 'bigint')
    .addColumn('started_at', 'bigint')
    .addColumn('ended_at', 'bigint')
    .addPrimaryKeyConstraint('routine_rows_key', ['run_id', 'number'])
    .execute();
  await db.schema
    .createIndex('routine_rows_by_status')
    .on('routine_rows')
    .columns(['run_id', 'status', 'number'])
    .execute();
};
