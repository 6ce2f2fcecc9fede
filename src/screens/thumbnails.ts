import { buffer } from 'node:stream/consumers';
import { blackFrame } from '../base/frame.ts';
import type { Logger } from '../base/logger.ts';
import { encodePng } from '../base/png.ts';
import { pause } from '../base/waiting.ts';
import type { Browser, Browsers } from '../browsers/browser.ts';
import type { Settings } from '../config/settings.ts';
import type { Journal } from '../journal/journal.ts';
import { type PageQuery, toPage } from '../protocol/api/endpoint.ts';
import type { JournalEntry } from '../protocol/api/journal.ts';
import { PICTURE_SIDE, type Picture, takePicture } from '../protocol/commands/pictures.ts';
import type { Blobs } from '../store/blobs.ts';
import { numberInCursor } from '../store/pages.ts';
import type { Store } from '../store/store.ts';
import type { LeaseStore } from './lease-store.ts';
import type { Screenshots } from './screenshots.ts';

interface ThumbnailDeps {
  settings: Settings;
  store: Store;
  blobs: Blobs;
  logger: Logger;
  journal: Journal;
  browsers: Browsers;
  leases: LeaseStore;
  screenshots: Screenshots;
}

/** Rows that share a blob have the same `taken_at`, so they expire together. */
interface ThumbnailRow {
  entry_id: number;
  browser_id: string;
  blob_key: string;
  taken_at: number;
}

/** A browser's last stored picture. */
interface Stored extends Pick<ThumbnailRow, 'blob_key' | 'taken_at'> {
  digest: string;
}

/** An entry's picture as the worker gave it, and the stored one that the worker was told of. */
interface Taken {
  entryId: number;
  picture: Picture;
  known: Stored | undefined;
}

const CAPTURE_MS = 3000;
/** Pictures that arrive within this time are stored in one transaction. */
const BATCH_MS = 100;
const REUSE_MS = 10 * 60_000;
const LIVE_FRESH_MS = 1500;
const ROWS_AT_ONCE = 500;

const folderOf = (browserId: string) => `thumbnails/${browserId}`;

function getsPicture({ kind, action, details }: JournalEntry): boolean {
  // An entry that had to wait for the store is recorded long after its step.
  if (details.happened_at || details.private) return false;
  return kind === 'call' || action.startsWith('person.') || action === 'control.ended' || action === 'request.opened';
}

/** Asks a browser's worker for a picture of each step (see `worker/pictures/`), and keeps it. */
export function createThumbnails(deps: ThumbnailDeps) {
  const { settings, store, blobs, logger, journal, browsers, leases, screenshots } = deps;
  const db = store.db.withTables<{ thumbnails: ThumbnailRow }>();
  const lastStored = new Map<string, Stored>();
  const lastTakenAt = new Map<string, number>();
  const batches = new Map<string, Taken[]>();
  const live = new Map<string, Promise<Buffer | undefined>>();
  const working = new Set<Promise<void>>();

  const newestOf = (browserId: string) =>
    db.selectFrom('thumbnails').selectAll().where('browser_id', '=', browserId).orderBy('entry_id', 'desc');
  const isPrivate = async (browserId: string) => (await leases.current(browserId))?.private === true;
  const take = (browserId: string, of: 'step' | 'now', known?: string) =>
    browsers.send(browserId, takePicture, { of, known }, { wake: false, deadline: Date.now() + CAPTURE_MS });

  function reusable(browserId: string): Stored | undefined {
    const stored = lastStored.get(browserId);
    return stored && Date.now() - stored.taken_at < REUSE_MS ? stored : undefined;
  }

  async function storeBlob(browserId: string, { entryId, picture, known }: Taken): Promise<Stored | undefined> {
    const same = [known, reusable(browserId)].find((stored) => stored?.digest === picture.digest);
    if (same || !picture.png) return same;
    const stored = { digest: picture.digest, blob_key: `${folderOf(browserId)}/${entryId}.png`, taken_at: Date.now() };
    await blobs.put(stored.blob_key, Buffer.from(picture.png, 'base64'));
    lastStored.set(browserId, stored);
    return stored;
  }

  async function storeBatch(browserId: string, batch: Taken[]): Promise<void> {
    const rows: ThumbnailRow[] = [];
    for (const taken of batch) {
      const { blob_key, taken_at } = (await storeBlob(browserId, taken)) ?? {};
      if (blob_key && taken_at) rows.push({ entry_id: taken.entryId, browser_id: browserId, blob_key, taken_at });
    }
    if (rows.length > 0) await db.insertInto('thumbnails').values(rows).execute();
    if (!(await browsers.get(browserId))) await forget(browserId);
  }

  async function keepPicture(browserId: string, entryId: number): Promise<void> {
    const known = reusable(browserId);
    // Nothing is awaited before this, so the worker hears of it before the agent's next call.
    const picture = await take(browserId, 'step', known?.digest);
    if (!picture || (await isPrivate(browserId))) return;
    lastTakenAt.set(browserId, Date.now());
    const taken = { entryId, picture, known };
    const waiting = batches.get(browserId);
    if (waiting) return void waiting.push(taken);
    const batch = [taken];
    batches.set(browserId, batch);
    await pause(BATCH_MS);
    batches.delete(browserId);
    await storeBatch(browserId, batch);
  }

  const stopFollowing = journal.follow((entry) => {
    const browserId = entry.browser_id;
    if (!browserId || !getsPicture(entry)) return;
    const isTooSoon = Date.now() - (lastTakenAt.get(browserId) ?? 0) < settings.limits.thumbnail_interval;
    // Someone may have to decide beside a request's picture.
    if (isTooSoon && entry.kind !== 'request') return;
    const work = keepPicture(browserId, entry.id)
      .catch((error: unknown) => logger.debug({ err: error, browserId }, 'No thumbnail was taken'))
      .finally(() => working.delete(work));
    working.add(work);
  });

  async function forget(browserId: string): Promise<void> {
    lastStored.delete(browserId);
    lastTakenAt.delete(browserId);
    await db.deleteFrom('thumbnails').where('browser_id', '=', browserId).execute();
    await blobs.remove(folderOf(browserId));
  }
  browsers.onRemove(forget);

  async function read(row: ThumbnailRow | undefined): Promise<Buffer | undefined> {
    const blob = row && (await blobs.open(row.blob_key));
    return blob && buffer(blob.stream);
  }

  async function captureLive({ id, state }: Browser): Promise<Buffer | undefined> {
    const picture = state === 'running' ? await take(id, 'now') : null;
    return picture?.png && !(await isPrivate(id)) ? Buffer.from(picture.png, 'base64') : undefined;
  }

  return {
    /** That entry's own picture, and never a neighbour's. */
    ofEntry: async (browserId: string, entryId: number) =>
      read(await newestOf(browserId).where('entry_id', '=', entryId).executeTakeFirst()),

    /** However many ask, a browser's screen is captured once in a while. */
    async now(browser: Browser): Promise<Buffer | undefined> {
      if (await isPrivate(browser.id)) return encodePng(blackFrame({ width: PICTURE_SIDE, height: 400 }));
      if (browser.state !== 'running') live.delete(browser.id);
      if (!live.has(browser.id)) {
        const captured = captureLive(browser).catch(() => undefined);
        live.set(browser.id, captured);
        void captured.then(() => setTimeout(() => live.delete(browser.id), LIVE_FRESH_MS).unref());
      }
      return (await live.get(browser.id)) ?? read(await newestOf(browser.id).limit(1).executeTakeFirst());
    },

    async list(browserId: string, { limit, cursor }: PageQuery) {
      const before = numberInCursor(cursor) ?? Number.MAX_SAFE_INTEGER;
      const rows = await newestOf(browserId)
        .where('entry_id', '<', before)
        .limit(limit + 1)
        .execute();
      const items = rows.map(({ entry_id, taken_at }) => ({ entry_id, taken_at }));
      return toPage(items, limit, (item) => String(item.entry_id));
    },

    /** Resolves with the number of thumbnails removed. The desktop tools' screenshots age with them. */
    async removeOlderThan(cutoff: number): Promise<number> {
      await screenshots.removeOlderThan(cutoff);
      for (const [browserId, { taken_at }] of lastStored) if (taken_at < cutoff) lastStored.delete(browserId);
      const oldest = db.selectFrom('thumbnails').select('blob_key').distinct().where('taken_at', '<', cutoff);
      for (let removed = 0; ; ) {
        const keys = (await oldest.limit(ROWS_AT_ONCE).execute()).map((row) => row.blob_key);
        if (keys.length === 0) return removed;
        for (const key of keys) await blobs.remove(key);
        await db.deleteFrom('thumbnails').where('taken_at', '<', cutoff).where('blob_key', 'in', keys).execute();
        removed += keys.length;
      }
    },

    async close(): Promise<void> {
      stopFollowing();
      await Promise.all(working);
    },
  };
}
