import type { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import type { Caller } from '../../accounts/caller.ts';
import { loadKeys } from '../../accounts/keys.ts';
import { WheelhouseError } from '../../base/errors.ts';
import { createKeyedMutex } from '../../base/keyed-mutex.ts';
import type { Logger } from '../../base/logger.ts';
import type { Settings } from '../../config/settings.ts';
import type { Journal } from '../../journal/journal.ts';
import type { FileView, SavedFile } from '../../protocol/api/files.ts';
import type { Staged, Upload } from '../../protocol/commands/files.ts';
import type { Blobs } from '../../store/blobs.ts';
import type { Store } from '../../store/store.ts';
import type { Browsers } from '../browser.ts';
import { collectDownloads } from './downloads.ts';
import { createFileStore, type NewFile, requireFileName } from './file-store.ts';
import { createLinks } from './links.ts';
import { createPdfReader } from './pdf-text.ts';
import { createStagingClient } from './staging-client.ts';
import { requireTrusted } from './trust.ts';

interface Deps {
  store: Store;
  blobs: Blobs;
  settings: Settings;
  logger: Logger;
  journal: Journal;
  browsers: Browsers;
  publicUrl: string;
}

const stagedFileLost = () =>
  new WheelhouseError('unavailable', 'The browser restarted before the file was saved.', { next: 'Try again.' });

export type Files = ReturnType<typeof createFiles>;

/** The file store, and the ways in which bytes pass between it, sandboxes and clients. */
export function createFiles(deps: Deps) {
  const { browsers, settings, publicUrl } = deps;
  const staging = createStagingClient(browsers);
  const names = createKeyedMutex(deps.store.replicas.exclusively);
  const fileStore = createFileStore({
    ...deps,
    async dropStaged(browserId, fileId) {
      // A browser clears its uploads when it stops.
      if ((await browsers.get(browserId))?.state === 'running') await staging.drop(browserId, fileId);
    },
  });
  const readPdf = createPdfReader();

  collectDownloads({ ...deps, fileStore, staging });
  browsers.onRemove(fileStore.removeAllOf);

  return {
    ...fileStore,
    links: createLinks(loadKeys(settings).auth, publicUrl),

    /** The file with this id, in any browser. Undefined if it does not exist or the caller may not access it. */
    async reachable(caller: Caller, id: string): Promise<FileView | undefined> {
      const file = await fileStore.get(id);
      if (!file) return undefined;
      try {
        await requireTrusted(browsers, caller, await browsers.resolve(caller, file.browser_id, 'watch'));
        return file;
      } catch (error) {
        if (error instanceof WheelhouseError && error.code === 'not_found') return undefined;
        throw error;
      }
    },

    /** Moves what a worker has staged into the store. */
    async saveStaged(
      { stagedId }: Staged,
      as: Pick<NewFile, 'browserId' | 'name' | 'namedByPage'>,
      signal: AbortSignal,
    ): Promise<SavedFile> {
      const { browserId } = as;
      const file = await staging
        .fetch(
          browserId,
          stagedId,
          (bytes, expectedSize) => fileStore.save({ ...as, source: 'saved', bytes, expectedSize }),
          signal,
        )
        .finally(() => staging.drop(browserId, stagedId));
      if (file) return file;
      throw stagedFileLost();
    },

    /** Takes what a worker has staged into memory. Undefined if it is larger than `maxBytes`. */
    async readStaged({ stagedId }: Staged, browserId: string, maxBytes: number, signal: AbortSignal) {
      // The size is the answer's Content-Length, which no body can exceed.
      const read = async (bytes: Readable, size: number) => ({
        content: size > 0 && size <= maxBytes ? await buffer(bytes) : undefined,
      });
      const answer = await staging
        .fetch(browserId, stagedId, read, signal)
        .finally(() => staging.drop(browserId, stagedId));
      if (!answer) throw stagedFileLost();
      return answer.content;
    },

    /** Runs `work` with the file of that name, if any, under a lock on that name. */
    withName<T>(browserId: string, given: string, work: (file: FileView | undefined) => Promise<T>): Promise<T> {
      const name = requireFileName(given);
      return names.run(`file:${browserId}:${name}`, async () => work(await fileStore.named(browserId, name)));
    },

    /** Copies stored files into the sandbox, which it wakes. */
    async stage(browserId: string, files: readonly FileView[], signal?: AbortSignal): Promise<Upload[]> {
      if (files.length > 0) await browsers.wake(browserId);
      const uploads: Upload[] = [];
      for (const file of files) {
        const upload = { stagedId: file.id, name: file.name, mediaType: file.media_type, size: file.size };
        await staging.send(browserId, upload, () => fileStore.open(file), signal);
        uploads.push(upload);
      }
      return uploads;
    },

    /** The text of each page of a stored PDF. */
    pdfPages: (file: FileView, signal: AbortSignal) => readPdf(file, () => fileStore.open(file), signal),
  };
}
