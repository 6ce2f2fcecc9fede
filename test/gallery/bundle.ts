import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const GALLERY = fileURLToPath(new URL('.', import.meta.url));
const CACHE = join(GALLERY, 'node_modules/.cache/pages');
const INLINED_ASSETS = ['.gif', '.png', '.svg', '.ttf', '.woff', '.woff2'];

function digestOf(sources) {
  const hash = createHash('sha256');
  for (const path of sources.map((source) => join(GALLERY, source)))
    if (existsSync(path)) hash.update(readFileSync(path));
  return hash.digest('hex');
}

async function compile(name) {
  const { outputFiles, metafile } = await build({
    absWorkingDir: GALLERY,
    entryPoints: [`./pages/${name}`],
    outdir: CACHE,
    write: false,
    metafile: true,
    bundle: true,
    minify: true,
    format: 'esm',
    jsx: 'automatic',
    define: { 'process.env.NODE_ENV': '"production"' },
    loader: Object.fromEntries(INLINED_ASSETS.map((extension) => [extension, 'dataurl'])),
    logLevel: 'error',
  });
  const output = (extension) => outputFiles.find((file) => file.path.endsWith(extension))?.text ?? '';
  // The lock file stands for the thousands of files that come from libraries.
  const ownInputs = Object.keys(metafile.inputs).filter((path) => path.startsWith('pages/'));
  const sources = ['bundle.ts', 'package-lock.json', ...ownInputs];
  return { script: output('.js'), style: output('.css'), sources, digest: digestOf(sources) };
}

/** The `script` and `style` of `pages/NAME.js` or `.jsx`, with all that it imports. Cached until a source changes. */
export async function bundlePage(name) {
  const file = join(CACHE, `${name}.json`);
  const cached = existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : undefined;
  if (cached && cached.digest === digestOf(cached.sources)) return cached;
  const bundle = await compile(name);
  mkdirSync(CACHE, { recursive: true });
  // Another test file may be reading it.
  writeFileSync(`${file}.${process.pid}`, JSON.stringify(bundle));
  renameSync(`${file}.${process.pid}`, file);
  return bundle;
}
