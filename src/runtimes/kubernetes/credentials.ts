import { createHmac } from 'node:crypto';
import { join } from 'node:path';
import { readOrCreateKey } from '../../base/key-file.ts';
import type { Sandbox } from '../runtime.ts';

export type Credentials = ReturnType<typeof createCredentials>;

/**
 * Credentials are derived from one key file in the data folder, so every replica can compute any worker's. Backups omit
 * the file, so a restored hub can neither connect to the original's browsers nor delete them as orphans.
 */
export function createCredentials(dataDir: string) {
  let key: string | undefined;
  function sign(words: string): string {
    key ??= readOrCreateKey(join(dataDir, 'kubernetes-secret'));
    return createHmac('sha256', key).update(words).digest('hex');
  }
  return {
    /** The label that tells this hub's pods from those of others in the namespace. */
    hubId: () => sign('hub').slice(0, 16),
    of: ({ browserId, generation }: Sandbox) => sign(`worker ${browserId} ${generation}`),
  };
}
