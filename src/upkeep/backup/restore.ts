import { existsSync } from 'node:fs';
import { link, mkdir, mkdtemp, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { FINGERPRINT_FILE, KEY_FILE } from '../../accounts/keys.ts';
import { messageOf, systemCodeOf, WheelhouseError } from '../../base/errors.ts';
import { newId } from '../../base/ids.ts';
import { SETTINGS_FILE } from '../../config/locate.ts';
import { readSettingsText } from '../../config/settings-text.ts';
import { createJournal } from '../../journal/journal.ts';
import { closeRestoredRuns } from '../../routines/run-records.ts';
import { BLOBS_FOLDER } from '../../store/blobs.ts';
import { openStore } from '../../store/open-store.ts';
import { STORE_FILE } from '../../store/store.ts';
import { readArchive } from './archive.ts';
import { isEncrypted } from './encryption.ts';
import {
  BROWSERS_FOLDER,
  DUMP_FOLDER,
  FORMAT,
  isBackedUpFile,
  isKeyFile,
  MANIFEST_FILE,
  type Manifest,
  manifestSchema,
} from './layout.ts';
import { postgresTables } from './snapshot.ts';
import { loadDump } from './store-dump.ts';

const isData = (name: string) =>
  name.startsWith(STORE_FILE) || isKeyFile(name) || name === BLOBS_FOLDER || name === BROWSERS_FOLDER;

async function requireNoData(dataDir: string): Promise<void> {
  const present = (await readdir(dataDir)).filter(isData);
  if (present.length === 0) return;
  throw new WheelhouseError('failed_precondition', `${dataDir} already holds data: ${present.sort().join(', ')}.`, {
    next: 'A restore never replaces data. Name a new folder with --data-dir, or stop the hub and move this one aside.',
  });
}

type Target = Parameters<typeof openStore>[0];

async function requireEmptyDatabase(target: Target): Promise<void> {
  if (!target.database_url) return;
  const store = await openStore(target, []);
  const tables = await postgresTables(store.db).finally(() => store.close());
  if (tables.every((table) => table === 'migrations')) return;
  throw new WheelhouseError('failed_precondition', 'The database that database_url names already has tables.', {
    next: 'A restore never replaces data. Create a new database, and name that one.',
  });
}

/** The backup's own settings would lead the restored hub back to the database that it was made from. */
async function commentOutDatabaseUrl(ready: string): Promise<string[]> {
  const warnings: string[] = [];
  for (const name of [SETTINGS_FILE, '.env']) {
    const text = readSettingsText(join(ready, name)) ?? '';
    const without = text.replace(/^[ \t]*(export[ \t]+)?(WHEELHOUSE_)?database_url[ \t]*[:=].*/gim, '# $&');
    if (without === text) continue;
    await writeFile(join(ready, name), without);
    warnings.push(`database_url is commented out in the backup's ${name}, since it names the old database.`);
  }
  return warnings;
}

async function readManifest(unpacked: string): Promise<Manifest> {
  if (!existsSync(join(unpacked, MANIFEST_FILE))) throw new Error(`it has no ${MANIFEST_FILE}`);
  const written = JSON.parse(await readFile(join(unpacked, MANIFEST_FILE), 'utf8'));
  if (written.format > FORMAT) {
    throw new WheelhouseError('failed_precondition', 'This backup was made by a newer Wheelhouse.', {
      next: 'Upgrade Wheelhouse, and restore it again.',
    });
  }
  return manifestSchema.parse(written);
}

/** Loads the rows into the tables that they came from, and only then brings those up to date. */
async function rebuildStore({ store: dump, created_at }: Manifest, unpacked: string, target: Target): Promise<void> {
  await requireEmptyDatabase(target);
  const old = await openStore(target, dump.migrations);
  try {
    await loadDump(old, dump, join(unpacked, DUMP_FOLDER));
  } catch (error) {
    // The tables were made just now, and would keep a second try out.
    const made = old.dialect === 'postgres' ? await postgresTables(old.db) : [];
    for (const table of made) await old.db.schema.dropTable(table).cascade().execute();
    throw error;
  } finally {
    await old.close();
  }
  const store = await openStore(target);
  const summary = `Restored from a backup made at ${new Date(created_at).toISOString()}`;
  await closeRestoredRuns(store)
    .then(() => createJournal(store).record({ kind: 'account', action: 'backup.restored', summary }))
    .finally(() => store.close());
}

/** Takes only the expected files. A crafted archive could otherwise add a pid file, whose processes the hub would kill. */
async function pickFiles(unpacked: string, ready: string): Promise<void> {
  for (const name of await readdir(unpacked)) {
    const wanted = isBackedUpFile(name) || name === BLOBS_FOLDER || name === SETTINGS_FILE;
    if (wanted) await rename(join(unpacked, name), join(ready, name));
  }
  const browsers = join(unpacked, BROWSERS_FOLDER);
  for (const id of existsSync(browsers) ? await readdir(browsers) : []) {
    if (!existsSync(join(browsers, id, 'profile'))) continue;
    await mkdir(join(ready, BROWSERS_FOLDER, id), { recursive: true, mode: 0o700 });
    await rename(join(browsers, id, 'profile'), join(ready, BROWSERS_FOLDER, id, 'profile'));
  }
}

async function moveIn(ready: string, dataDir: string): Promise<string[]> {
  const warnings = await commentOutDatabaseUrl(ready);
  await requireNoData(dataDir);
  const present = await readdir(dataDir);
  for (const name of await readdir(ready)) {
    if (name.startsWith(STORE_FILE)) continue;
    const target = present.includes(name) ? `${name}.${newId('restored')}` : name;
    if (target !== name) warnings.push(`Kept the ${name} that was there. The backup's is beside it, as ${target}.`);
    await rename(join(ready, name), join(dataDir, target));
  }
  // Last, so that a folder with a store is whole; by a link, which unlike a rename replaces nothing.
  if (existsSync(join(ready, STORE_FILE))) await link(join(ready, STORE_FILE), join(dataDir, STORE_FILE));
  return warnings;
}

/**
 * Fills a data folder that holds no data, and the empty PostgreSQL database if one is named. Nothing is put in place
 * until all of the archive has been read. `askPassphrase` is called only for an encrypted one.
 */
export async function restore(
  file: string,
  dataDir: string,
  databaseUrl?: string,
  askPassphrase?: () => Promise<string>,
): Promise<{ createdAt: number; warnings: string[] }> {
  if (!existsSync(file)) throw new WheelhouseError('not_found', `There is no file ${file}.`);
  await mkdir(dataDir, { recursive: true, mode: 0o700 });
  await requireNoData(dataDir);
  const stage = await mkdtemp(join(dataDir, '.restore-'));
  const [unpacked, ready] = [join(stage, 'unpacked'), join(stage, 'ready')];
  try {
    let manifest: Manifest;
    try {
      await Promise.all([mkdir(unpacked), mkdir(ready)]);
      await readArchive(file, unpacked, (await isEncrypted(file)) ? await askPassphrase?.() : undefined);
      manifest = await readManifest(unpacked);
      await pickFiles(unpacked, ready);
      await rebuildStore(manifest, unpacked, { data_dir: ready, database_url: databaseUrl });
    } catch (error) {
      if (error instanceof WheelhouseError) throw error;
      const isLocalError = ['ENOSPC', 'EDQUOT', 'EACCES', 'SQLITE_FULL'].includes(systemCodeOf(error) ?? '');
      const start = isLocalError ? 'The restore failed' : `${file} is damaged, or is not a Wheelhouse backup`;
      throw new WheelhouseError('failed_precondition', `${start}: ${messageOf(error)}.`, {
        next: 'Nothing was restored.',
        cause: error,
      });
    }
    const warnings = await moveIn(ready, dataDir);
    if (existsSync(join(dataDir, FINGERPRINT_FILE)) && !existsSync(join(dataDir, KEY_FILE))) {
      warnings.push("The hub's key is not in this backup. Before you start the hub, let secret_key_file name it.");
    }
    return { createdAt: manifest.created_at, warnings };
  } finally {
    await rm(stage, { recursive: true, force: true });
  }
}
