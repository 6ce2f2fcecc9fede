import { defineConfig } from 'vitest/config';

// `.ci/stress` runs the short form; `npm run test:faults` is the full one. See form.ts.
export default defineConfig({
  test: {
    include: ['test/faults/*.test.ts'],
    globalSetup: 'test/harness/build-first.ts',
    fileParallelism: false,
    disableConsoleIntercept: true,
    testTimeout: process.env.FAULTS_FORM === 'full' ? 3_600_000 : 600_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 240_000, interval: 50 } },
  },
});
