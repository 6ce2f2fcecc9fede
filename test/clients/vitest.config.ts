import { defineConfig } from 'vitest/config';

// Apart from `npm test`, because it installs other projects' tools and two versions of Node from the npm registry.
export default defineConfig({
  test: {
    include: ['test/clients/*.test.ts'],
    globalSetup: 'test/harness/build-first.ts',
    fileParallelism: false,
    testTimeout: 600_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 60_000, interval: 100 } },
  },
});
