import { defineConfig } from 'vitest/config';

// Real proxies in front of the hub and behind it. Apart from `npm test`, because it installs four more servers.
export default defineConfig({
  test: {
    include: ['test/proxies/*.test.ts'],
    globalSetup: 'test/harness/build-first.ts',
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 30_000, interval: 50 } },
  },
});
