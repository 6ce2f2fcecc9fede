// The CDP router on a real Chromium, and each assumption that the worker makes about Playwright's internals.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { overridePages } from '../../../src/worker/cdp/page-overrides.ts';
import { cdpPipe } from '../../../src/worker/cdp/pipe.ts';
import {
  contextIdOf,
  releaseRequest,
  sendDirectly,
  transportForPlaywright,
} from '../../../src/worker/cdp/playwright-internals.ts';
import { createRouter } from '../../../src/worker/cdp/router.ts';
import { NO_HIDDEN_PAGES } from '../../harness/chromium.ts';
import { startSite } from '../../harness/site.ts';

const UPGRADE = 'Playwright has changed inside: see src/worker/cdp/playwright-internals.ts';

const sent = [];
let site;
let profile;
let child;
let router;
let context;

beforeAll(async () => {
  site = await startSite({ '/': '<title>Home</title>' });
  profile = mkdtempSync(join(tmpdir(), 'wheelhouse-test-'));
  const flags = ['--headless', '--remote-debugging-pipe', `--user-data-dir=${profile}`, '--no-first-run'];
  const offline = ['--disable-background-networking', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'];
  const asRoot = process.getuid() === 0 ? ['--no-sandbox'] : [];
  child = spawn('chromium', [...flags, ...offline, ...asRoot, NO_HIDDEN_PAGES], {
    stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'],
  });
  const pipe = cdpPipe(child.stdio[3], child.stdio[4]);
  const write = pipe.send;
  pipe.send = (message) => write(sent[sent.push(message) - 1]);
  router = createRouter(pipe);
  overridePages(router, 'de-DE');
  [context] = (await chromium.connectOverCDP(transportForPlaywright(router))).contexts();
});
afterAll(async () => {
  const exited = once(child, 'exit');
  router.send(undefined, 'Browser.close').catch(() => undefined);
  await exited;
  rmSync(profile, { recursive: true, force: true, maxRetries: 10 });
  await site.close();
});

async function newPage() {
  const page = await context.newPage();
  await page.goto(site.url());
  return page;
}

test('extra CDP clients work beside the first, and do not disturb it', async () => {
  const own = await newPage();
  const connect = async () => chromium.connectOverCDP(await router.addClient());
  const guests = await Promise.all([connect(), connect()]);
  for (const [index, guest] of guests.entries()) {
    const page = await guest.contexts()[0].newPage();
    await page.goto(site.url());
    await page.evaluate((name) => localStorage.setItem(name, 'here'), `guest ${index}`);
  }
  await guests[0].close();
  expect(await guests[1].contexts()[0].pages().at(-1).title()).toBe('Home');
  await guests[1].close();
  await expect.poll(() => own.evaluate(() => Object.keys(localStorage).sort())).toEqual(['guest 0', 'guest 1']);
});

test("a client can neither use another's session nor receive its events", async () => {
  const page = await newPage();
  const { sessionId } = sent.findLast(({ method }) => method === 'Page.navigate');
  const guest = await router.addClient();
  const heard = [];
  guest.onmessage = (message) => heard.push(message);
  guest.send({ id: 1, sessionId, method: 'Runtime.evaluate', params: { expression: 'document.title = "Taken"' } });
  await page.evaluate(() => console.log('private'));
  guest.send({ id: 2, method: 'Browser.getVersion' });
  await expect.poll(() => heard).toMatchObject([{ id: 1, error: { code: -32001 } }, { id: 2 }]);
  expect(await page.title()).toBe('Home');
  guest.close();
});

test('no session is sent a large request body in full, whoever enables network events', async () => {
  const session = await sendDirectly(await context.newCDPSession(await newPage()));
  await session.send('Network.enable', { maxTotalBufferSize: 0 });
  expect(sent.findLast(({ method }) => method === 'Network.enable').params).toEqual({
    maxPostDataSize: 4 * 1024 ** 2,
    maxTotalBufferSize: 0,
  });
});

test("a page's overrides apply before its first script runs", async () => {
  const page = await context.newPage();
  await page.goto(site.page('<script>document.title = (1234.5).toLocaleString()</script>'));
  expect(await page.title()).toBe('1.234,5');
});

describe("Playwright's internals", () => {
  test('a session can send directly, and fails what is unanswered when its page closes', async () => {
    const page = await newPage();
    const session = await sendDirectly(await context.newCDPSession(page));
    expect(Object.hasOwn(session, 'send'), UPGRADE).toBe(true);
    expect((await session.send('Runtime.evaluate', { expression: '6 * 7' })).result.value).toBe(42);
    await expect(session.send('No.such')).rejects.toThrow('Protocol error (No.such)');
    const never = session.send('Runtime.evaluate', { expression: 'new Promise(() => {})', awaitPromise: true });
    await Promise.all([expect(never).rejects.toThrow(/closed/), page.close()]);
    await expect(session.send('Runtime.enable')).rejects.toThrow(/closed/);
  });

  test('an event is delivered before the reply that follows it', async () => {
    const session = await sendDirectly(await context.newCDPSession(await newPage()));
    const order = [];
    session.on('Runtime.executionContextCreated', () => order.push('event'));
    await session.send('Runtime.enable').then(() => order.push('reply'));
    expect([order[0], order.at(-1)], UPGRADE).toEqual(['event', 'reply']);
  });

  test('Playwright enables and disables network events with the commands that the router rewrites', async () => {
    await newPage();
    expect(sent.findLast(({ method }) => method === 'Network.enable')?.params.maxPostDataSize, UPGRADE).toBe(
      4 * 1024 ** 2,
    );
    await context.setOffline(true);
    sent.length = 0;
    await context.setOffline(false);
    expect(
      sent.map(({ method }) => method),
      UPGRADE,
    ).toContain('Network.overrideNetworkState');
  });

  test("a context's id can be read", async () => {
    const made = await context.browser().newContext();
    expect((await router.send(undefined, 'Target.getBrowserContexts')).browserContextIds, UPGRADE).toEqual([
      contextIdOf(made),
    ]);
    await made.close();
  });

  test('a request can be released', async () => {
    const request = (await (await context.newPage()).goto(site.url())).request();
    expect((await request.response()).status()).toBe(200);
    releaseRequest(request);
    await expect.poll(() => request.response().catch(String), { message: UPGRADE }).toMatch(/collected|closed/);
  });
});
