import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { beforeAll, expect, test } from 'vitest';
import { agentOver, refOf } from '../../harness/agent.ts';
import { setUpBank } from './bank.ts';

const bank = setUpBank({ browser: { max_tabs_per_browser: 40 } });
const notes = [];

beforeAll(() => {
  bank.site.page((request, _response, url) => {
    const name = url.searchParams.get('name');
    if (request.method === 'POST') notes.push(name);
    return `<h1>Customer ${name}</h1><form method="post"><button>Save note</button></form>`;
  }, '/customer');
});

const open = (agent, name, args = {}) =>
  agent.ok('browser_navigate', { url: bank.site.url(`/customer?name=${name}`), ...args });
const SAVE = ['browser_click', { target: 'button' }];
const tabOf = (reply) => /\[tab (t\d+)\]/.exec(reply)[1];

async function named(name, token) {
  const client = new Client({ name, version: '1' }, { versionNegotiation: { mode: 'auto' } });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL('/mcp', bank.hub.url), { requestInit }));
  return agentOver(client);
}

/** A client that keeps its session id and opens no stream, as a script with curl does. */
async function withoutStream(token) {
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json', accept: 'application/json' };
  const post = (method, params) =>
    fetch(new URL('/mcp', bank.hub.url), {
      method: 'POST',
      headers,
      body: JSON.stringify({ jsonrpc: '2.0', id: 1, method, params }),
    });
  const hello = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'script', version: '1' } };
  headers['mcp-session-id'] = (await post('initialize', hello)).headers.get('mcp-session-id');
  return {
    ok: async (name, args) =>
      (await (await post('tools/call', { name, arguments: args })).json()).result.content[0].text,
  };
}

const CLIENTS = {
  'of 2025': (token) => bank.hub.connect({ token, sdk: 'v1' }),
  'of the legacy transport': (token) => bank.hub.connect({ token, sdk: 'sse' }),
  'of 2026': (token, name) => named(name, token),
};

test.each(Object.keys(CLIENTS))('two clients %s with one token each work in a tab of their own', async (kind) => {
  const token = await bank.hub.tokenFor();
  const first = await CLIENTS[kind](token, 'first');
  await open(first, 'A');
  const second = await CLIENTS[kind](token, 'second');
  await open(second, 'B');
  await first.ok(...SAVE);
  await second.ok(...SAVE);
  expect(notes.splice(0)).toEqual(['A', 'B']);
});

test.each(Object.keys(CLIENTS))(
  'a client %s that reconnects for each call keeps its page, beside one that stays connected',
  async (kind) => {
    const token = await bank.hub.tokenFor();
    const staying = await CLIENTS[kind](token, 'staying');
    async function once(work) {
      const agent = await CLIENTS[kind](token, 'brief');
      return work(agent).finally(() => agent.close());
    }
    const tab = tabOf(await once((agent) => open(agent, 'C')));
    await open(staying, 'S');
    expect(tabOf(await once((agent) => open(agent, 'D')))).toBe(tab);
    await staying.ok(...SAVE);
    await once((agent) => agent.ok(...SAVE));
    expect(notes.splice(0)).toEqual(['S', 'D']);
  },
);

test('a client that was assumed gone is told of the other client, and then gets a tab of its own', async () => {
  const token = await bank.hub.tokenFor();
  const first = await withoutStream(token);
  await open(first, 'A');
  const second = await withoutStream(token);
  await open(second, 'B');
  expect(await first.ok(...SAVE)).toMatch(/Nothing was done: another client[\s\S]*Customer B/);
  await open(first, 'A');
  await second.ok(...SAVE);
  await first.ok(...SAVE);
  expect(notes.splice(0)).toEqual(['B', 'A']);
});

test('using a ref counts as having seen the page, until another client takes the app to another address', async () => {
  const token = await bank.hub.tokenFor();
  const [first, second] = [await named('first', token), await named('second', token)];
  const app = `<h1>Customer A</h1><button>Save</button>
    <a href="#b" onclick="document.querySelector('h1').textContent = 'Customer B'">Next</a>`;
  const page = await first.ok('browser_navigate', { url: bank.site.page(app) });
  await second.ok('browser_click', { target: refOf(page, 'link "Next"') });
  expect(await first.fails('browser_click', { target: refOf(page, 'button "Save"') })).toContain('Customer B');
});

/** One client types what a sleep cannot keep, and the other is the first to read the page afterwards. */
async function lossToldToReader() {
  const token = await bank.hub.tokenFor();
  const [actor, reader] = [await named('actor', token), await named('reader', token)];
  const url = bank.site.page('<input type=password aria-label=PIN><button>Send</button>');
  const tab = { tab_id: tabOf(await actor.ok('browser_navigate', { url })) };
  await actor.ok('browser_type', { target: 'input', text: '73915' });
  await bank.sleep();
  expect(await reader.ok('browser_snapshot', tab)).toContain('Could not be kept: textbox "PIN"');
  return { actor, reader, click: { target: 'button', ...tab } };
}

test('a loss that only a reader was told reaches the client that typed, also after a second sleep', async () => {
  const { actor, click } = await lossToldToReader();
  await bank.sleep();
  expect(await actor.fails('browser_click', click)).toContain('Could not be kept: textbox "PIN"');
  await actor.ok('browser_click', click);
});

test('a reader that was told of a loss, and goes on in the tab, is not told again, but the client that typed is', async () => {
  const { actor, reader, click } = await lossToldToReader();
  for (const _ of [1, 2]) expect(await reader.ok('browser_click', click)).not.toContain('Could not be kept');
  expect(await actor.fails('browser_click', click)).toContain('Could not be kept: textbox "PIN"');
});

test('an action is refused until its caller has seen what another client loaded in its tab, also after a sleep', async () => {
  const token = await bank.hub.tokenFor();
  const [first, second] = [await named('first', token), await named('second', token)];
  const tab = { tab_id: tabOf(await open(first, 'A')) };
  await open(second, 'B', tab);
  expect(await first.fails(...SAVE)).toContain('Customer B');
  await open(second, 'C', tab);
  await first.ok('browser_find', { text: 'Customer' });
  await first.ok(...SAVE);
  await open(second, 'D', tab);
  await bank.sleep();
  expect(await first.fails(...SAVE)).toContain('Customer D');
  expect(notes.splice(0)).toEqual(['C']);
});
