import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { refOf } from '../../harness/agent.ts';
import { apiCaller, startHub } from '../../harness/hub.ts';
import { startPostgres } from '../../harness/postgres-server.ts';
import { withSessionKey } from '../../harness/sessions.ts';
import { startSite } from '../../harness/site.ts';
import { temporaryDatabase } from '../../harness/temporary.ts';
import { openViewer } from '../../harness/viewer.ts';

const PAGE = `<body style="background: #00ff00"><button onclick="fetch('/pay')">Pay</button>
  <button onclick="out.textContent += 'x'">Add</button><p id="out"></p>`;

let site;
let hubs;
let agents;
let cookie;
beforeAll(async () => {
  site = await startSite({ '/': PAGE, '/pay': 'paid' });
  const settings = {
    database_url: await temporaryDatabase(),
    browser: { max_browsers: 2, cleanup_interval: '300ms' },
    policy: [
      { target: 'Pay', decision: 'ask' },
      { tool: 'browser_evaluate', decision: 'allow' },
    ],
    limits: { decision_wait: '100ms' },
  };
  const first = await startHub({ sites: [site], settings });
  hubs = [first, await startHub({ sites: [site], settings, dataDir: first.dataDir })];
  agents = await Promise.all(hubs.map((hub) => hub.connect({ token: first.token })));
  ({ cookie } = await first.signIn());
});
afterAll(async () => {
  await hubs[1].close({ leaveRunning: true });
  await hubs[0].close();
  await site.close();
});

const personAt = (hub) => apiCaller(hub.url, { cookie, origin: hub.url });
const onBoth = (tool, argsOf) => Promise.all(agents.map((agent, index) => agent.call(tool, argsOf(index))));

test('two first calls that race start one browser, whose refs work through either hub', async () => {
  expect(hubs[0].services.store.dialect).toBe('postgres');
  expect(await onBoth('browser_snapshot', () => ({}))).toMatchObject([{ isError: false }, { isError: false }]);
  expect(await hubs[0].services.browsers.runtime.list()).toMatchObject([{ generation: 1 }]);
  const add = { target: refOf(await agents[0].ok('browser_navigate', { url: site.url() }), 'button "Add"') };
  await agents[0].ok('browser_click', add);
  expect(await agents[1].ok('browser_click', add)).toContain('xx');
});

test('either hub serves the screen, a file, and the reason for a block', async () => {
  await agents[0].ok('browser_files', { action: 'put', name: 'note.txt', content: 'from the first' });
  const blocked = await startSite();
  onTestFinished(() => blocked.close());
  for (const [index, hub] of hubs.entries()) {
    const viewer = await openViewer(hub, { cookie });
    await agents[index].ok('browser_navigate', { url: site.url() });
    await expect.poll(() => viewer.colourAt({ x: 600, y: 600 })).toBe('#00ff00');
    viewer.close();
    expect(await agents[index].ok('browser_files', { action: 'read', name: 'note.txt' })).toContain('from the first');
    expect(await agents[index].fails('browser_navigate', { url: blocked.url() })).toContain('egress_blocked');
  }
});

test('allowing or withdrawing an address through either hub applies to the connections of both', async () => {
  const other = await startSite({ '/': '<h1>Let in</h1>' });
  onTestFinished(() => other.close());
  const path = '/api/browsers/default/allowed-addresses';
  const visit = async () => (await agents[0].call('browser_navigate', { url: other.url() })).text;
  for (const hub of hubs) {
    await personAt(hub)('POST', path, { host: '127.0.0.1', port: other.port });
    await expect.poll(visit).toContain('Let in');
    await personAt(hub)('DELETE', `${path}/127.0.0.1:${other.port}`);
    await expect.poll(visit).toContain('egress_blocked');
  }
});

test('a rule that is added or removed through one hub applies at once to calls through the other', async () => {
  const rule = { name: 'No adding', decision: 'deny', scope: 'account', action: 'browser_click', words: ['Add'] };
  const add = { target: refOf(await agents[1].ok('browser_navigate', { url: site.url() }), 'button "Add"') };
  const { json } = await personAt(hubs[0])('POST', '/api/rules', rule);
  expect(await agents[1].fails('browser_click', add)).toContain('The rule "No adding" forbids this');
  const { entry } = (await personAt(hubs[1])('POST', '/api/rules/preview', { scope: 'account', action: rule.action }))
    .json.items[0];
  expect((await personAt(hubs[0])('GET', `/api/browsers/default/replay?entry=${entry.id}`)).json.entry.id).toBe(
    entry.id,
  );
  await personAt(hubs[0])('DELETE', `/api/rules/${json.id}`);
  await agents[1].ok('browser_click', add);
});

test("a 2025 client's cancellation ends its call on the other hub", async () => {
  const post = (hub, message) =>
    fetch(`${hub.url}/mcp`, {
      method: 'POST',
      headers: { authorization: `Bearer ${hubs[0].token}`, 'content-type': 'application/json' },
      body: JSON.stringify({ jsonrpc: '2.0', ...message }),
    });
  const params = { name: 'browser_navigate', arguments: { url: site.page(() => new Promise(() => {}), '/never') } };
  const reply = post(hubs[0], { id: 'slow', method: 'tools/call', params }).then((response) => response.text());
  await expect.poll(() => site.requests).toContain('GET /never');
  await post(hubs[1], { method: 'notifications/cancelled', params: { requestId: 'slow' } });
  expect(await reply).toContain('The caller cancelled the call');
});

test('every hub learns of an approval, and it is used once when retries race through both', async () => {
  const pay = { target: refOf(await agents[0].ok('browser_navigate', { url: site.url() }), 'button "Pay"') };
  const events = await fetch(`${hubs[1].url}/api/events`, { headers: withSessionKey({ cookie }) });
  const reader = events.body.pipeThrough(new TextDecoderStream()).getReader();
  const [id] = /req_\w+/.exec(await agents[0].fails('browser_click', pay));
  for (let seen = ''; !seen.includes(id); ) seen += (await reader.read()).value;
  await reader.cancel();

  await personAt(hubs[1])('POST', `/api/requests/${id}/decision`, { decision: 'approve' });
  await onBoth('browser_click', () => pay);
  for (const agent of agents) expect(await agent.ok('browser_click', pay)).toContain('has already run');
  expect(site.requests.filter((request) => request === 'GET /pay')).toHaveLength(1);
});

test('control taken through one hub blocks calls through the other, and ends those under way', async () => {
  const waiting = agents[1].fails('browser_evaluate', {
    function: '() => fetch("/begun").then(() => new Promise(() => {}))',
  });
  await expect.poll(() => site.requests).toContain('GET /begun');
  await personAt(hubs[0])('POST', '/api/vnc-proxy/browser/take-control', { private: true });
  expect(await waiting).toContain('human_in_control');
  expect(await agents[1].fails('browser_snapshot')).toContain('human_in_control');
  await personAt(hubs[1])('POST', '/api/vnc-proxy/browser/hand-back', { note: 'Done' });
  expect(await agents[0].ok('browser_snapshot')).toContain('Their note: "Done"');
});

test('starts that race through both hubs do not exceed the quota', async () => {
  const replies = await onBoth('browser_control', (index) => ({ action: 'start', name: `n${index}`, headless: true }));
  expect(replies.map(({ json }) => json.error_code ?? 'ok').sort()).toEqual(['ok', 'resource_exhausted']);
});

test('a browser put to sleep by one hub is woken by the other, and carries on when that one has gone', async () => {
  await agents[0].ok('browser_control', { action: 'stop' });
  const add = { target: refOf(await agents[1].ok('browser_navigate', { url: site.url() }), 'button "Add"') };
  await hubs[1].close({ leaveRunning: true });
  expect(await agents[0].ok('browser_click', add)).toContain('x');
  expect(await agents[0].ok('browser_navigate', { url: site.page('<h1>Still online</h1>') })).toContain('Still online');
  expect(await hubs[0].journal({ action: 'browser.failed' })).toEqual([]);
});

test('while the database is down the hub says so, and afterwards it carries on', async () => {
  const server = await startPostgres();
  onTestFinished(() => server.remove());
  const hub = await startHub({ settings: { database_url: server.url } });
  onTestFinished(() => hub.close());
  await server.stop();
  expect((await fetch(`${hub.url}/readyz`)).status).toBe(503);
  expect((await hub.api('GET', '/api/browsers')).json).toMatchObject({ error_code: 'unavailable' });
  await server.start();
  expect((await hub.api('POST', '/api/tools/no%00such')).status).toBe(404);
  expect((await hub.api('POST', '/api/browsers', { options: { headless: true } })).json).toMatchObject({
    health: 'green',
  });
});
