import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { unzipSync } from 'fflate';
import { expect, onTestFinished, test } from 'vitest';
import { processesOf } from '../../faults/census.ts';
import { fetchStored } from '../../harness/files.ts';
import { launchChromium } from '../dashboard/person.ts';
import { LEGIBLE, sharedSecretsRig, textInPicture } from '../secrets/secrets-rig.ts';
import { eventsIn, textOf, traceNameIn } from './trace-file.ts';

const rig = sharedSecretsRig();
const call = async (name, args = {}) => (await rig.hub.connect()).ok(name, args);
const start = () => call('browser_start_tracing');
const stop = async () => fetchStored(rig.agent, traceNameIn(await call('browser_stop_tracing')));
const titlesIn = (zip) => eventsIn(zip).flatMap(({ type, title }) => (type === 'action' ? title : []));

/** Playwright's own viewer, served by its own command. */
async function openInViewer(zip) {
  const folder = mkdtempSync(join(tmpdir(), 'trace-'));
  writeFileSync(join(folder, 'trace.zip'), zip);
  const args = ['show-trace', '--host', '127.0.0.1', '--port', '0', join(folder, 'trace.zip')];
  const server = spawn(process.execPath, ['node_modules/playwright-core/cli.js', ...args], {
    env: { ...process.env, PWTEST_UNDER_TEST: '1' },
  });
  const browser = await launchChromium();
  onTestFinished(async () => {
    await browser.close();
    server.kill();
    await once(server, 'exit');
    rmSync(folder, { recursive: true });
  });
  const page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
  for await (const line of createInterface({ input: server.stdout })) {
    const [address] = /http:\S+/.exec(line) ?? [];
    if (address) return page.goto(address).then(() => page);
  }
  throw new Error('The viewer did not start.');
}

test("the viewer shows the agent's actions, with the page, its requests and its console", async () => {
  rig.site.page((_, response) => {
    response.writeHead(200, { 'content-type': 'text/css' }).end('h1 { color: rgb(0, 128, 0) }');
  }, '/shop.css');
  rig.site.page('Saved', '/api/save');
  await rig.open(`<link rel="stylesheet" href="/shop.css"><h1>Shop</h1><input aria-label="Name" id="who">
    <button onclick="console.warn('Saving', who.value); fetch('/api/save', { method: 'POST' }).then(() => { done.append('Done'); missing() })">Save</button>
    <p id="done"></p><p id="host"></p><script>host.attachShadow({ mode: 'open' }).innerHTML = '<b>In a shadow</b>'</script>
    <iframe src="${rig.elsewhere('<h2>In a frame</h2>')}"></iframe>`);
  await start();
  await rig.agent.ok('browser_type', { target: '#who', text: 'Ada' });
  await rig.agent.ok('browser_click', { target: 'button' });
  await rig.agent.fails('browser_click', { target: 'e99999' });
  await rig.agent.ok('browser_tabs', { action: 'new', url: rig.site.page('<h1>Second</h1>') });
  await rig.agent.ok('browser_tabs', { action: 'close' });
  const zip = await stop();
  expect(titlesIn(zip)).toEqual([
    'Type into textbox "Name"',
    'Click button "Save"',
    'Click',
    expect.stringContaining('/page-'),
    'Close tab t2',
  ]);

  const viewer = await openInViewer(zip);
  const shown = viewer.frameLocator('iframe.snapshot-visible');
  await viewer.getByRole('treeitem', { name: /Click button "Save"/ }).click();
  await shown.locator('button[__playwright_target__]').waitFor();
  expect(await shown.locator('#who').inputValue()).toBe('Ada');
  expect(await shown.locator('#done').textContent()).toBe('');
  await expect.poll(() => shown.locator('h1').evaluate((h1) => getComputedStyle(h1).color)).toBe('rgb(0, 128, 0)');
  await shown.getByText('In a shadow').waitFor();
  await shown.frameLocator('iframe').getByText('In a frame').waitFor();
  await viewer.getByRole('tab', { name: 'Network' }).click();
  await viewer.getByText('save', { exact: true }).waitFor();
  await viewer.getByRole('tab', { name: 'After' }).click();
  await shown.getByText('Done').waitFor();
  await viewer.getByRole('tab', { name: 'Console' }).click();
  await viewer.getByText('Saving Ada').waitFor();
  await viewer.getByText('missing is not defined').first().waitFor();
  await viewer.getByRole('tab', { name: 'Before' }).click();
  await shown.getByText('Done').waitFor({ state: 'detached' });
  await shown.getByText('Shop').waitFor();
  await viewer.locator('.film-strip-frame').first().waitFor();
});

test('no secret, cookie or credential is in its text or its pictures', async () => {
  const stored = await rig.store('traced', 'Marzipan');
  rig.site.page((_, response) => {
    response.setHeader('set-cookie', 'sid=cookie-value');
    return 'Hello Marzipan';
  }, '/session');
  await start();
  await rig.open(`${LEGIBLE}<input type="password" id="one"><input type="password" id="two"><input type="hidden" id="csrf">
    <button onclick="signIn()">Go</button><p id="echo"></p>
    <script>csrf.value = 'hidden' + '-token'; async function signIn() {
      one.type = 'text';
      echo.innerHTML = '<b>' + one.value.slice(0, 5) + '</b><b>' + one.value.slice(5) + '</b>';
      console.log(one.value, two.value);
      const options = { method: 'POST', body: 'a=' + one.value + '&b=' + two.value, headers: { authorization: 'Bearer bearer' + '-value' } };
      await fetch('/session', options);
      await fetch('/session?access_token=query' + '-token', options);
    }</script>`);
  await rig.agent.ok('browser_type', { target: '#one', text: stored });
  await rig.agent.ok('browser_type', { target: '#two', text: 'Liquorice' });
  await rig.agent.ok('browser_click', { target: 'button' });
  const zip = await stop();

  const text = textOf(zip);
  for (const kept of ['Hello •••', 'sid=•••', 'Bearer •••', 'a=•••&b=•••', '"text":"••• •••"']) {
    expect.soft(text).toContain(kept);
  }
  expect(text.match(/.{0,80}(Marzi|Liquorice|cookie-value|bearer-value|hidden-token|query-token)/g)).toBeNull();
  const last = eventsIn(zip).findLast(({ type }) => type === 'screencast-frame');
  const seen = await textInPicture(unzipSync(zip)[last.file]);
  expect(seen).toContain('Landmark');
  expect(seen).not.toMatch(/Marzi|Liquorice/);
});

test('it pauses in a private takeover, and goes on after that and after a sleep', async () => {
  await rig.show(`<input autofocus oninput="console.log('In' + 'Private'); tell('in' + 'Private')">`);
  await start();
  await rig.agent.ok('browser_hover', { target: 'input' });
  const viewer = await rig.drive({ private: true });
  await viewer.click(rig.row(0));
  await viewer.type('x');
  await rig.heard('inPrivate');
  await rig.handBack();
  await rig.sleep();
  await rig.open('<h1>Awake</h1>');
  const zip = await stop();
  expect(titlesIn(zip)).toEqual([
    'Hover over textbox',
    expect.stringContaining('in private'),
    expect.stringContaining('/page-'),
  ]);
  expect(textOf(zip)).toContain('Awake');
  expect(textOf(zip)).not.toMatch(/inPrivate/i);
});

test('an image that a page showed only in a private takeover is not in a later trace', async () => {
  const image = (words) =>
    rig.site.page((_, response) => {
      response.writeHead(200, { 'content-type': 'image/svg+xml' });
      response.end(`<svg xmlns="http://www.w3.org/2000/svg"><text y="20">${words}</text></svg>`);
    });
  await rig.show(`<input autofocus oninput="show()"><img src="${image('Logo')}"><script>
    const code = new Image();
    code.onload = () => { code.remove(); tell('shown') };
    function show() { code.src = '${image('Recovery code')}'; document.body.append(code) }</script>`);
  const viewer = await rig.drive({ private: true });
  await viewer.click(rig.row(0));
  await viewer.type('x');
  await rig.heard('shown');
  await rig.handBack();
  await start();
  await rig.agent.ok('browser_hover', { target: 'input' });
  const text = textOf(await stop());
  expect(text).toContain('Logo');
  expect(text).not.toContain('Recovery code');
});

test('it keeps what came before a kill of Chromium or the worker, and goes on', async () => {
  const pidsOf = (part) => processesOf(rig.browserId).flatMap((each) => (each.part === part ? each.pid : []));
  const page = (words) => ({ url: rig.site.page(`<script>console.log('${words}')</script>`) });
  await start();
  await rig.agent.ok('browser_navigate', page('At first'));
  for (const part of ['chromium', 'worker']) {
    const pids = pidsOf(part);
    process.kill(pids[0], 'SIGKILL');
    await expect.poll(() => pidsOf(part).some((pid) => !pids.includes(pid))).toBe(true);
    const next = page(`After ${part}`);
    await expect.poll(async () => (await rig.agent.call('browser_navigate', next)).isError).toBe(false);
  }
  const messages = eventsIn(await stop()).flatMap(({ type, text }) => (type === 'console' ? text : []));
  expect([...new Set(messages)]).toEqual(['At first', 'After chromium', 'After worker']);
});
