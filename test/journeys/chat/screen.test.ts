import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { isToolVisibilityAppOnly, isToolVisibilityModelOnly } from '@modelcontextprotocol/ext-apps/app-bridge';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { afterAll, afterEach, beforeAll, expect, onTestFinished, test } from 'vitest';
import { decodeOwnPng } from '../../../src/base/png.ts';
import { agentOver } from '../../harness/agent.ts';
import { startHub } from '../../harness/hub.ts';
import { QUIET_ENV, WHEELHOUSE } from '../../harness/served-hub.ts';
import { startSite } from '../../harness/site.ts';
import { colourAt } from '../../harness/viewer.ts';
import { launchChromium } from '../dashboard/person.ts';
import { startChat, WITH_APPS } from './host.ts';

const WATCH = 'wheelhouse_watch_request';
const AXE = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');
const SHOP = `<title>Shop</title><h1>Checkout</h1><p>Two lamps, €48.00</p><button>Pay <b>now</b></button>
  <script>setInterval(async () => (document.documentElement.style.background = await (await fetch('/colour')).text()), 100)</script>`;

let colour = '#ffeecc';
let site;
let hub;
let agent;
let person;
let chrome;
let chat;

beforeAll(async () => {
  site = await startSite({ '/': SHOP, '/colour': (_, response) => void response.end(colour) });
  const policy = [{ tool: 'browser_click', target: '/pay/i', decision: 'ask' }];
  hub = await startHub({ sites: [site], settings: { policy, limits: { decision_wait: '1s' } } });
  agent = await hub.connect({ capabilities: WITH_APPS });
  person = (await hub.signIn()).api;
  chrome = await launchChromium();
  chat = await startChat(chrome);
  await agent.ok('browser_navigate', { url: site.url() });
});
afterEach(() => Promise.all(chrome.contexts().map((context) => context.close())));
afterAll(async () => {
  await chrome?.close();
  await Promise.all([chat?.close(), hub?.close(), site?.close()]);
});

const idIn = (text) => /req_\w+/.exec(text)[0];
const heading = ({ frame }, name) => frame.getByRole('heading', { name, exact: true }).waitFor();
const watch = (by, args) => by.client.callTool({ name: WATCH, arguments: args });
const wheel = (action, body) => person('POST', `/api/vnc-proxy/browser/${action}`, body);

async function shownColour({ frame }) {
  const [, png] = (await frame.locator('img').getAttribute('src'))?.split(',') ?? [];
  return png && colourAt(await decodeOwnPng(Buffer.from(png, 'base64')), { x: 900, y: 600 });
}

async function picture({ page }, name) {
  if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}.png` });
}

async function violations({ page }) {
  const [, frame] = page.frames();
  await frame.evaluate(AXE);
  return (await frame.evaluate(() => window.axe.run())).violations.map(({ id }) => id);
}

test('a handoff shows the live screen and a link, goes blank in a private takeover, and ends with the hand-back', async () => {
  const view = await chat.show(agent, { action: 'handoff', reason: ' Sign in, <b>please</b> ' });
  await heading(view, 'The agent needs you in its browser');
  expect(await view.frame.locator('#summary').textContent()).toBe('Sign in, <b>please</b>');
  await expect.poll(() => shownColour(view)).toBe('#ffeecc');
  await picture(view, 'handoff');
  colour = '#cce0ff';
  await expect.poll(() => shownColour(view)).toBe('#cce0ff');
  expect(await violations(view)).toEqual([]);

  const id = idIn((await view.result).content[0].text);
  await view.frame.getByRole('button', { name: 'Take the wheel' }).press('Enter');
  await expect.poll(() => view.links).toEqual([`${hub.url}/requests/${id}`]);

  expect((await wheel('take-control', {})).json.controller.private).toBe(true);
  await view.frame.getByText('The screen is private').waitFor();
  expect(await shownColour(view)).toBeUndefined();
  await picture(view, 'private');
  expect(await watch(agent, { request_id: id })).toMatchObject({
    content: [],
    structuredContent: { request: { screen: 'private' } },
  });

  await wheel('hand-back', {});
  await heading(view, 'Handed back');
  expect(await view.frame.locator('img:visible, button:visible').count()).toBe(0);
  expect((await watch(agent, { request_id: id })).content).toEqual([]);
  expect(view.received.join()).not.toContain(hub.token);
  expect(view.errors).toEqual([]);

  const reopened = await chat.show(agent, { action: 'handoff', reason: 'Sign in' }, { result: await view.result });
  await heading(reopened, 'Handed back');
});

test('an approval shows what waits, hides a stale picture while the hub is away, and is decided in the dashboard', async () => {
  const id = idIn(await agent.fails('browser_click', { target: 'button' }));
  const view = await chat.show(agent, { action: 'wait', request_id: id }, { theme: 'dark', width: 390 });
  await heading(view, 'This needs your approval');
  expect(await view.frame.locator('#summary').textContent()).toBe('Click button "Pay now"');
  await expect.poll(() => shownColour(view)).toBe(colour);
  view.refusesLinks = true;
  await view.frame.getByRole('button', { name: 'Decide in Wheelhouse' }).click();
  await view.frame.getByText(`Go to ${hub.url}/requests/${id}`).waitFor();
  await picture(view, 'approval');
  expect(await violations(view)).toEqual([]);

  view.isOffline = true;
  colour = '#ddffdd';
  await view.frame.getByText('Wheelhouse cannot be reached').waitFor();
  view.isOffline = false;
  await expect.poll(() => shownColour(view)).toBe(colour);

  await person('POST', `/api/requests/${id}/decision`, { decision: 'deny' });
  await heading(view, 'Denied');
  await view.result;
  expect((await hub.journal()).filter(({ action }) => action === WATCH)).toEqual([]);
});

async function overStdio(capabilities) {
  const client = new Client({ name: 'desktop-chat', version: '1' }, { capabilities });
  const env = { ...QUIET_ENV, WHEELHOUSE_URL: hub.url, WHEELHOUSE_TOKEN: hub.token };
  const [command, script] = WHEELHOUSE;
  await client.connect(new StdioClientTransport({ command, args: [script, 'stdio'], env, stderr: 'ignore' }));
  onTestFinished(() => client.close());
  return agentOver(client);
}

test.each([
  ['the 2026 protocol', (capabilities) => hub.connect({ capabilities })],
  ['the 2025 protocol', (capabilities) => hub.connect({ capabilities, sdk: 'v1' })],
  ['stdio', overStdio],
])('over %s, only a client with MCP Apps gets the frame, and the frame gets only its own tool', async (_, connect) => {
  const plain = await connect({});
  expect(JSON.stringify(await plain.client.listTools())).not.toMatch(/wheelhouse_watch|"ui"/);
  expect(plain.client.getServerCapabilities().resources).toBeUndefined();
  expect(await plain.fails(WATCH)).toContain('There is no tool');

  const withApps = await connect(WITH_APPS);
  const { tools } = await withApps.client.listTools();
  expect(tools.filter((tool) => !isToolVisibilityModelOnly(tool)).map(({ name }) => name)).toEqual([WATCH]);
  expect(tools.filter(isToolVisibilityAppOnly).map(({ name }) => name)).toEqual([WATCH]);
  const view = await chat.show(withApps, { action: 'confirm', question: 'Two lamps?' });
  await expect.poll(() => shownColour(view)).toBe(colour);
  await withApps.ok('ask_human', { action: 'cancel', request_id: idIn((await view.result).content[0].text) });
  await heading(view, 'Cancelled');
});

test('a token watches only its own requests, and sees no screen if its toolsets show none', async () => {
  const id = idIn(await agent.fails('ask_human', { action: 'confirm', question: 'Mine?' }));
  await hub.addUser('guest');
  for (const name of ['owner', 'guest']) {
    const other = await hub.connect({ token: await hub.tokenFor(name), capabilities: WITH_APPS });
    expect(await watch(other, { request_id: id })).toMatchObject({
      isError: true,
      structuredContent: { error_code: 'not_found' },
    });
  }
  expect((await watch(agent, { request_id: id, browser_id: 'other' })).structuredContent.error_code).toBe(
    'invalid_argument',
  );

  const token = await hub.tokenFor('owner', { toolsets: ['ops'] });
  const ops = await hub.connect({ token, tools: 'ops', capabilities: WITH_APPS });
  const own = idIn(await ops.fails('ask_human', { action: 'confirm', question: 'Restart?' }));
  expect(await watch(ops, { request_id: own })).toMatchObject({
    content: [],
    structuredContent: { request: { screen: 'none', summary: 'Restart?' } },
  });
});
