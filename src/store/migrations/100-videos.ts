import type { Migration } from '../migrate.ts';

export const up: Migration = async (db) => {
  await db.schema
    .createTable('videos')
    .addColumn('id', 'text', (column) => column.primaryKey())
    .addColumn('browser_id', 'text', (column) => column.notNull())
    .addColumn('name', 'text', (column) => column.notNull())
    .addColumn('source', 'text', (column) => column.notNull())
    .addColumn('state', 'text', (column) => column.notNull())
    .addColumn('cut_short', 'text')
    .addColumn('width', 'integer', (column) => column.notNull())
    .addColumn('height', 'integer', (column) => column.notNull())
    .addColumn('fps', 'integer', (column) => column.notNull())
    .addColumn('with_cursor', 'integer', (column) => column.notNull())
    .addColumn('size', 'bigint', (column) => column.notNull())
    .addColumn('last_frame_ms', 'bigint', (column) => column.notNull())
    .addColumn('last_frame_at', 'bigint', (column) => column.notNull())
    .addColumn('stream', 'text')
    .addColumn('next_chunk', 'integer', (column) => column.notNull())
    .addColumn('file_id', 'text')
    .addColumn('created_at', 'bigint', (column) => column.notNull())
    .execute();
  await db.schema.createIndex('videos_by_age').on('videos').columns(['browser_id', 'created_at', 'id']).execute();

  await db.schema
    .createTable('video_marks')
    .addColumn('video_id', 'text', (column) => column.notNull())
    .addColumn('time_ms', 'bigint', (column) => column.notNull())
    .addColumn('at', 'bigint', (column) => column.notNull())
    .addColumn('key_offset', 'bigint')
    .addColumn('chapter', 'text')
    .addColumn('ends_step', 'integer', (column) => column.notNull())
    .addPrimaryKeyConstraint('video_marks_key', ['video_id', 'time_ms'])
    .execute();
};
