import { messageOf } from '../../base/errors.ts';
import { newId } from '../../base/ids.ts';
import type { Recording } from '../../protocol/commands/video.ts';
import type { WorkerHost } from '../call.ts';
import type { Drawing } from '../walker/video/main.ts';
import { type ChunkSender, createChunkSender } from './chunk-sender.ts';
import type { Encoder } from './encoder.ts';
import type { PageFrame } from './screencast.ts';

/** A frame that is put into the video, and takes `holdMs` of its time but none of the agent's. */
export interface Insert extends Pick<Drawing, 'overlay' | 'blur'> {
  holdMs: number;
  chapter?: string;
  endsStep?: boolean;
}

/** A still page's frame is repeated this often, so that a video which a crash ends has its full length. */
const REPEAT_MS = 1000;
/** A longer time with no frame is cut to this. */
const MAX_GAP_MS = 2000;
/** Chromium takes a shorter duration for none. */
const MIN_GAP_MS = 2;
/** A player that seeks must decode from the last key frame on. */
const KEY_EVERY_MS = 10_000;
const QUEUE_LENGTH = 8;

export type Track = ReturnType<typeof createTrack>;

/** Turns a page's frames into one recording's: it decides which are encoded, and each one's place in time. */
export function createTrack(host: WorkerHost, encoder: Encoder, recording: Recording) {
  const { width, height, fps, stillMs } = recording;
  let stream: { id: string; sender: ChunkSender; sinceKeyMs: number; jpeg?: string | null } | undefined;
  /** What is drawn until the page changes. */
  let scene: { jpeg: string | null; overlay?: string } | undefined;
  let changedAt = 0;
  let last = { at: 0, holdMs: 0 };
  let timer: NodeJS.Timeout | undefined;
  let nextAllowedAt = 0;
  /** If true, the scene has yet to be written. */
  let isDue = false;
  let ended = false;
  let queue = Promise.resolve();
  let queued = 0;

  function endStream(): Promise<unknown> | undefined {
    const ending = stream;
    stream = undefined;
    if (ending) encoder.release(ending.id);
    return ending?.sender.flush();
  }

  async function encode(shown: NonNullable<typeof scene>, at: number, insert: Insert | undefined): Promise<void> {
    const isFirst = !stream;
    const id = stream?.id ?? newId('stream');
    stream ??= { id, sender: createChunkSender(host, recording, id), sinceKeyMs: 0 };
    const own = stream;
    if (own.sender.isBackedUp()) return;
    const afterMs = Math.max(MIN_GAP_MS, Math.round(last.holdMs + Math.min(Math.max(0, at - last.at), MAX_GAP_MS)));
    const isChange = shown.jpeg !== own.jpeg;
    const key = isFirst || (isChange && own.sinceKeyMs >= KEY_EVERY_MS);
    const look = { jpeg: isChange ? shown.jpeg : undefined, overlay: insert?.overlay ?? shown.overlay };
    const data = await encoder.encode({ stream: id, width, height, key, blur: insert?.blur, ...look });
    own.jpeg = shown.jpeg;
    own.sinceKeyMs = key ? 0 : own.sinceKeyMs + afterMs;
    last = { at: Math.max(at, last.at), holdMs: insert?.holdMs ?? 0 };
    own.sender.add({ data, afterMs, at: last.at, chapter: insert?.chapter, endsStep: insert?.endsStep }, key);
  }

  function enqueue(at: number, insert?: Insert): void {
    const shown = scene ?? { jpeg: null };
    queued++;
    queue = queue
      .then(() => encode(shown, at, insert))
      .catch((error) => {
        host.log(`A frame of a video was lost. ${messageOf(error)}`);
        void endStream();
      })
      .finally(() => queued--);
  }

  /** Writes the scene. Until the next frame is allowed, later scenes replace each other. */
  function write(at: number): void {
    clearTimeout(timer);
    isDue = false;
    if (queued < QUEUE_LENGTH || at === changedAt) enqueue(at);
    const repeat = () => Date.now() - changedAt <= stillMs + REPEAT_MS / 2 && write(Date.now());
    nextAllowedAt = Date.now() + 1000 / fps;
    timer = setTimeout(repeat, Math.max(REPEAT_MS, 1000 / fps));
  }

  function change(next: NonNullable<typeof scene>, at: number): void {
    scene = next;
    changedAt = at;
    if (ended || isDue) return;
    isDue = true;
    clearTimeout(timer);
    if (Date.now() >= nextAllowedAt) write(at);
    else timer = setTimeout(() => write(changedAt), nextAllowedAt - Date.now());
  }

  return {
    recording,
    /** Resolves when there is room for another frame. */
    async show({ jpeg, at }: PageFrame, overlay: string | undefined): Promise<void> {
      if (jpeg !== scene?.jpeg || overlay !== scene.overlay) change({ jpeg, overlay }, at);
      if (queued >= QUEUE_LENGTH) await queue;
    },

    /** Shows a notice in place of the page, and lets the video's time stand still after it. */
    blank(overlay: string): void {
      if (scene?.overlay === overlay) return;
      change({ jpeg: null, overlay }, Date.now());
      changedAt -= stillMs;
    },

    /** Marks the page as it is now as the result of the steps so far. */
    endStep(): void {
      if (!ended && scene && queued < QUEUE_LENGTH) enqueue(Date.now(), { holdMs: 0, endsStep: true });
    },

    /** Afterwards the page is shown with `overlay`, or as it was. */
    insert(inserts: Insert[], overlay = scene?.overlay): void {
      if (ended) return;
      if (isDue) write(changedAt);
      const at = Date.now();
      for (const each of inserts) enqueue(at, each);
      scene = { jpeg: scene?.jpeg ?? null, overlay };
      changedAt = at;
      write(at);
    },

    /** Resolves once the frames so far are encoded. False if the encoder has failed. */
    async written(): Promise<boolean> {
      await queue;
      return stream !== undefined || !scene;
    },

    /** Resolves once the hub has the last frame. After Chromium has gone, no further one can be encoded. */
    async end({ withLastFrame }: { withLastFrame: boolean }): Promise<void> {
      ended = true;
      if (withLastFrame && isDue) write(changedAt);
      clearTimeout(timer);
      if (withLastFrame && scene) enqueue(Date.now());
      await queue;
      await endStream();
    },
  };
}
