import { defineConfig } from 'vitest/config';

// `npm run test:cgroups`: the systemd unit on cgroup v2, in an emulated machine.
export default defineConfig({
  test: { include: ['test/cgroups/*.test.ts'], globalSetup: 'test/harness/build-first.ts', testTimeout: 900_000 },
});
