import {
  copyFileSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join, resolve } from 'node:path';
import { z } from 'zod';
import { messageOf } from '../../base/errors.ts';
import type { WorkerHost } from '../call.ts';

// The hub never starts a profile twice, so a lock is left over from a crash. So are blobs, which die with their page.
const LEFTOVERS = [
  'SingletonLock',
  'SingletonSocket',
  'SingletonCookie',
  'UIDevToolsActivePort',
  'Default/blob_storage',
];

const ALLOW = 1;

const preferencesSchema = z.looseObject({
  // Chromium fetches a dictionary from its vendor at the first typing, even where policy has switched spelling off.
  spellcheck: z.unknown().default({ dictionaries: [], dictionary: '' }),
  profile: z.looseObject({ default_content_setting_values: z.looseObject({}).prefault({}) }).prefault({}),
});

function readPreferences(path: string) {
  try {
    return preferencesSchema.parse(JSON.parse(readFileSync(path, 'utf8')));
  } catch {
    // Chromium too starts afresh when the file is missing or damaged.
    return preferencesSchema.parse({});
  }
}

/** Sets what no flag or policy reaches. */
function setPreferences(path: string): void {
  const preferences = readPreferences(path);
  const defaults = preferences.profile.default_content_setting_values;
  if (defaults.durable_storage === ALLOW) return;
  // Otherwise Chromium makes room for one site by deleting the IndexedDB of others, where some keep their login.
  defaults.durable_storage = ALLOW;
  writeFileSync(`${path}.new`, JSON.stringify(preferences), { mode: 0o600 });
  renameSync(`${path}.new`, path);
}

/**
 * Chromium encrypts its cookie database with a key that is the same everywhere. So the database lives in the scratch
 * folder, and only the encrypted backup lasts.
 */
function moveCookiesToScratch({ spec: { paths }, sealedFiles }: WorkerHost): void {
  const [inProfile, inScratch] = [join(paths.profile, 'Default/Cookies'), resolve(paths.scratch, 'Cookies')];
  if (lstatSync(inProfile, { throwIfNoEntry: false })?.isFile()) {
    // Until there is a copy, this is the only place that holds the logins.
    if (!sealedFiles.exists('cookies')) return;
    copyFileSync(inProfile, inScratch);
  }
  for (const path of [inProfile, `${inProfile}-journal`]) rmSync(path, { force: true });
  symlinkSync(inScratch, inProfile);
}

/**
 * Chromium keeps the text of each tab's forms in its session files, and visited addresses in a database of its own.
 * No flag turns these off, and nothing reads them here, so they too live in the scratch folder.
 */
function moveTypedTextToScratch({ spec: { paths } }: WorkerHost): void {
  for (const folder of ['Default/Sessions', 'Default/Sessions_Encrypted', 'segmentation_platform']) {
    const [inProfile, inScratch] = [join(paths.profile, folder), resolve(paths.scratch, folder)];
    for (const path of [inProfile, inScratch]) rmSync(path, { recursive: true, force: true });
    mkdirSync(inScratch, { recursive: true });
    symlinkSync(inScratch, inProfile);
  }
}

/** Runs before each start of Chromium. A full disk must not keep it from starting. */
export function prepareProfile(host: WorkerHost): void {
  const { profile } = host.spec.paths;
  for (const name of LEFTOVERS) rmSync(join(profile, name), { recursive: true, force: true });
  try {
    mkdirSync(join(profile, 'Default'), { recursive: true });
    moveTypedTextToScratch(host);
    setPreferences(join(profile, 'Default/Preferences'));
    moveCookiesToScratch(host);
  } catch (error) {
    host.log(`The profile could not be prepared: ${messageOf(error)}`);
  }
}
