import { defineConfig } from 'vitest/config';

// The runtime contract on the rigs, with the light image. `.ci/run` adds it to `npm test`.
export default defineConfig({
  test: {
    include: ['test/runtimes/*.test.ts'],
    globalSetup: 'test/harness/build-first.ts',
    fileParallelism: false,
    testTimeout: 180_000,
    hookTimeout: 600_000,
    expect: { poll: { timeout: 60_000, interval: 50 } },
  },
});
