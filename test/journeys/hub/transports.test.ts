import { once } from 'node:events';
import { request } from 'node:http';
import { json } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { connectAgent, refOf } from '../../harness/agent.ts';
import { apiCaller, startHub } from '../../harness/hub.ts';
import { startSite } from '../../harness/site.ts';

const COUNTER = `<button onclick="out.textContent = 'Count ' + ++window.count">Add</button><p id="out"></p>
  <script>count = 0</script>`;

let site;
let hub;
beforeAll(async () => {
  site = await startSite({ '/': COUNTER });
  hub = await startHub({ sites: [site], settings: { limits: { request_body: '64KB' }, allowed_hosts: ['hub.test'] } });
});
afterAll(async () => {
  await hub.close();
  await site.close();
});

/** `fetch` would not send a Host of our choosing. */
async function statusWith(headers, path = '/api/tools') {
  const sent = request(`${hub.url}${path}`, { headers: { authorization: `Bearer ${hub.token}`, ...headers } }).end();
  const [response] = await once(sent, 'response');
  response.destroy();
  return response.statusCode;
}

test('clients of every MCP version, each on a new connection, share the page and its refs', async () => {
  const add = refOf(await (await hub.connect()).ok('browser_navigate', { url: site.url() }), 'button "Add"');
  for (const [index, sdk] of ['v1', 'v2', 'sse'].entries()) {
    const agent = await hub.connect({ sdk });
    expect(await agent.ok('browser_click', { target: add })).toContain(`Count ${index + 1}`);
    await agent.close();
  }
  const post = apiCaller(hub.url, {
    authorization: `Bearer ${hub.token}`,
    accept: 'application/json, text/event-stream',
  });
  const params = { name: 'browser_click', arguments: { target: add } };
  expect((await post('POST', '/mcp', { jsonrpc: '2.0', id: 1, method: 'tools/call', params })).text).toContain(
    'Count 4',
  );
  expect((await post('POST', '/api/tools/browser.click', { target: add })).json.text).toContain('Count 5');
});

test('the newer client speaks the protocol of 2026', async () => {
  expect((await hub.connect()).client.getNegotiatedProtocolVersion()).toBe('2026-07-28');
});

test('a plain POST that accepts anything is answered', async () => {
  const { status, text } = await hub.api('POST', '/mcp', { jsonrpc: '2.0', id: 1, method: 'tools/list' });
  expect([status, text]).toEqual([200, expect.stringContaining('browser_navigate')]);
});

test('a client that accepts only JSON gets JSON, and one that accepts only a stream gets that', async () => {
  const post = (accept, body) =>
    apiCaller(hub.url, { authorization: `Bearer ${hub.token}`, accept })('POST', '/mcp', body);
  const params = { name: 'browser_control', arguments: { action: 'list' } };
  const [call, ping] = [
    { id: 1, method: 'tools/call', params },
    { id: 2, method: 'ping' },
  ].map((one) => ({ jsonrpc: '2.0', ...one }));
  expect((await post('application/json', call)).json).toMatchObject({ id: 1, result: { content: [{ type: 'text' }] } });
  expect((await post('application/json', [ping])).json).toEqual([{ jsonrpc: '2.0', id: 2, result: {} }]);
  expect((await post('application/json', { jsonrpc: '2.0', method: 'notifications/initialized' })).status).toBe(202);
  expect((await post('text/event-stream', ping)).text).toContain('data: {"result":{}');
});

test('Chromium sends no requests of its own through the proxy', async () => {
  const agent = await hub.connect();
  const form = site.page(
    '<form><input name="email" autocomplete="email"><input type="password"><textarea></textarea></form>',
  );
  await agent.ok('browser_navigate', { url: form });
  await agent.ok('browser_type', { target: 'textarea', text: 'mispeled words' });
  await agent.ok('browser_type', { target: '[type=password]', text: 'hunter2hunter2', submit: true });
  expect(await hub.journal({ kind: 'blocked' })).toEqual([]);
});

test('a connection lists core and what its token names, or what ?tools= picks within the token', async () => {
  const names = async (token, tools) => (await connectAgent(hub.url, token, { tools })).toolNames();
  const plain = await hub.tokenFor();
  expect(await names(plain)).toEqual(await names(plain, 'core'));
  expect(await names(plain, 'unified,cdp')).toEqual([
    'browser_control',
    'interact_element',
    'manage_tab',
    'navigate_page',
    'find_element',
  ]);
  await expect(names(plain, 'kore')).rejects.toThrow('There is no toolset');
  await hub.addUser('reader', 'viewer');
  const reading = await names(await hub.tokenFor('reader'));
  expect(reading).toContain('browser_snapshot');
  expect(reading).not.toContain('browser_click');
});

test('a wrong tool, argument or address gets its cause and the next step', async () => {
  const agent = await hub.connect();
  expect(await agent.fails('browser_clik')).toContain('Did you mean browser_click?');
  expect(await agent.fails('browser_navigate', { ulr: 'x' })).toMatch(
    /invalid_argument: Unknown argument "ulr".*Did you mean url\?/s,
  );
  expect(await agent.fails('browser_navigate', {})).toContain('url: is required');
  expect(await agent.fails('browser_snapshot', { browser_id: 'other' })).toContain('There is no browser "other"');
  expect(await agent.ok('browser_snapshot', { browser_id: null })).toContain('Page:');
  const failed = await hub.api('POST', '/api/tools/browser_navigate');
  expect(failed).toMatchObject({ status: 400, json: { success: false, error_code: 'invalid_argument' } });
  expect((await hub.journal({ kind: 'call' })).at(-1)).toMatchObject({
    action: 'browser_navigate',
    outcome: 'invalid_argument',
  });
});

test('no credential is 401; a foreign Host or Origin is 403; a large body is 413', async () => {
  const anonymous = await apiCaller(hub.url, {})('POST', '/mcp', {});
  expect(anonymous.status).toBe(401);
  expect(anonymous.headers.get('www-authenticate')).toContain('resource_metadata');
  expect(await statusWith({ authorization: 'Bearer nope' })).toBe(401);
  expect(await statusWith({ authorization: 'Wheelhouse-Local nope' })).toBe(401);
  expect(await statusWith({ host: 'evil.test' })).toBe(403);
  expect(await statusWith({ host: 'evil.test' }, '/healthz')).toBe(403);
  expect(await statusWith({ host: 'hub.test' })).toBe(200);
  expect(await statusWith({ origin: site.origin })).toBe(403);
  expect(await statusWith({ origin: 'null' })).toBe(403);
  expect(await statusWith({ origin: hub.url })).toBe(200);
  const { cookie } = await hub.signIn();
  expect((await apiCaller(hub.url, { cookie, 'sec-fetch-site': 'same-site' })('GET', '/api/browsers')).status).toBe(
    403,
  );
  const large = await hub.api('POST', '/api/tools/browser_type', { text: 'x'.repeat(70_000) });
  expect(large).toMatchObject({ status: 413, json: { details: { limit: 'limits.request_body' } } });
  for (const path of ['/healthz', '/readyz']) expect((await fetch(`${hub.url}${path}`)).status).toBe(200);
});

test.each(['v1', 'v2', 'sse'])('a %s client that cancels frees its tab', async (sdk) => {
  const agent = await hub.connect({ sdk });
  const path = `/never-${sdk}`;
  const cancelling = new AbortController();
  const url = site.page(() => new Promise(() => {}), path);
  const call = agent.call('browser_navigate', { url }, { signal: cancelling.signal });
  await expect.poll(() => site.requests).toContain(`GET ${path}`);
  cancelling.abort();
  await expect(call).rejects.toThrow();
  const outcomes = async () => (await hub.journal({ kind: 'call' })).filter(({ summary }) => summary.includes(path));
  await expect.poll(outcomes).toMatchObject([{ outcome: 'outcome_unknown' }]);
  expect(await agent.ok('browser_navigate', { url: site.url() })).toContain('button "Add"');
});

test("one token cannot post into another's SSE stream", async () => {
  const stream = await fetch(`${hub.url}/sse`, { headers: { authorization: `Bearer ${hub.token}` } });
  const reader = stream.body.pipeThrough(new TextDecoderStream()).getReader();
  let seen = '';
  while (!seen.includes('sessionId')) seen += (await reader.read()).value;
  const [, path] = /data: (\S+)/.exec(seen);
  const ping = { jsonrpc: '2.0', id: 1, method: 'ping' };
  const other = apiCaller(hub.url, { authorization: `Bearer ${await hub.tokenFor()}` });
  expect((await other('POST', path, ping)).status).toBe(404);
  expect((await hub.api('POST', path, { not: 'rpc' })).status).toBe(400);
  expect((await hub.api('POST', path, ping)).status).toBe(202);
  await reader.cancel();
});

test("four accounts work at once on marked pages, and none sees another's marker", async () => {
  const names = ['ann', 'ben', 'cyd', 'dov'];
  const marked = site.page((_, response, url) => {
    const marker = url.searchParams.get('marker');
    response.setHeader('set-cookie', `${marker}=1`);
    return `<title>${marker}</title><h1>${marker}</h1><p id="kept"></p><script>
      console.log('${marker}'); localStorage['${marker}'] = 1;
      kept.textContent = document.cookie + ' ' + Object.keys(localStorage)</script>`;
  });
  const seen = await Promise.all(
    names.map(async (name) => {
      await hub.addUser(name);
      const agent = await hub.connect({ token: await hub.tokenFor(name) });
      const replies = [];
      for (const round of [1, 2, 3]) {
        replies.push(await agent.ok('browser_navigate', { url: `${marked}?marker=mark_${name}_${round}` }));
        for (const tool of ['browser_console_messages', 'browser_network_requests']) replies.push(await agent.ok(tool));
        replies.push(await agent.ok('browser_tabs', { action: 'list' }));
      }
      const { api } = await hub.signIn(name);
      for (const path of ['/api/browsers', '/api/browsers/default/timeline'])
        replies.push((await api('GET', path)).text);
      return [...new Set(replies.join().match(/(?<=mark_)[a-z]+/g))];
    }),
  );
  expect(seen).toEqual(names.map((name) => [name]));
});

test("a request that offers an upgrade to h2c, as Java's client does, is served with its body", async () => {
  const offer = { connection: 'Upgrade, HTTP2-Settings', upgrade: 'h2c', 'http2-settings': 'AAEAAEAA' };
  expect(await statusWith(offer)).toBe(200);
  const headers = { ...offer, authorization: `Bearer ${hub.token}` };
  const sent = request(`${hub.url}/api/files?name=java.txt`, { method: 'POST', headers });
  sent.write('in two ');
  const [response] = await once(sent.end('chunks'), 'response');
  expect(await json(response)).toMatchObject({ name: 'java.txt', size: 13 });
});
