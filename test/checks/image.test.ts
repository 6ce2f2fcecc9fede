import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PACKAGE_ROOT } from '../../src/base/installation.ts';

const read = (path) => readFileSync(join(PACKAGE_ROOT, path), 'utf8');

test('the image installs every package that a hub needs, except those for the local sandbox', () => {
  const { bubblewrap: _, ...needed } = JSON.parse(read('scripts/debian-packages.json')).run;
  const installed = /--no-install-recommends([^&]+)/.exec(read('deploy/Dockerfile'))[1].split(/[\s\\]+/);
  expect(installed).toEqual(expect.arrayContaining(Object.keys(needed)));
});
