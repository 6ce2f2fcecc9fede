import { Readable } from 'node:stream';
import { WheelhouseError } from '../../base/errors.ts';
import type { VideoView } from '../../protocol/api/videos.ts';
import type { Blobs } from '../../store/blobs.ts';
import type { Files } from '../files/files.ts';
import { type VideoRecords, type VideoRow, videoKeyOf } from './records.ts';
import { headOf, TAIL_MS } from './webm.ts';

export interface VideoContent {
  name: string;
  media_type: string;
  size: number;
  /** Changes whenever the bytes do. */
  version: string;
  /** `end` is inclusive. */
  open(range?: { start: number; end: number }): Promise<Readable>;
}

/** A step is recorded as it ends, and its result is drawn a little later. */
const SLACK_MS = 1000;

export const noSuchVideo = () =>
  new WheelhouseError('not_found', 'There is no such video.', {
    next: 'A video is kept for limits.thumbnail_retention.',
  });

export function createPlayback({ blobs, files, records }: { blobs: Blobs; files: Files; records: VideoRecords }) {
  async function viewOf(video: VideoRow): Promise<VideoView> {
    const { id, name, source, size, width, height, cut_short, created_at, last_frame_ms } = video;
    const chapters = (await records.chapters(id)).map(({ chapter, time_ms }) => ({ title: chapter ?? '', time_ms }));
    const facts = { id, name, source, size, width, height, cut_short, created_at, chapters };
    const recording = video.state === 'recording';
    return { ...facts, recording, duration_ms: last_frame_ms + TAIL_MS, version: `${size}-${last_frame_ms}` };
  }

  /** With `version`, a video that has grown since is given as it was then. */
  async function contentOf(video: VideoRow, version?: string): Promise<VideoContent> {
    if (video.file_id) {
      const file = await files.get(video.file_id);
      if (!file) throw noSuchVideo();
      return { ...file, version: file.sha256, open: (range) => files.open(file, range) };
    }
    const [size = video.size, lastMs = video.last_frame_ms] = version?.split('-').map(Number) ?? [];
    if (size > video.size) throw noSuchVideo();
    const marks = await records.keyFrames(video.id, size);
    const keyFrames = marks.map(({ time_ms, key_offset }) => ({ timeMs: time_ms, offset: key_offset ?? 0 }));
    const head = headOf({ ...video, durationMs: lastMs + TAIL_MS, size, keyFrames });

    async function* read(start: number, end: number): AsyncIterable<Buffer> {
      if (start < head.length) yield head.subarray(start, end + 1);
      if (end < head.length) return;
      const range = { start: Math.max(0, start - head.length), end: end - head.length };
      const blob = await blobs.open(videoKeyOf(video), range);
      if (!blob) throw noSuchVideo();
      yield* blob.stream;
    }
    const total = head.length + size;
    return {
      name: video.name.replace(/\.mp4$/i, '.webm'),
      media_type: 'video/webm',
      size: total,
      version: `${size}-${lastMs}`,
      open: async ({ start, end } = { start: 0, end: total - 1 }) =>
        Readable.from(read(start, end), { objectMode: false }),
    };
  }

  /** Just before the next step, or else once the page has had time to draw. */
  async function settledTimeOf({ id, last_frame_ms }: VideoRow, stepEndedAt: number): Promise<number> {
    const at = stepEndedAt + SLACK_MS;
    const stepEnd = await records.stepEndAfter(id, stepEndedAt);
    if (stepEnd && stepEnd.at <= at + SLACK_MS) return stepEnd.time_ms;
    const [before, after] = [await records.markBefore(id, at), await records.markAfter(id, at)];
    return before ? Math.min(before.time_ms + at - before.at, after ? after.time_ms - 1 : last_frame_ms) : 0;
  }

  /** Where a video shows what a step that ended at that time had done. One that is always on is preferred: it has no overlays. */
  async function placeOf(browserId: string, at: number) {
    const videos = await records.around(browserId, at, SLACK_MS);
    const begun = videos.filter(({ created_at }) => created_at <= at);
    const candidates = begun.length > 0 ? begun : videos;
    const video = candidates.find(({ source }) => source === 'always') ?? candidates[0];
    if (!video) return null;
    return { video: await viewOf(video), time_ms: await settledTimeOf(video, at) };
  }

  return { viewOf, contentOf, placeOf };
}
