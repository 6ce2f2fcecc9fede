import { tmpdir } from 'node:os';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { Client as OlderClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport as OlderTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { runningHub } from '../../../src/store/data-folder.ts';
import { agentOver } from '../../harness/agent.ts';
import { HAS_EDGE } from '../../harness/edge.ts';
import { startHub } from '../../harness/hub.ts';
import { runCommand } from '../../harness/run-command.ts';
import { QUIET_ENV, servedFolder, WHEELHOUSE } from '../../harness/served-hub.ts';
import { startSite } from '../../harness/site.ts';

let site;
let hub;
beforeAll(async () => {
  site = await startSite({ '/a': '<h1>Page A</h1>', '/b': '<h1>Page B</h1>', '/slow': () => new Promise(() => {}) });
  hub = await startHub({ sites: [site] });
});
afterAll(async () => {
  await hub.close();
  await site.close();
});

async function bridge(args, env, sdk = 'v2') {
  const [command, script] = WHEELHOUSE;
  const options = { command, args: [script, 'stdio', ...args], env, cwd: tmpdir(), stderr: 'ignore' };
  const info = { name: 'test', version: '1' };
  const client = sdk === 'v2' ? new Client(info, { versionNegotiation: { mode: 'auto' } }) : new OlderClient(info);
  onTestFinished(() => client.close());
  await client.connect(sdk === 'v2' ? new StdioClientTransport(options) : new OlderTransport(options));
  return agentOver(client);
}

test('stdio starts the local hub, gives each process its own tab, and outlives the hub', async () => {
  const { dataDir } = servedFolder();
  const env = { ...QUIET_ENV, WHEELHOUSE_PORT: '0', WHEELHOUSE_EGRESS_ALLOW: site.rules[0] };
  const args = ['--data-dir', dataDir];
  const [one, two] = await Promise.all([bridge(args, env, 'v1'), bridge(args, env)]);
  expect(await one.toolNames()).toContain('browser_navigate');
  await one.ok('browser_navigate', { url: site.url('/a') });
  await two.ok('browser_tabs', { action: 'new', url: site.url('/b') });
  expect(await one.ok('browser_snapshot')).toContain('Page A');
  expect(await two.ok('browser_snapshot')).toContain('Page B');
  expect(await one.fails('execute_cdp_command', { domain: 'Browser', method: 'getVersion' })).toContain(
    'permission_denied',
  );

  const cutOff = one.fails('browser_navigate', { url: site.url('/slow') });
  await expect.poll(() => site.requests).toContain('GET /slow');
  process.kill(runningHub(dataDir).pid, 'SIGKILL');
  expect(await cutOff).toContain('outcome_unknown');
  await expect.poll(() => runningHub(dataDir)).toBeUndefined();
  expect(await two.ok('browser_snapshot')).toContain('Page B');

  process.kill(runningHub(dataDir).pid, 'SIGTERM');
  await expect.poll(() => runningHub(dataDir)).toBeUndefined();
  const stopped = await runCommand(['browser', 'stop', 'default', ...args], env);
  expect(stopped).toMatchObject({ code: 0, stdout: 'default is asleep.\n' });
  const refused = await runCommand(['browser', 'start', 'default', ...args], env);
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('No hub is running') });
});

test('stdio bridges to WHEELHOUSE_URL, and says what is wrong with a bad token', async () => {
  const agent = await bridge(['--tools', 'unified'], { WHEELHOUSE_URL: `${hub.url}/mcp`, WHEELHOUSE_TOKEN: hub.token });
  expect(await agent.toolNames()).toContain('interact_element');
  expect((await agent.call('browser_control', { action: 'list' })).json).toEqual({ success: true, browsers: [] });
  await expect(bridge([], { WHEELHOUSE_URL: hub.url, WHEELHOUSE_TOKEN: 'wrong' }, 'v1')).rejects.toThrow(
    'That token is not valid',
  );
});

const browser = (...args) => runCommand(['browser', ...args, '--data-dir', hub.dataDir]);

test('the browser command starts, lists, shows logs, stops and removes', async () => {
  const started = JSON.parse((await browser('start', 'shop', '--size', '900x700', '--json')).stdout);
  expect(started).toMatchObject({ name: 'shop', persistent: true, options: { window_width: 900, window_height: 700 } });
  const [list, logs, badSize, unknown] = await Promise.all([
    browser('list'),
    browser('logs', 'shop'),
    browser('start', '--size', '10x10'),
    browser('stop', 'nothing'),
  ]);
  expect(list.stdout).toMatch(new RegExp(`${started.id} +shop +owner +running +green +kept`));
  expect(logs.stdout).toContain('worker: Starting generation 1.');
  expect(badSize).toMatchObject({ code: 2, stderr: expect.stringContaining('window_width') });
  expect(unknown).toMatchObject({ code: 1, stderr: expect.stringContaining('There is no browser "nothing"') });
  expect((await browser('restart', started.id)).stdout).toContain('is running again');
  expect((await browser('remove', 'shop')).code).toBe(0);
  expect((await hub.api('GET', '/api/browsers')).json.items).toEqual([]);
});

test.skipIf(HAS_EDGE)('browser start does not save a setting that the browser failed to start with', async () => {
  const proxy = `http://ada:sesame@127.0.0.1:${new URL(site.url('/')).port}`;
  const { id } = JSON.parse((await browser('start', 'fussy', '--headless', '--proxy', proxy, '--json')).stdout);
  const refused = await browser(
    'start',
    'fussy',
    '--browser-type',
    'edge',
    '--proxy',
    proxy.replace('ada:sesame@127.0.0.1', 'localhost'),
  );
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('edge is not installed') });
  expect(JSON.parse((await browser('start', 'fussy', '--json')).stdout).state).toBe('running');
  const stored = await hub.services.store.db
    .selectFrom('browsers')
    .select('options')
    .where('id', '=', id)
    .executeTakeFirst();
  expect(stored.options).not.toContain('sesame');
  expect((await hub.services.browsers.get(id)).options).toEqual({ headless: true, proxy_server: proxy });
});
