// Reports the share of the worker's lines that the tests ran; see test/harness/worker-coverage.ts.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { mergeProcessCovs } from '@bcoe/v8-coverage';
import { convert } from 'ast-v8-to-istanbul';
import istanbul from 'istanbul-lib-coverage';
import { parseAstAsync } from 'vite';
import { root } from './setup/project.js';

const LEAST_PERCENT = 80;
const LEAST_COVERED_SHOWN = 5;

const folder = process.env.WORKER_COVERAGE;
const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));
const { result } = mergeProcessCovs(readdirSync(folder).map((name) => readJson(join(folder, name))));

const map = istanbul.createCoverageMap();
for (const script of result) {
  const path = join(root, 'dist/sandbox', script.url);
  const code = readFileSync(path, 'utf8');
  const coverage = { ...script, url: pathToFileURL(path).href };
  map.merge(await convert({ ast: parseAstAsync(code), code, coverage, sourceMap: readJson(`${path}.map`) }));
}
map.filter((path) => path.startsWith(join(root, 'src/worker/')));

const { covered, total, pct } = map.getCoverageSummary().lines;
console.log(`Lines of the worker: ${pct}% (${covered}/${total}). Most lines that never ran:`);
const files = map.files().map((path) => ({ path, ...map.fileCoverageFor(path).toSummary().lines }));
for (const file of files.sort((a, b) => b.total - b.covered - (a.total - a.covered)).slice(0, LEAST_COVERED_SHOWN)) {
  console.log(`  ${file.path.replace(root, '')}: ${file.total - file.covered} of ${file.total}`);
}
if (!(pct >= LEAST_PERCENT)) {
  console.error(`That is less than ${LEAST_PERCENT}%.`);
  process.exitCode = 1;
}
