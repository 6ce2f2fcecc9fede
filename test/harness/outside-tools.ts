import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PACKAGE_ROOT } from '../../src/base/installation.ts';

/** Installs an npm package that is no dependency of ours into a folder of its own, once, and gives its `command`. */
function installed(spec, command) {
  const folder = join(PACKAGE_ROOT, 'node_modules/.cache/outside-tools', spec.replace(/\W+/g, '-'));
  const done = join(folder, 'installed');
  if (!existsSync(done)) {
    mkdirSync(folder, { recursive: true });
    const flags = ['--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error'];
    execFileSync('npm', ['install', '--prefix', folder, ...flags, spec], { stdio: ['ignore', 'ignore', 'inherit'] });
    writeFileSync(done, '');
  }
  return join(folder, 'node_modules', spec.replace(/@[^@]+$/, ''), command);
}

const NODE_VERSIONS = { 20: '20.19.0', 24: '24.24.0' };

/** The program of the oldest Node that is supported, or of the one that the image has. */
export const nodeOf = (major) => installed(`node-linux-${process.arch}@${NODE_VERSIONS[major]}`, 'bin/node');

export const conformance = () => installed('@modelcontextprotocol/conformance@0.2.0-alpha.12', 'dist/index.js');

export const inspector = () => installed('@modelcontextprotocol/inspector@2.19.0', 'clients/launcher/build/index.js');

export const devtoolsMcp = () =>
  installed('chrome-devtools-mcp@1.13.0', 'out/Default/gen/src/bin/chrome-devtools-mcp.js');
