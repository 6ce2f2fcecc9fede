import { mkdir, open, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { systemCodeOf, WheelhouseError } from '../../base/errors.ts';
import type { Logger } from '../../base/logger.ts';
import type { Settings } from '../../config/settings.ts';
import type { Journal } from '../../journal/journal.ts';
import type { FileView } from '../../protocol/api/files.ts';
import { announceDownload, type Download, downloadEnded } from '../../protocol/commands/files.ts';
import { describeFile, formatSize, numberedName, toFileName } from '../../protocol/file-name.ts';
import type { Browsers } from '../browser.ts';
import type { FileStore } from './file-store.ts';
import type { StagingClient } from './staging-client.ts';

type Collected = { file: FileView } | { name: string; failure: string };

interface Deps {
  browsers: Browsers;
  fileStore: FileStore;
  staging: StagingClient;
  journal: Journal;
  logger: Logger;
  settings: Settings;
}

/** Never overwrites an existing file or follows a symlink. */
async function createIn(folder: string, name: string) {
  await mkdir(folder, { recursive: true });
  for (let number = 1; ; number++) {
    // A page must not plant a hidden file, such as a shell's profile, in somebody's folder.
    const path = join(folder, numberedName(name.replace(/^[.-]/, '_'), number));
    try {
      return { path, handle: await open(path, 'wx', 0o644) };
    } catch (error) {
      if (systemCodeOf(error) !== 'EEXIST') throw error;
    }
  }
}

/** Brings a finished download from its sandbox into the store, once, however often it is announced. */
export function collectDownloads({ browsers, fileStore, staging, journal, logger, settings }: Deps): void {
  async function copyToHost(file: FileView, folder: string): Promise<void> {
    const { path, handle } = await createIn(folder, file.name);
    try {
      await pipeline(await fileStore.open(file), handle.createWriteStream());
    } catch (error) {
      await handle.close();
      await rm(path, { force: true });
      throw error;
    }
  }

  async function bringIn(browserId: string, download: Download, onceKey: string): Promise<Collected> {
    const name = toFileName(download.name) ?? 'download';
    if (download.failure) return { name, failure: download.failure };
    try {
      const file =
        (await fileStore.byOnceKey(onceKey)) ??
        (await staging.fetch(browserId, download.stagedId, (bytes, expectedSize) =>
          fileStore.save({ browserId, name, namedByPage: true, source: 'download', bytes, expectedSize, onceKey }),
        ));
      return file ? { file } : { name, failure: 'The browser no longer has it.' };
    } catch (error) {
      // After any other fault the bytes stay in the sandbox, which announces them again.
      if (!(error instanceof WheelhouseError) || error.code !== 'resource_exhausted') throw error;
      return { name, failure: `${error.message} ${error.next}` };
    }
  }

  async function collect(browserId: string, download: Download): Promise<void> {
    const { stagedId } = download;
    const eventKey = `download:${browserId}:${stagedId}`;
    const collected = await bringIn(browserId, download, eventKey);
    // A query often holds a signature that is as good as a password.
    const url = download.url.replace(/[?#].*/s, '').replace(/^data:.*/s, 'data:');
    const entry = { kind: 'download', browserId, eventKey } as const;
    let notice: string;
    if ('file' in collected) {
      const { id, name, size, sha256 } = collected.file;
      const summary = `Downloaded ${JSON.stringify(name)} (${formatSize(size)})`;
      const details = { file_id: id, name, size, sha256, url };
      const isNew = await journal.record({ ...entry, action: 'download.finished', summary, details });
      const folder = settings.browser.download_path;
      if (isNew && folder) {
        await copyToHost(collected.file, folder).catch((error) =>
          logger.error({ err: error, file_id: id }, 'A download could not be copied to browser.download_path'),
        );
      }
      notice = `Downloaded ${describeFile(collected.file)}. Read or fetch it with browser_files.`;
    } else {
      const { name, failure } = collected;
      notice = `The download of ${JSON.stringify(name)} failed. ${failure}`;
      const outcome = failure.includes('`limits.') ? 'resource_exhausted' : 'unavailable';
      await journal.record({ ...entry, action: 'download.failed', outcome, summary: notice, details: { name, url } });
    }
    await staging.drop(browserId, stagedId);
    const file = 'file' in collected ? { id: collected.file.id, name: collected.file.name } : undefined;
    // The browser may have gone to sleep meanwhile; there is then no reply to announce the download in.
    await browsers.send(browserId, announceDownload, { stagedId, notice, file }, { wake: false }).catch(() => {});
  }

  browsers.onEvent(downloadEnded, (download, { browserId }) => collect(browserId, download));
}
