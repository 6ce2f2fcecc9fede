import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf } from '../../base/errors.ts';
import type { WorkerHost } from '../call.ts';

/** Chromium's cache is not encrypted, and keeps the pages and addresses that repeat a secret. Call it once Chromium has ended. */
export async function dropCacheOfSecrets({ masker, spec, log }: WorkerHost): Promise<void> {
  if (masker.secrets.all().every(({ kind }) => kind === 'field')) return;
  await rm(join(spec.paths.profile, 'Default/Cache'), { recursive: true, force: true }).catch((error) =>
    log(`The cache could not be removed: ${messageOf(error)}`),
  );
}
