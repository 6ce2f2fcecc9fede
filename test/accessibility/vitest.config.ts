import { defineConfig } from 'vitest/config';

// A tour of every page of the dashboard. `.ci/run` adds it to `npm test`.
export default defineConfig({
  test: {
    include: ['test/accessibility/*.test.ts'],
    globalSetup: 'test/harness/build-first.ts',
    hookTimeout: 120_000,
    expect: { poll: { timeout: 30_000, interval: 50 } },
  },
});
