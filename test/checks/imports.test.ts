import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, normalize } from 'node:path';
import { expect, test } from 'vitest';
import { PACKAGE_ROOT } from '../../src/base/installation.ts';

const HUB_LAYERS = [
  ['base'],
  ['protocol'],
  ['config'],
  ['store'],
  ['journal'],
  ['accounts'],
  ['guard'],
  ['egress'],
  ['runtimes'],
  ['browsers'],
  ['screens'],
  ['routines'],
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

/** Each chain of imports that leads back to its start. Imports of types count too. */
function circlesIn(files) {
  const importsOf = new Map(
    files.map(({ path, source }) => [
      path,
      [...source.matchAll(SPECIFIER)].map(([, specifier]) => normalize(join(dirname(path), specifier))),
    ]),
  );
  const visited = new Set();
  function follow(path, chain) {
    if (chain.includes(path)) return [[...chain.slice(chain.indexOf(path)), path].join(' -> ')];
    if (visited.has(path)) return [];
    visited.add(path);
    return (importsOf.get(path) ?? []).flatMap((imported) => follow(imported, [...chain, path]));
  }
  return files.flatMap(({ path }) => follow(path, []));
}

const folder = join(PACKAGE_ROOT, 'src');
const files = readdirSync(folder, { recursive: true })
  .filter((path) => /(?<!\.test)\.tsx?$/.test(path))
  .map((path) => ({ path, source: readFileSync(join(folder, path), 'utf8') }));

test('no file in src/ imports itself by way of others', () => {
  expect(circlesIn(files)).toEqual([]);
});

test('an import cycle is found, also when one of its imports is of a type', () => {
  const circle = [
    { path: 'store/a.ts', source: "import { b } from './deep/b.ts';" },
    { path: 'store/deep/b.ts', source: "const c = await import('../c.ts');" },
    { path: 'store/c.ts', source: "import type { A } from './a.ts';" },
  ];
  expect(circlesIn(circle)).toEqual(['store/a.ts -> store/deep/b.ts -> store/c.ts -> store/a.ts']);
});

test('every import in src/ follows the table', () => {
  expect(files.length).toBeGreaterThan(0);
  expect(files.flatMap(({ source }) => [...source.matchAll(SPECIFIER)]).length).toBeGreaterThan(files.length);
  expect(files.flatMap(({ path, source }) => violationsIn(path, source))).toEqual([]);
});

test.each([
  ['store/a.ts', "import type {\n  Caller,\n} from '../accounts/caller.ts';"],
  ['journal/a.ts', "import type { Caller } from '../accounts/caller.ts';"],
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
