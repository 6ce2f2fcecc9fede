import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { fetchStored } from '../../harness/files.ts';
import { startHub } from '../../harness/hub.ts';
import { startSite } from '../../harness/site.ts';

const folder = mkdtempSync(join(tmpdir(), 'wheelhouse-tls-'));
const key = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes', '-keyout', 'key'];
execFileSync('openssl', ['req', '-x509', ...key, '-subj', '/CN=dev', '-out', 'cert'], { cwd: folder, stdio: 'pipe' });
const tls = { key: readFileSync(join(folder, 'key')), cert: readFileSync(join(folder, 'cert')) };
const reached = [];
const secure = [0, 1].map(() =>
  createServer(tls, (request, response) => {
    reached.push(request.headers.host);
    response.writeHead(200, { 'content-type': 'text/html' }).end('<h1>Dev server</h1>');
  }).listen(0, '127.0.0.1'),
);
await Promise.all(secure.map((server) => once(server, 'listening')));
const [named, other] = secure.map((server) => server.address().port);

const site = await startSite({
  '/': '<button onclick="navigator.geolocation.getCurrentPosition(() => {})">Find</button>',
});
const hub = await startHub({
  sites: [site],
  settings: {
    egress: { allow: [`localhost:${named}`, `localhost:${other}`] },
    browser: { self_signed_hosts: [`LOCALHOST:${named}`], test_id_attribute: 'data-pw' },
  },
});
const agent = await hub.connect({ tools: 'core,emulation,network,testing' });
afterAll(async () => {
  await Promise.all([hub.close(), site.close()]);
  for (const server of secure) server.close().closeAllConnections();
  rmSync(folder, { recursive: true });
});

const { ok, fails } = agent;
const open = (url) => ok('browser_navigate', { url });
const value = async (code, more = {}) =>
  JSON.parse((await ok('browser_evaluate', { function: `async () => ${code}`, ...more })).match(/page>\n(.*)\n<\//)[1]);
const elsewhere = site.url('/').replace('127.0.0.1', 'localhost');
const stateOf = (name) => value(`(await navigator.permissions.query({ name: '${name}' })).state`);
const PLACE = `new Promise((done) => navigator.geolocation.getCurrentPosition(({ coords }) => done([coords.latitude, coords.longitude]), () => done('refused')))`;
/** Chromium holds an answer back for the emulated latency, however fast or busy the machine is. */
const LATENCY = `{ const start = performance.now(); await fetch('/', { cache: 'no-store' }); return performance.now() - start }`;

test('a reply that names a tool which the connection does not list says how to get it', async () => {
  const [plain, narrow] = [
    await hub.connect(),
    await hub.connect({ token: await hub.tokenFor('owner', { toolsets: ['core'] }) }),
  ];
  const asks = async (who) => {
    await who.ok('browser_navigate', { url: site.url('/') });
    return who.ok('browser_click', { target: 'button' });
  };
  expect(await asks(plain)).toMatch(/browser_emulate is in the toolset emulation.*\?tools=core,emulation/);
  expect(await asks(narrow)).toMatch(/which this token lacks.*--tools core,emulation/);
  expect(await asks(agent)).toMatch(/browser_emulate has set one\.$/m);
  expect(await asks(agent)).not.toContain('toolset');
  const page = site.page('<title>browser_pdf_save</title><p>Use browser_pdf_save');
  expect(await plain.ok('browser_navigate', { url: page })).not.toContain('toolset');
  expect(plain.client.getInstructions()).toContain('emulation (Slow network');
});

test('a location, permissions and a slow network hold where they were set, through a sleep, until they are reset', async () => {
  await open(site.url('/'));
  expect(await value(PLACE)).toBe('refused');
  expect(await ok('browser_emulate', { geolocation: '48.858, 2.294', network: 'Slow 4G', cpuSlowdown: 2 })).toBe(
    'The tab has a Slow 4G network, a CPU 2 times slower. Sites are told that the browser is at 48.858,2.294.',
  );
  await ok('browser_permissions', { permissions: ['notifications', 'clipboard-read'] });
  await ok('browser_permissions', { permissions: ['geolocation'], state: 'denied', origin: elsewhere });
  await ok('browser_control', { action: 'stop' });

  expect(await value(PLACE)).toEqual([48.858, 2.294]);
  expect(await value('Notification.permission')).toBe('granted');
  expect(await value(LATENCY)).toBeGreaterThan(500);
  expect((await agent.call('browser_get_config')).json).toMatchObject({
    browser: { test_id_attribute: 'data-pw' },
    tab: { network: 'Slow 4G', cpuSlowdown: 2 },
    permissions: { length: 3 },
  });
  await ok('browser_network_state_set', { state: 'offline' });
  await ok('browser_emulate', { network: 'Slow 4G', cpuSlowdown: 1 });
  expect(await value(`fetch('/').then(() => 'online', () => 'offline')`)).toBe('offline');
  await ok('browser_network_state_set', { state: 'online' });
  expect(await value(LATENCY)).toBeGreaterThan(500);
  await open(elsewhere);
  expect(await value(LATENCY)).toBeGreaterThan(500);
  expect([await value(PLACE), await stateOf('notifications')]).toEqual(['refused', 'denied']);

  expect(await ok('browser_emulate', { geolocation: 'none', network: 'none' })).toBe('The tab runs at full speed.');
  await ok('browser_permissions', { state: 'default', origin: site.origin });
  await open(site.url('/'));
  expect([await value(PLACE), await stateOf('clipboard-read'), await value('navigator.onLine')]).toEqual([
    'refused',
    'prompt',
    true,
  ]);
});

test('every permission that the tool lists can be granted, in an isolated tab without reaching the others', async () => {
  const { tools } = await agent.client.listTools();
  const permissions = tools.find(({ name }) => name === 'browser_permissions').inputSchema.properties.permissions.items
    .enum;
  await ok('browser_tabs', { action: 'new', url: site.url('/'), isolatedContext: 'guest' });
  await ok('browser_permissions', { permissions });
  const states = await value(
    `Promise.all(${JSON.stringify(permissions)}.map(async (name) => (await navigator.permissions.query({ name })).state))`,
  );
  expect(states).toEqual(permissions.map(() => 'granted'));
  await ok('browser_tabs', { action: 'close' });
  await open(site.url('/'));
  expect(await stateOf('notifications')).toBe('denied');
});

test("a tab can be made to bypass its site's service worker", async () => {
  site.page((_, response) => {
    response.setHeader('content-type', 'text/javascript');
    response.end(`onfetch = (event) => event.respondWith(new Response('From the worker'))`);
  }, '/app/worker.js');
  const url = site.page('From the server', '/app/');
  await open(url);
  await value(`{ await navigator.serviceWorker.register('worker.js'); await navigator.serviceWorker.ready; return 1 }`);
  expect(await open(url)).toContain('From the worker');
  await ok('browser_emulate', { bypassServiceWorkers: true });
  expect(await open(url)).toContain('From the server');
});

test('bad conditions are refused with an example', async () => {
  for (const geolocation of ['91,0', 'Paris', '1,', '1,2,3,4']) {
    expect(await fails('browser_emulate', { geolocation })).toContain('48.858,2.294');
  }
  expect(await fails('browser_permissions', { permissions: ['camera'], origin: '*' })).toContain('is not an origin');
  expect(await fails('browser_permissions')).toContain('No permission is named');
});

test('a self-signed certificate is accepted from the named host and port alone, though others show the same one', async () => {
  expect(await open(`https://localhost:${named}/`)).toContain('Dev server');
  for (const host of [`127.0.0.1:${named}`, `localhost:${other}`]) {
    expect(await fails('browser_navigate', { url: `https://${host}/#top` })).toMatch(
      /ERR_CERT_AUTHORITY_INVALID.*self_signed_hosts/s,
    );
    expect(await value(`fetch('https://${host}/', { mode: 'no-cors' }).then(() => 'sent', () => 'failed')`)).toBe(
      'failed',
    );
  }
  await ok('browser_control', { action: 'stop' });
  expect(await ok('browser_snapshot')).toContain('Dev server');
  expect(new Set(reached)).toEqual(new Set([`localhost:${named}`]));
});

test("the test-id attribute is what locators, routines and exported tests go by, with the routine's device", async () => {
  const page = (order) =>
    order
      .map(
        (id) =>
          `<button data-pw=${id} data-testid=same onclick="document.title = '${id} ' + navigator.maxTouchPoints"><svg width=30 height=30></svg></button>`,
      )
      .join('');
  const url = site.page(page(['keep', 'drop']));
  await ok('browser_resize', { device: 'Pixel 7' });
  await open(url);
  await ok('browser_click', { target: "getByTestId('drop')" });
  await ok('browser_routine', { action: 'save', name: 'drop' });
  expect(await ok('browser_generate_locator', { target: "getByTestId('keep')" })).toContain('[data-pw="keep"]');
  await ok('browser_routine', { action: 'export', name: 'drop', filename: 'drop.spec.ts' });
  const source = String(await fetchStored(agent, 'drop.spec.ts'));
  expect(source).toContain(`test.use({ ...devices['Pixel 7'], defaultBrowserType: 'chromium' });`);
  expect(source).toContain(`locator('[data-pw="drop"]').tap()`);

  site.page(page(['drop', 'keep']), new URL(url).pathname);
  const other = { browser_id: 'other' };
  await ok('browser_control', {
    action: 'start',
    name: 'other',
    headless: true,
    test_id_attribute: 'data-x',
    device: 'iPhone 15',
  });
  await ok('browser_navigate', { url, ...other });
  expect(await value('[devicePixelRatio, screen.width]', other)).toEqual([3, 393]);
  await ok('browser_routine', { action: 'run', name: 'drop', ...other });
  expect(await value('document.title', other)).toBe('drop 5');
});
