import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { accessSync, constants, existsSync, readFileSync, statfsSync, statSync } from 'node:fs';
import { createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { sql } from 'kysely';
import { messageOf, systemCodeOf, WheelhouseError } from '../base/errors.ts';
import { PACKAGE_ROOT } from '../base/installation.ts';
import type { Settings } from '../config/settings.ts';
import type { Check } from '../runtimes/runtime.ts';
import { openStore } from '../store/open-store.ts';
import { STORE_FILE } from '../store/store.ts';

const GB = 1024 ** 3;

const SCRIPTS = [
  { name: 'Latin', sample: 'A', debianPackage: 'fonts-liberation' },
  { name: 'Chinese, Japanese and Korean', sample: '中あ한', debianPackage: 'fonts-noto-cjk' },
  { name: 'emoji', sample: '🚀', debianPackage: 'fonts-noto-color-emoji' },
];

/** A failed check from an error. The error's next step, if it has one, is the fix. */
export function failedCheck(name: string, error: unknown, fix?: string): Check {
  return { name, ok: false, detail: messageOf(error), fix: (error instanceof WheelhouseError && error.next) || fix };
}

export function checkFonts(env = process.env): Check {
  // A sandbox sees no fonts from a home folder.
  const hasFont = (character: string) => {
    const pattern = `:charset=${character.codePointAt(0)?.toString(16)}`;
    return /^\/usr\//m.test(spawnSync('fc-list', [pattern, 'file'], { env, encoding: 'utf8' }).stdout ?? '');
  };
  const missing = SCRIPTS.filter(({ sample }) => ![...sample].every(hasFont));
  const names = (scripts: typeof SCRIPTS) => scripts.map(({ name }) => name).join('; ');
  if (missing.length === 0) return { name: 'fonts', ok: true, detail: names(SCRIPTS) };
  return {
    name: 'fonts',
    ok: false,
    detail: `These would show as boxes: ${names(missing)}.`,
    fix: `Install the packages fontconfig ${missing.map(({ debianPackage }) => debianPackage).join(' ')}.`,
  };
}

export function checkOcr(env = process.env): Check {
  const { stdout } = spawnSync('tesseract', ['--list-langs'], { env, encoding: 'utf8' });
  if (/^eng$/m.test(stdout ?? '')) return { name: 'tesseract', ok: true, detail: 'Text on a screen can be read.' };
  const detail = 'The desktop tools cannot read text on a screen.';
  return { name: 'tesseract', ok: false, detail, fix: 'Install the package tesseract-ocr.' };
}

/** Explains a refusal of namespaces, where Ubuntu's limit is behind it. */
export function checkAppArmor(limitFile = '/proc/sys/kernel/apparmor_restrict_unprivileged_userns'): Check[] {
  if (!existsSync(limitFile) || readFileSync(limitFile, 'utf8').trim() !== '1') return [];
  return [
    {
      name: 'AppArmor',
      ok: false,
      detail: 'Only programs with a profile may make user namespaces here.',
      fix: `sudo sh '${join(PACKAGE_ROOT, 'deploy/allow-user-namespaces.sh')}'`,
    },
  ];
}

function nearestExisting(path: string): string {
  return existsSync(path) ? path : nearestExisting(dirname(path));
}

export function checkDataFolder(dataDir: string): Check {
  const name = 'data folder';
  const existing = nearestExisting(dataDir);
  try {
    if (!statSync(existing).isDirectory()) throw new Error(`${existing} is not a folder.`);
    accessSync(existing, constants.W_OK | constants.X_OK);
  } catch (error) {
    return failedCheck(name, error, "Run as the folder's owner, or name another with --data-dir.");
  }
  if (existing !== dataDir) return { name, ok: true, detail: `${dataDir} will be made at the first start.` };
  if ((statSync(dataDir).mode & 0o022) === 0) return { name, ok: true, detail: dataDir };
  const detail = `Other users can write to ${dataDir}, which makes them admins.`;
  return { name, ok: false, detail, fix: `chmod 700 '${dataDir}'` };
}

export function checkDisk(dataDir: string, leastBytes = GB): Check {
  const { bavail, bsize } = statfsSync(nearestExisting(dataDir));
  const detail = `${((bavail * bsize) / GB).toFixed(1)} GB free`;
  if (bavail * bsize >= leastBytes) return { name: 'disk', ok: true, detail };
  const fix = `Free at least ${leastBytes / GB} GB, shorten the retention settings, or move the data folder.`;
  return { name: 'disk', ok: false, detail: `Only ${detail}.`, fix };
}

async function checkPostgres(settings: Pick<Settings, 'data_dir' | 'database_url'>): Promise<Check> {
  try {
    await (await openStore(settings, [])).close();
    return { name: 'store', ok: true, detail: 'PostgreSQL answers.' };
  } catch (error) {
    return failedCheck('store', error, 'Let the user in database_url create tables in that database.');
  }
}

/** Neither makes a store nor upgrades one, since an older hub may be using it. */
export async function checkStore(settings: Pick<Settings, 'data_dir' | 'database_url'>): Promise<Check> {
  if (settings.database_url) return checkPostgres(settings);
  const file = join(settings.data_dir, STORE_FILE);
  if (!existsSync(file)) return { name: 'store', ok: true, detail: 'It will be made at the first start.' };
  try {
    const store = await openStore(settings, []);
    const { rows } = await sql<{ quick_check: string }>`select * from pragma_quick_check(1)`
      .execute(store.db)
      .finally(() => store.close());
    if (rows[0]?.quick_check !== 'ok') throw new Error(`It is damaged: ${rows[0]?.quick_check}`);
    return { name: 'store', ok: true, detail: `${file} is intact.` };
  } catch (error) {
    const fix = `Check who owns ${file}. If it is damaged, move the data folder aside and run \`wheelhouse restore\`.`;
    return failedCheck('store', error, fix);
  }
}

export async function checkPort({ host, port }: Pick<Settings, 'host' | 'port'>): Promise<Check> {
  const server = createServer();
  try {
    await once(server.listen(port, host), 'listening');
    await once(server.close(), 'close');
    return { name: 'port', ok: true, detail: `${port} is free on ${host}.` };
  } catch (error) {
    const taken = systemCodeOf(error) === 'EADDRINUSE';
    return failedCheck('port', error, taken ? 'Stop what uses it, or set another port.' : 'Set another host or port.');
  }
}
