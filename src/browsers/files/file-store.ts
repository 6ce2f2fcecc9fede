import type { Readable } from 'node:stream';
import { getMimeType } from 'hono/utils/mime';
import { WheelhouseError } from '../../base/errors.ts';
import { newId } from '../../base/ids.ts';
import { nearest, shorten } from '../../base/text.ts';
import type { Settings } from '../../config/settings.ts';
import type { Page, PageQuery } from '../../protocol/api/endpoint.ts';
import type { FileView, SavedFile } from '../../protocol/api/files.ts';
import { numberedName, toFileName } from '../../protocol/file-name.ts';
import type { Blobs, Bytes } from '../../store/blobs.ts';
import { newestFirst } from '../../store/pages.ts';
import type { Store } from '../../store/store.ts';
import { videoBytesOf } from '../videos/records.ts';
import { createQuota } from './quota.ts';

export interface NewFile {
  browserId: string;
  name: string;
  /**
   * If true, a name that is taken makes this file take the next free one. Otherwise it gets the name, so that its
   * caller finds it by that, and the earlier file moves to the next free one.
   */
  namedByPage?: boolean;
  source: FileView['source'];
  bytes: Bytes;
  /** The size, if it is known, so that a file that cannot fit is refused before it is read. */
  expectedSize?: number;
  /** An idempotency key: of two files with the same one, only the first is stored, and both callers get its record. */
  onceKey?: string;
}

const COLUMNS = ['id', 'browser_id', 'name', 'size', 'sha256', 'media_type', 'source', 'created_at'] as const;
const ORPHAN_AFTER_MS = 3_600_000;

const keyOf = (file: Pick<FileView, 'browser_id' | 'id'>) => `files/${file.browser_id}/${file.id}`;

/** Only a tool's output is ever overwritten, and only by a tool that is told to save under its name again. */
const isReplacedBy = (given: NewFile, namesake: FileView | undefined): namesake is FileView =>
  namesake?.source === 'saved' && given.source === 'saved' && !given.namedByPage;

export function requireFileName(given: string): string {
  const name = toFileName(given);
  if (name) return name;
  throw new WheelhouseError('invalid_argument', `${JSON.stringify(shorten(given, 100))} is not a file name.`, {
    next: 'Give a name such as report.pdf.',
  });
}

export function noSuchFile(given: string, guess?: string): WheelhouseError {
  const how = 'browser_files lists the files, and adds one with `put` or `link`.';
  const hint = /[/\\]/.test(given) ? "Files come from the browser's own store, never from a path on a machine. " : '';
  return new WheelhouseError('not_found', `There is no file ${JSON.stringify(shorten(given, 200))}.`, {
    next: `${guess ? `Did you mean ${JSON.stringify(guess)}? ` : ''}${hint}${how}`,
  });
}

export type FileStore = ReturnType<typeof createFileStore>;

interface FileStoreDeps {
  store: Store;
  blobs: Blobs;
  settings: Settings;
  /** Removes the copy that a sandbox got for an upload, if there is one. */
  dropStaged(browserId: string, fileId: string): Promise<void>;
}

/** Every browser's files: a row and a blob each. Callers check who may reach the browser. */
export function createFileStore({ store, blobs, settings, dropStaged }: FileStoreDeps) {
  const db = store.db.withTables<{ files: FileView & { once_key: string | null } }>();
  const quota = createQuota(settings.limits);
  const select = (from = db) => from.selectFrom('files').select(COLUMNS);
  const named = (browserId: string, name: string, from = db) =>
    select(from).where('browser_id', '=', browserId).where('name', '=', name).executeTakeFirst();
  const byOnceKey = (key: string, from = db) => select(from).where('once_key', '=', key).executeTakeFirst();

  async function usage(browserId: string, from = db) {
    const { bytes, count } = await from
      .selectFrom('files')
      .select(({ fn }) => [fn.sum('size').as('bytes'), fn.countAll().as('count')])
      .where('browser_id', '=', browserId)
      .executeTakeFirstOrThrow();
    const videoBytes = await videoBytesOf(from, browserId);
    return { bytes: Number(bytes ?? 0) + videoBytes, count: Number(count), videoBytes };
  }

  async function roomTaken(given: NewFile, namesake: FileView | undefined, from = db) {
    const taken = await usage(given.browserId, from);
    if (!isReplacedBy(given, namesake)) return taken;
    return { ...taken, bytes: taken.bytes - namesake.size, count: taken.count - 1 };
  }

  /** The files called `report.pdf`, `report (2).pdf` and so on, and the first such name that is free. */
  async function numberedSeries({ browser_id, name }: FileView, from: typeof db) {
    // One query for all: a page can download thousands of files with one name, and a query each would block the hub.
    const all = await select(from).where('browser_id', '=', browser_id).execute();
    const byName = new Map(all.map((other) => [other.name, other]));
    const series: FileView[] = [];
    for (;;) {
      const freeName = numberedName(name, series.length + 1);
      const holder = byName.get(freeName);
      if (!holder) return { series, freeName };
      series.push(holder);
    }
  }

  /** Resolves with the file's record, and with the file whose blob is no longer needed. */
  function commit(file: FileView, given: NewFile): Promise<[kept: SavedFile, dropped?: FileView]> {
    return db.transaction().execute(async (tx): Promise<[SavedFile, FileView?]> => {
      const earlier = given.onceKey === undefined ? undefined : await byOnceKey(given.onceKey, tx);
      if (earlier) return [earlier, file];
      const namesake = await named(file.browser_id, file.name, tx);
      async function insert(row: FileView): Promise<FileView> {
        quota.check(row.size, await usage(row.browser_id, tx));
        await tx
          .insertInto('files')
          .values({ ...row, once_key: given.onceKey ?? null })
          .execute();
        return row;
      }

      if (!namesake) return [await insert(file)];
      const namesakeId = namesake.id;
      if (isReplacedBy(given, namesake)) {
        await tx.deleteFrom('files').where('id', '=', namesakeId).execute();
        return [await insert(file), namesake];
      }
      const { series, freeName } = await numberedSeries(file, tx);
      if (given.namedByPage) {
        // Reading a PDF page by page saves the same file each time.
        const same = file.source === 'saved' && series.find(({ sha256 }) => sha256 === file.sha256);
        return same ? [same, file] : [await insert({ ...file, name: freeName })];
      }
      await tx.updateTable('files').set({ name: freeName }).where('id', '=', namesakeId).execute();
      return [{ ...(await insert(file)), earlier_renamed_to: freeName }];
    });
  }

  async function removeBytes(file: Pick<FileView, 'browser_id' | 'id'>): Promise<void> {
    await blobs.remove(keyOf(file));
    await dropStaged(file.browser_id, file.id);
  }

  async function remove(file: Pick<FileView, 'browser_id' | 'id'>): Promise<void> {
    await db.deleteFrom('files').where('id', '=', file.id).execute();
    await removeBytes(file);
  }

  const get = (id: string) => select().where('id', '=', id).executeTakeFirst();

  return {
    get,
    named: (browserId: string, name: string) => named(browserId, name),
    byOnceKey: (key: string) => byOnceKey(key),
    usage: (browserId: string) => usage(browserId),
    remove,

    /** Throws unless something that takes `ownBytes` now may grow to `size`. */
    async requireRoom(browserId: string, size: number, ownBytes: number): Promise<void> {
      const taken = await usage(browserId);
      quota.check(size, { ...taken, bytes: taken.bytes - ownBytes });
    },

    async save(given: NewFile): Promise<SavedFile> {
      const { browserId, source, bytes, expectedSize = 0 } = given;
      const name = requireFileName(given.name);
      const taken = await roomTaken(given, await named(browserId, name));
      quota.check(expectedSize, taken);
      const identity = { id: newId('file'), browser_id: browserId };
      const written = await blobs.put(keyOf(identity), quota.meter(browserId, bytes, taken));
      const media_type = getMimeType(name.toLowerCase())?.split(';')[0] ?? 'application/octet-stream';
      const file = { ...identity, name, ...written, media_type, source, created_at: Date.now() };
      const [kept, dropped] = await store.replicas
        .exclusively(`files:${browserId}`, () => commit(file, given))
        .catch(async (error) => {
          await blobs.remove(keyOf(file));
          throw error;
        });
      if (dropped) await removeBytes(dropped);
      return kept;
    },

    /** Of a path, only the last part counts. Throws `not_found`. */
    async find(browserId: string, nameOrId: string): Promise<FileView> {
      const name = requireFileName(nameOrId);
      const byId = await get(name);
      const file = byId?.browser_id === browserId ? byId : await named(browserId, name);
      if (file) return file;
      const recent = await select()
        .where('browser_id', '=', browserId)
        .orderBy('created_at', 'desc')
        .limit(200)
        .execute();
      const names = recent.map((other) => other.name);
      throw noSuchFile(nameOrId, nearest(name, names));
    },

    list: (browserId: string, page: PageQuery): Promise<Page<FileView>> =>
      newestFirst(select().where('browser_id', '=', browserId), 'files', page, (file) => file),

    /** The stream must be read to its end or destroyed. `end` is inclusive. */
    async open(file: FileView, range?: { start: number; end: number }): Promise<Readable> {
      const blob = await blobs.open(keyOf(file), range);
      if (!blob) throw noSuchFile(file.name);
      return blob.stream;
    },

    async removeAllOf(browserId: string): Promise<void> {
      await db.deleteFrom('files').where('browser_id', '=', browserId).execute();
      await blobs.remove(`files/${browserId}`);
    },

    /** Removes files made before `cutoff`, and blobs that a crash left with no record. Counts the former. */
    async removeOlderThan(cutoff: number): Promise<number> {
      const old = await db.selectFrom('files').select(['id', 'browser_id']).where('created_at', '<', cutoff).execute();
      for (const file of old) await remove(file);
      for await (const { key, modifiedAt } of blobs.list('files')) {
        const settled = Date.now() - modifiedAt > ORPHAN_AFTER_MS;
        if (settled && !(await get(key.slice(key.lastIndexOf('/') + 1)))) await blobs.remove(key);
      }
      return old.length;
    },
  };
}
