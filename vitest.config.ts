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
const SHARED_BROWSERS = 'test/harness/shared-browsers.ts';
const REPLICA_JOURNEYS = 'test/journeys/replicas/**/*.test.ts';

// Generous, because these bound a hang and measure nothing.
const PATIENCE = { testTimeout: 120_000, hookTimeout: 120_000, expect: { poll: { timeout: 30_000, interval: 50 } } };

const testsIn = (folder: string) =>
  readdirSync(new URL(folder, import.meta.url), { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.test.ts'))
    .map((file) => `${folder}/${file}`);
const holding = (pattern: RegExp) => (path: string) =>
  pattern.test(readFileSync(new URL(path, import.meta.url), 'utf8'));

const UNIT_TESTS = [...testsIn('src'), ...testsIn('test/checks')];
const STORE_TESTS = testsIn('src').filter(holding(/temporaryStore|temporaryAccounts|startHub/));
// A module can be mocked only in a process that has not loaded it yet.
const MOCKING_TESTS = [...UNIT_TESTS, ...testsIn('test/journeys')].filter(holding(/\bvi\.mock\(/));

// `--mode quick` runs these journeys only: a sample of each area that fits into five minutes. CI runs them all.
const QUICK_JOURNEYS = [
  'accounts/{credentials,oauth,oidc}',
  'acting/{editors,forms-and-lists,intents,read-only-scripts,scripts}',
  'authorization/matrix',
  'cdp/router',
  'files/store',
  'guard/{every-tool,stored-rules,what-was-approved}',
  'network/failures-and-sockets',
  'ops/{console-mcp,guards,processes}',
  'plugins/plugins',
  'prompts/pickers',
  'releases/compatibility',
  'screens/lapse',
  'secrets/addresses',
  'seeing/{moves,saved-pages,snapshots,visibility}',
  'steps/steps',
  'testing/checks',
  'upkeep/routes',
].map((name) => `test/journeys/${name}.test.ts`);

// Loading the hub's libraries takes seconds, so the other files share a process.
const SHARED_PROCESS = { isolate: false, setupFiles: 'test/harness/reset-globals.ts' };

// `--mode postgres` puts the ordinary journeys on PostgreSQL too.
export default defineConfig(({ mode }) => ({
  test: {
    maxWorkers: 2,
    coverage: {
      include: ['src/**/*.ts'],
      // These run in a page or in a process of their own, out of this count's reach. The worker has a count of its own.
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
      { test: { name: 'unit', include: UNIT_TESTS, exclude: MOCKING_TESTS, ...SHARED_PROCESS, testTimeout: 30_000 } },
      {
        test: {
          name: 'mocking',
          include: MOCKING_TESTS,
          exclude: mode === 'quick' ? ['test/journeys/**'] : [],
          globalSetup: [BUILD],
          ...PATIENCE,
        },
      },
      {
        test: {
          name: 'journeys',
          include: mode === 'quick' ? QUICK_JOURNEYS : ['test/journeys/**/*.test.ts'],
          exclude: [REPLICA_JOURNEYS, ...MOCKING_TESTS],
          globalSetup: [BUILD, SHARED_BROWSERS, ...(mode === 'postgres' ? [POSTGRES] : [])],
          ...SHARED_PROCESS,
          ...PATIENCE,
        },
      },
      {
        test: {
          name: 'postgres',
          include: [...STORE_TESTS, REPLICA_JOURNEYS],
          exclude: MOCKING_TESTS,
          globalSetup: [BUILD, POSTGRES],
          ...SHARED_PROCESS,
          ...PATIENCE,
        },
      },
    ],
  },
}));
