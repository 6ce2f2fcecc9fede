import { readdirSync, readFileSync } from 'node:fs';
import picomatch from 'picomatch';
import { defineConfig } from 'vitest/config';

const sources = readdirSync(new URL('src', import.meta.url), { recursive: true, encoding: 'utf8' });

/** What stands between a caller and the machine: allowlists, the privileged link, roles and rate limits. */
const GUARDS = [
  'ops/allowlist.ts',
  'ops/**/*-rules.ts',
  'ops/agent/*.ts',
  'ops/agent-link.ts',
  'protocol/ops-link.ts',
  'accounts/caller.ts',
  'protocol/access.ts',
  'guard/rate-limit*.ts',
];

// A threshold for each file, since one for a pattern would let a well-tested file hide another.
function guardThresholds() {
  return GUARDS.flatMap((pattern) => {
    const files = sources.filter((file) => picomatch.isMatch(file, pattern, { ignore: '**/*.test.ts' }));
    if (files.length === 0 && process.argv.includes('--coverage')) throw new Error(`No file matches src/${pattern}.`);
    return files.map((file) => [`src/${file}`, { lines: 90 }]);
  });
}

const BUILD = 'test/harness/build-first.ts';
const POSTGRES = 'test/harness/postgres-server.ts';
const REPLICA_JOURNEYS = 'test/journeys/replicas/**/*.test.ts';

// Generous, because these bound a hang and measure nothing.
const PATIENCE = { testTimeout: 120_000, hookTimeout: 120_000, expect: { poll: { timeout: 30_000, interval: 50 } } };

const unitTestsOfTheStore = () =>
  sources
    .filter((file) => file.endsWith('.test.ts'))
    .map((file) => `src/${file}`)
    .filter((path) =>
      /temporaryStore|temporaryAccounts|startHub/.test(readFileSync(new URL(path, import.meta.url), 'utf8')),
    );

// `--mode postgres` puts the ordinary journeys on PostgreSQL too.
export default defineConfig(({ mode }) => ({
  test: {
    maxWorkers: 2,
    coverage: {
      include: ['src/**/*.ts'],
      // These run in a sandbox, in a page or as a process of their own, where journeys reach them and this count cannot.
      exclude: [
        'src/worker/**',
        'src/dashboard/**',
        'src/cli/**',
        'src/browsers/files/pdf-text-main.ts',
        // These need a rig, and have suites of their own.
        'src/runtimes/{docker,kubernetes}/**',
      ],
      reporter: ['text-summary', 'json-summary', 'html'],
      reportOnFailure: true,
      thresholds: { lines: 85, 'src/ops/**': { lines: 85 }, ...Object.fromEntries(guardThresholds()) },
    },
    projects: [
      { test: { name: 'unit', include: ['src/**/*.test.ts', 'test/checks/**/*.test.ts'], testTimeout: 30_000 } },
      {
        test: {
          name: 'journeys',
          include: ['test/journeys/**/*.test.ts'],
          exclude: [REPLICA_JOURNEYS],
          globalSetup: mode === 'postgres' ? [BUILD, POSTGRES] : [BUILD],
          ...PATIENCE,
        },
      },
      {
        test: {
          name: 'postgres',
          include: [...unitTestsOfTheStore(), REPLICA_JOURNEYS],
          globalSetup: [BUILD, POSTGRES],
          ...PATIENCE,
        },
      },
    ],
  },
}));
