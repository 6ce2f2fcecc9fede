import { defineConfig } from 'vitest/config';

// Real coding agents against a scripted model. Apart from `npm test`, because it fetches 800 MB from npm.
export default defineConfig({
  test: {
    include: ['test/agents/*.test.ts'],
    globalSetup: ['test/agents/install-agents.ts', 'test/harness/build-first.ts'],
    testTimeout: 180_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 60_000, interval: 100 } },
  },
});
