import { buffer } from 'node:stream/consumers';
import type { Logger } from '../base/logger.ts';
import { pause } from '../base/waiting.ts';
import type { Browser, Browsers } from '../browsers/browser.ts';
import type { Settings } from '../config/settings.ts';
import type { Journal } from '../journal/journal.ts';
import { type PageQuery, toPage } from '../protocol/api/endpoint.ts';
import type { JournalEntry } from '../protocol/api/journal.ts';
import type { Blobs } from '../store/blobs.ts';
import { numberInCursor } from '../store/pages.ts';
import type { Store } from '../store/store.ts';
import { browserScreen, type Directory } from './directory.ts';
import type { LeaseStore } from './lease-store.ts';
import { blackFrame, shrink } from './pictures/frame.ts';
import { encodePng } from './pictures/png.ts';
import type { Screenshots } from './screenshots.ts';

interface ThumbnailDeps {
  settings: Settings;
  store: Store;
  blobs: Blobs;
  logger: Logger;
  journal: Journal;
  browsers: Browsers;
  directory: Directory;
  leases: LeaseStore;
  screenshots: Screenshots;
}

interface ThumbnailRow {
  entry_id: number;
  browser_id: string;
  blob_key: string;
  taken_at: number;
}

const LONGER_SIDE = 640;
const CAPTURE_MS = 5000;
/** A picture waits for this much quiet, which lets the page paint and keeps it out of the way of a quick agent. */
const QUIET_MS = 300;
/** Entries that come with no such pause share a picture for at most this long. */
const BURST_MS = 2000;
const LIVE_FRESH_MS = 1500;
const ROWS_AT_ONCE = 500;

const folderOf = (browserId: string) => `thumbnails/${browserId}`;

/** When to take the picture that the entries from `firstAt` to `lastAt` share. */
export const pictureDueAt = (firstAt: number, lastAt: number, interval: number) =>
  Math.max(firstAt + interval, Math.min(lastAt + QUIET_MS, firstAt + interval + BURST_MS));

function changesTheScreen({ kind, action, details }: JournalEntry): boolean {
  if (kind === 'call') return details.effect !== undefined && details.effect !== 'read';
  return kind === 'screen' && (action.startsWith('person.') || action === 'control.ended') && !details.private;
}

export function createThumbnails(deps: ThumbnailDeps) {
  const { settings, store, blobs, logger, journal, browsers, directory, leases, screenshots } = deps;
  const db = store.db.withTables<{ thumbnails: ThumbnailRow }>();
  const bursts = new Map<string, { entryIds: number[]; lastAt: number }>();
  const live = new Map<string, Promise<Buffer | undefined>>();
  const working = new Set<Promise<void>>();
  const closing = new AbortController();

  const newestOf = (browserId: string) =>
    db.selectFrom('thumbnails').selectAll().where('browser_id', '=', browserId).orderBy('entry_id', 'desc');
  const isPrivate = async (browserId: string) => (await leases.current(browserId))?.private === true;

  async function capture(browser: Browser | undefined): Promise<Buffer | undefined> {
    if (browser?.state !== 'running' || browser.headless || (await isPrivate(browser.id))) return undefined;
    const signal = AbortSignal.timeout(CAPTURE_MS);
    const frame = await directory.withClient(browserScreen(browser), signal, (client) => client.capture(), {
      forTimeline: true,
    });
    return (await isPrivate(browser.id)) ? undefined : encodePng(shrink(frame, LONGER_SIDE));
  }

  async function keep(browserId: string, entryIds: number[]): Promise<void> {
    const png = await capture(await browsers.get(browserId));
    if (!png) return;
    const row = { browser_id: browserId, blob_key: `${folderOf(browserId)}/${entryIds[0]}.png`, taken_at: Date.now() };
    await blobs.put(row.blob_key, png);
    const rows = entryIds.slice(-ROWS_AT_ONCE).map((id) => ({ entry_id: id, ...row }));
    await db.insertInto('thumbnails').values(rows).execute();
    if (!(await browsers.get(browserId))) await forget(browserId);
  }

  async function awaitBurst(browserId: string, firstId: number): Promise<void> {
    const burst = { entryIds: [firstId], lastAt: Date.now() };
    const firstAt = burst.lastAt;
    const left = () => pictureDueAt(firstAt, burst.lastAt, settings.limits.thumbnail_interval) - Date.now();
    bursts.set(browserId, burst);
    while (left() > 0) await pause(left(), closing.signal);
    bursts.delete(browserId);
    await keep(browserId, burst.entryIds);
  }

  const stopFollowing = journal.follow((entry) => {
    const browserId = entry.browser_id;
    if (!browserId || !changesTheScreen(entry)) return;
    const burst = bursts.get(browserId);
    if (burst) {
      burst.entryIds.push(entry.id);
      burst.lastAt = Date.now();
      return;
    }
    const work = awaitBurst(browserId, entry.id)
      .catch((error: unknown) => logger.debug({ err: error, browserId }, 'No thumbnail was taken'))
      .finally(() => working.delete(work));
    working.add(work);
  });

  async function forget(browserId: string): Promise<void> {
    await db.deleteFrom('thumbnails').where('browser_id', '=', browserId).execute();
    await blobs.remove(folderOf(browserId));
  }
  browsers.onRemove(forget);

  async function ofEntry(browserId: string, entryId: number): Promise<Buffer | undefined> {
    const row = await newestOf(browserId).where('entry_id', '<=', entryId).limit(1).executeTakeFirst();
    const blob = row && (await blobs.open(row.blob_key));
    return blob && buffer(blob.stream);
  }

  return {
    ofEntry,

    /** However many ask, a browser's screen is captured once in a while. */
    async now(browser: Browser): Promise<Buffer | undefined> {
      if (await isPrivate(browser.id)) return encodePng(blackFrame({ width: LONGER_SIDE, height: 400 }));
      if (browser.state !== 'running') live.delete(browser.id);
      if (!live.has(browser.id)) {
        const captured = capture(browser).catch(() => undefined);
        live.set(browser.id, captured);
        void captured.then(() => setTimeout(() => live.delete(browser.id), LIVE_FRESH_MS).unref());
      }
      return (await live.get(browser.id)) ?? ofEntry(browser.id, Number.MAX_SAFE_INTEGER);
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
      closing.abort();
      await Promise.all(working);
    },
  };
}
