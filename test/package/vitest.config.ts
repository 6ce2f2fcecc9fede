import { defineConfig } from 'vitest/config';

// Apart from `npm test`, because each case installs from the npm registry and takes minutes.
export default defineConfig({
  test: {
    include: ['test/package/*.test.ts'],
    reporters: ['verbose'],
    testTimeout: 900_000,
    hookTimeout: 600_000,
    expect: { poll: { timeout: 60_000, interval: 100 } },
  },
});
