// Playwright is 7 MB of script, and compiling it took longer than Chromium takes to start. The build saves V8's
// bytecode for it beside the worker. Any other build of Node finds none, and compiles as usual.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire, Module } from 'node:module';
import { dirname, join } from 'node:path';
import { Script } from 'node:vm';

/** Each needs the one before it. */
const BUNDLES = ['utilsBundle', 'coreBundle'];

const require = createRequire(import.meta.url);
const manifest = require.resolve('playwright-core/package.json');
// V8's own check is not enough: Node 20.19 accepts the bytecode of 20.20, and crashes on it.
const nodeBuild = createHash('sha256')
  .update(JSON.stringify([process.versions, process.config]))
  .digest('hex')
  .slice(0, 12);
const bytecodeOf = (bundle: string) =>
  new URL(`${bundle}-${require(manifest).version}-${nodeBuild}.v8`, import.meta.url);

function load(bundle: string): Script | undefined {
  const filename = join(dirname(manifest), 'lib', `${bundle}.js`);
  if (require.cache[filename]) return undefined;
  const [head, tail] = [
    Buffer.from('(function (exports, require, module, __filename, __dirname) {'),
    Buffer.from('\n})'),
  ];
  // Only comments hold other characters than ASCII, and one of them would have V8 keep two bytes for each of the rest.
  const source = Buffer.concat([head, readFileSync(filename), tail]).toString('latin1');
  const bytecode = bytecodeOf(bundle);
  const script = new Script(source, {
    filename,
    cachedData: existsSync(bytecode) ? readFileSync(bytecode) : undefined,
  });
  const module = Object.assign(new Module(filename), { filename, loaded: true });
  require.cache[filename] = module;
  script.runInThisContext()(module.exports, createRequire(filename), module, filename, dirname(filename));
  return script;
}

/** Use this and never `import`, for which Node reads the whole bundle once more in search of its exports. */
export function loadPlaywright(): typeof import('playwright-core') {
  for (const bundle of BUNDLES) load(bundle);
  return require('playwright-core');
}

/** The bytecode is taken after loading, so that it includes the functions that loading runs. */
export function savePlaywrightBytecode(): void {
  const scripts = BUNDLES.map((bundle) => ({ bundle, script: load(bundle) }));
  for (const { bundle, script } of scripts) if (script) writeFileSync(bytecodeOf(bundle), script.createCachedData());
}
