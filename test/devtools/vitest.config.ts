import { defineConfig } from 'vitest/config';

// Apart from `npm test`, because it installs chrome-devtools-mcp from the npm registry and compares times.
export default defineConfig({
  test: {
    include: ['test/devtools/*.test.ts'],
    globalSetup: 'test/harness/build-first.ts',
    fileParallelism: false,
    testTimeout: 300_000,
    hookTimeout: 300_000,
    expect: { poll: { timeout: 60_000, interval: 100 } },
  },
});
