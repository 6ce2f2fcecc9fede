import { execFile } from 'node:child_process';
import {
  chmodSync,
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { PACKAGE_ROOT } from '../../src/base/installation.ts';
import { findProgram } from '../../src/runtimes/local/programs.ts';
import { nodeOf } from '../harness/outside-tools.ts';
import { rigRefusal } from '../harness/rigs.ts';
import { QUIET_ENV, servedFolder } from '../harness/served-hub.ts';
import { startSite } from '../harness/site.ts';
import { mainJourney } from './main-journey.ts';
import { serviceJourney } from './service-journey.ts';

const ORDINARY_UID = 61_200;
const isRoot = process.getuid() === 0;

// Without what `npm run` adds, so that nothing of this checkout can stand in for what the package lacks.
const env = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(npm_|NODE_ENV|VITEST|INIT_CWD)/.test(name))),
  PATH: process.env.PATH.split(delimiter)
    .filter((folder) => !folder.includes('node_modules'))
    .join(delimiter),
};
const run = async (program, args, options = {}) =>
  (await promisify(execFile)(program, args, { env, cwd: scratch, ...options })).stdout.trim();

let scratch, repository, tarball;

/** A repository of the working tree as it is now, committed or not. */
beforeAll(async () => {
  scratch = mkdtempSync(join(tmpdir(), 'wheelhouse-package-'));
  chmodSync(scratch, 0o755);
  repository = join(scratch, 'repository');
  const files = await run('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], {
    cwd: PACKAGE_ROOT,
  });
  for (const file of files.split('\0').filter((name) => name && existsSync(join(PACKAGE_ROOT, name)))) {
    cpSync(join(PACKAGE_ROOT, file), join(repository, file));
  }
  const git = (...args) =>
    run('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args], { cwd: repository });
  await git('init', '--quiet');
  await git('add', '--all');
  await git('commit', '--quiet', '--no-gpg-sign', '--message', 'The working tree');
});

afterAll(() => rmSync(scratch, { recursive: true, force: true }));

async function freshClone() {
  const clone = join(scratch, 'a clone');
  if (!existsSync(clone)) await run('git', ['clone', '--quiet', repository, clone]);
  return clone;
}

async function packed() {
  const flags = ['--silent', '--pack-destination', scratch];
  tarball ??= join(scratch, await run('npm', ['pack', ...flags], { cwd: await freshClone() }));
  return tarball;
}

/** As a version manager keeps one. */
const copyOf = (node) => (folder) => cpSync(node, join(folder, 'bin/node'));

/** Installs into a new home folder that has spaces in its path, its own Node, and no way in for other users. */
async function installed(source, installNode) {
  const home = mkdtempSync(join(scratch, 'home of Zoë '));
  const node = join(home, '.node versions/current');
  const prefix = join(home, 'npm global');
  mkdirSync(dirname(node));
  installNode(node);
  const npm = findProgram('npm', env.PATH);
  await run(join(node, 'bin/node'), [npm, 'install', '--global', '--prefix', prefix, ...source]);
  const PATH = [join(prefix, 'bin'), join(node, 'bin'), '/usr/bin', '/bin'].join(delimiter);
  return { home, prefix, PATH };
}

async function journeyFrom({ home, PATH }, uid = process.getuid()) {
  const share = join(home, '.local/share');
  rmSync(share, { recursive: true, force: true });
  if (isRoot) await run('chown', ['--recursive', `${uid}:${uid}`, home]);
  const options = {
    cwd: home,
    env: { HOME: home, PATH, ...(uid === 0 && { XDG_DATA_HOME: share }) },
    ...(isRoot && { uid, gid: uid }),
  };
  expect(await run('wheelhouse', ['doctor'], options).catch((error) => error.stdout)).toContain('All is well');
  await mainJourney(['wheelhouse', 'serve'], join(share, 'wheelhouse'), options);
  await run('wheelhouse', ['backup', `backup-${uid}.tar.gz`], options);
  await run('wheelhouse', ['restore', `backup-${uid}.tar.gz`, '--data-dir', `restored-${uid}`], options);
}

async function journeysFrom(installation) {
  await journeyFrom(installation);
  if (isRoot) await journeyFrom(installation, ORDINARY_UID);
}

test('npm start works in a fresh clone', async () => {
  const [cwd, dataDir] = [await freshClone(), join(scratch, 'data')];
  await mainJourney(['npm', 'start', '--', '--data-dir', dataDir], dataDir, { cwd, env });
  expect(await run('git', ['status', '--porcelain'], { cwd })).toBe('');
});

test('the main journey passes when installed from npm pack', async () => {
  const installation = await installed([await packed()], copyOf(process.execPath));
  const files = readdirSync(join(installation.prefix, 'lib/node_modules/wheelhouse-mcp'));
  expect(files).toEqual(expect.arrayContaining(['LICENSE', 'deploy', 'docs']));
  expect(files).not.toContain('src');
  await journeysFrom(installation);
});

test('the packed example fits the exported types, and runs from a shell on a hub that the command starts', async () => {
  const { home, prefix, PATH } = await installed([await packed()], copyOf(process.execPath));
  const example = 'wheelhouse-mcp/examples/plugins/site-check.mjs';
  const cwd = join(prefix, 'lib');
  writeFileSync(join(cwd, 'wrong.mts'), "export default { name: 'a' } satisfies import('wheelhouse-mcp').Plugin;");
  const tsc = [join(PACKAGE_ROOT, 'node_modules/typescript/bin/tsc'), '--noEmit', '--checkJs', '--module', 'nodenext'];
  const source = readFileSync(join(cwd, 'node_modules', example));
  writeFileSync(join(cwd, 'copy.mjs'), source);
  const check = (file) =>
    run(process.execPath, [...tsc, '--strict', 'false', file], { cwd }).catch(({ stdout }) => stdout);
  expect(await check('copy.mjs')).toBe('');
  expect(await check('wrong.mts')).toContain("'tools' is missing");

  const site = await startSite({ '/': '<p>Signed in' });
  onTestFinished(() => site.close());
  const settings = { WHEELHOUSE_PORT: '0', WHEELHOUSE_PLUGINS: example, WHEELHOUSE_EGRESS_ALLOW: site.rules.join() };
  const env = { HOME: home, PATH, WHEELHOUSE_DATA_DIR: servedFolder().dataDir, ...QUIET_ENV, ...settings };
  const urls = ['--urls', site.url(), '--urls', site.url('/missing')];
  const reply = await run('wheelhouse', ['call', 'check_pages', ...urls, '--tools', 'core,site_check', '--json'], {
    env,
  });
  expect(JSON.parse(reply).data).toEqual({ checked: 2, broken: [{ url: site.url('/missing'), problem: 'HTTP 404' }] });
});

test('the main journey passes when installed from a git address', async () => {
  const allowGit = Number.parseInt(await run('npm', ['--version']), 10) >= 12 ? ['--allow-git=all'] : [];
  await journeysFrom(
    await installed(['--install-links', ...allowGit, `git+file://${repository}`], copyOf(process.execPath)),
  );
});

test('under the systemd unit, browsers outlive a restart and a crash, and sleep at a stop', async ({ skip }) => {
  skip(rigRefusal() !== undefined, rigRefusal());
  await serviceJourney(async (prefix) => run('npm', ['install', '--global', '--prefix', prefix, await packed()]));
});

test('the main journey passes when installed from npm pack, on Node 24', async () => {
  await journeysFrom(await installed([await packed()], copyOf(nodeOf(24))));
});
