import { lstat, readdir, statfs } from 'node:fs/promises';
import { join } from 'node:path';
import { pause } from '../../base/waiting.ts';
import { formatSize } from '../../protocol/file-name.ts';
import { STAGING_FOLDER } from '../../protocol/staging-folder.ts';

// How a profile is held to its limit. No runtime can put a quota on a folder, and a full volume would cost logins.
//
// 1. Chromium keeps each of its two caches within an eighth of the limit. The other three quarters are for data.
// 2. Chromium refuses one site more than three eighths, and tells pages so.
// 3. Many sites together can store more, as can what no quota covers, such as blobs. So the worker watches the data's
//    size on disk, and restarts Chromium cleanly when it has passed its share. That stops the pages and drops their blobs.
// 4. If Chromium starts on a profile that is full, every site's quota is nil. Sites can still read what they stored,
//    and cookies and localStorage work as before, so no login is lost and a new one can be made.

const CACHE_SHARE = 1 / 8;
const DATA_SHARE = 1 - 2 * CACHE_SHARE;
// Chromium gives one site three quarters of its pool.
const POOL_SHARE = 1 / 2;
// 0 would mean Chromium's default.
const NO_POOL_BYTES = 2;
// What a full profile may still grow by in one run of Chromium, which writes its own records too.
const GRACE_SHARE = 1 / 20;
const MIN_GRACE_BYTES = 16 * 1024 ** 2;

const CHECK_EVERY_MS = 1000;
const MEASURE_AT_LEAST_EVERY_MS = 60_000;

/** Each has a limit of its own. Staged files count towards `limits.file_size`. */
const EXCLUDED_FOLDERS = ['Default/Cache', 'Default/Code Cache', STAGING_FOLDER];

/** Counts blocks, so that many small files weigh what they cost. Whatever vanishes meanwhile counts for nothing. */
async function bytesOnDisk(profile: string, path = ''): Promise<number> {
  const found = EXCLUDED_FOLDERS.includes(path) ? undefined : await lstat(join(profile, path)).catch(() => undefined);
  if (!found) return 0;
  const names = found.isDirectory() ? await readdir(join(profile, path)).catch(() => []) : [];
  const sizes = await Promise.all(names.map((name) => bytesOnDisk(profile, join(path, name))));
  return sizes.reduce((total, size) => total + size, found.blocks * 512);
}

async function freeBytes(folder: string): Promise<number> {
  const { bfree, bsize } = await statfs(folder);
  return bfree * bsize;
}

export interface StorageQuota {
  poolBytes: number;
  cacheBytes: number;
}

export type ProfileLimit = ReturnType<typeof createProfileLimit>;

export function createProfileLimit(profile: string, limitBytes: number) {
  const maxDataBytes = limitBytes * DATA_SHARE;
  const limit = `${formatSize(limitBytes)} (browser.max_profile_size)`;
  const restartReason = `Its pages filled the profile, which is limited to ${limit}. Logins are kept.`;
  const fullNotice =
    `The profile has reached its limit of ${limit}. Logins are kept, but sites cannot store more in IndexedDB, caches or files. ` +
    'Move the logins to a new browser, or have an admin raise the limit.';
  let bytesAtStart = 0;
  let causedRestart = false;

  return {
    /** Call it before each start of Chromium. `notices` are for the agent. */
    async beforeStart(): Promise<{ quota: StorageQuota; notices: string[] }> {
      bytesAtStart = await bytesOnDisk(profile);
      const isFull = bytesAtStart >= maxDataBytes;
      const notices = [
        ...(causedRestart ? [`The browser was restarted. ${restartReason}`] : []),
        ...(isFull ? [fullNotice] : []),
      ];
      causedRestart = false;
      const poolBytes = isFull ? NO_POOL_BYTES : Math.floor(limitBytes * POOL_SHARE);
      return { quota: { poolBytes, cacheBytes: Math.floor(limitBytes * CACHE_SHARE) }, notices };
    },

    /** Resolves, with the reason, once Chromium must be restarted. */
    async untilExceeded(ended: AbortSignal): Promise<string> {
      const allowed = Math.max(maxDataBytes, bytesAtStart + Math.max(limitBytes * GRACE_SHARE, MIN_GRACE_BYTES));
      let [atMost, measuredAt, free] = [bytesAtStart, Date.now(), await freeBytes(profile)];
      for (;;) {
        await pause(CHECK_EVERY_MS, ended);
        // Measuring reads every file's entry, so it waits until the whole disk has filled by enough to matter.
        const freeNow = await freeBytes(profile);
        atMost += Math.max(0, free - freeNow);
        free = freeNow;
        if (atMost <= allowed && Date.now() - measuredAt < MEASURE_AT_LEAST_EVERY_MS) continue;
        [atMost, measuredAt] = [await bytesOnDisk(profile), Date.now()];
        if (atMost <= allowed) continue;
        causedRestart = true;
        return restartReason;
      }
    },
  };
}
