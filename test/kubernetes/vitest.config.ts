import { defineConfig } from 'vitest/config';

// The runtime contract on a cluster of one node, with the light image. `.ci/run` adds it to `npm test`.
export default defineConfig({
  test: {
    include: ['test/kubernetes/*.test.ts'],
    globalSetup: ['test/harness/build-first.ts', 'test/kubernetes/one-node.ts'],
    pool: 'forks',
    fileParallelism: false,
    testTimeout: 180_000,
    hookTimeout: 300_000,
    // Taking the nodes down deletes their images.
    teardownTimeout: 120_000,
    expect: { poll: { timeout: 90_000, interval: 200 } },
  },
});
