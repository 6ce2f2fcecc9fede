// Unchanged Playwright and Puppeteer on the CDP endpoint.
import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { buffer } from 'node:stream/consumers';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { PACKAGE_ROOT } from '../../../src/base/installation.ts';
import { fetchStored, sha256 } from '../../harness/files.ts';
import { runCommand } from '../../harness/run-command.ts';
import { setUpEndpoint } from './endpoint-rig.ts';

const REPORT = randomBytes(300_000);
const uploaded = [];

const rig = setUpEndpoint({
  '/sign-in'(_, response) {
    response.setHeader('set-cookie', 'user=ada; HttpOnly');
    return '<h1>Signed in</h1>';
  },
  '/me': ({ headers }) => `<title>${headers.cookie ?? 'nobody'}</title>`,
  '/form': `<input id=name><button onclick="out.textContent = 'Hello ' + document.querySelector('#name').value">Greet</button>
    <p id=out></p><a href=/me target=_blank>Popup</a> <a id=report href=/report>Report</a>
    <input type=file id=file onchange="fetch('/upload?' + files[0].name, { method: 'POST', body: files[0] })">`,
  '/report': (_, response) =>
    void response.writeHead(200, { 'content-disposition': 'attachment; filename="report.bin"' }).end(REPORT),
  async '/upload'(request, _, url) {
    uploaded.push(`${url.search.slice(1)} ${sha256(await buffer(request))}`);
    return '';
  },
});

const folder = mkdtempSync(join(tmpdir(), 'wheelhouse-test-'));
afterAll(() => rmSync(folder, { recursive: true, force: true }));

/** A file on the client's disk, which no sandbox sees, and what the site notes when it gets that file. */
function localFile(name) {
  const bytes = randomBytes(200_000);
  writeFileSync(join(folder, name), bytes);
  return { path: join(folder, name), noted: `${name} ${sha256(bytes)}` };
}

const remote = () => ({ WHEELHOUSE_URL: rig.hub.url, WHEELHOUSE_TOKEN: rig.hub.token });
const isOnline = () => rig.agent.ok('browser_evaluate', { function: '() => navigator.onLine' });
const crossSite = (path) => rig.site.url(path).replace('127.0.0.1', 'localhost');

test('Playwright wakes the browser, finds its logins, and works as on any Chromium', async () => {
  await rig.agent.ok('browser_navigate', { url: rig.site.url('/sign-in') });
  await rig.agent.ok('browser_control', { action: 'stop' });
  const { browser, context } = await rig.playwright();
  const page = await context.newPage();
  await page.goto(rig.site.url('/me'));
  expect(await page.title()).toBe('user=ada');

  await page.exposeFunction('double', (number) => number * 2);
  await page.route('**/mocked', (route) => route.fulfill({ body: 'from the script' }));
  await page.goto(rig.site.url('/form'));
  await page.fill('#name', 'Ada');
  await page.getByRole('button', { name: 'Greet' }).click();
  expect(await page.textContent('#out')).toBe('Hello Ada');
  expect(await page.evaluate('double(21)')).toBe(42);
  expect(await page.evaluate(() => fetch('/mocked').then((reply) => reply.text()))).toBe('from the script');
  page.once('dialog', (dialog) => dialog.accept('yes'));
  expect(await page.evaluate(() => prompt('Sure?'))).toBe('yes');
  expect(String((await page.screenshot()).subarray(1, 4))).toBe('PNG');
  expect(String((await page.pdf()).subarray(0, 4))).toBe('%PDF');
  const [popup] = await Promise.all([page.waitForEvent('popup'), page.click('text=Popup')]);
  await expect.poll(() => popup.title()).toBe('user=ada');
  await popup.close();
  await page.goto(rig.site.page(`<iframe src="${crossSite('/form')}"></iframe>`));
  await page.frameLocator('iframe').getByRole('button', { name: 'Greet' }).click();
  expect(await page.frameLocator('iframe').locator('#out').textContent()).toBe('Hello ');
  await page.close();

  const fresh = await browser.newContext({ viewport: { width: 500, height: 400 } });
  await (await fresh.newPage()).close();
  const stranger = await fresh.newPage();
  await stranger.goto(rig.site.url('/me?stranger'));
  expect([await stranger.title(), await stranger.evaluate('innerWidth')]).toEqual(['nobody', 500]);
  await browser.close();

  await expect.poll(() => rig.agent.ok('browser_tabs', { action: 'list' })).not.toContain('stranger');
  expect(await rig.agent.ok('browser_snapshot')).toContain('Signed in');
  await expect.poll(isOnline).toContain('true');
  expect(await rig.summaries('cdp.refused')).toEqual([]);
  const { id } = (await rig.hub.api('GET', '/api/browsers')).json.items[0];
  const { items } = (await rig.hub.api('GET', `/api/browsers/${id}/timeline`)).json;
  expect(items.filter(({ action }) => action === 'cdp.navigated').reverse()).toMatchObject(
    ['/me', '/form', '/me', /\/page-\d+/, '/me\\?stranger'].map((path) => ({
      summary: expect.stringMatching(new RegExp(`^A CDP client went to ${rig.site.origin}${path.source ?? path}$`)),
      credential_name: 'test',
    })),
  );
});

test('Puppeteer connects at the address that cdp-url prints, beside Playwright and an agent', async () => {
  const { stdout } = await runCommand(['cdp-url', '--browser', 'default'], remote());
  const [browser, { context }] = await Promise.all([rig.puppeteer(stdout.trim()), rig.playwright()]);
  const [page, other] = await Promise.all([browser.newPage(), context.newPage()]);
  await Promise.all([
    page.goto(rig.site.url('/form?puppeteer')),
    other.goto(rig.site.url('/form?playwright')),
    rig.agent.ok('browser_navigate', {
      url: rig.site.page(`<button onclick="textContent = confirm('Sure?')">Ask</button>`),
    }),
  ]);
  // Playwright would dismiss a dialog that it heard of.
  expect(await rig.agent.ok('browser_click', { target: 'button' })).toContain('Sure?');
  expect(await rig.agent.ok('browser_handle_dialog', { accept: true })).toContain('true');

  await page.exposeFunction('double', (number) => number * 2);
  await page.type('#name', 'Grace');
  await other.fill('#name', 'Edsger');
  await Promise.all([page.locator('::-p-aria(Greet)').click(), other.click('button')]);
  expect(await page.$eval('#out', (out) => out.textContent)).toBe('Hello Grace');
  expect(await other.textContent('#out')).toBe('Hello Edsger');
  expect(await page.evaluate('double(4)')).toBe(8);
  await page.goto(rig.site.url('/me'));
  expect(await page.title()).toBe('user=ada');
  const stranger = await (await browser.createBrowserContext()).newPage();
  await stranger.goto(rig.site.url('/me'));
  expect(await stranger.title()).toBe('nobody');

  // This sends Browser.close.
  await browser.close();
  expect(await other.textContent('#out')).toBe('Hello Edsger');
  expect(await rig.summaries('cdp.refused')).toEqual([]);
  await Promise.all(context.pages().map((each) => each.close()));
  expect(await rig.agent.ok('browser_navigate', { url: rig.site.url('/me') })).toContain('user=ada');
  expect(await rig.summaries('browser.reopened')).toEqual([]);
});

test('pages are online again after a client that took them offline', async () => {
  const { browser, context } = await rig.playwright();
  await context.setOffline(true);
  await expect.poll(isOnline).toContain('false');
  await browser.close();
  await expect.poll(isOnline).toContain('true');
});

test("files are uploaded and downloaded through the browser's file store", async () => {
  const [{ browser }, second] = await Promise.all([rig.playwright(), rig.puppeteer()]);
  const page = await browser.newPage();
  await page.goto(rig.site.url('/form'));
  const sent = localFile('sent.bin');
  await page.setInputFiles('#file', sent.path);
  await expect.poll(() => uploaded).toContain(sent.noted);
  const [download] = await Promise.all([page.waitForEvent('download'), page.click('#report')]);
  expect(await download.failure()).toBeNull();
  expect(sha256(await fetchStored(rig.agent, download.suggestedFilename()))).toBe(sha256(REPORT));

  const other = await second.newPage();
  await other.goto(rig.site.url('/form'));
  const named = localFile('named.bin');
  const input = await other.$('#file');
  await expect(input.uploadFile(named.path)).rejects.toThrow('wheelhouse files put');
  expect((await runCommand(['files', 'put', named.path], remote())).code).toBe(0);
  await input.uploadFile(named.path);
  await expect.poll(() => uploaded).toContain(named.noted);
  await other.close();
});

test('through cdp-bridge, a script can use paths on its own machine', async () => {
  const command = [join(PACKAGE_ROOT, 'bin/wheelhouse.js'), 'cdp-bridge'];
  const bridge = spawn(process.execPath, command, { env: remote(), stdio: ['ignore', 'pipe', 'inherit'] });
  onTestFinished(() => void bridge.kill('SIGKILL'));
  const [url] = await once(createInterface(bridge.stdout), 'line');
  await expect(rig.raw('', new URL('/guess', url).href)).rejects.toThrow('404');

  const page = await (await rig.playwright(url)).context.newPage();
  await page.goto(rig.site.url('/form'));
  const [download] = await Promise.all([page.waitForEvent('download'), page.click('#report')]);
  await download.saveAs(join(folder, 'saved.bin'));
  expect(sha256(readFileSync(join(folder, 'saved.bin')))).toBe(sha256(REPORT));

  const browser = await rig.puppeteer(url);
  await browser.defaultBrowserContext().setDownloadBehavior({ policy: 'allow', downloadPath: folder });
  const other = await browser.newPage();
  await other.goto(rig.site.url('/form'));
  const bridged = localFile('bridged.bin');
  await (await other.$('#file')).uploadFile(bridged.path);
  await expect.poll(() => uploaded).toContain(bridged.noted);
  await other.click('#report');
  await expect.poll(() => sha256(readFileSync(join(folder, 'report.bin')))).toBe(sha256(REPORT));

  bridge.kill('SIGINT');
  expect(await once(bridge, 'exit')).toEqual([0, null]);
});
