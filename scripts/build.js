// Builds the hub, the sandbox's bundles and the dashboard into dist/, skipping a part whose inputs have not changed.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const dist = join(root, 'dist');
const withCoverage = Boolean(process.env.WORKER_COVERAGE);
const tool = (path, ...args) =>
  execFileSync(process.execPath, [join(root, 'node_modules', path), ...args], { cwd: root, stdio: 'inherit' });

/** Zod's translations are half of it, and every worker would hold them. */
const ZOD_IN_ENGLISH = {
  name: 'zod-in-english',
  setup: ({ onLoad }) =>
    onLoad({ filter: /zod.v4.locales.index\.js$/ }, () => ({ contents: "export { default as en } from './en.js';" })),
};

const PARTS = [
  {
    name: 'hub',
    reads: (path) => !/^(dashboard|worker)\//.test(path),
    async build() {
      // Migrations are found by listing a folder, so output of a deleted source must not linger.
      for (const entry of readdirSync(dist)) {
        if (!['sandbox', 'dashboard', '.stamps'].includes(entry)) rmSync(join(dist, entry), { recursive: true });
      }
      tool('typescript/bin/tsc', '-p', 'tsconfig.build.json');
      copyFileSync(join(root, 'src/tools/plugins/plugin.d.ts'), join(dist, 'plugin.d.ts'));
      // An agent runs a shell command for each step, and finding its modules would take longer than the call.
      const { build } = await import('esbuild');
      await build({
        absWorkingDir: dist,
        entryPoints: ['cli/entry.js'],
        outdir: 'cli',
        allowOverwrite: true,
        bundle: true,
        splitting: true,
        platform: 'node',
        format: 'esm',
        packages: 'external',
        external: ['./main.js', './program.js', './files.js'],
      });
    },
  },
  {
    name: 'sandbox',
    variant: withCoverage ? ' with coverage' : '',
    reads: (path) => /^(worker|protocol|base)\//.test(path),
    async build() {
      const { build } = await import('esbuild');
      const shared = { absWorkingDir: root, bundle: true, logLevel: 'warning' };
      rmSync(join(dist, 'sandbox'), { recursive: true, force: true });
      await build({
        ...shared,
        entryPoints: { worker: withCoverage ? 'test/harness/covered-worker.ts' : 'src/worker/main.ts' },
        sourcemap: withCoverage && 'external',
        outdir: 'dist/sandbox',
        outExtension: { '.js': '.mjs' },
        // So that the worker can start Chromium before it pays for importing Playwright.
        splitting: true,
        platform: 'node',
        format: 'esm',
        target: 'node20',
        external: ['playwright-core'],
        // `ws` is CommonJS, and requires Node's own modules.
        banner: { js: "const require = process.getBuiltinModule('module').createRequire(import.meta.url);" },
        plugins: [ZOD_IN_ENGLISH],
      });
      await build({
        ...shared,
        entryPoints: ['src/worker/performance/analysis/main.ts'],
        outfile: 'dist/sandbox/analyse-trace.mjs',
        platform: 'node',
        format: 'esm',
        target: 'node20',
        minify: true,
        plugins: [ZOD_IN_ENGLISH],
      });
      copyFileSync(join(root, 'node_modules/axe-core/axe.min.js'), join(dist, 'sandbox/axe.min.js'));
      const debuggingLicenses = [
        'axe-core/LICENSE',
        'axe-core/LICENSE-3RD-PARTY.txt',
        'pngjs/LICENSE',
        '@jridgewell/trace-mapping/LICENSE',
        '@jridgewell/sourcemap-codec/LICENSE',
        '@jridgewell/resolve-uri/LICENSE',
      ].map((path) => `${path}\n\n${readFileSync(join(root, 'node_modules', path))}`);
      writeFileSync(join(dist, 'sandbox/debugging.licenses.txt'), debuggingLicenses.join('\n\n'));
      const licenses = ['@paulirish/trace_engine', 'third-party-web', 'core-js'].map(
        (name) => `${name}\n\n${readFileSync(join(root, 'node_modules', name, 'LICENSE'))}`,
      );
      writeFileSync(join(dist, 'sandbox/analyse-trace.licenses.txt'), licenses.join('\n\n'));
      await build({
        ...shared,
        entryPoints: {
          walker: 'src/worker/walker/main.ts',
          'site-storage': 'src/worker/walker/site-storage/main.ts',
          video: 'src/worker/walker/video/main.ts',
        },
        outdir: 'dist/sandbox',
        format: 'iife',
        minify: true,
      });
    },
  },
  {
    name: 'dashboard',
    reads: (path) => /^(dashboard|protocol|base)\//.test(path),
    async build() {
      tool('vite/bin/vite.js', 'build', '--config', 'src/dashboard/vite.config.ts', '--logLevel', 'warn');
      // A chat's frame may load nothing, so its script stands in its HTML.
      const { build } = await import('esbuild');
      const entryPoints = ['src/dashboard/chat/main.ts'];
      const options = { bundle: true, minify: true, write: false, plugins: [ZOD_IN_ENGLISH] };
      const [script] = (await build({ absWorkingDir: root, entryPoints, ...options })).outputFiles;
      const html = readFileSync(join(root, 'src/dashboard/chat/frame.html'), 'utf8');
      const page = html.replace('<!-- script -->', () => `<script>${script.text}</script>`);
      writeFileSync(join(dist, 'dashboard/chat.html'), page);
    },
  },
];

function fingerprint(paths) {
  const hash = createHash('sha256').update(process.version);
  for (const path of paths) hash.update(path).update(readFileSync(join(root, path)));
  return hash.digest('hex');
}

const sources = readdirSync(join(root, 'src'), { recursive: true })
  .filter((path) => !/\.test\.tsx?$/.test(path) && statSync(join(root, 'src', path)).isFile())
  .sort();

mkdirSync(join(dist, '.stamps'), { recursive: true });
for (const part of PARTS) {
  const inputs = ['package-lock.json', 'scripts/build.js', ...sources.filter(part.reads).map((path) => `src/${path}`)];
  const stamp = join(dist, '.stamps', part.name);
  const current = fingerprint(inputs) + (part.variant ?? '');
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === current) continue;
  rmSync(stamp, { force: true });
  console.error(`Building the ${part.name}...`);
  await part.build();
  writeFileSync(stamp, current);
}
