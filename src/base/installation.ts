import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** The package's folder. Source and built files both lie two levels below it. */
export const PACKAGE_ROOT = fileURLToPath(new URL('../..', import.meta.url));

export const VERSION: string = JSON.parse(readFileSync(join(PACKAGE_ROOT, 'package.json'), 'utf8')).version;
