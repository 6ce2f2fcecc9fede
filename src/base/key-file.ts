import { existsSync, linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { systemCodeOf } from './errors.ts';
import { newId, newSecret } from './ids.ts';

function createKeyFile(path: string, key: string): void {
  const draft = `${path}.${newId('draft')}`;
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileSync(draft, `${key}\n`, { mode: 0o600, flag: 'wx', flush: true });
  try {
    // Creating a hard link is atomic and never overwrites, so racing processes all read the winner's key.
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
