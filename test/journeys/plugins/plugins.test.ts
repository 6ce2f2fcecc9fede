import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { PACKAGE_ROOT } from '../../../src/base/installation.ts';
import { BUILT_IN_TOOLSETS } from '../../../src/tools/built-in.ts';
import { withPlugins } from '../../../src/tools/plugins/load-plugins.ts';
import { apiCaller, startHub } from '../../harness/hub.ts';
import { runCommand } from '../../harness/run-command.ts';
import { startSite } from '../../harness/site.ts';
import { temporaryFolder } from '../../harness/temporary.ts';

const FROM_THE_GUIDE = /```js\n(.*?)```/s.exec(readFileSync(join(PACKAGE_ROOT, 'docs/plugins.md'), 'utf8'))[1];
const ODD = `
import { z } from '${join(PACKAGE_ROOT, 'node_modules/zod/index.js')}';
const tool = (name, run, rest) => ({ name, description: name, effect: 'act', run, ...rest });
let kept;
export default { name: 'odd', tools: [
  tool('double', ({ number }) => 2 * number, { effect: 'read', input: z.object({ number: z.number().max(9) }) }),
  tool('refund', () => 'Refunded.', { input: z.object({ order: z.string() }) }),
  tool('throws', async ({ url }, { call }) => { await call('browser_navigate', { url }); throw new Error('No stock.') },
    { input: z.object({ url: z.string() }) }),
  tool('ship', () => {}, { input: z.object({
    by: z.discriminatedUnion('kind', [z.object({ kind: z.literal('post') }), z.object({ kind: z.literal('van') })]) }) }),
  tool('hangs', () => new Promise(() => {})),
  tool('cycle', () => { const value = {}; value.value = value; return value }),
  tool('keep_call', (_, { call }) => { kept = call }),
  tool('use_kept', () => kept('browser_snapshot')),
] };`;

let site, hub, agent;

beforeAll(async () => {
  site = await startSite();
  const dataDir = mkdtempSync(join(tmpdir(), 'wheelhouse-test-'));
  writeFileSync(join(dataDir, 'desk.mjs'), FROM_THE_GUIDE);
  writeFileSync(join(dataDir, 'odd.mjs'), ODD);
  const settings = {
    plugins: ['./desk.mjs', 'odd.mjs', join(PACKAGE_ROOT, 'examples/plugins/site-check.mjs')],
    limits: { decision_wait: '100ms' },
    policy: [
      { tool: 'refund', decision: 'ask' },
      { tool: 'browser_navigate', host: 'localhost', decision: 'deny' },
    ],
  };
  hub = await startHub({ sites: [site], settings, dataDir });
  agent = await agentWith({ toolsets: ['core', 'desk', 'odd', 'site_check'] });
});
afterAll(async () => {
  await hub?.close();
  await site?.close();
});

const agentWith = async (options) => hub.connect({ token: await hub.tokenFor('owner', options), tools: '' });

test("the guide's plug-in works over MCP and the API, and both its calls are journalled", async () => {
  const url = site.page('<title>Help desk</title>');
  expect((await agent.call('page_title', { url })).json).toEqual({ title: 'Help desk' });
  const calls = (await hub.journal()).filter(({ kind }) => kind === 'call').map(({ action }) => action);
  expect(calls).toEqual(['browser_navigate', 'page_title']);
  const api = apiCaller(hub.url, { authorization: `Bearer ${await hub.tokenFor('owner', { toolsets: ['odd'] })}` });
  expect((await api('POST', '/api/tools/double', { number: 4 })).json).toMatchObject({ data: { value: 8 } });
});

test("the guide's plug-in is a command too, with help", async () => {
  const url = site.page('<title>Help desk</title>');
  const call = (...words) =>
    runCommand(['call', 'page_title', ...words, '--tools', 'core,desk', '--data-dir', hub.dataDir]);
  const [help, reply] = await Promise.all([call('--help'), call('--url', url, '--json')]);
  expect(help.stdout).toContain('--url <text> (required)');
  expect(JSON.parse(reply.stdout).data).toEqual({ title: 'Help desk' });
});

test('the example plug-in finds broken pages', async () => {
  const urls = [site.page('<p>Signed in'), site.url('/missing'), site.page('<p>Please sign up')];
  expect((await agent.call('check_pages', { urls, expect: 'Signed in' })).json).toEqual({
    checked: 3,
    broken: [
      { url: urls[1], problem: 'HTTP 404' },
      { url: urls[2], problem: expect.stringContaining('did not appear') },
    ],
  });
});

test('a token gets the toolset only by naming it, and a read-only one only what reads', async () => {
  const usual = await agentWith({});
  expect(await usual.toolNames()).not.toContain('double');
  expect(await usual.fails('double', { number: 1 })).toContain('permission_denied');
  const reader = await agentWith({ toolsets: ['odd'], readOnly: true });
  expect(await reader.toolNames()).toEqual(['double']);
  expect(await reader.fails('refund', { order: '1' })).toContain('permission_denied');
});

test("a call from inside a plug-in has the caller's toolsets and rules", async () => {
  const withoutCore = await agentWith({ toolsets: ['desk'] });
  expect(await withoutCore.fails('page_title', { url: site.url('/') })).toContain('may not use browser_navigate');
  const url = site.url('/denied').replace('127.0.0.1', 'localhost');
  expect(await agent.fails('page_title', { url })).toContain('permission_denied');
  expect(site.requests).not.toContain('GET /denied');
});

test("a rule holds a plug-in's tool for approval; the approver sees its arguments and the journal does not", async () => {
  const [id] = /req_\w+/.exec(await agent.fails('refund', { order: 'A-7731' }));
  const { api } = await hub.signIn();
  expect((await api('GET', `/api/requests/${id}`)).text).toContain('A-7731');
  await api('POST', `/api/requests/${id}/decision`, { decision: 'approve' });
  expect(await agent.fails('refund', { order: 'B-1' })).toContain('approval_pending');
  expect(await agent.ok('refund', { order: 'A-7731' })).toBe('Refunded.');
  expect(JSON.stringify(await hub.journal())).not.toContain('A-7731');
});

test('arguments are checked, by either kind of schema', async () => {
  expect(await agent.fails('double', { number: 10 })).toContain('invalid_argument');
  expect(await agent.fails('check_pages', { urls: [] })).toContain('invalid_argument');
  expect(await agent.fails('page_title', { uri: 'x' })).toContain('Did you mean url?');
});

test("a plug-in's literals and unions are listed with schema keywords that model APIs accept", async () => {
  const { tools } = await agent.client.listTools();
  const { anyOf } = tools.find(({ name }) => name === 'ship').inputSchema.properties.by;
  expect(anyOf.map(({ properties }) => properties.kind.enum)).toEqual([['post'], ['van']]);
});

test('a tool that throws, hangs or misbehaves fails only its call', async () => {
  expect(await agent.fails('throws', { url: site.page('Shop') })).toMatch(
    /No stock\. throws had already done 1 action/,
  );
  expect(await agent.fails('cycle')).toMatch(/cycle failed: .*circular/);
  await agent.ok('keep_call');
  expect(await agent.fails('use_kept')).toContain('The call to keep_call has ended');
  const { limits } = hub.services.settings;
  const usual = limits.call_timeout;
  limits.call_timeout = 500;
  expect(await agent.fails('hangs')).toContain('timeout');
  limits.call_timeout = usual;
  expect(await agent.ok('double', { number: 2 })).toBe('4');
});

const pluginOf = (tool, name = 'mine') =>
  `export default { name: '${name}', tools: [{ name: 'one', description: 'x', effect: 'read', run() {}, ${tool} }] }`;

test.each([
  ['throws', 'throw new Error("No licence")', 'No licence'],
  ['exports nothing', 'export const a = 1', 'not a toolset'],
  ['has an unknown effect', pluginOf("effect: 'write'"), 'effect'],
  ['takes no object', pluginOf("input: { type: 'string' }"), 'of type "object"'],
  ["takes a toolset's name", pluginOf('', 'core'), 'Two toolsets are named core'],
  ['has a name too long for a token', pluginOf('', 'a'.repeat(41)), 'up to 40 characters'],
  ["takes a tool's name", pluginOf("name: 'browser_click'"), 'Two tools are named browser_click'],
  ["takes a routine's name", pluginOf("name: 'routine_x'"), 'reserved'],
])('a module that %s is refused, with its path', async (_what, source, reason) => {
  const data_dir = temporaryFolder();
  writeFileSync(join(data_dir, 'bad.mjs'), source);
  const loading = withPlugins(BUILT_IN_TOOLSETS, { plugins: ['./bad.mjs'], data_dir });
  await expect(loading).rejects.toThrow(new RegExp(`plug-in ./bad.mjs cannot be used: .*${reason}`, 's'));
});

test('a hub does not start if a plug-in is missing', async () => {
  const starting = startHub({ settings: { plugins: ['no-such-package'] }, dataDir: temporaryFolder() });
  await expect(starting).rejects.toThrow('The plug-in no-such-package cannot be used');
});
