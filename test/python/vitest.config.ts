import { defineConfig } from 'vitest/config';

// Python's CDP clients. Apart from `npm test`, because it installs them from PyPI.
export default defineConfig({
  test: {
    include: ['test/python/*.test.ts'],
    globalSetup: 'test/harness/build-first.ts',
    testTimeout: 900_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 30_000, interval: 100 } },
  },
});
