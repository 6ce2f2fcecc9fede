import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { transform } from 'esbuild';
import { expect, test } from 'vitest';

const folder = dirname(createRequire(import.meta.url).resolve('playwright-core/package.json'));

test.each(['utilsBundle', 'coreBundle'])("Playwright's %s means the same when read as Latin-1", async (bundle) => {
  const bytes = readFileSync(join(folder, 'lib', `${bundle}.js`));
  const withoutComments = (encoding) =>
    transform(bytes.toString(encoding), { minifyWhitespace: true, legalComments: 'none' });
  const [asLatin1, asUtf8] = await Promise.all(['latin1', 'utf8'].map(withoutComments));
  expect(asLatin1.code === asUtf8.code).toBe(true);
});
