import type { Kysely } from 'kysely';
import type { PageQuery } from '../../protocol/api/endpoint.ts';
import { GROWING_BLOBS } from '../../store/blobs.ts';
import { newestFirst } from '../../store/pages.ts';
import type { Store } from '../../store/store.ts';

export interface VideoRow {
  id: string;
  browser_id: string;
  name: string;
  source: 'agent' | 'always';
  /**
   * `ended` still takes the frames that were on their way. Only an agent's video goes further: it is `saving` while it
   * is copied to a file, and then has no bytes of its own.
   */
  state: 'recording' | 'ended' | 'saving' | 'saved';
  /** The limit that ended it, as a sentence. */
  cut_short: string | null;
  width: number;
  height: number;
  fps: number;
  with_cursor: number;
  /** Of its clusters, or once saved of its file. */
  size: number;
  /** The last frame's place in the video, and the time that it shows. */
  last_frame_ms: number;
  last_frame_at: number;
  stream: string | null;
  next_chunk: number;
  file_id: string | null;
  created_at: number;
}

/** A key frame, a chapter, the end of a step, or a place from which the video's time runs with the clock again. */
export interface VideoMark {
  video_id: string;
  time_ms: number;
  at: number;
  key_offset: number | null;
  chapter: string | null;
  ends_step: number;
}

type Tables = { videos: VideoRow; video_marks: VideoMark; files: { id: string } };

export const videoFolderOf = (browserId: string) => `${GROWING_BLOBS}/${browserId}`;
export const videoKeyOf = ({ browser_id, id }: VideoRow) => `${videoFolderOf(browser_id)}/${id}`;

/** The room that a browser's videos take, apart from those that count as files. */
export async function videoBytesOf<Others>(db: Kysely<Others>, browserId: string): Promise<number> {
  const { bytes } = await (db as unknown as Kysely<Tables>)
    .selectFrom('videos')
    .select(({ fn }) => fn.sum('size').as('bytes'))
    .where('browser_id', '=', browserId)
    .where('state', 'in', ['recording', 'ended'])
    .executeTakeFirstOrThrow();
  return Number(bytes ?? 0);
}

export type VideoRecords = ReturnType<typeof createVideoRecords>;

export function createVideoRecords(store: Store) {
  const db = store.db.withTables<Tables>();
  const all = () => db.selectFrom('videos').selectAll();
  const of = (browserId: string) => all().where('browser_id', '=', browserId);
  /** A saved video goes with its file. */
  const playable = (browserId: string) =>
    of(browserId)
      .where('size', '>', 0)
      .where((row) => row.or([row('file_id', 'is', null), row('file_id', 'in', db.selectFrom('files').select('id'))]));
  const marks = (id: string) => db.selectFrom('video_marks').selectAll().where('video_id', '=', id);
  const update = (id: string, changes: Partial<VideoRow>, on = db) =>
    on.updateTable('videos').set(changes).where('id', '=', id).execute();

  return {
    get: (browserId: string, id: string) => of(browserId).where('id', '=', id).executeTakeFirst(),
    playable: (browserId: string, id: string) => playable(browserId).where('id', '=', id).executeTakeFirst(),
    page: (browserId: string, query: PageQuery) => newestFirst(playable(browserId), 'videos', query, (row) => row),
    allOf: (browserId: string) => of(browserId).execute(),
    olderThan: (cutoff: number) => all().where('last_frame_at', '<', cutoff).execute(),
    unsaved: (browserId: string) =>
      of(browserId).where('source', '=', 'agent').where('state', '!=', 'saved').executeTakeFirst(),
    newestAlways: (browserId: string) =>
      of(browserId).where('source', '=', 'always').orderBy('created_at', 'desc').limit(1).executeTakeFirst(),

    /** Those that may show that time, newest first. */
    around: (browserId: string, at: number, slackMs: number) =>
      playable(browserId)
        .where('created_at', '<=', at + slackMs)
        .where((row) => row.or([row('last_frame_at', '>=', at - slackMs), row('state', '=', 'recording')]))
        .orderBy('created_at', 'desc')
        .execute(),

    insert: (row: VideoRow) => db.insertInto('videos').values(row).execute(),
    update: (id: string, changes: Partial<VideoRow>) => update(id, changes),
    endAlways: (browserId: string) =>
      db
        .updateTable('videos')
        .set({ state: 'ended' })
        .where('browser_id', '=', browserId)
        .where('source', '=', 'always')
        .where('state', '=', 'recording')
        .execute(),

    extend: (id: string, changes: Partial<VideoRow>, added: VideoMark[]) =>
      db.transaction().execute(async (tx) => {
        await update(id, changes, tx);
        if (added.length > 0) await tx.insertInto('video_marks').values(added).execute();
      }),

    async remove(id: string): Promise<void> {
      await db.deleteFrom('video_marks').where('video_id', '=', id).execute();
      await db.deleteFrom('videos').where('id', '=', id).execute();
    },

    keyFrames: (id: string, size: number) => marks(id).where('key_offset', '<', size).orderBy('time_ms').execute(),
    chapters: (id: string) => marks(id).where('chapter', 'is not', null).orderBy('time_ms').limit(500).execute(),
    markBefore: (id: string, at = Number.MAX_SAFE_INTEGER) =>
      marks(id).where('at', '<=', at).orderBy('time_ms', 'desc').limit(1).executeTakeFirst(),
    stepEndAfter: (id: string, at: number) =>
      marks(id).where('ends_step', '=', 1).where('at', '>=', at).orderBy('time_ms').limit(1).executeTakeFirst(),
    markAfter: (id: string, at: number) =>
      marks(id).where('at', '>', at).orderBy('time_ms').limit(1).executeTakeFirst(),
  };
}
