import { createHash, hkdfSync } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { messageOf, WheelhouseError } from '../base/errors.ts';
import { readOrCreateKey } from '../base/key-file.ts';
import type { Settings } from '../config/settings.ts';

/** The master key, unless `secret_key_file` puts it elsewhere. It is not in the store, so a dump of that opens nothing. */
export const KEY_FILE = 'secret.key';
/** Names a key that lives elsewhere, so that a missing mount or a wrong path is never taken for a first start. */
export const FINGERPRINT_FILE = 'secret.key.fingerprint';
const MIN_KEY_LENGTH = 32;

export interface Keys {
  /** better-auth's secret. */
  auth: string;
  /** Derives each session's key from its token. */
  sessions: string;
  secrets: Buffer;
  /** Encrypts what a worker keeps in its profile. One browser's key opens nothing of another's. */
  profile(browserId: string): Buffer;
  /** Tells this hub's cookies from those of another on the same host, since cookies ignore the port. */
  hubId: string;
}

type KeySettings = Pick<Settings, 'data_dir' | 'secret_key_file'>;

const derive = (master: string, purpose: string, bytes: number) =>
  Buffer.from(hkdfSync('sha256', master, '', purpose, bytes));

const keyError = (message: string, next: string) => new WheelhouseError('failed_precondition', message, { next });

function readKey(path: string): string {
  let key: string;
  try {
    key = readOrCreateKey(path);
  } catch (error) {
    throw keyError(`The key file ${path} cannot be used: ${messageOf(error)}`, "Let the hub's user read that file.");
  }
  if (key.length >= MIN_KEY_LENGTH) return key;
  throw keyError(
    `${path} does not hold a key, which has at least ${MIN_KEY_LENGTH} characters.`,
    'Restore it from a backup. Deleting it makes a new key, which signs everyone out and loses stored secrets and cookies.',
  );
}

function loadMasterKey({ data_dir, secret_key_file }: KeySettings): string {
  const inside = resolve(data_dir, KEY_FILE);
  const path = resolve(data_dir, secret_key_file ?? KEY_FILE);
  const fingerprintPath = join(data_dir, FINGERPRINT_FILE);
  const hasFingerprint = existsSync(fingerprintPath);
  const findTheKey = `Set secret_key_file to this data folder's key. If that is lost, delete ${fingerprintPath} to go on with another, which signs everyone out and loses stored secrets and cookies.`;

  if (path !== inside && existsSync(inside)) {
    throw keyError(
      `secret_key_file is ${path}, but the data folder still holds its key.`,
      `Move ${inside} to ${path}, and leave no copy behind.`,
    );
  }
  if (hasFingerprint && !existsSync(path)) throw keyError(`The key file ${path} does not exist.`, findTheKey);
  const master = readKey(path);
  if (path === inside && !hasFingerprint) return master;
  const fingerprint = derive(master, 'fingerprint', 16).toString('hex');
  if (readOrCreateKey(fingerprintPath, () => fingerprint) === fingerprint) return master;
  throw keyError(`${path} is not the key that this data folder was encrypted with.`, findTheKey);
}

export function loadKeys(settings: KeySettings): Keys {
  const master = loadMasterKey(settings);
  return {
    auth: derive(master, 'auth', 32).toString('base64url'),
    sessions: derive(master, 'sessions', 32).toString('base64url'),
    secrets: derive(master, 'secrets', 32),
    profile: (browserId) => derive(master, `profile ${browserId}`, 32),
    hubId: derive(master, 'hub id', 4).toString('hex'),
  };
}

/** What is stored in place of a token or a link's code. They are random, so a fast hash is enough. */
export function hashOf(secret: string): string {
  return createHash('sha256').update(secret).digest('base64url');
}
