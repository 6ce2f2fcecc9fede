import { defineConfig } from 'vitest/config';

// Apart from `npm test`, because the first build of the image takes minutes. The files take turns on one rig.
export default defineConfig({
  test: {
    include: ['test/docker/*.test.ts'],
    globalSetup: 'test/harness/build-first.ts',
    fileParallelism: false,
    testTimeout: 240_000,
    hookTimeout: 1_800_000,
    expect: { poll: { timeout: 60_000, interval: 100 } },
  },
});
