import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    maxWorkers: 2,
    coverage: {
      include: ['src/**/*.ts'],
      // These run in a sandbox, in a page or as a process of their own, where journeys reach them and this count cannot.
      exclude: ['src/worker/**', 'src/dashboard/**', 'src/cli/**'],
      reporter: ['text-summary', 'json-summary', 'html'],
      reportOnFailure: true,
      thresholds: { lines: 85, 'src/ops/**': { lines: 85 } },
    },
    projects: [
      { test: { name: 'unit', include: ['src/**/*.test.ts', 'test/checks/**/*.test.ts'], testTimeout: 30_000 } },
      {
        test: {
          name: 'journeys',
          include: ['test/journeys/**/*.test.ts'],
          globalSetup: 'test/harness/build-first.ts',
          // Generous, because these bound a hang and measure nothing.
          testTimeout: 120_000,
          hookTimeout: 120_000,
          expect: { poll: { timeout: 30_000, interval: 50 } },
        },
      },
    ],
  },
});
