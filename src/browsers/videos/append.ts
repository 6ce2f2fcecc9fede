import { WheelhouseError } from '../../base/errors.ts';
import { newId } from '../../base/ids.ts';
import type { Settings } from '../../config/settings.ts';
import { ALWAYS, type VideoChunk } from '../../protocol/commands/video.ts';
import type { Blobs } from '../../store/blobs.ts';
import type { Files } from '../files/files.ts';
import { type VideoMark, type VideoRecords, type VideoRow, videoKeyOf } from './records.ts';
import { clustersOf, lastDurationOf, type TimedFrame } from './webm.ts';

interface Deps {
  settings: Settings;
  blobs: Blobs;
  files: Files;
  records: VideoRecords;
}

export const ALWAYS_FPS = 10;
/** A browser that records always begins another video after this, so that old ones can be pruned. */
const ROTATE_MS = 3_600_000;
/** How far the video's time may stray from the clock before that is marked. */
const DRIFT_MS = 50;

/** Leaves room for the head and the index that a file of these clusters gets. */
const fileSizeOf = (size: number) => Math.ceil(size * 1.02) + 2048;

export function newVideo(given: Pick<VideoRow, 'browser_id' | 'name' | 'source' | 'width' | 'height' | 'fps'>) {
  const now = Date.now();
  const empty = { size: 0, last_frame_ms: 0, next_chunk: 0, with_cursor: 0, stream: null, file_id: null };
  const times = { created_at: now, last_frame_at: now };
  return { ...empty, ...times, ...given, id: newId('video'), state: 'recording', cut_short: null } satisfies VideoRow;
}

/** A chunk may come twice, or after one that was lost. */
function continues(video: VideoRow, { stream, number, startsWithKey }: VideoChunk): boolean {
  if (stream === video.stream) return number === video.next_chunk || (number > video.next_chunk && startsWithKey);
  return startsWithKey;
}

/** Adds a worker's frames to their video. The caller holds that browser's lock. Throws if a file limit is reached. */
export function createAppender({ settings, blobs, files, records }: Deps) {
  const { file_size: maxSize } = settings.limits;

  function layOut(video: VideoRow, { frames, startsWithKey }: VideoChunk, lastMark: VideoMark | undefined) {
    const timed: TimedFrame[] = [];
    const marks: VideoMark[] = [];
    let { last_frame_ms, last_frame_at } = video;
    for (const [index, { data, afterMs, at, chapter = null, endsStep = false }] of frames.entries()) {
      const key = startsWithKey && index === 0;
      last_frame_ms = video.size === 0 && index === 0 ? 0 : last_frame_ms + afterMs;
      last_frame_at = at;
      timed.push({ timeMs: last_frame_ms, key, bytes: Buffer.from(data, 'base64') });
      const mark = marks.at(-1) ?? lastMark;
      const hasDrifted = !mark || Math.abs(last_frame_ms - mark.time_ms - (at - mark.at)) > DRIFT_MS;
      if (!key && !chapter && !endsStep && !hasDrifted) continue;
      marks.push({
        video_id: video.id,
        time_ms: last_frame_ms,
        at,
        key_offset: key ? video.size : null,
        chapter,
        ends_step: Number(endsStep),
      });
    }
    return { bytes: clustersOf(timed), marks, last_frame_ms, last_frame_at };
  }

  async function write(video: VideoRow, chunk: VideoChunk, isNew = false): Promise<void> {
    const { bytes, marks, ...last } = layOut(video, chunk, await records.markBefore(video.id));
    const size = video.size + bytes.length;
    await files.requireRoom(video.browser_id, fileSizeOf(size), video.size);
    if (isNew) {
      await records.endAlways(video.browser_id);
      await records.insert(video);
    }
    const correction = video.size > 0 ? lastDurationOf(chunk.frames[0].afterMs) : Buffer.alloc(0);
    await blobs.writeAt(videoKeyOf(video), video.size - correction.length, Buffer.concat([correction, bytes]));
    await records.extend(video.id, { ...last, size, stream: chunk.stream, next_chunk: chunk.number + 1 }, marks);
  }

  async function appendAlways(browserId: string, chunk: VideoChunk): Promise<void> {
    const { stream, startsWithKey, width, height, frames } = chunk;
    const [{ at }] = frames;
    const video = await records.newestAlways(browserId);
    if (video && !continues(video, chunk)) return;
    const isLong = video && (at - video.created_at > ROTATE_MS || video.size > maxSize / 2);
    if (video?.stream === stream && !(startsWithKey && isLong)) {
      // A video that is full loses the frames up to the next key frame, with which another begins.
      return write(video, chunk).catch((error) => {
        if (!(error instanceof WheelhouseError) || error.details.limit !== 'limits.file_size') throw error;
        return startsWithKey ? begin() : undefined;
      });
    }
    if (startsWithKey) await begin();

    function begin(): Promise<void> {
      const name = `recording-${new Date(at).toISOString().slice(0, 19).replaceAll(':', '-')}Z.webm`;
      const fresh = newVideo({ browser_id: browserId, name, source: 'always', width, height, fps: ALWAYS_FPS });
      return write({ ...fresh, created_at: at }, chunk, true);
    }
  }

  return async (browserId: string, given: VideoChunk): Promise<void> => {
    // A worker must not be able to put off the pruning.
    for (const frame of given.frames) frame.at = Math.min(frame.at, Date.now());
    if (given.recordingId === ALWAYS) return appendAlways(browserId, given);
    const video = await records.get(browserId, given.recordingId);
    const isOpen = video?.source === 'agent' && !video.cut_short && /^(recording|ended)$/.test(video.state);
    if (isOpen && continues(video, given)) await write(video, given);
  };
}
