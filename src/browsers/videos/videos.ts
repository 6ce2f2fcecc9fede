import type { Readable } from 'node:stream';
import { WheelhouseError } from '../../base/errors.ts';
import { createKeyedMutex } from '../../base/keyed-mutex.ts';
import type { Logger } from '../../base/logger.ts';
import type { Settings } from '../../config/settings.ts';
import type { Journal } from '../../journal/journal.ts';
import type { PageQuery } from '../../protocol/api/endpoint.ts';
import type { SavedFile } from '../../protocol/api/files.ts';
import {
  ALWAYS,
  MAX_VIDEO_SIDE,
  type Recording,
  setRecordings,
  type VideoChunk,
  videoChunk,
} from '../../protocol/commands/video.ts';
import { TOOLBAR_HEIGHT } from '../../protocol/screen-cover.ts';
import type { Blobs } from '../../store/blobs.ts';
import type { Store } from '../../store/store.ts';
import type { Browser, Browsers } from '../browser.ts';
import type { Files } from '../files/files.ts';
import { ALWAYS_FPS, createAppender, newVideo } from './append.ts';
import { writeMp4 } from './mp4.ts';
import { createPlayback, noSuchVideo } from './playback.ts';
import { createVideoRecords, type VideoRow, videoFolderOf, videoKeyOf } from './records.ts';

interface Deps {
  settings: Settings;
  logger: Logger;
  store: Store;
  blobs: Blobs;
  journal: Journal;
  browsers: Browsers;
  files: Files;
}

type Size = Pick<Recording, 'width' | 'height'>;

/** An agent's video keeps the length of any wait that a tool allows. One that is always on skips idle time. */
const STILL_MS = { agent: 30_000, always: 2000 };
/** The room that a first frame may need. */
const FIRST_FRAME_BYTES = 16 * 1024;

const draftKeyOf = (video: VideoRow) => `${videoKeyOf(video)}.mp4`;

/** Encoders take even sides only. */
function videoSizeOf({ width, height }: Size): Size {
  const scale = Math.min(1, MAX_VIDEO_SIDE / Math.max(width, height));
  const side = (length: number) => Math.max(16, 2 * Math.floor((length * scale) / 2));
  return { width: side(width), height: side(height) };
}

export type Videos = ReturnType<typeof createVideos>;

/** Tells each worker what to record (see `worker/video/`), and keeps what it sends. */
export function createVideos(deps: Deps) {
  const { settings, logger, store, blobs, journal, browsers, files } = deps;
  const records = createVideoRecords(store);
  const append = createAppender({ ...deps, records });
  const playback = createPlayback({ blobs, files, records });
  // Two locks for each browser, because a stop waits for the last frames to be stored.
  const locks = createKeyedMutex(store.replicas.exclusively);
  const storing = <T>(browserId: string, work: () => Promise<T>) => locks.run(`video-frames:${browserId}`, work);
  const steering = <T>(browserId: string, work: () => Promise<T>) => locks.run(`video:${browserId}`, work);
  /** The browsers that should record always, and have no room to. */
  const outOfRoom = new Set<string>();

  const recordsAlways = (browser: Browser) => settings.browser.record_video || browser.options.record_video === true;

  async function recordingsOf(browser: Browser): Promise<Recording[]> {
    const recordings: Recording[] = [];
    const video = await records.unsaved(browser.id);
    if (video?.state === 'recording') {
      const { id, width, height, fps, with_cursor } = video;
      recordings.push({ id, width, height, fps, cursor: with_cursor === 1, stillMs: STILL_MS.agent });
    }
    if (recordsAlways(browser) && !outOfRoom.has(browser.id)) {
      const { window_width, window_height } = { ...settings.browser, ...browser.options };
      const size = videoSizeOf({ width: window_width, height: window_height - TOOLBAR_HEIGHT });
      recordings.push({ id: ALWAYS, ...size, fps: ALWAYS_FPS, cursor: false, stillMs: STILL_MS.always });
    }
    return recordings;
  }

  /** A browser that is not running is told when it starts. */
  async function tellWorker(browserId: string, { isNew = false } = {}): Promise<void> {
    const browser = await browsers.get(browserId);
    if (browser?.state !== 'running') return;
    const recordings = await recordingsOf(browser);
    if (isNew && recordings.length === 0) return;
    await browsers.send(browserId, setRecordings, { recordings }, { wake: false });
    if (!recordings.some(({ id }) => id === ALWAYS)) await records.endAlways(browserId);
  }

  const warn = (browserId: string) => (error: unknown) =>
    logger.warn({ err: error, browser_id: browserId }, 'A browser was not told what to record');

  function tellWorkerSoon(browserId: string, options?: { isNew: boolean }): void {
    steering(browserId, () => tellWorker(browserId, options)).catch(warn(browserId));
  }

  const stopFollowing = journal.follow(({ action, browser_id: id }) => {
    if (!id) return;
    if (action === 'browser.stopped' || action === 'browser.failed') records.endAlways(id).catch(warn(id));
    else if (action === 'browser.changed' || (action === 'file.deleted' && outOfRoom.has(id))) retry(id);
    // A warm spare was started before it had an owner.
    else if (action === 'browser.started' || action === 'browser.created') retry(id, { isNew: true });
  });

  function retry(browserId: string, options?: { isNew: boolean }): void {
    outOfRoom.delete(browserId);
    tellWorkerSoon(browserId, options);
  }

  async function cutShort(browserId: string, { recordingId, stream }: VideoChunk, limit: WheelhouseError) {
    if (recordingId === ALWAYS) outOfRoom.add(browserId);
    else await records.update(recordingId, { state: 'ended', cut_short: limit.message });
    const entry = { kind: 'browser', action: 'video.cut_short', outcome: limit.code, details: limit.details } as const;
    const summary = `Stopped recording video. ${limit.message}`;
    await journal.record({ ...entry, summary, browserId, eventKey: `video:${browserId}:${stream}` });
    tellWorkerSoon(browserId);
  }

  browsers.onEvent(videoChunk, (chunk, { browserId }) =>
    storing(browserId, async () => {
      const browser = await browsers.get(browserId);
      // The frames that end a recording come just after it was switched off.
      const isWanted = async () => (await records.newestAlways(browserId))?.state === 'recording';
      if (!browser || (chunk.recordingId === ALWAYS && !recordsAlways(browser) && !(await isWanted()))) return;
      await append(browserId, chunk).catch((error) => {
        if (!(error instanceof WheelhouseError) || error.code !== 'resource_exhausted') throw error;
        return cutShort(browserId, chunk, error);
      });
    }),
  );

  const discard = (video: VideoRow) =>
    storing(video.browser_id, async () => {
      if (video.file_id) await files.remove({ browser_id: video.browser_id, id: video.file_id });
      for (const key of [videoKeyOf(video), draftKeyOf(video)]) await blobs.remove(key);
      await records.remove(video.id);
    });

  async function remove(video: VideoRow): Promise<void> {
    await discard(video);
    if (video.state === 'recording' || outOfRoom.has(video.browser_id)) retry(video.browser_id);
  }

  browsers.onRemove(async (browserId) => {
    outOfRoom.delete(browserId);
    for (const video of await records.allOf(browserId)) await discard(video);
    await blobs.remove(videoFolderOf(browserId));
  });

  async function bytesOf(video: VideoRow): Promise<Readable> {
    const content = await playback.contentOf(video);
    if (!/\.mp4$/i.test(video.name)) return content.open();
    await writeMp4(content, (offset, bytes) => blobs.writeAt(draftKeyOf(video), offset, bytes));
    const draft = await blobs.open(draftKeyOf(video));
    if (!draft) throw noSuchVideo();
    return draft.stream;
  }

  async function saveAsFile(video: VideoRow): Promise<SavedFile> {
    const { id, browser_id: browserId, name } = video;
    try {
      const bytes = await bytesOf(video);
      const file = await files.save({ browserId, name, source: 'saved', bytes, onceKey: `video:${id}` });
      await records.update(id, { state: 'saved', file_id: file.id, size: file.size });
      await blobs.remove(videoKeyOf(video));
      return file;
    } catch (error) {
      await records.update(id, { state: 'ended' });
      throw error;
    } finally {
      await blobs.remove(draftKeyOf(video));
    }
  }

  async function find(browserId: string, id: string): Promise<VideoRow> {
    const video = await records.playable(browserId, id);
    if (!video) throw noSuchVideo();
    return video;
  }

  return {
    start: (browserId: string, wanted: Size & { name: string; fps: number; cursor: boolean }) =>
      steering(browserId, async () => {
        const earlier = await records.unsaved(browserId);
        if (earlier) {
          throw new WheelhouseError(
            'failed_precondition',
            `The video ${JSON.stringify(earlier.name)} is not finished.`,
            {
              next: 'A browser records one at a time. Save it with browser_stop_video.',
            },
          );
        }
        await files.requireRoom(browserId, FIRST_FRAME_BYTES, 0);
        const { name, fps, cursor } = wanted;
        const fresh = newVideo({ browser_id: browserId, name, source: 'agent', fps, ...videoSizeOf(wanted) });
        await records.insert({ ...fresh, with_cursor: Number(cursor) });
        await tellWorker(browserId).catch(async (error) => {
          await remove(fresh);
          throw error;
        });
        return fresh;
      }),

    /** Ends the agent's video and makes it a file. Undefined if there is none, or it has no frame. */
    stop: (browserId: string, name?: string) =>
      steering(browserId, async () => {
        const { id } = (await records.unsaved(browserId)) ?? {};
        if (!id) return undefined;
        await records.update(id, { state: 'ended' });
        // What the hub has is a whole video, whatever has become of the worker.
        await tellWorker(browserId).catch(warn(browserId));
        await storing(browserId, () => records.update(id, { state: 'saving', ...(name && { name }) }));
        const video = await records.get(browserId, id);
        if (!video?.size) return void (await records.remove(id));
        return { file: await saveAsFile(video), video: await playback.viewOf(video) };
      }),

    async list(browserId: string, query: PageQuery) {
      const page = await records.page(browserId, query);
      return { ...page, items: await Promise.all(page.items.map(playback.viewOf)) };
    },
    view: async (browserId: string, id: string) => playback.viewOf(await find(browserId, id)),
    content: async (browserId: string, id: string, version?: string) =>
      playback.contentOf(await find(browserId, id), version),
    placeOf: playback.placeOf,
    remove: async (browserId: string, id: string) => remove(await find(browserId, id)),

    /** Resolves with the number of videos removed. One that a running browser is still recording stays. */
    async removeOlderThan(cutoff: number): Promise<number> {
      let removed = 0;
      for (const video of await records.olderThan(cutoff)) {
        if (video.state === 'recording' && (await browsers.get(video.browser_id))?.state === 'running') continue;
        await remove(video);
        removed++;
      }
      return removed;
    },

    async close(): Promise<void> {
      stopFollowing();
      await locks.idle();
    },
  };
}
