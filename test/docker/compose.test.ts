// The main journey on deploy/compose.yaml, through Caddy's TLS. The tests run in order.
import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { connectAgent, refOf } from '../harness/agent.ts';
import { fetchStored, sha256 } from '../harness/files.ts';
import { apiCaller, cookieFrom } from '../harness/hub.ts';
import { PASSWORD, startMembersSite } from '../harness/members-site.ts';
import { openViewer } from '../harness/viewer.ts';
import { prepareStack } from './compose-stack.ts';
import { rigWithImage, sandboxOf } from './rig.ts';

const rig = rigWithImage();
let site;
let stack;
let agent;
let token;
let cookie;
let browserId;
let order;

const api = (method, path) => apiCaller(stack.url, { cookie, origin: stack.url })(method, path);
const browserContainers = () => rig.docker('ps', '--all', '--filter', 'label=wheelhouse.hub', '--format', '{{.Names}}');
const profileVolumes = () => rig.docker('volume', 'ls', '--quiet', '--filter', 'name=wheelhouse-profile-');
const untilReady = () => expect.poll(async () => (await fetch(`${stack.url}/readyz`)).status).toBe(200);

beforeAll(async () => {
  if (rig.refusal) return;
  site = await startMembersSite();
  stack = await prepareStack(rig, site);
});

afterAll(async () => {
  await agent?.close();
  await stack?.close();
  await site?.close();
});

test('the stack comes up healthy behind TLS, on Node 24 and not as root', async () => {
  await stack.compose('up', '--detach', '--no-build', '--wait');
  await stack.trustCaddy();
  await untilReady();
  expect(await stack.compose('exec', '-T', 'hub', 'node', '-p', 'process.getuid() + " " + process.version')).toMatch(
    /^1000 v24\./,
  );
  expect((await api('GET', '/api/browsers')).status).toBe(401);
  cookie = await cookieFrom(JSON.parse(await stack.wheelhouse('user', 'link', 'owner', '--json')).url);
  expect((await api('GET', '/api/system')).json).toMatchObject({ runtime: 'docker', isolation: { sandboxed: true } });
  expect((await api('GET', '/')).text).toMatch(/<script[^>]+src=/);
});

test('doctor passes, and its trial leaves no container or volume', async () => {
  const report = await stack.wheelhouse('doctor');
  expect(report).toContain('A browser started, with its own sandbox on');
  expect([await browserContainers(), await profileVolumes()]).toEqual(['', '']);
});

test("an agent signs in and orders, inside Chromium's own sandbox", async () => {
  ({ token } = JSON.parse(await stack.wheelhouse('token', 'create', '--user', 'owner', '--json')));
  agent = await connectAgent(stack.url, token);
  const signIn = await agent.ok('browser_navigate', { url: stack.siteUrl });
  await agent.ok('browser_type', { target: refOf(signIn, 'textbox "User"'), text: 'ada' });
  await agent.ok('browser_type', { target: refOf(signIn, 'textbox "Password"'), text: PASSWORD });
  const home = await agent.ok('browser_click', { target: refOf(signIn, 'button "Sign in"') });
  await agent.ok('browser_wait_for', { text: 'Stored: local-ada, indexed-ada' });
  await agent.ok('browser_type', { target: refOf(home, 'textbox "Item"'), text: 'lamp' });
  order = { target: refOf(home, 'button "Order"') };
  expect(await agent.ok('browser_click', order)).toContain('Order 1 placed');

  const [browser] = (await api('GET', '/api/browsers')).json.items;
  expect(browser).toMatchObject({ name: 'default', health: 'green' });
  browserId = browser.id;
  const { worker, renderers } = await sandboxOf(rig, `wheelhouse-${browserId}`);
  expect(renderers).not.toEqual([]);
  expect(
    renderers.filter(({ namespaces, filters }) => namespaces <= worker.namespaces || filters <= worker.filters),
  ).toEqual([]);
});

test("a browser gets only its own part of the hub's sockets volume, and no engine", async () => {
  const list = 'find /run -type s 2>/dev/null; true';
  const sockets = (await rig.docker('exec', `wheelhouse-${browserId}`, 'sh', '-c', list)).split('\n');
  expect(sockets.sort()).toEqual([
    '/run/browser/files.sock',
    '/run/browser/screen.sock',
    '/run/browser/worker.sock',
    '/run/hub/egress.sock',
  ]);
});

test('a person watches the screen change', async () => {
  const viewer = await openViewer(stack, { cookie });
  for (const colour of ['#1e90ff', '#ff8c00']) {
    await agent.ok('browser_evaluate', {
      function: `() => { document.documentElement.style.background = '${colour}'; }`,
    });
    await expect.poll(() => viewer.colourAt({ x: 900, y: 600 })).toBe(colour);
  }
  viewer.close();
});

test('the hub is killed; the same refs work on the same page', async () => {
  await stack.compose('kill', '--signal', 'KILL', 'hub');
  expect(await browserContainers()).toBe(`wheelhouse-${browserId}`);
  await stack.compose('up', '--detach', '--no-build', '--force-recreate', '--wait', 'hub');
  await untilReady();
  expect(await agent.ok('browser_click', order)).toContain('Order 2 placed');
  expect(site.orders).toEqual(['ada: Small lamp', 'ada: Small lamp']);
});

test('the browser sleeps with no container, and wakes still signed in', async () => {
  await agent.ok('browser_control', { action: 'stop' });
  expect(await browserContainers()).toBe('');
  expect(await agent.ok('browser_snapshot')).toContain('Signed in as ada');
  await agent.ok('browser_wait_for', { text: 'Stored: local-ada, indexed-ada' });
  expect(await agent.fails('browser_click', order)).toContain('stale_ref');
});

test('a download arrives whole', async () => {
  const bytes = randomBytes(5_000_000);
  site.page(
    (_, response) =>
      void response.writeHead(200, { 'content-disposition': 'attachment; filename=report.bin' }).end(bytes),
    '/report',
  );
  site.page('<a href="/report">Report</a>', '/reports');
  await agent.ok('browser_navigate', { url: `${stack.siteUrl}/reports` });
  await agent.ok('browser_click', { target: 'a' });
  await expect.poll(() => agent.ok('browser_files', { action: 'list' })).toContain('report.bin');
  expect(sha256(await fetchStored(agent, 'report.bin'))).toBe(sha256(bytes));
});

test('`down` leaves no browser running, and after `up` it is still signed in', async () => {
  const log = await stack.compose('logs');
  expect(log).toContain('The hub is ready');
  for (const secret of [token, PASSWORD, 'Browsers cannot start']) expect(log).not.toContain(secret);
  await stack.compose('down');
  expect(await rig.docker('ps', '--all', '--quiet')).toBe('');
  await stack.compose('up', '--detach', '--no-build', '--wait');
  await untilReady();
  expect(await agent.ok('browser_navigate', { url: stack.siteUrl })).toContain('Signed in as ada');
});

test('the documented backup and restore bring back the token and the login, after every volume is lost', async () => {
  const page = readFileSync(new URL('../../docs/docker.md', import.meta.url), 'utf8');
  const blocks = [...page.split('## Back up')[1].matchAll(/```sh\n([^`]+)```/g)];
  const [backUp, restore] = blocks.map(([, lines]) => lines.replaceAll('ID', browserId));
  await agent.ok('browser_control', { action: 'stop' });
  const { stdout } = await stack.shell(backUp);
  expect(stdout).toContain('Profiles are not in this backup');
  expect(stdout).not.toContain("holds every browser's logins");

  await stack.compose('down', '--volumes');
  await rig.docker('volume', 'rm', await profileVolumes());
  await stack.shell(restore);
  await stack.compose('up', '--detach', '--no-build', '--wait');
  await stack.trustCaddy();
  await untilReady();
  expect(await agent.ok('browser_navigate', { url: stack.siteUrl })).toContain('Signed in as ada');
});

test('removing the browser removes its volume', async () => {
  expect(await profileVolumes()).toBe(`wheelhouse-profile-${browserId}`);
  await agent.ok('browser_control', { action: 'remove', browser_id: browserId });
  expect([await browserContainers(), await profileVolumes()]).toEqual(['', '']);
});
