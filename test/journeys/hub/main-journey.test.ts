import { chownSync, mkdirSync, readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { PACKAGE_ROOT } from '../../../src/base/installation.ts';
import { stagedPath, withDroppedPrivileges } from '../../../src/runtimes/local/command-line.ts';
import { sandboxFolder } from '../../../src/runtimes/local/sandbox-folder.ts';
import { processesOf } from '../../../src/runtimes/local/sandbox-processes.ts';
import { connectAgent, refOf } from '../../harness/agent.ts';
import { apiCaller, cookieFrom } from '../../harness/hub.ts';
import { PASSWORD, startMembersSite } from '../../harness/members-site.ts';
import { runCommand } from '../../harness/run-command.ts';
import { QUIET_ENV, serve, servedFolder, WHEELHOUSE } from '../../harness/served-hub.ts';
import { temporaryFolder } from '../../harness/temporary.ts';

const ORDINARY_UID = 61_300;

let site;
let allow;
beforeAll(async () => {
  site = await startMembersSite();
  allow = ['--allow', site.rules[0]];
});
afterAll(() => site.close());

/** The host's view of each process in the one sandbox of a data folder. */
function hostProcesses(dataDir, browserId) {
  return processesOf(sandboxFolder(join(dataDir, 'browsers'), browserId)).flatMap(({ pid }) => {
    try {
      const status = readFileSync(`/proc/${pid}/status`, 'utf8');
      const field = (name) => new RegExp(`^${name}:\\s*(.*)$`, 'm').exec(status)[1].split(/\s+/);
      const line = readFileSync(`/proc/${pid}/cmdline`, 'utf8');
      return { line, uids: field('Uid').map(Number), namespaces: field('NSpid').length, seccomp: field('Seccomp')[0] };
    } catch {
      return [];
    }
  });
}

function expectSandboxed(processes, uid) {
  expect(new Set(processes.flatMap(({ uids }) => uids))).toEqual(new Set([uid]));
  const worker = processes.findLast(({ line }) => line.includes('worker.mjs'));
  const renderers = processes.filter(({ line }) => line.includes('--type=renderer'));
  expect(renderers).not.toEqual([]);
  // Chromium's own sandbox shows as a further pid namespace and a system call filter.
  for (const renderer of renderers) {
    expect(renderer.namespaces).toBeGreaterThan(worker.namespaces);
    expect(renderer.seccomp).toBe('2');
  }
}

test('an agent signs in and orders; the hub is killed; the same refs work on the same page', async () => {
  const { dataDir, sandboxes } = servedFolder();
  const first = await serve(dataDir, ['--port', '0', ...allow]);
  expect(first.output.stdout).toContain(`claude mcp add --scope user --transport http wheelhouse ${first.url}/mcp`);
  expect(first.output.stdout).toContain(`Browsers reach only ${site.rules[0]}.`);
  const agent = await connectAgent(first.url, first.token);

  const signIn = await agent.ok('browser_navigate', { url: site.url() });
  await agent.ok('browser_type', { target: refOf(signIn, 'textbox "User"'), text: 'ada' });
  await agent.ok('browser_type', { target: refOf(signIn, 'textbox "Password"'), text: PASSWORD });
  const home = await agent.ok('browser_click', { target: refOf(signIn, 'button "Sign in"') });
  expect(home).toContain('Signed in as ada');
  await agent.ok('browser_type', { target: refOf(home, 'textbox "Item"'), text: 'lamp' });
  await agent.ok('browser_select_option', { target: refOf(home, 'combobox "Size"'), values: ['Large'] });
  const order = { target: refOf(home, 'button "Order"') };
  expect(await agent.ok('browser_click', order)).toContain('Order 1 placed');

  const cookie = await cookieFrom(first.link);
  const [browser] = (await apiCaller(first.url, { cookie })('GET', '/api/browsers')).json.items;
  expect(browser).toMatchObject({ name: 'default', health: 'green', headless: false });
  expectSandboxed(hostProcesses(dataDir, browser.id), process.getuid() || 60_900);

  await first.end('SIGKILL');
  const second = await serve(dataDir, ['--port', first.port, ...allow]);
  expect(await agent.ok('browser_click', order)).toContain('Order 2 placed');
  expect(site.orders).toEqual(['ada: Large lamp', 'ada: Large lamp']);
  expect([second.token, second.link]).toEqual([undefined, undefined]);

  expect(await second.end('SIGTERM')).toBe(0);
  expect(await sandboxes()).toEqual([{ browserId: browser.id, generation: 1 }]);
  const third = await serve(dataDir, ['--port', first.port, ...allow]);
  expect(await agent.ok('browser_click', order)).toContain('Order 3 placed');

  expect(await third.end('SIGINT')).toBe(0);
  expect(await sandboxes()).toEqual([]);
  const fourth = await serve(dataDir, ['--port', first.port, ...allow]);
  expect(await agent.ok('browser_snapshot')).toContain('Signed in as ada');
  expect(await agent.fails('browser_click', order)).toContain('stale_ref');

  const audit = (await apiCaller(fourth.url, { cookie })('GET', '/api/audit')).text;
  expect(audit).toContain('Click button \\"Order\\"');
  for (const text of [audit, ...[first, second, third, fourth].map(({ output }) => output.stderr)]) {
    expect(text).not.toContain(PASSWORD);
    expect(text).not.toContain(first.token);
  }
});

/** Under root, a hub that runs as another user, with this checkout and its data folder in that user's reach. */
function asUser(dataDir) {
  if (process.getuid() !== 0) return { uid: process.getuid(), folder: dataDir, command: WHEELHOUSE };
  chownSync(dataDir, ORDINARY_UID, ORDINARY_UID);
  const mounts = [
    ...['bin', 'dist', 'package.json', 'node_modules'].map((name) => ({
      source: realpathSync(join(PACKAGE_ROOT, name)),
      target: `/my package/${name}`,
    })),
    { source: process.execPath, target: '/my node/bin/node' },
    { source: dataDir, target: '/my data' },
  ];
  const node = process.execPath.startsWith('/usr/') ? process.execPath : stagedPath('/my node/bin/node');
  const command = withDroppedPrivileges(ORDINARY_UID, temporaryFolder(), mounts, [
    node,
    stagedPath('/my package/bin/wheelhouse.js'),
  ]);
  return { uid: ORDINARY_UID, folder: stagedPath('/my data'), command };
}

test('an ordinary user runs the hub, and its browser is sandboxed as that user', async () => {
  const { dataDir, sandboxes } = servedFolder();
  const { uid, folder, command } = asUser(dataDir);
  const hub = await serve(folder, ['--port', '0', ...allow], { command });
  const agent = await connectAgent(hub.url, hub.token, { sdk: 'v1' });
  await site.signIn(agent, 'grace');
  const [{ browserId }] = await sandboxes();
  expectSandboxed(hostProcesses(dataDir, browserId), uid);

  await hub.end('SIGKILL');
  const next = await serve(folder, ['--port', hub.port, ...allow], { command });
  expect(await agent.ok('browser_snapshot')).toContain('Signed in as grace');
  expect(await sandboxes()).toEqual([{ browserId, generation: 1 }]);
  expect(await next.end('SIGINT')).toBe(0);
  expect(await sandboxes()).toEqual([]);
});

test.each(['this user', 'an ordinary user'])('with --isolation none, %s gets a browser and a warning', async (who) => {
  const { dataDir, sandboxes } = servedFolder();
  const { folder, command } = who === 'this user' ? { folder: dataDir } : asUser(dataDir);
  const hub = await serve(folder, ['--port', '0', '--isolation', 'none', ...allow], { command });
  expect(hub.output.stdout).toContain('WARNING: isolation is none');
  await site.signIn(await connectAgent(hub.url, hub.token), 'alan');
  const api = apiCaller(hub.url, { authorization: `Bearer ${hub.token}` });
  expect((await api('GET', '/api/system')).json.isolation.sandboxed).toBe(false);
  const [{ browserId }] = await sandboxes();
  expect(hostProcesses(dataDir, browserId).flatMap(({ uids }) => uids)).not.toContain(0);
  expect(await hub.end('SIGINT')).toBe(0);
  expect(await sandboxes()).toEqual([]);
});

test('a second hub on the folder, a port in use and a wrong setting each say what to do', async () => {
  const { dataDir } = servedFolder();
  const hub = await serve(dataDir, ['--port', '0']);
  const other = join(temporaryFolder(), 'other');
  mkdirSync(other);
  const [sameFolder, samePort, wrong] = await Promise.all([
    runCommand(['serve', '--data-dir', dataDir, '--port', '0'], QUIET_ENV),
    runCommand(['serve', '--data-dir', other, '--port', hub.port], QUIET_ENV),
    runCommand(['serve', '--data-dir', other, '--port', 'eighty'], QUIET_ENV),
  ]);
  expect(sameFolder).toMatchObject({ code: 1, stdout: '' });
  expect(sameFolder.stderr).toContain(`Another hub (pid ${hub.pid}, at ${hub.url}) is using the data folder`);
  expect(samePort).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/is in use by another program\.\n.*--port/),
  });
  expect(wrong).toMatchObject({ code: 2, stderr: expect.stringContaining('port') });
  expect((await fetch(`${hub.url}/readyz`)).status).toBe(200);
});
