// Builds Wheelhouse, installs the peers, and runs the benchmark where it can reach nothing but loopback.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const here = fileURLToPath(new URL('.', import.meta.url));
const peers = join(here, 'peers');
const manifest = (...path) => JSON.parse(readFileSync(join(peers, ...path, 'package.json'), 'utf8'));
const isInstalled = ([name, version]) =>
  existsSync(join(peers, 'node_modules', name)) && manifest('node_modules', name).version === version;
// Standard output is for the results alone.
const stdio = ['ignore', 2, 2];

const missing = ['Xvfb', 'x11vnc', 'websockify', 'php', 'ip', 'unshare', 'setpriv'].filter(
  (program) => spawnSync('sh', ['-c', `PATH=$PATH:/usr/sbin command -v ${program}`]).status !== 0,
);
if (missing.length > 0) {
  console.error(
    `Not found: ${missing.join(', ')}. Run: apt-get install xvfb x11vnc websockify dokuwiki php-cli iproute2`,
  );
  process.exit(1);
}

execFileSync(process.execPath, [join(here, '../scripts/build.js')], { stdio });
if (!Object.entries(manifest().dependencies).every(isInstalled)) {
  const flags = ['--ignore-scripts', '--no-package-lock', '--no-audit', '--no-fund'];
  execFileSync('npm', ['install', '--prefix', peers, ...flags], { stdio });
}

// The benchmark borrows TypeScript from src/ and test/harness/, which Node 20 cannot import.
const outfile = join(here, '.cache/main.mjs');
const entryPoints = [join(here, 'main.js')];
await build({ entryPoints, outfile, bundle: true, packages: 'external', platform: 'node', format: 'esm' });

// In a pid namespace nothing outlives the run, and every process in sight is one of the benchmark's.
const namespaces = ['--net', '--pid', '--fork', '--mount-proc', '--kill-child'];
const asUser = process.getuid() === 0 ? [] : ['--map-current-user', '--keep-caps'];
const script = 'PATH=$PATH:/usr/sbin ip link set lo up && setpriv --inh-caps=-all "$@"; exit $?';
const command = ['sh', '-c', script, 'sh', process.execPath, outfile, ...process.argv.slice(2)];
process.exit(spawnSync('unshare', [...asUser, ...namespaces, ...command], { stdio: 'inherit' }).status ?? 1);
