import { EventEmitter, once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { createMcpHandler } from '@modelcontextprotocol/server';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { WheelhouseError } from '../base/errors.ts';
import { answerPlainCall, asPlainCall, KEEP_ALIVE_MS } from './plain-call.ts';
import { createMcpServer } from './server.ts';

const held = new WheelhouseError('approval_pending', 'Held.', { details: { url: 'https://hub.test/requests/1' } });
const slowCall = new EventEmitter();
const TOOLS = {
  echo: (args) => ({ result: { text: `é\n${JSON.stringify(args)}` } }),
  picture: () => ({ result: { json: { a: 1 }, failed: true, images: [{ mimeType: 'image/png', base64: 'AAAA' }] } }),
  held: () => ({ error: held }),
  slow: () => once(slowCall, 'end').then(() => TOOLS.echo({})),
};
const invoker = { invoke: async ({ name, args }) => TOOLS[name](args) };
const connection = { caller: {}, toolsets: [], cancellation: () => new AbortController().signal };
const sdk = createMcpHandler(() => createMcpServer(invoker, connection));

const LEFT_TO_THE_SDK = 418;
const server = createServer(async (request, response) => {
  const call = asPlainCall(request.headers, await json(request));
  if (call) await answerPlainCall(call, invoker, connection, response);
  else response.writeHead(LEFT_TO_THE_SDK).end();
});
beforeAll(() => once(server.listen(0, '127.0.0.1'), 'listening'));
afterAll(() => server.close());

const META = 'io.modelcontextprotocol/';

function older(name, { headers = {}, params = {}, ...message } = {}) {
  const all = { 'content-type': 'application/json', accept: 'application/json, text/event-stream', ...headers };
  const body = { jsonrpc: '2.0', id: 7, method: 'tools/call', params: { name, ...params }, ...message };
  const sent = Object.entries(all).filter(([, value]) => value !== undefined);
  const url = `http://127.0.0.1:${server.address().port}/`;
  return new Request(url, { method: 'POST', headers: sent, body: JSON.stringify(body) });
}

function modern(name, { headers = {}, params = {}, revision = '2026-07-28', capabilities = {}, ...message } = {}) {
  const _meta = { [`${META}protocolVersion`]: revision, [`${META}clientCapabilities`]: capabilities };
  const standard = { 'mcp-protocol-version': revision, 'mcp-method': 'tools/call', 'mcp-name': name };
  return older(name, { headers: { ...standard, ...headers }, params: { _meta, ...params }, ...message });
}

async function contentOf(response) {
  const [, before, message, after] = /^([^{]*)([^\n]*)(\s*)$/.exec(await response.text());
  const headers = ['content-type', 'cache-control', 'x-accel-buffering'].map((name) => response.headers.get(name));
  return { status: response.status, headers, before, message: JSON.parse(message), after };
}

test.each([
  ['echo', {}],
  ['echo', { id: 'seven', params: { arguments: { text: '"\u2028', nested: [{ a: null }] } } }],
  ['picture', {}],
  ['held', {}],
])('a call of %s with %j is answered as the SDK answers it', async (name, changes) => {
  const requests = [
    older(name, changes),
    older(name, { ...changes, headers: { 'mcp-protocol-version': '2025-06-18' } }),
    older(name, { ...changes, params: { ...changes.params, _meta: { progressToken: 1, 'client/own': true } } }),
    modern(name, changes),
    modern(name, { ...changes, capabilities: { elicitation: { url: {} } } }),
  ];
  for (const request of requests) {
    expect(await contentOf(await fetch(request.clone()))).toEqual(await contentOf(await sdk.fetch(request)));
  }
});

test.each([
  [older, { method: 'tools/list' }],
  [older, { id: undefined }],
  [older, { id: 1.5 }],
  [older, { jsonrpc: '1.0' }],
  [older, { params: { arguments: [] } }],
  [older, { params: { task: {} } }],
  [older, { headers: { accept: 'application/json' } }],
  [older, { headers: { 'content-type': 'text/plain' } }],
  [older, { headers: { 'mcp-protocol-version': '2020-01-01' } }],
  [older, { headers: { 'mcp-protocol-version': '2026-07-28' } }],
  [modern, { revision: '2027-01-01' }],
  [modern, { capabilities: 'all' }],
  [modern, { params: { inputResponses: {} } }],
  [modern, { headers: { 'mcp-name': 'picture' } }],
  [modern, { headers: { 'mcp-name': undefined } }],
  [modern, { headers: { 'mcp-method': undefined } }],
  [modern, { headers: { 'mcp-protocol-version': undefined } }],
])('any other request is left to the SDK: %o, %j', async (request, changes) => {
  expect((await fetch(request('echo', changes))).status).toBe(LEFT_TO_THE_SDK);
});

test("an older client's stream is kept alive until the reply, and no longer", async () => {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  onTestFinished(() => vi.useRealTimers());
  const response = await fetch(older('slow'));
  vi.advanceTimersByTime(2 * KEEP_ALIVE_MS);
  slowCall.emit('end');
  expect((await contentOf(response)).before).toBe(': keepalive\n\n: keepalive\n\nevent: message\ndata: ');
  expect(vi.getTimerCount()).toBe(0);
});
