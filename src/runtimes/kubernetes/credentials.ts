import { createHmac } from 'node:crypto';
import { join } from 'node:path';
import { readOrCreateKey } from '../../base/key-file.ts';
import type { Sandbox } from '../runtime.ts';

export type Credentials = ReturnType<typeof createCredentials>;

/**
 * All follows from one file in the data folder, so every replica can make and check any worker's credential. No backup
 * holds that file, so that a restored copy can neither enter the original's browsers nor take them for orphans.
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
