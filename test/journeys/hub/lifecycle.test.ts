import { chmodSync, existsSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { refOf } from '../../harness/agent.ts';
import { HAS_EDGE } from '../../harness/edge.ts';
import { startHub } from '../../harness/hub.ts';
import { startMembersSite } from '../../harness/members-site.ts';
import { isRunning } from '../../harness/processes.ts';
import { onceRecovered } from '../../harness/recovery.ts';
import { temporaryFolder } from '../../harness/temporary.ts';

let site;
beforeAll(async () => {
  site = await startMembersSite();
});
afterAll(() => site.close());

async function hubWith(browser, more = {}) {
  const hub = await startHub({ sites: [site], settings: { browser }, ...more });
  onTestFinished(() => hub.close());
  return { hub, agent: await hub.connect() };
}

const control = async (agent, action, args = {}) => (await agent.call('browser_control', { action, ...args })).json;

describe('a signed-in browser', () => {
  let hub;
  let agent;
  let admin;
  let id;
  beforeAll(async () => {
    hub = await startHub({ sites: [site] });
    agent = await hub.connect();
    admin = (await hub.signIn()).api;
    await site.signIn(agent, 'ada');
    id = (await control(agent, 'get_state')).browser_id;
  });
  afterAll(() => hub.close());

  const view = async () => (await admin('GET', '/api/admin/browsers')).json.items[0];
  const part = async (name) => (await view()).parts.find((candidate) => candidate.name === name);
  const expectSignedIn = async () =>
    expect(await agent.ok('browser_navigate', { url: site.url() })).toContain('Signed in as ada');

  test('is still signed in after Chromium is killed right after the sign-in and leaves a stale lock', async () => {
    const { pid } = await part('chromium');
    process.kill(pid, 'SIGKILL');
    await expect.poll(() => part('chromium')).toMatchObject({ state: 'running', restarts: 1 });
    expect(await agent.ok('browser_snapshot')).toContain('Signed in as ada');
    expect(await hub.journal({ action: 'browser.part_failed' })).toMatchObject([
      { summary: expect.stringContaining('The chromium failed and is being restarted. It was ended by SIGKILL.') },
    ]);
  });

  test('sleeps with no process left, and wakes with its cookie, storage and tabs but none of its refs', async () => {
    await agent.ok('browser_navigate', { url: site.url('/sign-out') });
    await site.signIn(agent, 'ada');
    const order = refOf(await agent.ok('browser_snapshot'), 'button "Order"');
    await agent.ok('browser_tabs', { action: 'new', url: site.page('<title>Second</title>') });
    await agent.ok('browser_tabs', { action: 'select', index: 0 });
    const pids = (await view()).parts.map(({ pid }) => pid);

    expect(await control(agent, 'stop')).toMatchObject({ state: 'asleep' });
    expect(pids.filter(isRunning)).toEqual([]);
    expect(await view()).toMatchObject({ health: 'off', state_reason: 'Stopped by an agent of owner.' });

    const { tabs } = await control(agent, 'reattach');
    expect(tabs.map(({ url }) => url)).toEqual([site.url(), expect.stringContaining('/page-')]);
    await agent.ok('browser_wait_for', { text: 'Stored: local-ada, indexed-ada' });
    expect(refOf(await agent.ok('browser_snapshot'), 'button "Order"')).not.toBe(order);
    expect(await agent.fails('browser_click', { target: order })).toContain('stale_ref');
  });

  test.each([
    ['window_manager', 'SIGKILL'],
    ['display', 'SIGKILL'],
    ['chromium', 'SIGSTOP'],
  ])('gets its %s back after a %s', async (name, signal) => {
    const before = await part(name);
    expect(before.memory_bytes).toBeGreaterThan(100_000);
    process.kill(before.pid, signal);
    await expect.poll(() => part(name)).toMatchObject({ state: 'running', restarts: before.restarts + 1 });
    const page = await onceRecovered(async () => (await agent.call('browser_navigate', { url: site.url() })).text);
    expect(page).toContain('Signed in as ada');
    await expect.poll(view).toMatchObject({ health: 'green' });
  });

  test('reports outcome_unknown for a call during which its worker died, and restarts by itself', async () => {
    const { pid } = await part('worker');
    const url = site.page(() => void process.kill(pid, 'SIGKILL'), '/fatal');
    expect(await agent.fails('browser_navigate', { url })).toContain('outcome_unknown');
    await expect.poll(async () => (await hub.journal({ action: 'browser.failed' })).length).toBe(1);
    await expect.poll(view).toMatchObject({ health: 'green' });
    await expectSignedIn();
    expect(site.requests.filter((request) => request === 'GET /fatal')).toHaveLength(1);
  });

  test('is not restarted by a start with the settings that it already has', async () => {
    await agent.ok('browser_evaluate', { function: '() => { window.draft = "unsent"; }' });
    expect(await control(agent, 'start', { headless: false, window_width: 1280 })).toMatchObject({ state: 'running' });
    expect(await agent.ok('browser_evaluate', { function: '() => window.draft' })).toContain('unsent');
  });

  test('lets an admin stop and restart one of its processes', async () => {
    const path = `/api/admin/browsers/${id}/parts/chromium`;
    await admin('POST', path, { action: 'stop' });
    expect(await view()).toMatchObject({ health: 'red' });
    expect(await agent.fails('browser_snapshot')).toContain("unavailable: This browser's chromium has been stopped.");
    expect((await admin('POST', path, { action: 'restart' })).status).toBe(200);
    await expectSignedIn();
    expect((await admin('POST', `/api/admin/browsers/${id}/parts/engine`, { action: 'stop' })).status).toBe(404);
  });

  test('does not bring back a login that was ended just before a crash', async () => {
    await agent.ok('browser_navigate', { url: site.url('/sign-out') });
    const { pid, restarts } = await part('chromium');
    process.kill(pid, 'SIGKILL');
    await expect.poll(() => part('chromium')).toMatchObject({ state: 'running', restarts: restarts + 1 });
    expect(await agent.ok('browser_navigate', { url: site.url() })).toContain('button "Sign in"');
  });

  test('cannot redirect the hub by replacing a socket with a symlink', async () => {
    const socket = join(hub.dataDir, 'browsers', id, 'run/screen.sock');
    rmSync(socket);
    symlinkSync('worker.sock', socket);
    await expect(hub.services.browsers.dial(id, 'screen')).rejects.toMatchObject({ code: 'unavailable' });
  });

  test('is shared to watch or to control with people, never with their tokens', async () => {
    await hub.addUser('bea');
    const { api } = await hub.signIn('bea');
    const path = `/api/browsers/${id}`;
    const click = () => api('POST', '/api/tools/browser_navigate', { browser_id: id, url: site.url() });
    expect((await api('GET', path)).status).toBe(404);
    await admin('PUT', `${path}/shares/bea`, { level: 'watch' });
    expect((await api('GET', '/api/browsers')).json.items).toMatchObject([{ id, access: 'watch' }]);
    expect((await click()).status).toBe(403);
    await admin('PUT', `${path}/shares/bea`, { level: 'control' });
    expect((await admin('GET', `${path}/shares`)).json.items).toMatchObject([
      { account_name: 'bea', level: 'control' },
    ]);
    expect((await click()).status).toBe(200);
    expect((await api('DELETE', path)).status).toBe(403);
    const theirAgent = await hub.connect({ token: await hub.tokenFor('bea') });
    expect(await theirAgent.fails('browser_snapshot', { browser_id: id })).toContain('not_found');
    await admin('DELETE', `${path}/shares/bea`);
    expect((await api('GET', path)).status).toBe(404);
  });

  test('reaches a blocked address once an admin allows it, but never the hub', async () => {
    const other = await startMembersSite();
    onTestFinished(() => other.close());
    const path = `/api/browsers/${id}/allowed-addresses`;
    expect(await agent.fails('browser_navigate', { url: other.url() })).toContain('egress_blocked');
    await admin('POST', path, { host: '127.0.0.1', port: other.port });
    expect(await agent.ok('browser_navigate', { url: other.url() })).toContain('Sign in');
    await admin('POST', path, { host: '127.0.0.1', port: Number(new URL(hub.url).port) });
    expect(await agent.fails('browser_navigate', { url: `${hub.url}/healthz` })).toContain('egress_blocked');
    await admin('DELETE', `${path}/127.0.0.1:${other.port}`);
    expect(await agent.fails('browser_navigate', { url: other.url() })).toContain('egress_blocked');
  });

  test('is removed with its profile', async () => {
    expect(await control(agent, 'remove')).toMatchObject({ state: 'removed' });
    expect(existsSync(join(hub.dataDir, 'browsers', id))).toBe(false);
    expect(await control(agent, 'remove')).toMatchObject({ success: false, error_code: 'not_found' });
  });
});

test('an idle browser sleeps, and an idle throw-away is removed', async () => {
  const { hub, agent } = await hubWith({ idle_timeout: '1s', cleanup_interval: '100ms', headless_mode: true });
  const slow = site.page(() => new Promise((resolve) => setTimeout(resolve, 1500, '<h1>Worth the wait</h1>')));
  expect(await agent.ok('browser_navigate', { url: slow })).toContain('Worth the wait');
  await hub.api('POST', '/api/browsers', { persistent: false });
  await expect
    .poll(async () => (await control(agent, 'list')).browsers)
    .toMatchObject([{ name: 'default', state: 'asleep', headless: true, reason: 'Nobody used it for 1 s.' }]);
});

test('quotas count running browsers, also when starts race, and a refused start leaves nothing', async () => {
  const { hub, agent } = await hubWith({ max_browsers: 1, max_browsers_total: 2, headless_mode: true });
  const raced = await Promise.all(['a', 'b', 'c'].map((name) => control(agent, 'start', { name })));
  expect(raced.filter(({ success }) => success)).toHaveLength(1);
  expect(raced.find(({ success }) => !success)).toMatchObject({
    error_code: 'resource_exhausted',
    details: { limit: 'browser.max_browsers' },
  });
  expect((await control(agent, 'list')).browsers).toHaveLength(1);

  const others = [];
  for (const name of ['bea', 'cyd']) {
    await hub.addUser(name);
    others.push(await control(await hub.connect({ token: await hub.tokenFor(name) }), 'start'));
  }
  expect(others).toMatchObject([{ success: true }, { details: { limit: 'browser.max_browsers_total' } }]);
  await hub.services.accounts.people.remove('bea');
  expect(await hub.services.browsers.runtime.list()).toHaveLength(1);
});

test('a new browser takes the warm spare, unless its settings differ', async () => {
  const { hub, agent } = await hubWith({ warm_spares: 1, window_width: 1000, window_height: 700, color_depth: 16 });
  const { runtime } = hub.services.browsers;
  await expect.poll(() => runtime.list()).toHaveLength(1);
  const [spare] = await runtime.list();
  expect(await agent.ok('browser_close')).toBe('No browser is open.');
  expect((await control(agent, 'list')).browsers).toEqual([]);
  const screen = (browser_id) =>
    agent.ok('browser_evaluate', {
      browser_id,
      function: '() => [screen.width, screen.height, screen.colorDepth, outerWidth].join()',
    });

  expect((await control(agent, 'start', { name: 'wide', window_width: 1500 })).browser_id).not.toBe(spare.browserId);
  expect(await screen('wide')).toContain('1500,700,16,1500');
  expect(await screen('default')).toContain('1000,700,16,1000');
  expect((await control(agent, 'get_state')).browser_id).toBe(spare.browserId);
  await expect.poll(() => runtime.list()).toHaveLength(3);

  await control(agent, 'start', { name: 'wide', window_width: 1100, headless: true });
  expect(await screen('wide')).toContain('1100,700');
});

test('a browser that cannot start says why, and keeps its record', async () => {
  const folder = temporaryFolder();
  const broken = join(folder, 'chromium');
  writeFileSync(broken, '#!/bin/sh\necho "libnothing.so is missing" >&2\nexit 127\n', { mode: 0o755 });
  chmodSync(folder, 0o755);
  const { agent } = await hubWith({ executable_path: broken });
  const refusal = await agent.fails('browser_navigate', { url: site.url() });
  expect(refusal).toMatch(
    /unavailable: The browser could not start.*code 127.*libnothing.so is missing.*wheelhouse doctor/s,
  );
  expect(await control(agent, 'get_state')).toMatchObject({ state: 'failed', health: 'red' });
});

test.skipIf(HAS_EDGE)('the error for a browser that is not installed names it', async () => {
  const { agent } = await hubWith({});
  expect(await control(agent, 'start', { name: 'e', browser_type: 'edge' })).toMatchObject({
    message: expect.stringContaining('The browser edge is not installed'),
  });
});

test('a data folder whose path is too long for a socket address works', async () => {
  const { agent } = await hubWith({ headless_mode: true }, { dataDir: join(temporaryFolder(), 'deep '.repeat(30)) });
  expect(await agent.ok('browser_navigate', { url: site.url() })).toContain('button "Sign in"');
});
