import { createHash, hkdfSync } from 'node:crypto';
import { existsSync, linkSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { systemCodeOf, WheelhouseError } from '../base/errors.ts';
import { newId, newSecret } from '../base/ids.ts';

/** Signs cookies and encrypts stored secrets. It lies beside the store, so that the store alone gives away neither. */
const KEY_FILE = 'secret.key';

export interface Keys {
  /** better-auth's secret. */
  auth: string;
  secrets: Buffer;
  /** Tells this hub's cookies from those of another on the same host, since cookies ignore the port. */
  hubId: string;
}

function createKeyFile(path: string, key: string): void {
  // Linked into place whole, because a hub and a CLI may race to make it.
  const draft = `${path}.${newId('draft')}`;
  writeFileSync(draft, `${key}\n`, { mode: 0o600, flag: 'wx', flush: true });
  try {
    linkSync(draft, path);
  } catch (error) {
    if (systemCodeOf(error) !== 'EEXIST') throw error;
  } finally {
    rmSync(draft);
  }
}

export function readOrCreateKey(path: string, newKey = newSecret): string {
  if (!existsSync(path)) createKeyFile(path, newKey());
  return readFileSync(path, 'utf8').trim();
}

export function loadKeys(dataDir: string): Keys {
  const path = join(dataDir, KEY_FILE);
  const master = readOrCreateKey(path);
  if (master.length < 32) {
    throw new WheelhouseError('failed_precondition', `${path} does not hold a key.`, {
      next: 'Restore it from a backup. Deleting it makes a new key, which signs everyone out and loses stored secrets.',
    });
  }
  const derive = (purpose: string, bytes: number) => Buffer.from(hkdfSync('sha256', master, '', purpose, bytes));
  return {
    auth: derive('auth', 32).toString('base64url'),
    secrets: derive('secrets', 32),
    hubId: derive('hub id', 4).toString('hex'),
  };
}

/** What is stored in place of a token or a link's code. They are random, so a fast hash is enough. */
export function hashOf(secret: string): string {
  return createHash('sha256').update(secret).digest('base64url');
}
