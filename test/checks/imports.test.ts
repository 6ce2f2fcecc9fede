import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, normalize } from 'node:path';
import { expect, test } from 'vitest';
import { PACKAGE_ROOT } from '../../src/base/installation.ts';

const HUB_LAYERS = [
  ['base'],
  ['protocol'],
  ['config'],
  ['store'],
  // An entry names its caller, and a change to an account is an entry.
  ['accounts', 'journal'],
  ['guard'],
  ['egress'],
  ['runtimes'],
  ['browsers'],
  ['screens'],
  ['ops'],
  ['upkeep'],
  ['tools'],
  ['mcp', 'http'],
  ['hub.ts'],
  ['cli'],
];

/** What each part of src/ may import besides itself: in the hub, its own layer and those before it. */
const ALLOWED = {
  ...Object.fromEntries(
    HUB_LAYERS.flatMap((layer, index) => layer.map((part) => [part, HUB_LAYERS.slice(0, index + 1).flat()])),
  ),
  worker: ['base', 'protocol'],
  dashboard: ['protocol'],
};

/** Packages that only one part may import. */
const OWNED_PACKAGES = { 'playwright-core': 'worker', playwright: 'worker' };

const SPECIFIER = /(?:\bfrom\s+|^\s*import\s+|\b(?:import|require)\s*\(\s*)['"]([^'"\s]+)['"]/gm;

const partOf = (path) => path.split('/')[0];

function violationsIn(path, source) {
  const part = partOf(path);
  if (!ALLOWED[part]) return [`${path} lies in no part that the table knows`];
  return [...source.matchAll(SPECIFIER)]
    .map(([, specifier]) => specifier)
    .filter((specifier) => {
      if (!specifier.startsWith('.')) return (OWNED_PACKAGES[partOf(specifier)] ?? part) !== part;
      return ![part, ...ALLOWED[part]].includes(partOf(normalize(join(dirname(path), specifier))));
    })
    .map((specifier) => `${path} may not import ${specifier}`);
}

test('every import in src/ follows the table', () => {
  const folder = join(PACKAGE_ROOT, 'src');
  const files = readdirSync(folder, { recursive: true })
    .filter((path) => /(?<!\.test)\.tsx?$/.test(path))
    .map((path) => ({ path, source: readFileSync(join(folder, path), 'utf8') }));
  expect(files.length).toBeGreaterThan(0);
  expect(files.flatMap(({ source }) => [...source.matchAll(SPECIFIER)]).length).toBeGreaterThan(files.length);
  expect(files.flatMap(({ path, source }) => violationsIn(path, source))).toEqual([]);
});

test.each([
  ['store/a.ts', "import type {\n  Caller,\n} from '../accounts/caller.ts';"],
  ['base/a.ts', "export { a } from '../hub.ts';"],
  ['worker/view/a.ts', "import '../../config/load.ts';"],
  ['dashboard/a.tsx', "import { a } from '../base/text.ts';"],
  ['cli/a.ts', "await import('../worker/main.ts');"],
  ['tools/a.ts', "import type { Page } from 'playwright-core';"],
  ['tools/a.ts', "import { a } from '../../test/harness/hub.ts';"],
  ['utils/a.ts', ''],
])('the table refuses %s with %j', (path, source) => {
  expect(violationsIn(path, source)).toHaveLength(1);
});
