import { chromium } from 'playwright-core';
import puppeteer from 'puppeteer-core';
import { expect, onTestFinished, test, vi } from 'vitest';
import { MAX_LINK_LINE_BYTES } from '../../src/protocol/worker-link.ts';
import { fetchStored } from '../harness/files.ts';
import { startHub } from '../harness/hub.ts';
import { startCopyRig } from '../journeys/copies/copy-rig.ts';

const SIGN_IN = `async () => { document.cookie = 'user=ada'; localStorage.user = 'ada'; await keep('user', 'ada') }`;
const WHO = `async () => [document.cookie, localStorage.user, await kept('user')].join()`;
const ADA = 'user=ada,ada,ada';
const HOST = 'shop.localhost';

async function signedIn(settings = {}) {
  const rig = await startCopyRig(settings);
  onTestFinished(() => rig.close());
  await rig.runAt('default', HOST, SIGN_IN);
  return rig;
}

const stateOf = async (rig, name) => (await rig.control('get_state', { name })).state;

/** Keeps the next copy from being filled: its sandbox starts only when the returned function is called. */
function holdNextStart({ hub }) {
  const { runtime } = hub.services.browsers;
  const { start } = runtime;
  let release;
  const released = new Promise((resolve) => {
    release = resolve;
  });
  vi.spyOn(runtime, 'start').mockImplementationOnce((spec) => released.then(() => start(spec)));
  onTestFinished(release);
  return release;
}

/** Resolves once a copy of that name has a record. */
const begun = (rig, name) => expect.poll(rig.names).toContain(name);

test('of twelve copies at once, the ten that the quota has room for are made, each with a login of its own', async () => {
  const rig = await signedIn({ browser: { max_browsers: 11, headless_mode: true } });
  const replies = await Promise.all(
    Array.from({ length: 12 }, () => rig.hub.api('POST', '/api/browsers/default/copy', {})),
  );
  expect(replies.map(({ status }) => status).sort()).toEqual([...Array(10).fill(200), 429, 429]);
  expect(await rig.names()).toHaveLength(11);
  for (const { json } of replies.filter(({ status }) => status === 200)) {
    await expect.poll(() => stateOf(rig, json.id)).toBe('running');
    expect(await rig.runAt(json.id, HOST, WHO)).toBe(ADA);
    await rig.run(json.id, '() => localStorage.clear()');
  }
  expect(await rig.runAt('default', HOST, WHO)).toBe(ADA);
});

test('150 sites outlast a sleep, an export, a copy, and a copy of that copy', async () => {
  const rig = await signedIn({ limits: { call_timeout: '200s' } });
  const hosts = Array.from({ length: 149 }, (_, index) => `site${index}.localhost`);
  for (const host of hosts) {
    const page = `<script>localStorage.site = location.hostname; document.cookie = 'a=1'</script>`;
    await rig.open('default', host, new URL(rig.site.page(page)).pathname);
  }
  await rig.control('stop');
  const startedAt = performance.now();
  expect((await rig.copy({ name: 'first' })).copied).toEqual({ cookies: 150, origins: 150, warnings: [] });
  console.log(`A wake and a copy of 150 sites: ${Math.round(performance.now() - startedAt)} ms`);
  await rig.control('stop', { name: 'first' });
  await rig.copy({ from: 'first', name: 'second' });

  const exportedAt = performance.now();
  await rig.data('browser_storage_state', { browser_id: 'second', filename: 'all.json' });
  console.log(`An export of 150 sites: ${Math.round(performance.now() - exportedAt)} ms`);
  const { origins } = JSON.parse(await fetchStored(rig.agent, 'all.json', { browser_id: 'second' }));
  const stored = origins.flatMap(({ localStorage }) => localStorage.map(({ value }) => value));
  expect(stored.sort()).toEqual(['ada', ...hosts].sort());
});

test('values larger than a message of the link arrive whole, with a full localStorage and a frame of the same site', async () => {
  const rig = await signedIn();
  const frame = rig.site.page(`<script>localStorage.framed = 'yes'</script>`).replace('127.0.0.1', `id.${HOST}`);
  await rig.open('default', HOST, new URL(rig.site.page(`<iframe src="${frame}"></iframe>`)).pathname);
  await rig.runAt(
    'default',
    HOST,
    `async () => {
      const bytes = new Uint8Array(${MAX_LINK_LINE_BYTES * 1.25}).map((_, index) => index % 251);
      await keep('large', { blob: new Blob([bytes]), bytes, text: 'ä"\\u{1f600}'.repeat(2e6) });
      await inStore('many', 'rows', (store) => Array.from({ length: 20000 }, (_, n) => store.put({ n }, n)).at(-1));
      localStorage.large = 'é'.repeat(5e6);
    }`,
  );
  const summary = `async () => {
    const { blob, bytes, text } = await kept('large');
    const digest = async (part) => new Uint8Array(await crypto.subtle.digest('SHA-1', await new Blob([part]).arrayBuffer())).join();
    const digests = await Promise.all([blob, bytes, text, localStorage.large].map(digest));
    return [...digests, await inStore('many', 'rows', (store) => store.count())];
  }`;
  await rig.copy({ name: 'large' });
  await expect.poll(() => stateOf(rig, 'large')).toBe('running');
  expect(await rig.runAt('large', HOST, summary)).toEqual(await rig.run('default', summary));
  expect(await rig.runAt('large', `id.${HOST}`, '() => localStorage.framed')).toBe('yes');
});

test('an original whose page hangs, and keeps a database locked, is copied without that database', async () => {
  const rig = await signedIn();
  let waiting;
  rig.site.page((_request, response) => {
    waiting = response;
  }, '/hang-now');
  await rig.run(
    'default',
    `async () => {
      const db = await database('busy', 1, (made) => made.createObjectStore('rows'));
      const store = db.transaction('rows', 'readwrite').objectStore('rows');
      await done(store.put(1, 1));
      (function keepOpen() { store.get(1).onsuccess = keepOpen })();
      fetch('/hang-now').then(() => { navigator.sendBeacon('/hanging'); for (;;); });
    }`,
  );
  await expect.poll(() => waiting).toBeDefined();
  waiting.end();
  await expect.poll(() => rig.site.requests).toContain('POST /hanging');
  const { name, copied } = await rig.copy();
  expect(copied.warnings).toEqual([expect.stringContaining('1 IndexedDB database that could not be read')]);
  expect(await rig.runAt(name, HOST, WHO)).toBe(ADA);
});

test("a script's login is copied while CDP clients are connected, and they see no page come", async () => {
  const rig = await signedIn();
  const [address, headers] = [`${rig.hub.url.replace('http', 'ws')}/cdp`, { authorization: `Bearer ${rig.hub.token}` }];
  const [context] = (await chromium.connectOverCDP(address, { headers })).contexts();
  const page = await context.newPage();
  await page.goto(rig.originOf('mail.localhost'));
  await page.evaluate(`(${SIGN_IN})()`);
  const other = await puppeteer.connect({ browserWSEndpoint: address, headers });
  const seen = [];
  context.on('page', (opened) => seen.push(opened.url())).on('request', (request) => seen.push(request.url()));
  other.on('targetcreated', (target) => seen.push(target.url()));

  const { name } = await rig.copy();
  expect(await rig.runAt(name, 'mail.localhost', WHO)).toBe(ADA);
  expect(seen.filter((url) => !url.endsWith('/favicon.ico'))).toEqual([]);
});

test('a copy that outlasts its call goes on, and cannot be used until it is filled', async () => {
  const rig = await signedIn({ limits: { call_timeout: '12s' } });
  const release = holdNextStart(rig);
  const made = await rig.copy({ name: 'slow' });
  expect(made).toMatchObject({ state: 'starting', note: expect.stringContaining('goes on') });
  expect(await rig.agent.fails('browser_snapshot', { browser_id: 'slow' })).toContain('still being filled');
  expect((await rig.hub.api('POST', '/api/browsers/slow/start')).text).toContain('still being filled');
  release();
  await expect.poll(() => stateOf(rig, 'slow')).toBe('running');
  expect(await rig.runAt('slow', HOST, WHO)).toBe(ADA);
});

test('no browser is left by a copy that is cancelled, loses its original, meets a private takeover or does not fit', async () => {
  const rig = await signedIn({ browser: { max_profile_size: '200MB' } });
  const { browser_id: id } = await rig.control('get_state');
  // More than the hub reads ahead.
  await rig.run('default', `() => keep('large', new Blob([new Uint8Array(40e6)]))`);
  async function expectNothingLeft(sandboxes) {
    await expect.poll(rig.names).toEqual(['default']);
    expect(await rig.sandboxes()).toBe(sandboxes);
  }
  async function interrupted(interrupt) {
    const release = holdNextStart(rig);
    const refused = rig.refusal({ name: 'half' });
    await begun(rig, 'half');
    await interrupt();
    release();
    return refused;
  }

  const [release, cancelling] = [holdNextStart(rig), new AbortController()];
  const args = { action: 'start', from: 'default', name: 'half' };
  const cancelled = rig.agent.call('browser_control', args, { signal: cancelling.signal }).catch(() => {});
  await begun(rig, 'half');
  cancelling.abort();
  await cancelled;
  release();
  await expectNothingLeft(1);

  const takeOver = () => rig.person('POST', `/api/vnc-proxy/${id}/take-control`, { private: true });
  expect(await interrupted(takeOver)).toMatch(/human_in_control.*No copy was made/s);
  await rig.person('POST', `/api/vnc-proxy/${id}/hand-back`, {});
  await expectNothingLeft(1);

  rig.hub.services.settings.browser.max_profile_size = 50 * 1024 ** 2;
  await rig.run('default', `() => keep('more', new Blob([new Uint8Array(20e6)]))`);
  expect(await rig.refusal()).toMatch(/resource_exhausted.*does not fit into the copy/s);
  await expectNothingLeft(1);

  rig.hub.services.settings.browser.max_profile_size = 200 * 1024 ** 2;
  expect(await interrupted(() => rig.control('stop'))).toContain('No copy was made');
  await expectNothingLeft(0);
});

test('the next hub removes a copy whose hub died while filling it', async () => {
  const first = await startHub();
  const { browsers, accounts } = first.services;
  const caller = await accounts.localCaller();
  await browsers.create(caller, { name: 'half', persistent: true, options: {}, copyingUntil: Date.now() - 1 });
  await browsers.create(caller, { name: 'whole', persistent: true, options: {} });
  await first.close({ leaveRunning: true });
  const next = await startHub({ dataDir: first.dataDir });
  onTestFinished(() => next.close());
  await expect.poll(async () => (await next.api('GET', '/api/browsers')).json.items).toMatchObject([{ name: 'whole' }]);
});

test.for([0, 1])(
  'reports how long a copy takes compared with a new browser, with %i warm spares',
  async (warm_spares) => {
    const rig = await signedIn({ browser: { warm_spares } });
    for (const host of ['mail.localhost', 'bank.localhost']) await rig.runAt('default', host, SIGN_IN);
    const times = { new: [], copy: [] };
    for (let round = 0; round < 5; round++) {
      for (const kind of ['new', 'copy']) {
        const spares = () =>
          rig.hub.services.store.db.selectFrom('browsers').select('state').where('owner_id', 'is', null).execute();
        await expect.poll(spares).toEqual(Array(warm_spares).fill({ state: 'running' }));
        const startedAt = performance.now();
        const { name } = await rig.control('start', {
          persistent: false,
          from: kind === 'copy' ? 'default' : undefined,
        });
        times[kind].push(performance.now() - startedAt);
        expect(await rig.runAt(name, HOST, WHO)).toBe(kind === 'copy' ? ADA : ',,');
        await rig.removeCopies();
      }
    }
    const [fresh, copy] = Object.values(times).map((each) => Math.round(each.sort((a, b) => a - b)[2]));
    console.log(
      `${warm_spares} spares: new ${fresh} ms, copy of 3 sites ${copy} ms, ratio ${(copy / fresh).toFixed(2)}`,
    );
  },
);
