import { existsSync } from 'node:fs';
import { copyFile, link, mkdir, mkdtemp, readdir, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { messageOf, systemCodeOf, WheelhouseError } from '../../base/errors.ts';
import { newId } from '../../base/ids.ts';
import { VERSION } from '../../base/installation.ts';
import { SETTINGS_FILE } from '../../config/locate.ts';
import { createJournal } from '../../journal/journal.ts';
import { BLOBS_FOLDER, GROWING_BLOBS } from '../../store/blobs.ts';
import type { Store } from '../../store/store.ts';
import { writeArchive } from './archive.ts';
import { BROWSERS_FOLDER, DUMP_FOLDER, FORMAT, isBackedUpFile, MANIFEST_FILE, type Manifest } from './layout.ts';
import { copyProfile } from './profile-copy.ts';
import { snapshotOf } from './snapshot.ts';
import { writeDump } from './store-dump.ts';

export interface BackupSource {
  store: Store;
  dataDir: string;
  settingsFile: string;
}

const STAGE_PREFIX = '.backup-';

async function entriesOf(folder: string) {
  try {
    return await readdir(folder, { withFileTypes: true });
  } catch (error) {
    if (systemCodeOf(error) === 'ENOENT') return [];
    throw error;
  }
}

/** A blob's bytes never change, so a hard link preserves one without using space. */
async function linkBlobs(from: string, to: string): Promise<void> {
  await mkdir(to, { recursive: true, mode: 0o700 });
  for (const entry of await entriesOf(from)) {
    if (entry.name.startsWith('.')) continue;
    const [source, target] = [join(from, entry.name), join(to, entry.name)];
    if (entry.isDirectory()) await linkBlobs(source, target);
    if (!entry.isFile() || existsSync(target)) continue;
    await link(source, target)
      .catch(() => copyFile(source, target))
      .catch((error) => {
        if (systemCodeOf(error) !== 'ENOENT') throw error;
      });
  }
}

/** Puts a copy in the place of each link, since a file must not grow while it is being archived. */
async function freeze(folder: string): Promise<void> {
  for (const entry of await entriesOf(folder)) {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) await freeze(path);
    else await copyFile(path, `${path}.copy`).then(() => rename(`${path}.copy`, path));
  }
}

async function stageProfiles(dataDir: string, stage: string) {
  const warnings: string[] = [];
  const browsers = (await entriesOf(join(dataDir, BROWSERS_FOLDER))).filter((entry) => entry.isDirectory());
  for (const { name } of browsers) {
    const profile = join(BROWSERS_FOLDER, name, 'profile');
    const { settled, skipped } = await copyProfile(join(dataDir, profile), join(stage, profile));
    if (!settled)
      warnings.push(`The browser ${name} never stopped writing. For an exact copy, stop it and back up again.`);
    warnings.push(
      ...skipped.map(
        (path) =>
          `Left out, because it is unreadable, a huge sparse file or too deeply nested: ${relative(stage, path)}`,
      ),
    );
  }
  return warnings;
}

async function stageAll({ store, dataDir, settingsFile }: BackupSource, stage: string): Promise<string[]> {
  // Before and after, so that every blob that the snapshot names is held, whether it has just come or is about to go.
  const blobs = [join(dataDir, BLOBS_FOLDER), join(stage, BLOBS_FOLDER)] as const;
  await linkBlobs(...blobs);
  const snapshot = await snapshotOf(store, join(stage, 'snapshot'));
  const dump = await linkBlobs(...blobs)
    .then(() => writeDump(snapshot, join(stage, DUMP_FOLDER)))
    .finally(snapshot.close);
  await freeze(join(stage, BLOBS_FOLDER, GROWING_BLOBS));
  const warnings = await stageProfiles(dataDir, stage);

  for (const name of (await readdir(dataDir)).filter(isBackedUpFile)) {
    await copyFile(join(dataDir, name), join(stage, name));
  }
  if (existsSync(settingsFile)) await copyFile(settingsFile, join(stage, SETTINGS_FILE));
  const manifest: Manifest = { format: FORMAT, version: VERSION, created_at: Date.now(), store: dump };
  await writeFile(join(stage, MANIFEST_FILE), JSON.stringify(manifest, null, 2));
  return warnings;
}

/** A backup that was killed leaves its stage, which is named after its process. */
async function removeAbandonedStages(dataDir: string): Promise<void> {
  for (const name of await readdir(dataDir)) {
    const pid = name.startsWith(STAGE_PREFIX) && name.split('-')[1];
    if (pid && !existsSync(`/proc/${pid}`)) await rm(join(dataDir, name), { recursive: true, force: true });
  }
}

/** Archives the store, keys, settings, files and profiles, also while the hub runs. `file` is written atomically. */
export async function backUp(
  source: BackupSource,
  file: string,
  passphrase?: string,
): Promise<{ bytes: number; warnings: string[] }> {
  if (existsSync(file)) {
    throw new WheelhouseError('failed_precondition', `${file} exists already.`, {
      next: 'Name a new file: a backup never replaces one.',
    });
  }
  if (!existsSync(dirname(file))) {
    throw new WheelhouseError('not_found', `There is no folder ${dirname(file)}.`, { next: 'Make it first.' });
  }
  await removeAbandonedStages(source.dataDir);
  const stage = await mkdtemp(join(source.dataDir, `${STAGE_PREFIX}${process.pid}-`));
  const draft = `${file}.${newId('part')}`;
  try {
    await createJournal(source.store).record({
      kind: 'account',
      action: 'backup.started',
      summary: `Backing up to ${file}`,
    });
    const warnings = await stageAll(source, stage);
    await writeArchive(stage, draft, passphrase);
    await rename(draft, file);
    return { bytes: (await stat(file)).size, warnings };
  } catch (error) {
    throw new WheelhouseError('failed_precondition', `The backup failed: ${messageOf(error)}`, {
      next: `Check that ${dirname(file)} can be written, and that it and the data folder have room.`,
      cause: error,
    });
  } finally {
    await rm(draft, { force: true });
    await rm(stage, { recursive: true, force: true });
  }
}
