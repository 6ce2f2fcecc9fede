import { defineConfig } from 'vitest/config';

// Real widget libraries, driven through MCP and judged by their own models. `.ci/run` adds it to `npm test`.
export default defineConfig({
  test: {
    include: ['test/gallery/*.test.ts'],
    globalSetup: ['test/gallery/install-libraries.ts', 'test/harness/build-first.ts'],
    maxWorkers: 2,
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 30_000, interval: 50 } },
  },
});
