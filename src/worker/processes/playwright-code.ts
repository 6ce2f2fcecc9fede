import { createRequire } from 'node:module';

/** Use this and never `import`, for which Node reads Playwright's 7 MB once more in search of its exports. */
export function loadPlaywright(): typeof import('playwright-core') {
  return createRequire(import.meta.url)('playwright-core');
}
