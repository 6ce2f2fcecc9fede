// The real set-up scripts, on a stand-in root folder with stand-in programs. Nothing here touches this machine.
import { chmodSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { machineAt } from '../../scripts/setup/machine.js';
import { installSystemPackages } from '../../scripts/setup/system-packages.js';
import { findProgram } from '../../src/runtimes/local/programs.ts';
import { temporaryFolder } from '../harness/temporary.ts';

const COPY = 'usr/local/lib/wheelhouse/bwrap';
const PROFILE = 'etc/apparmor.d/wheelhouse-bwrap';
const RESTRICTION = 'proc/sys/kernel/apparmor_restrict_unprivileged_userns';
const HARMLESS = ['sh', 'cat', 'chmod', 'dirname', 'grep', 'install', 'ls', 'mkdir', 'mktemp', 'mv', 'rm', 'touch'];

const script = (body) => `#!/bin/sh\n${body}\n`;
const logged = (body = '') => script(`echo "\${0##*/} $*" >>"$SETUP_ROOT/log"\n${body}`);
// As under AppArmor, it works only from a path that a loaded profile gives `userns`.
const ONLY_WITH_PROFILE = `grep -qsz "profile [a-z-]* \${0#"$SETUP_ROOT"} .*userns," "$SETUP_ROOT/loaded"`;

const UBUNTU_24 = {
  'etc/os-release': 'ID=ubuntu\nID_LIKE=debian\n',
  'etc/apparmor.d/other': '',
  'usr/sbin/other': '',
  [RESTRICTION]: '1\n',
  log: '',
  'usr/bin/bwrap': script(ONLY_WITH_PROFILE),
  'bin/sudo': logged('exec "$@"'),
  'bin/dpkg': script('echo amd64'),
  'bin/dpkg-query': script('for name; do [ "$name" = chromium ] || echo "installed $name"; done'),
  'bin/apt-cache': script('exit 100'),
  'bin/apt-helper': logged('touch "$3"'),
  'bin/apt-get': logged(`for last; do :; done; case $last in *.deb)
    [ -f "$last" ] && install -D /dev/null "$SETUP_ROOT/opt/google/chrome/chrome";; esac`),
  'bin/apparmor_parser': logged('cat "$2" >"$SETUP_ROOT/loaded"'),
};

function ubuntu(differences = {}) {
  const root = temporaryFolder();
  // Root tries bubblewrap as another user.
  chmodSync(root, 0o755);
  function write(path, content) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content, { mode: 0o755 });
  }
  for (const [path, content] of Object.entries({ ...UBUNTU_24, ...differences })) write(path, content);
  for (const name of HARMLESS) symlinkSync(findProgram(name), join(root, 'bin', name));
  const machine = machineAt(root, { PATH: join(root, 'bin'), SETUP_ROOT: root, TMPDIR: root });

  async function setUp({ agrees = true, isRoot = false } = {}) {
    const [asked, said] = [[], []];
    const confirm = async (question) => asked.push(question) && agrees;
    const complete = await installSystemPackages(['run'], {
      ...machine,
      isRoot,
      confirm,
      say: (text) => said.push(text),
    });
    return { complete, asked, said: said.join('\n') };
  }
  const read = (path) => readFileSync(join(root, path), 'utf8');
  return { setUp, write, read, has: (path) => existsSync(join(root, path)) };
}

const NOTHING_TO_DO = { complete: true, asked: [], said: '' };
const BOTH_QUESTIONS = [expect.stringContaining('Google Chrome'), expect.stringContaining('AppArmor')];

test('installs Chrome and allows user namespaces after asking, and then has nothing left to do', async () => {
  const { setUp, read, has } = ubuntu();
  expect(await setUp()).toMatchObject({ complete: true, asked: BOTH_QUESTIONS });
  expect(read('log')).toMatch(/download-file https:\/\/dl\.google\.com\/linux\/direct\/\S+_amd64\.deb/);
  expect(read('log').match(/^sudo /gm)).toHaveLength(2);
  expect(read(RESTRICTION)).toBe('1\n');
  expect(has('usr/sbin/policy-rc.d')).toBe(false);
  expect(await setUp()).toEqual(NOTHING_TO_DO);
});

test.each([false, true])('changes nothing without consent, and prints the commands (root: %s)', async (isRoot) => {
  const { setUp, read, has } = ubuntu();
  expect(await setUp({ agrees: false, isRoot })).toEqual({
    complete: false,
    asked: BOTH_QUESTIONS,
    said: expect.stringMatching(/sh '.*install-chrome\.sh'.*sh '.*allow-user-namespaces\.sh'/s),
  });
  expect([read('log'), has(COPY), has(PROFILE)]).toEqual(['', false, false]);
});

test.each([
  ['has no restriction, as 22.04', { [RESTRICTION]: '0\n' }],
  ['already lets bubblewrap nest sandboxes', { 'usr/bin/bwrap': script('true') }],
])('asks nothing on a machine that has Edge and %s', async (_, differences) => {
  expect(await ubuntu({ 'opt/microsoft/msedge/msedge': '', ...differences }).setUp()).toEqual(NOTHING_TO_DO);
});

test("adds the AppArmor profile where the system's own allows only the outer sandbox, as from 25.04", async () => {
  const { setUp, has } = ubuntu({ 'usr/bin/bwrap': script(`case "$*" in *" unshare "*) ${ONLY_WITH_PROFILE};; esac`) });
  expect(await setUp()).toMatchObject({ complete: true, asked: BOTH_QUESTIONS });
  expect(has(PROFILE)).toBe(true);
});

test('an Ubuntu derivative gets its own Chromium if it has one, and Chrome otherwise', async () => {
  const derived = { 'etc/os-release': 'ID=other\nID_LIKE="ubuntu debian"\n', [RESTRICTION]: '0' };
  const withChromium = ubuntu({ ...derived, 'bin/apt-cache': script('echo "Package: chromium"') });
  await withChromium.setUp();
  expect(withChromium.read('log')).toMatch(/^apt-get install .* chromium$/m);
  expect((await ubuntu(derived).setUp()).asked).toEqual(['Install Google Chrome?']);
});

test('offers to update the copy of bubblewrap when the system has a newer one', async () => {
  const { setUp, write, read } = ubuntu();
  await setUp();
  write('usr/bin/bwrap', script(`# newer\n${ONLY_WITH_PROFILE}`));
  expect(await setUp()).toMatchObject({ complete: true, asked: ['Update the copy?'] });
  expect(read(COPY)).toContain('newer');
});

test('a failed download installs nothing, and a refused profile is removed', async () => {
  const { setUp, read, has } = ubuntu({
    'bin/apt-helper': script('exit 100'),
    'bin/apparmor_parser': script('exit 1'),
  });
  expect((await setUp()).complete).toBe(false);
  expect(read('log')).not.toContain('apt-get');
  expect([has(COPY), has(PROFILE)]).toEqual([false, false]);
});

test('says so if sandboxes do not start with the profile either', async () => {
  expect(await ubuntu({ 'usr/bin/bwrap': script('exit 1') }).setUp()).toMatchObject({
    complete: false,
    said: expect.stringContaining('Sandboxes still do not start'),
  });
});
