import { linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { systemCodeOf } from '../../base/errors.ts';
import { newId } from '../../base/ids.ts';

/**
 * The label that tells this data folder's containers from those of other hubs on the engine. No backup holds it, so
 * that a restored copy cannot take the original's browsers for orphans.
 */
export function hubIdOf(dataDir: string): string {
  const file = join(dataDir, 'docker-hub-id');
  try {
    return readFileSync(file, 'utf8').trim();
  } catch (error) {
    if (systemCodeOf(error) !== 'ENOENT') throw error;
  }
  const id = newId('hub');
  const draft = `${file}.${id}`;
  mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  writeFileSync(draft, `${id}\n`, { mode: 0o600, flush: true });
  try {
    // A link appears whole and replaces nothing, so replicas that race all read the winner's.
    linkSync(draft, file);
  } catch (error) {
    if (systemCodeOf(error) !== 'EEXIST') throw error;
  } finally {
    rmSync(draft);
  }
  return hubIdOf(dataDir);
}
