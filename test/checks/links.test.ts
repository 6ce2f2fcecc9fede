import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { PACKAGE_ROOT } from '../../src/base/installation.ts';

const read = (path) => readFileSync(join(PACKAGE_ROOT, path), 'utf8');
const exists = (path) => existsSync(join(PACKAGE_ROOT, path));

/** The files under a folder, without what npm has installed there. */
const filesIn = (folder) =>
  readdirSync(join(PACKAGE_ROOT, folder), { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.name === 'node_modules') return [];
    return entry.isDirectory() ? filesIn(path) : [path];
  });

const FILES = [...readdirSync(PACKAGE_ROOT), ...['docs', 'src', 'deploy', 'examples', 'test'].flatMap(filesIn)];
const PAGES = [...FILES.filter((path) => path.endsWith('.md')), 'bench/README.md'];

const withoutCodeBlocks = (page) => read(page).replace(/^ *```.*?^ *```/gms, '');

/** GitHub's anchors: a heading in lower case, without punctuation, with a dash for each space. */
const anchorsOf = (page) =>
  [...withoutCodeBlocks(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_ -]/gu, '')
      .replaceAll(' ', '-'),
  );

const leadsSomewhere = (path, anchor) => exists(path) && (!anchor || anchorsOf(path).includes(anchor));

test('every link in a Markdown page leads to a file, and to a heading if it names one', () => {
  const broken = PAGES.flatMap((page) =>
    [...withoutCodeBlocks(page).matchAll(/\]\((?!https?:)([^)#\s]*)(?:#([^)\s]+))?\)/g)]
      .filter(([, file, anchor]) => !leadsSomewhere(file ? join(dirname(page), file) : page, anchor))
      .map(([link]) => `${page}: ${link.slice(2, -1)}`),
  );
  expect(broken).toEqual([]);
});

test('every page that a message or a comment names exists', () => {
  const sources = FILES.filter((path) => /^(src|deploy|examples)\//.test(path));
  const broken = sources.flatMap((source) =>
    [...read(source).matchAll(/(?<![\w/])(docs\/[\w-]+\.md)(?:#([\w-]+))?/g)]
      .filter(([, page, anchor]) => !leadsSomewhere(page, anchor))
      .map(([mention]) => `${source}: ${mention}`),
  );
  expect(broken).toEqual([]);
});

test("the README's index has every page of the manual", () => {
  const readme = read('README.md');
  expect(PAGES.filter((page) => page.startsWith('docs/') && !readme.includes(`](${page}`))).toEqual([]);
});
