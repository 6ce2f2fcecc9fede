import { type ChunkFrame, MAX_CHUNK_FRAMES, type Recording, videoChunk } from '../../protocol/commands/video.ts';
import type { WorkerHost } from '../call.ts';

/** The most that a killed worker can lose of what was encoded. */
const BATCH_MS = 250;
const MAX_CHUNK_CHARACTERS = 2 * 1024 ** 2;
/** Frames wait in memory while the hub is away. */
const MAX_UNSTORED_CHARACTERS = 32 * 1024 ** 2;

export type ChunkSender = ReturnType<typeof createChunkSender>;

/** Sends one stream's frames to the hub, which stores them as they come. A sandbox keeps no video. */
export function createChunkSender(host: WorkerHost, { id, width, height }: Recording, stream: string) {
  let frames: ChunkFrame[] = [];
  let startsWithKey = false;
  let number = 0;
  let timer: NodeJS.Timeout | undefined;
  let handled: Promise<unknown> = Promise.resolve();
  const characters = { added: 0, sent: 0, stored: 0 };

  function send(): void {
    clearTimeout(timer);
    timer = undefined;
    const [first, ...rest] = frames;
    if (!first) return;
    const chunk = { recordingId: id, stream, number: number++, width, height, startsWithKey };
    host.emit(videoChunk, { ...chunk, frames: [first, ...rest] });
    const sent = characters.added;
    characters.sent = sent;
    handled = host.lastEventHandled().then(() => {
      characters.stored = Math.max(characters.stored, sent);
    });
    frames = [];
    timer = setTimeout(send, BATCH_MS);
  }

  return {
    add(frame: ChunkFrame, key: boolean): void {
      if (key) send();
      if (frames.length === 0) startsWithKey = key;
      frames.push(frame);
      characters.added += frame.data.length;
      const isFull = frames.length === MAX_CHUNK_FRAMES || characters.added - characters.sent > MAX_CHUNK_CHARACTERS;
      if (!timer || isFull) send();
    },
    isBackedUp: () => characters.sent - characters.stored > MAX_UNSTORED_CHARACTERS,
    /** Resolves once the hub has stored every frame so far. */
    flush(): Promise<unknown> {
      send();
      return handled;
    },
  };
}
