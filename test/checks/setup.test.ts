import { expect, test } from 'vitest';
import { installSystemPackages } from '../../scripts/setup/system-packages.js';

async function setUpOn({
  programs = ['apt-get', 'dpkg-query', 'sudo'],
  missing = [],
  agrees = true,
  groups = ['run'],
  ...machine
}) {
  const events = [];
  const complete = await installSystemPackages(groups, {
    platform: 'linux',
    has: (program) => programs.includes(program),
    output: (_, names) => names.flatMap((name) => (missing.includes(name) ? [] : `installed ${name}`)).join('\n'),
    exists: () => false,
    read: () => '',
    confirm: async () => events.push('ask') && agrees,
    run: (program, args) => events.push(`run ${[program, ...args].join(' ')}`) > 0,
    say: (text) => events.push(`say ${text}`),
    ...machine,
  });
  return { complete, events };
}

const like = (pattern) => expect.stringMatching(pattern);

test('does and prints nothing when everything is installed', async () => {
  expect(await setUpOn({})).toEqual({ complete: true, events: [] });
});

test('root installs only what is missing, unasked', async () => {
  expect(await setUpOn({ isRoot: true, missing: ['openbox', 'nginx'] })).toEqual({
    complete: true,
    events: [like(/^say .*openbox/s), like(/^run sh .*\.sh openbox$/)],
  });
});

test('a user other than root is told what is missing and asked, before sudo runs', async () => {
  expect((await setUpOn({ missing: ['openbox'] })).events).toEqual([
    like(/openbox +the window manager/),
    'ask',
    like(/^run sudo sh .* openbox$/),
  ]);
  expect(await setUpOn({ missing: ['openbox'], agrees: false })).toEqual({
    complete: false,
    events: [like(/openbox/), 'ask', like(/^say .*As root, run/)],
  });
});

test("Debian's Docker is installed only for root, and never over another Docker", async () => {
  const installs = async (machine) =>
    (await setUpOn({ groups: ['test'], missing: ['docker.io'], ...machine })).events.length > 0;
  expect(await installs({ isRoot: true })).toBe(true);
  expect(await installs({ isRoot: false })).toBe(false);
  expect(await installs({ isRoot: true, programs: ['apt-get', 'dpkg-query', 'dockerd'] })).toBe(false);
});

test('other systems are told what to install', async () => {
  expect(await setUpOn({ programs: ['bwrap', 'chromium', 'Xvnc'] })).toEqual({
    complete: false,
    events: [like(/bubblewrap/), 'say Not found now: openbox.'],
  });
  expect(await setUpOn({ platform: 'darwin' })).toEqual({ complete: false, events: [like(/Linux only/)] });
});
