import { defineConfig } from 'vitest/config';

// Routines at full size: on a real Redmine, and with a thousand rows. It takes minutes, so `.ci/run` leaves it out.
export default defineConfig({
  test: {
    include: ['test/redmine/*.test.ts'],
    globalSetup: 'test/harness/build-first.ts',
    fileParallelism: false,
    testTimeout: 900_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 600_000, interval: 20 } },
  },
});
