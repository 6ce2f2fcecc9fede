import { createHash, randomUUID } from 'node:crypto';
import { constants, mkdir, open, readdir, rename, rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Readable } from 'node:stream';
import { systemCodeOf } from '../base/errors.ts';

export type Bytes = Uint8Array | AsyncIterable<Uint8Array>;

/**
 * Durable binary storage, under keys such as `thumbnails/br_k3v9x0q2m7ta/17.jpg`. The hub makes every key, never a
 * caller.
 */
export interface Blobs {
  /** A reader sees the old bytes or all of the new. If `bytes` throws, so does this, and nothing is kept. */
  put(key: string, bytes: Bytes): Promise<{ size: number; sha256: string }>;
  /** For a blob that grows, under `GROWING_BLOBS`. Its owner records how much of it is good. */
  writeAt(key: string, offset: number, bytes: Uint8Array): Promise<void>;
  /** Undefined if there is no such blob. The stream must be read to its end or destroyed. `end` is inclusive. */
  open(key: string, range?: { start: number; end: number }): Promise<{ size: number; stream: Readable } | undefined>;
  /** Removes a blob, or all those below a prefix such as `thumbnails/br_k3v9x0q2m7ta`. Neither need exist. */
  remove(keyOrPrefix: string): Promise<void>;
  list(prefix: string): AsyncIterable<{ key: string; size: number; modifiedAt: number }>;
  /** Removes what writes that were cut off by a crash left behind. */
  sweep(): Promise<void>;
}

export const BLOBS_FOLDER = 'blobs';
export const GROWING_BLOBS = 'videos';

const KEY = /^[\w-][\w.-]*(\/[\w-][\w.-]*)*$/;
const ABANDONED_AFTER_MS = 3_600_000;

function undefinedIfMissing(error: unknown): undefined {
  if (systemCodeOf(error) === 'ENOENT') return undefined;
  throw error;
}

export function createBlobs(settings: { data_dir: string }): Blobs {
  const root = join(settings.data_dir, BLOBS_FOLDER);
  // No key starts with a dot, and a rename within one file system is atomic.
  const unfinished = join(root, '.unfinished');

  function pathOf(key: string): string {
    if (!KEY.test(key)) throw new Error(`Not a blob key: ${JSON.stringify(key)}`);
    return join(root, key);
  }

  async function write(path: string, bytes: Bytes) {
    const hash = createHash('sha256');
    let size = 0;
    const file = await open(path, 'wx', 0o600);
    try {
      for await (const chunk of bytes instanceof Uint8Array ? [bytes] : bytes) {
        hash.update(chunk);
        size += chunk.length;
        await file.appendFile(chunk);
      }
      await file.datasync();
    } finally {
      await file.close();
    }
    return { size, sha256: hash.digest('hex') };
  }

  async function* list(prefix: string): ReturnType<Blobs['list']> {
    for (const name of (await readdir(pathOf(prefix)).catch(undefinedIfMissing)) ?? []) {
      const key = `${prefix}/${name}`;
      const found = KEY.test(key) ? await stat(pathOf(key)).catch(undefinedIfMissing) : undefined;
      if (found?.isDirectory()) yield* list(key);
      else if (found) yield { key, size: found.size, modifiedAt: found.mtimeMs };
    }
  }

  return {
    async put(key, bytes) {
      const path = pathOf(key);
      const draft = join(unfinished, randomUUID());
      await mkdir(unfinished, { recursive: true, mode: 0o700 });
      try {
        const written = await write(draft, bytes);
        await mkdir(dirname(path), { recursive: true, mode: 0o700 });
        await rename(draft, path);
        return written;
      } catch (error) {
        await rm(draft, { force: true });
        throw error;
      }
    },

    async writeAt(key, offset, bytes) {
      const path = pathOf(key);
      await mkdir(dirname(path), { recursive: true, mode: 0o700 });
      const file = await open(path, constants.O_WRONLY | constants.O_CREAT, 0o600);
      try {
        for (let done = 0; done < bytes.length; ) {
          done += (await file.write(bytes, done, bytes.length - done, offset + done)).bytesWritten;
        }
        await file.datasync();
      } finally {
        await file.close();
      }
    },

    async open(key, range) {
      const file = await open(pathOf(key)).catch(undefinedIfMissing);
      return file && { size: (await file.stat()).size, stream: file.createReadStream(range) };
    },

    remove: async (keyOrPrefix) => rm(pathOf(keyOrPrefix), { recursive: true, force: true }),

    list,

    async sweep() {
      for (const name of (await readdir(unfinished).catch(undefinedIfMissing)) ?? []) {
        const found = await stat(join(unfinished, name)).catch(undefinedIfMissing);
        // A younger one may be another replica's, still being written.
        if (found && Date.now() - found.mtimeMs > ABANDONED_AFTER_MS) await rm(join(unfinished, name), { force: true });
      }
    },
  };
}
