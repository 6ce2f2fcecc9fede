// Runs every check, also after one has failed. With arguments, runs only the tests that they pick, without coverage.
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

const picked = process.argv.slice(2);
const failures = [];
let passed = 0;

function step(name, args) {
  console.log(`\n== ${name}`);
  return run(process.execPath, args, { stdio: ['ignore', 'inherit', 'inherit'] });
}

if (!(await setUp(['run', 'test']))) stop('The tests need what is named above.\n0 passed, 1 failed');

for (const [name, args] of picked.length > 0 ? [] : Object.entries(CHECKS)) {
  if (step(name, args)) passed += 1;
  else failures.push(name);
}

rmSync(join(root, RESULTS), { force: true });
const succeeded = step('tests', [
  'node_modules/vitest/vitest.mjs',
  'run',
  ...(picked.length > 0 ? picked : ['--coverage']),
  '--reporter=default',
  '--reporter=json',
  `--outputFile.json=${RESULTS}`,
]);
const results = existsSync(join(root, RESULTS)) ? readJson(RESULTS) : { testResults: [], numPassedTests: 0 };
const failedTests = results.testResults.flatMap(({ name, status, assertionResults }) => {
  const file = name.replace(root, '');
  const failed = assertionResults.filter((test) => test.status === 'failed').map((test) => `${file}: ${test.fullName}`);
  return failed.length === 0 && status === 'failed' ? [file] : failed;
});
passed += results.numPassedTests;
failures.push(...failedTests);
if (!succeeded && failedTests.length === 0) failures.push('coverage, or an error outside any test');

console.log();
for (const failure of failures) console.log(`Failed: ${failure}`);
if (results.numPendingTests > 0) console.log(`${results.numPendingTests} did not run.`);
console.log(`${passed} passed, ${failures.length} failed`);
process.exitCode = failures.length > 0 ? 1 : 0;
