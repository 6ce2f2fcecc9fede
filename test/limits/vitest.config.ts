import { defineConfig } from 'vitest/config';

// Hostile pages, and each limit at and past its edge. `.ci/stress` runs it.
export default defineConfig({
  test: {
    include: ['test/limits/*.test.ts'],
    globalSetup: 'test/harness/build-first.ts',
    fileParallelism: false,
    testTimeout: 240_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 90_000, interval: 100 } },
  },
});
