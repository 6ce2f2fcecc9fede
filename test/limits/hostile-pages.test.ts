import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { startHub } from '../harness/hub.ts';
import { onceRecovered } from '../harness/recovery.ts';
import { startSite } from '../harness/site.ts';

const MEMORY_CAP_MB = 1200;
const MAX_TABS = 6;
const DOWNLOADS_PER_MINUTE = 10;
/** A flood moves some hundred megabytes, or thousands of requests, through the hub. */
const MAX_HUB_GROWTH_MB = 25;
const MAX_BLOCK_ENTRIES_PER_MINUTE = 21;

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');

/** The hub runs in this process. */
async function retainedMegabytes() {
  collectGarbage();
  await new Promise(setImmediate);
  collectGarbage();
  const { heapUsed, external } = process.memoryUsage();
  return (heapUsed + external) / 2 ** 20;
}

let site;
let forbidden;
let hub;
let neighbour;
let clicks = 0;
let attackers = 0;

async function neighbourWorks() {
  expect(await neighbour.ok('browser_click', { target: 'button' })).toContain(`Clicked ${++clicks} times`);
  expect((await hub.api('GET', '/readyz')).status).toBe(200);
}

beforeAll(async () => {
  const megabyte = Buffer.alloc(2 ** 20);
  site = await startSite({
    '/calm': '<h1>Calm</h1>',
    '/megabyte': (_request, response) => void response.writeHead(200, { 'cache-control': 'no-store' }).end(megabyte),
  });
  forbidden = await startSite();
  hub = await startHub({
    sites: [site],
    settings: {
      browser: { max_memory: `${MEMORY_CAP_MB}MB`, max_tabs_per_browser: MAX_TABS },
      limits: { downloads_per_minute: DOWNLOADS_PER_MINUTE },
    },
  });
  await hub.addUser('neighbour');
  neighbour = await hub.connect({ token: await hub.tokenFor('neighbour') });
  const counter = `<button onclick="out.textContent = 'Clicked ' + ++n + ' times'">Count</button><p id=out><script>n = 0</script>`;
  await neighbour.ok('browser_navigate', { url: site.page(counter) });
  await neighbourWorks();
});
afterAll(async () => {
  await hub?.close();
  await Promise.all([site?.close(), forbidden?.close()]);
});

/**
 * Has a page run `burst` again and again in a browser of its own, for `rounds` at least. Meanwhile the neighbour must
 * get its work done, and the hub must keep nothing of the flood. The page goes on until the test ends, or `calmDown`.
 */
async function flood(burst, { rounds }) {
  const agent = await hub.connect();
  const { browser_id } = (await agent.call('browser_control', { action: 'start', name: `hostile-${++attackers}` }))
    .json;
  onTestFinished(() => agent.ok('browser_control', { action: 'remove', browser_id }));
  let begin;
  const beginning = new Promise((resolve) => {
    begin = resolve;
  });
  let begun = 0;
  let order = 'go';
  let calm = false;
  const next = site.page(async (_request, response) => {
    await beginning;
    begun += 1;
    calm = order === 'stop';
    response.writeHead(200, { 'cache-control': 'no-store' }).end(order);
  });
  const url = site.page(`<h1>Hostile</h1><script type=module>
    const times = (count, act) => Promise.allSettled(Array.from({ length: count }, () => act(++n)));
    let n = 0;
    while (await (await fetch('${next}')).text() === 'go') { ${burst} }
  </script>`);
  await agent.ok('browser_navigate', { browser_id, url });
  const before = await retainedMegabytes();
  const entriesBefore = (await hub.journal({ browser_id })).length;

  begin();
  await expect.poll(() => begun).toBeGreaterThan(0);
  await neighbourWorks();
  await expect.poll(() => begun).toBeGreaterThanOrEqual(rounds);
  await neighbourWorks();
  await expect.poll(async () => (await retainedMegabytes()) - before).toBeLessThan(MAX_HUB_GROWTH_MB);

  const call = (name, args = {}) => agent.call(name, { browser_id, ...args });
  return {
    browser_id,
    call,
    /** A flooded browser may be too slow for any one call. */
    until: (name, args = {}) => onceRecovered(async () => (await call(name, args)).text, 120_000),
    /** What the page, and no call, has put in the journal. */
    entries: async () => (await hub.journal({ browser_id })).slice(entriesBefore).filter(({ kind }) => kind !== 'call'),
    async calmDown() {
      order = 'stop';
      await expect.poll(() => calm).toBe(true);
    },
  };
}

async function expectRecovery(page) {
  expect(await page.until('browser_navigate', { url: site.url('/calm') })).toContain('heading "Calm"');
}

test('console lines and errors: the last 1,000 are kept', async () => {
  const burst = `times(200, (n) => console.log('line', n, { n })); console.log('x'.repeat(2 ** 20)); reportError(new Error(n))`;
  const page = await flood(burst, { rounds: 15 });
  await page.calmDown();
  await expectRecovery(page);
  const log = await page.until('browser_console_messages', { all: true });
  expect(log).toMatch(/^1000 console messages.*no longer kept \(limits.log_entries\)/);
  expect(await page.entries()).toEqual([]);
});

test('a script that logs in an endless loop ends at most its own Chromium', async () => {
  const page = await flood(`for (;;) console.log('line', ++n)`, { rounds: 1 });
  await expectRecovery(page);
  expect((await page.entries()).filter(({ action }) => action !== 'browser.part_failed')).toEqual([]);
});

test('requests: none is journalled, and the last 1,000 are kept', async () => {
  const burst = `await Promise.all([times(100, (n) => fetch('/calm?' + n).then((r) => r.text())),
    times(10, (n) => fetch('/megabyte?' + n).then((r) => r.arrayBuffer()))])`;
  const page = await flood(burst, { rounds: 11 });
  await page.calmDown();
  expect(await page.until('browser_network_requests', { static: true })).toMatch(/^1000 requests.*limits.log_entries/);
  expect(await page.entries()).toEqual([]);
  await expectRecovery(page);
});

test('blocked requests to many different hosts: a few journal entries a minute, and none gets out', async () => {
  const startedAt = Date.now();
  const burst = `await times(50, (n) => fetch('http://host-' + n + '.localhost:${forbidden.port}/'))`;
  const page = await flood(burst, { rounds: 8 });
  await page.calmDown();
  const { length } = await page.entries();
  const minutes = Math.ceil((Date.now() - startedAt) / 60_000);
  expect(length).toBeGreaterThanOrEqual(MAX_BLOCK_ENTRIES_PER_MINUTE - 1);
  expect(length).toBeLessThanOrEqual(minutes * MAX_BLOCK_ENTRIES_PER_MINUTE);
  expect(forbidden.connections()).toBe(0);
  await expectRecovery(page);
});

test('popups: the tabs stop at their limit, and the reply names it', async () => {
  const page = await flood(
    `const popups = [open('/calm'), open('/calm'), open('/calm')];
    if (++n > 2) while (popups.some((popup) => !popup.closed)) await new Promise((go) => setTimeout(go, 20))`,
    { rounds: 6 },
  );
  await page.calmDown();
  expect(await page.until('browser_snapshot')).toContain('browser.max_tabs_per_browser');
  expect((await page.until('browser_tabs', { action: 'list' })).split('\n')).toHaveLength(MAX_TABS);
  expect(await page.entries()).toEqual([]);
  await expectRecovery(page);
});

test('endless dialogs: each is reported, and closing the tab ends them', async () => {
  const page = await flood(`for (;;) alert('Dialog ' + ++n + 'x'.repeat(2 ** 20))`, { rounds: 1 });
  for (let number = 1; number <= 10; number++) {
    await expect.poll(async () => (await page.call('browser_snapshot')).text).toContain(`Dialog ${number}x`);
    expect((await page.call('browser_handle_dialog', { accept: true })).text).toMatch(/^Accepted the alert/);
  }
  await expect.poll(async () => (await page.call('browser_snapshot')).text).toMatch(/dialog_open.*close the tab/s);
  expect(await page.call('browser_tabs', { action: 'close' })).toMatchObject({ isError: false });
  expect(await page.entries()).toEqual([]);
  await expectRecovery(page);
});

test('downloads: a limited number a minute are stored, one refusal is journalled, and no bytes stay behind', async () => {
  const startedAt = Date.now();
  const burst = `times(5, (n) => Object.assign(document.createElement('a'), { href: '/megabyte?' + n, download: 'same.bin' }).click());
    await new Promise((go) => setTimeout(go, 100))`;
  const page = await flood(burst, { rounds: 20 });
  await page.calmDown();
  const withAction = async (action) => (await page.entries()).filter((entry) => entry.action === action);
  await expect
    .poll(async () => (await withAction('download.finished')).length)
    .toBeGreaterThanOrEqual(DOWNLOADS_PER_MINUTE);
  await expect
    .poll(() => withAction('download.failed'))
    .toContainEqual(
      expect.objectContaining({
        outcome: 'resource_exhausted',
        summary: expect.stringContaining('limits.downloads_per_minute'),
      }),
    );
  const staged = () =>
    readdirSync(join(hub.dataDir, 'browsers', page.browser_id), { recursive: true }).filter((path) =>
      /outgoing\/./.test(path),
    );
  await expect.poll(staged).toEqual([]);
  const { length } = await page.entries();
  expect(length).toBeLessThanOrEqual(Math.ceil((Date.now() - startedAt) / 60_000) * (DOWNLOADS_PER_MINUTE + 1));
  expect(await page.until('browser_files', { action: 'list' })).toContain(`same (${DOWNLOADS_PER_MINUTE}).bin`);
  await expectRecovery(page);
});

test('a page that eats memory loses its tab, and nothing else', async () => {
  // It stops by itself just past the cap, so a cap that does not hold fails the test and spares the machine.
  const burst = `window.kept ??= []; if (kept.length * 100 <= ${MEMORY_CAP_MB}) kept.push(new Uint8Array(100 * 2 ** 20).fill(1))`;
  const page = await flood(burst, { rounds: 4 });
  await expect.poll(async () => (await page.call('browser_snapshot')).text).toContain('crashed');
  await neighbourWorks();
  await expectRecovery(page);
  expect(await page.entries()).toEqual([]);
});
