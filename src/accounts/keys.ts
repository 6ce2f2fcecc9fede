import { createHash, hkdfSync } from 'node:crypto';
import { join } from 'node:path';
import { WheelhouseError } from '../base/errors.ts';
import { readOrCreateKey } from '../base/key-file.ts';

/** Signs cookies and encrypts stored secrets. It lies beside the store, so that the store alone gives away neither. */
const KEY_FILE = 'secret.key';

export interface Keys {
  /** better-auth's secret. */
  auth: string;
  secrets: Buffer;
  /** Tells this hub's cookies from those of another on the same host, since cookies ignore the port. */
  hubId: string;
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
