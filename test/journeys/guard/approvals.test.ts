import { createHmac } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { ElicitRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from 'vitest';
import { refOf } from '../../harness/agent.ts';
import { startHub } from '../../harness/hub.ts';
import { startSite } from '../../harness/site.ts';

const CHECKOUT = `<title>Checkout</title><form id="pay"><label>Amount <input name="amount" value="10"></label>
  <span id="clock">10:00:00</span><button style="position: fixed; left: 100px; top: 100px; width: 80px; height: 40px">Pay</button></form>
  <button id="wipe">Delete all</button><button id="help">Help</button><p id="receipt"></p>
  <script>pay.onsubmit = async (event) => {
    event.preventDefault();
    receipt.textContent = await (await fetch('/pay', { method: 'POST', body: pay.amount.value })).text();
  };</script>`;

const POLICY = [
  { tool: 'browser_click', target: '/delete/i', decision: 'deny' },
  { tool: 'browser_click', target: '/pay/i', host: '127.0.0.1', decision: 'ask' },
  { tool: 'browser_type', target: 'Amount', role: 'operator', decision: 'ask' },
  { tool: ['browser_evaluate', 'browser_type', 'execute_cdp_command'], host: 'localhost', decision: 'ask' },
  { tool: 'browser_evaluate', decision: 'allow' },
  { toolset: 'network', decision: 'ask' },
  { toolset: 'storage', decision: 'ask' },
  { tool: 'desktop_keyboard_type', decision: 'ask' },
  { tool: 'browser_control', target: 'stop', role: 'operator', decision: 'deny' },
];

const payments = [];
const webhooks = [];
let site;
let hub;
let agent;
let person;
let pay;

beforeAll(async () => {
  site = await startSite({
    '/': CHECKOUT,
    '/sign-in': '<input id="user"><input id="password" type="password">',
    '/pay': async (request, response) => void response.end(`Receipt ${payments.push(await text(request))}`),
    async '/hook'(request, response) {
      const delivery = { headers: request.headers, body: await text(request) };
      response.writeHead(webhooks.push(delivery) === 1 ? 500 : 200).end();
    },
  });
  const settings = {
    policy: POLICY,
    egress: { allow: [`localhost:${new URL(site.url()).port}`] },
    limits: { decision_wait: '150ms' },
    notify: { webhook_url: site.url('/hook') },
  };
  hub = await startHub({ sites: [site], settings });
  agent = await hub.connect({ tools: 'core,unified,vision,network,storage,desktop' });
  person = (await hub.signIn()).api;
});
afterAll(async () => {
  await hub.close();
  await site.close();
});
beforeEach(async () => {
  payments.length = 0;
  pay = { target: refOf(await agent.ok('browser_navigate', { url: site.url() }), 'button "Pay"') };
});

const idIn = (reply) => /req_\w+/.exec(reply)[0];
const decide = (id, decision = 'approve', note = undefined) =>
  person('POST', `/api/requests/${id}/decision`, { decision, note });
const inPage = (code) => agent.ok('browser_evaluate', { function: `() => { ${code} }` });

async function held(tool = 'browser_click', args = pay, by = agent) {
  const reply = await by.fails(tool, args);
  expect(reply).toContain('approval_pending');
  return idIn(reply);
}

test('a held click is announced, approved late, and runs once however often it is retried', async () => {
  const id = await held();
  expect(await held()).toBe(id);
  expect(await agent.fails('ask_human', { action: 'wait', request_id: id })).toContain(`${hub.url}/requests/${id}`);
  expect((await person('GET', '/api/requests')).json.items).toMatchObject([
    {
      id,
      kind: 'approval',
      summary: 'Click button "Pay"',
      can_decide: true,
      intent: { target: { box: { width: 80 } } },
    },
  ]);
  expect((await hub.api('POST', `/api/requests/${id}/decision`, { decision: 'approve' })).status).toBe(403);
  expect(payments).toEqual([]);

  expect((await decide(id)).json).toMatchObject({ state: 'approved', decided_by: 'owner' });
  expect((await decide(id, 'deny')).status).toBe(409);
  expect(await agent.ok('ask_human', { action: 'wait', request_id: id })).toContain('Repeat the call unchanged');
  expect(await agent.ok('browser_click', pay)).toContain('Receipt 1');
  await agent.ok('browser_snapshot');
  expect(await agent.ok('browser_click', pay)).toMatch(/^This call was approved and has already run.*Receipt 1/s);
  expect(payments).toEqual(['10']);

  await agent.ok('browser_click', { target: '#help' });
  expect(await held()).not.toBe(id);

  await expect.poll(() => webhooks.filter(({ body }) => body.includes(id)).length).toBe(2);
  const { headers, body } = webhooks[0];
  expect(JSON.parse(body)).toMatchObject({
    event: 'request.opened',
    text: expect.stringContaining(`${hub.url}/requests/${id}`),
  });
  const key = Buffer.from(readFileSync(join(hub.dataDir, 'webhook.key'), 'utf8').slice('whsec_'.length), 'base64');
  const signed = createHmac('sha256', key).update(`${headers['webhook-id']}.${headers['webhook-timestamp']}.${body}`);
  expect(headers['webhook-signature']).toBe(`v1,${signed.digest('base64')}`);
});

test('concurrent retries use the approval only once', async () => {
  await decide(await held());
  const replies = await Promise.all([1, 2, 3].map(() => agent.call('browser_click', pay)));
  expect(replies.filter(({ text }) => /^(?!This call).*Receipt 1/s.test(text))).toHaveLength(1);
  expect(await agent.ok('browser_click', pay)).toContain('Receipt 1');
  expect(payments).toEqual(['10']);
  expect(
    (await person('GET', '/api/requests')).json.items.filter(({ arguments: args }) => args.target === pay.target),
  ).toEqual([]);
});

test('an approval is void when a field of its form has changed', async () => {
  await decide(await held());
  await inPage('pay.amount.value = 9000');
  expect(await agent.fails('browser_click', pay)).toContain('The page has changed since it was approved');
  expect(payments).toEqual([]);
});

test('an approval serves only the caller and the arguments that it was given for', async () => {
  const id = await held();
  await decide(id);
  const other = await hub.connect({ token: await hub.tokenFor() });
  const { tabs } = (await agent.call('browser_control', { action: 'get_state' })).json;
  await other.ok('browser_tabs', { action: 'select', index: tabs[0].index });
  expect(await held('browser_click', pay, other)).not.toBe(id);
  expect(await other.fails('ask_human', { action: 'wait', request_id: id })).toContain('not_found');
  expect(await held('browser_click', { ...pay, doubleClick: true })).not.toBe(id);
  expect(payments).toEqual([]);
});

test('a denial reaches the agent with its note, and a retry does not ask again', async () => {
  const id = await held();
  await decide(id, 'deny', 'Too dear');
  for (const [tool, args] of [
    ['ask_human', { action: 'wait', request_id: id }],
    ['browser_click', pay],
  ]) {
    expect(await agent.fails(tool, args)).toContain(
      `approval_denied: The request ${id} was denied by owner. Note: "Too dear"`,
    );
  }
  expect(payments).toEqual([]);
});

test('a rule applies to the action, whichever tool or input performs it', async () => {
  await held('browser_click', { target: 'form button' });
  await held('browser_mouse_click_xy', { x: 140, y: 120 });
  await held('interact_element', { action: 'click', selector: { text: 'Pay' } });
  await held('click_element', { selector: { css_selector: 'form button' } });
  await held('browser_batch', {
    steps: [
      { tool: 'click', arguments: { target: '#help' } },
      { tool: 'click', arguments: pay },
    ],
  });
  await held('browser_type', { target: '[name=amount]', text: '20', submit: true });
  await agent.ok('browser_click', { target: '[name=amount]' });
  await held('browser_press_key', { key: 'Enter' });
  await inPage('document.querySelector("form button").focus()');
  await held('browser_press_key', { key: 'Space' });
  expect(await agent.fails('browser_click', { target: '#wipe' })).toContain(
    "permission_denied: Rule 1 of this hub's policy",
  );
  expect(payments).toEqual([]);
});

test('a call that needs two approvals keeps the first while it waits for the second', async () => {
  await hub.addUser('bea');
  const bea = await hub.connect({ token: await hub.tokenFor('bea') });
  await bea.ok('browser_navigate', { url: site.url() });
  const args = { target: '[name=amount]', text: '30', submit: true };
  const first = await held('browser_type', args, bea);
  await hub.addUser('cyd');
  const stranger = (await hub.signIn('cyd')).api;
  expect((await stranger('GET', `/api/requests/${first}`)).status).toBe(404);
  expect((await stranger('GET', '/api/requests')).json.items).toEqual([]);
  await decide(first);
  await decide(await held('browser_type', args, bea));
  expect(await bea.ok('browser_type', args)).toContain('Receipt 1');
  expect(payments).toEqual(['30']);
  expect((await bea.call('stop_browser')).json.error_code).toBe('permission_denied');
});

test('the approver sees the script, parameters or text, which is not stored in the clear', async () => {
  await agent.ok('browser_navigate', { url: site.url('/sign-in').replace('127.0.0.1', 'localhost') });
  const read = async (id, api = person) => (await api('GET', `/api/requests/${id}`)).json;
  const shown = async (tool, args) => (await read(await held(tool, args))).content;
  const script = '() => "kumquat"';
  const id = await held('browser_evaluate', { function: script });
  expect((await read(id)).content).toBe(script);
  expect(await shown('browser_evaluate', { function: script.padStart(50_000) })).toMatch(/^TOO LONG TO SHOW/);
  expect(
    await shown('execute_cdp_command', { method: 'Runtime.evaluate', params: { expression: 'kumquat' } }),
  ).toContain('"expression": "kumquat"');
  expect(await shown('browser_type', { target: '#user', text: 'kumquat {{secret:a}}' })).toBe('kumquat {{secret:a}}');
  expect(await shown('browser_type', { target: '#password', text: 'kumquat' })).toBeNull();
  expect(await shown('browser_fill_form', { fields: [{ target: '#password', value: 'kumquat' }] })).toBeNull();

  await hub.addUser('wat');
  await person('PUT', '/api/browsers/default/shares/wat', { level: 'watch' });
  expect(await read(id, (await hub.signIn('wat')).api)).toMatchObject({ id, content: null });
  const rows = await hub.services.requests.records.page({ pendingOnly: false }, { limit: 500 });
  expect(JSON.stringify([rows, await hub.journal(), hub.log, webhooks])).not.toContain('kumquat');
  await decide(id, 'deny');
  expect((await hub.services.requests.get(id)).sealed_content).toBeNull();
});

test.each([
  ['desktop_keyboard_type', { text: 'quince' }, true],
  ['browser_route', { pattern: '**/price', body: 'quince' }, false],
  ['browser_route', { pattern: '**/price', headers: ['Authorization: quince'] }, true],
  ['browser_cookie_set', { name: 'fruit', value: 'quince' }, true],
  ['browser_localstorage_set', { key: 'fruit', value: 'quince' }, true],
])('the approval card of %s %j shows its content, masked if it may be a secret', async (tool, args, concealed) => {
  const { content, ...rest } = (await person('GET', `/api/requests/${await held(tool, args)}`)).json;
  expect(content).toContain('quince');
  expect(rest.intent.concealed).toBe(concealed);
  expect(JSON.stringify([rest, await hub.journal()])).not.toContain('quince');
});

test('an approval covers the contents of the file that was shown, not its name', async () => {
  const put = (value) => {
    const content = JSON.stringify({ cookies: [{ name: 'who', value, domain: '127.0.0.1', path: '/' }], origins: [] });
    return agent.ok('browser_files', { action: 'put', name: 'login.json', content });
  };
  const load = ['browser_set_storage_state', { filename: 'login.json' }];
  await put('guest');
  const id = await held(...load);
  expect((await person('GET', `/api/requests/${id}`)).json.content).toContain('"value": "guest"');
  await decide(id);
  await put('admin');
  expect(await agent.fails(...load)).toContain('has changed since it was approved');
  await put('guest');
  expect(await agent.ok(...load)).toContain('Imported 1 cookie');
});

test("a client that opens links is sent the request's link, and one that never answers blocks nothing", async () => {
  const capabilities = { elicitation: { url: {} } };
  const opening = await hub.connect({ capabilities });
  opening.client.setRequestHandler('elicitation/create', async ({ params }) => {
    await decide(idIn(params.url));
    return { action: 'accept' };
  });
  expect(await opening.ok('browser_click', pay)).toContain('Receipt 1');

  await agent.ok('browser_click', { target: '#help' });
  const silent = await hub.connect({ capabilities });
  let asked;
  silent.client.setRequestHandler('elicitation/create', ({ params }) => {
    asked = params.url;
    return new Promise(() => {});
  });
  silent.call('browser_click', pay).catch(() => undefined);
  await expect.poll(() => asked).toContain('/requests/req_');
  await decide(idIn(asked));
  expect(await silent.ok('browser_click', pay)).toContain('Receipt 2');
});

test('a client whose user dismisses the link gets its answer with no second wait', async () => {
  const dismissing = await hub.connect({ capabilities: { elicitation: { url: {} } } });
  dismissing.client.setRequestHandler('elicitation/create', async () => ({ action: 'cancel' }));
  const id = await held('browser_click', pay, dismissing);
  const calls = await hub.journal({ kind: 'call' });
  expect(calls.filter(({ details }) => details?.request_id === id)).toHaveLength(1);
  await decide(id);
  expect(await dismissing.ok('browser_click', pay)).toContain('Receipt 1');
});

test.for(['v1', 'sse'])('a %s client that declared URL elicitation is sent the link, once', async (sdk) => {
  const older = await hub.connect({ sdk, capabilities: { elicitation: { url: {} } } });
  const links = [];
  older.client.setRequestHandler(ElicitRequestSchema, async ({ params }) => {
    links.push(params.url);
    return { action: 'accept' };
  });
  const id = await held('browser_click', pay, older);
  await held('ask_human', { action: 'wait', request_id: id }, older);
  await decide(id);
  expect(await older.ok('browser_click', pay)).toContain('Receipt 1');
  expect(links).toEqual([`${hub.url}/requests/${id}`]);
});

test('a question is answered, or cancelled', async () => {
  const ask = { action: 'confirm', question: 'Ship <!channel> it?' };
  const id = await held('ask_human', ask);
  await decide(id, 'deny', 'Not on a Friday');
  expect(await agent.ok('ask_human', ask)).toBe('owner answered no. Note: "Not on a Friday"');
  const again = await held('ask_human', ask);
  expect(await agent.ok('ask_human', { action: 'cancel', request_id: again })).toBe(`Cancelled ${again}.`);
  expect((await decide(again)).json.message).toContain('already cancelled');
  expect(await agent.fails('ask_human', { action: 'confirm' })).toContain('needs `question`');
  await expect
    .poll(() => webhooks.map(({ body }) => JSON.parse(body).text).join())
    .toContain('Ship &lt;!channel&gt; it?');
  const page = (await person('GET', '/api/requests?state=all&limit=1')).json;
  expect((await person('GET', `/api/requests?state=all&limit=1&cursor=${page.next_cursor}`)).json.items[0].id).toBe(id);
});

test('a handoff blocks the agent while a person drives, and returns a summary of what they did', async () => {
  const id = await held('ask_human', { action: 'handoff', reason: 'Please sign in' });
  expect((await person('GET', `/api/requests/${id}`)).json).toMatchObject({ kind: 'handoff', private: true });
  const waiting = agent.fails('browser_wait_for', { text: 'never' });
  await person('POST', '/api/vnc-proxy/browser/take-control', { private: true });
  expect(await waiting).toContain('human_in_control');
  expect(await agent.fails('browser_snapshot')).toContain('human_in_control');
  expect(await agent.fails('browser_control', { action: 'stop' })).toContain('human_in_control');
  expect((await hub.api('GET', '/api/browsers/default/logs')).json.error_code).toBe('human_in_control');
  expect((await hub.api('POST', '/api/browsers/default/stop')).json.error_code).toBe('human_in_control');
  expect(await held('ask_human', { action: 'wait', request_id: id })).toBe(id);
  await person('POST', '/api/vnc-proxy/browser/hand-back', { note: 'All yours' });
  expect(await agent.ok('ask_human', { action: 'wait', request_id: id })).toMatch(
    /^owner had the wheel and has handed it back.\nTheir note: "All yours"/,
  );
  expect(await agent.ok('browser_snapshot')).not.toContain('had the wheel');
});

test('an agent learns of a takeover that it did not ask for, by waiting or with its next reply', async () => {
  await person('POST', '/api/vnc-proxy/browser/take-control', {});
  expect(await agent.fails('browser_click', { target: '#help' })).toContain('human_in_control');
  expect(await agent.ok('browser_snapshot')).toContain('button "Pay"');
  expect(await agent.fails('ask_human', { action: 'wait' })).toContain('human_in_control');
  await person('POST', '/api/vnc-proxy/browser/hand-back', { note: 'One' });
  expect(await agent.ok('ask_human', { action: 'wait' })).toContain('Their note: "One"');
  await person('POST', '/api/vnc-proxy/browser/take-control', {});
  await person('POST', '/api/vnc-proxy/browser/hand-back', { note: 'Two' });
  expect(await agent.ok('browser_snapshot')).toMatch(/^owner had the wheel[^\n]*\nTheir note: "Two"/);
  expect(await agent.ok('browser_snapshot')).not.toContain('Two');
});

test('a handoff on a headless browser is refused, and the error says how to get a headed one', async () => {
  await agent.ok('browser_control', { action: 'start', name: 'blind', headless: true });
  const handoff = { action: 'handoff', reason: 'Help', browser_id: 'blind' };
  expect(await agent.fails('ask_human', handoff)).toContain(
    'browser_control (action "start", name "blind", headless false)',
  );
  await agent.ok('browser_control', { action: 'start', name: 'blind', headless: false });
  await held('ask_human', handoff);
});

test('a call that is approved while it waits runs without a retry; requests outlive the hub, and expire', async () => {
  const policy = [{ tool: 'browser_control', target: 'list', decision: 'ask' }];
  const list = ['browser_control', { action: 'list' }];
  const first = await startHub({ settings: { policy } });
  const pendingOn = async (api) => (await api('GET', '/api/requests')).json.items;
  const { api } = await first.signIn();
  const waiting = (await first.connect()).ok(...list);
  await expect.poll(() => pendingOn(api)).toHaveLength(1);
  await api('POST', `/api/requests/${(await pendingOn(api))[0].id}/decision`, { decision: 'approve' });
  expect(JSON.parse(await waiting)).toEqual({ success: true, browsers: [] });

  const leaving = await first.connect();
  leaving.call('ask_human', { action: 'confirm', question: 'Still there?' }).catch(() => undefined);
  await expect.poll(() => pendingOn(api)).toHaveLength(1);
  await first.close({ leaveRunning: true });
  const second = await startHub({
    dataDir: first.dataDir,
    settings: { policy, limits: { request_lifetime: '100ms' } },
  });
  onTestFinished(() => second.close());
  expect(await pendingOn((await second.signIn()).api)).toMatchObject([{ summary: 'Still there?' }]);
  expect(await (await second.connect()).fails(...list)).toContain('has expired (limits.request_lifetime)');
});
