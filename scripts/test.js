// Runs every check, also after one has failed. With words, runs only the tests that they pick.
// --full runs every journey and not only the quick ones, with coverage, and the tests of the store again on PostgreSQL.
// A suite is a folder of test/ with a vitest.config.ts: each --also SUITE adds one, and --only SUITE runs nothing else.
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { readJson, root, run, stop } from './setup/project.js';
import { setUp } from './setup/set-up.js';

const RESULTS = 'node_modules/.cache/test-results.json';
const CHECKS = {
  lint: ['node_modules/@biomejs/biome/bin/biome', 'check', '--error-on-warnings', '.'],
  types: ['scripts/typecheck.js'],
  'unused code': ['node_modules/knip/bin/knip.js', '--no-progress'],
};

const words = process.argv.slice(2);
const take = (flag) => (words.includes(flag) ? [words.splice(words.indexOf(flag), 2)[1], ...take(flag)] : []);
const [[only], also] = [take('--only'), take('--also')];
const full = words.includes('--full') && words.splice(words.indexOf('--full'), 1).length > 0;
const failures = [];
let passed = 0;
let notRun = 0;

function step(name, args) {
  console.log(`\n== ${name}`);
  return run(process.execPath, args, { stdio: ['ignore', 'inherit', 'inherit'] });
}

function check(name, args) {
  if (step(name, args)) passed += 1;
  else failures.push(name);
}

function runTests(title, args) {
  rmSync(join(root, RESULTS), { force: true });
  const reporters = ['--reporter=default', '--reporter=json', `--outputFile.json=${RESULTS}`];
  const succeeded = step(title, ['node_modules/vitest/vitest.mjs', 'run', ...args, ...reporters]);
  const results = existsSync(join(root, RESULTS)) ? readJson(RESULTS) : { testResults: [] };
  const failedTests = results.testResults.flatMap(({ name, status, assertionResults }) => {
    const file = name.replace(root, '');
    const failed = assertionResults.filter((test) => test.status === 'failed');
    return failed.length === 0 && status === 'failed' ? [file] : failed.map((test) => `${file}: ${test.fullName}`);
  });
  passed += results.numPassedTests ?? 0;
  notRun += results.numPendingTests ?? 0;
  failures.push(...failedTests);
  if (!succeeded && failedTests.length === 0) failures.push(`${title}: coverage, or an error outside any test`);
}

function runWithCoverage() {
  process.env.WORKER_COVERAGE = join(root, 'node_modules/.cache/worker-coverage');
  rmSync(process.env.WORKER_COVERAGE, { recursive: true, force: true });
  runTests('tests', ['--coverage']);
  check("the worker's coverage", ['scripts/worker-coverage.js']);
  delete process.env.WORKER_COVERAGE;
}

const suites = only ? [only] : also;
const groups = ['run', 'test', ...suites].filter((group) => group in readJson('scripts/debian-packages.json'));
if (!(await setUp(groups))) stop('The tests need what is named above.\n0 passed, 1 failed');

if (!only && words.length === 0) for (const [name, args] of Object.entries(CHECKS)) check(name, args);
if (full && !only && words.length === 0) runWithCoverage();
else if (!only) runTests('tests', words.length > 0 ? words : ['--mode=quick', '--project=!postgres']);
for (const suite of suites)
  runTests(`test/${suite}`, ['--config', `test/${suite}/vitest.config.ts`, ...(only ? words : [])]);

console.log();
for (const failure of failures) console.log(`Failed: ${failure}`);
if (notRun > 0) console.log(`${notRun} did not run.`);
console.log(`${passed} passed, ${failures.length} failed`);
process.exitCode = failures.length > 0 ? 1 : 0;
