import { defineConfig } from 'vitest/config';

const BUILD = 'test/harness/build-first.ts';
const PATIENCE = { testTimeout: 600_000, hookTimeout: 120_000, expect: { poll: { timeout: 60_000, interval: 50 } } };

// Generated calls on a real hub. The API's run on both stores, since PostgreSQL refuses text that SQLite takes.
export default defineConfig(({ mode }) => ({
  test: {
    maxWorkers: 2,
    projects: [
      { test: { name: 'sqlite', include: ['test/generated/*.test.ts'], globalSetup: [BUILD], ...PATIENCE } },
      {
        test: {
          name: 'postgres',
          include: [`test/generated/${mode === 'postgres' ? '*' : 'api'}.test.ts`],
          globalSetup: ['test/harness/postgres-server.ts'],
          ...PATIENCE,
        },
      },
    ],
  },
}));
