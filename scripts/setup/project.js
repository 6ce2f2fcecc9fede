import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));

export const readJson = (path) => JSON.parse(readFileSync(join(root, path), 'utf8'));

/** Runs a program in the project's folder, and says whether it succeeded. Its output is progress, so goes to stderr. */
export function run(program, args, options = {}) {
  const { status, error } = spawnSync(program, args, { cwd: root, stdio: ['inherit', 2, 2], ...options });
  if (error) console.error(`${program} did not start: ${error.message}`);
  return status === 0;
}

export function stop(message) {
  console.error(message);
  process.exit(1);
}
