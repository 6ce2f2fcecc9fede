// Photographs the dashboard's pages on a real hub: node scripts/screenshots.js FOLDER [PATTERN]
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { startVitest } from 'vitest/node';

const [folder, pattern = ''] = process.argv.slice(2);
if (!folder) {
  console.error('Usage: node scripts/screenshots.js FOLDER [PATTERN]');
  process.exit(2);
}

await startVitest('test', [], {
  config: false,
  root: fileURLToPath(new URL('..', import.meta.url)),
  watch: false,
  include: ['test/journeys/dashboard/screenshots.ts'],
  globalSetup: 'test/harness/build-first.ts',
  testTimeout: 0,
  provide: { folder: resolve(folder), pattern },
});
