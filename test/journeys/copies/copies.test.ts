import { afterAll, afterEach, beforeAll, expect, onTestFinished, test } from 'vitest';
import { everythingStored } from '../../harness/accounts.ts';
import { runCommand } from '../../harness/run-command.ts';
import { launchChromium, openDashboard } from '../dashboard/person.ts';
import { startCopyRig } from './copy-rig.ts';

const PASSWORD = 'correct-horse-7731';
const SHOP = 'app.shop.localhost';

const rig = await startCopyRig({ browser: { max_browsers: 2 }, limits: { decision_wait: '1ms' } });
const { hub, site, agent, person, open, run, runAt, copy, refusal } = rig;
let originalId;

const cookiesOf = async (browser_id) => {
  const reply = await agent.call('execute_cdp_command', {
    browser_id,
    method: 'Storage.getCookies',
    target: 'browser',
  });
  return reply.json.result.cookies.sort((one, other) => one.name.localeCompare(other.name));
};

async function addRule(rule) {
  const reply = await person('POST', '/api/rules', { name: 'Mine', scope: 'browser', browser_id: originalId, ...rule });
  expect(reply.status, reply.text).toBe(200);
  const remove = () => person('DELETE', `/api/rules/${reply.json.id}`);
  onTestFinished(remove);
  return remove;
}

const STORE_EVERYTHING = `async () => {
  localStorage.setItem('token', 'local-token-1');
  localStorage.setItem('getItem', 'half a pair \\ud83d, a whole \\u{1f600}\\n');
  const bytes = new Uint8Array([0, 1, 2, 253, 254, 255]);
  const loop = { list: [undefined, NaN, -0, 2n ** 70n], sparse: Object.assign([], { 2: 'c', note: 'n' }) };
  loop.self = loop;
  await keep('all', {
    loop,
    blob: new Blob([bytes], { type: 'image/png' }),
    file: new File(['text'], 'a.txt', { type: 'text/plain', lastModified: 5 }),
    bytes,
    view: new Uint16Array(bytes.buffer, 2, 1),
    map: new Map([[new Date(7), new Set([/a+/gi])]]),
    error: new RangeError('far'),
    point: new DOMPoint(1, 2),
    odd: JSON.parse('{"__proto__": 1}'),
    key: await crypto.subtle.importKey('raw', bytes, { name: 'HMAC', hash: 'SHA-256' }, true, ['sign']),
  });
  await keep([new Date(1), bytes], 'under a compound key');
  await keep('sealed', await crypto.subtle.generateKey({ name: 'AES-GCM', length: 128 }, false, ['encrypt']));
  await keep('handle', await navigator.storage.getDirectory());
  const db = await database('orders', 7, (made) =>
    made.createObjectStore('orders', { keyPath: 'meta.id', autoIncrement: true }).createIndex('tags', 'tags', { multiEntry: true }));
  db.close();
  for (const tags of [['new', 'paid'], []]) await inStore('orders', 'orders', (store) => store.add({ tags }));
  await inStore('orders', 'orders', (store) => store.delete(2));
  await navigator.serviceWorker.register('/worker.js');
  await navigator.serviceWorker.ready;
}`;

const READ_EVERYTHING = `async () => {
  const { loop, blob, file, bytes, view, map, error, point, odd, key } = await kept('all');
  const [[date, [pattern]]] = map;
  return {
    token: localStorage.token,
    text: Storage.prototype.getItem.call(localStorage, 'getItem') === 'half a pair \\ud83d, a whole \\u{1f600}\\n',
    loop: [loop.self === loop, loop.list.map((each) => Object.is(each, -0) ? '-0' : typeof each + each), Object.keys(loop.sparse)],
    blob: [blob.type, ...new Uint8Array(await blob.arrayBuffer())],
    file: [file.name, file.type, file.lastModified, await file.text()],
    view: [view.constructor.name, view.buffer === bytes.buffer, ...view],
    others: [date.getTime(), String(pattern), error instanceof RangeError, error.message, point.y, Object.keys(odd)],
    key: [...new Uint8Array(await crypto.subtle.exportKey('raw', key))],
    compound: await kept([new Date(1), bytes]),
    paid: await inStore('orders', 'orders', (store) => store.index('tags').getAll('paid')),
    databases: (await indexedDB.databases()).map(({ name, version }) => name + version).sort(),
    nextOrder: await inStore('orders', 'orders', (store) => store.add({})),
  };
}`;

const EVERYTHING = {
  token: 'local-token-1',
  text: true,
  loop: [true, ['undefinedundefined', 'numberNaN', '-0', 'bigint1180591620717411303424'], ['2', 'note']],
  blob: ['image/png', 0, 1, 2, 253, 254, 255],
  file: ['a.txt', 'text/plain', 5, 'text'],
  view: ['Uint16Array', true, 0xfd02],
  others: [7, '/a+/gi', true, 'far', 2, ['__proto__']],
  key: [0, 1, 2, 253, 254, 255],
  compound: 'under a compound key',
  paid: [{ tags: ['new', 'paid'], meta: { id: 1 } }],
  databases: ['app1', 'orders7'],
  nextOrder: 3,
};

beforeAll(async () => {
  site.page((_, response) => {
    response.writeHead(200, { 'content-type': 'text/javascript' });
    response.end(`onfetch = (event) => event.respondWith(fetch(event.request))`);
  }, '/worker.js');
  site.page((_, response) => {
    response.setHeader('set-cookie', [
      'session=cookie-value-1; HttpOnly; SameSite=Strict',
      'parent=2; Domain=shop.localhost; Max-Age=9000',
      'chips=3; Secure; SameSite=None; Partitioned',
    ]);
    return 'Signed in';
  }, '/sign-in');
  await open('default', SHOP, '/sign-in');
  await runAt('default', SHOP, STORE_EVERYTHING);
  await runAt('default', '127.0.0.1', `() => { localStorage.bank = 'b'; document.cookie = 'bank=4' }`);
  originalId = (await rig.control('get_state')).browser_id;
});
afterEach(() => rig.removeCopies());
afterAll(() => rig.close());

test('a copy has every cookie and stored value, no site gets a request, and the original is unchanged', async () => {
  await run('default', '() => { window.mark = 7 }');
  const [before, cookies] = [await rig.control('get_state'), await cookiesOf('default')];
  expect(cookies).toMatchObject([{ name: 'bank' }, { partitionKey: {} }, { session: false }, { httpOnly: true }]);
  const heard = () => [site.requests.length, site.connections()];
  const heardBefore = heard();

  const made = await copy();
  expect(made).toMatchObject({ state: 'running', persistent: false, copied: { cookies: 4, origins: 2 } });
  expect(made.copied.warnings.sort()).toEqual([
    `Left out of ${rig.originOf(SHOP)}: 1 IndexedDB record with a non-extractable CryptoKey.`,
    `Left out of ${rig.originOf(SHOP)}: 1 IndexedDB record with a value that cannot be copied, such as a file handle.`,
  ]);
  expect(made.tabs).toMatchObject([{ url: 'about:blank' }]);
  expect(await cookiesOf(made.name)).toEqual(cookies);
  expect(heard()).toEqual(heardBefore);
  expect(await runAt(made.name, SHOP, READ_EVERYTHING)).toEqual(EVERYTHING);
  await run(made.name, `() => { localStorage.token = 'changed'; document.cookie = 'more=5' }`);

  expect((await rig.control('get_state')).tabs).toEqual(before.tabs);
  expect(await run('default', '() => window.mark')).toBe(7);
  expect(await cookiesOf('default')).toEqual(cookies);
  expect(await runAt('default', SHOP, READ_EVERYTHING)).toEqual(EVERYTHING);

  const entries = (await hub.journal()).filter(({ action }) => action === 'browser.copied');
  expect(entries.map(({ browser_id }) => browser_id)).toEqual([originalId, made.browser_id]);
  expect(entries[1].summary).toContain('Copied 4 cookies and the storage of 2 origins from default. Left out');
  expect((await everythingStored(hub.services.store)) + hub.log.join()).not.toMatch(/cookie-value-1|local-token-1/);

  // The quota is now full.
  expect(await refusal({ name: 'third' })).toMatch(/resource_exhausted.*browser\.max_browsers.*No copy was made/s);
  expect(await rig.names()).toEqual(['default', made.name]);
  expect(await rig.sandboxes()).toBe(2);
});

test('the command line copies named sites out of a sleeping browser', async () => {
  await rig.control('stop');
  const sites = `https://${SHOP}/account,nothing.example`;
  const args = ['browser', 'start', 'shop', '--from', 'default', '--sites', sites, '--data-dir', hub.dataDir];
  const { stdout, stderr } = await runCommand([...args, '--headless']);
  expect(stdout, stderr).toContain('is running, with 3 cookies and the storage of 1 origin.');
  expect(stdout).toContain('The original has no cookies or storage for nothing.example.');
  expect((await cookiesOf('shop')).map(({ name }) => name)).toEqual(['chips', 'parent', 'session']);
  expect(await runAt('shop', '127.0.0.1', '() => localStorage.length')).toBe(0);
  expect(await runAt('shop', SHOP, '() => localStorage.token')).toBe('local-token-1');
});

test("a copy keeps the original's rules, settings and masked secrets, but not an address that an admin allowed", async () => {
  await person('PUT', '/api/secrets/shop', { origins: [site.origin], password: PASSWORD });
  await open('default');
  await rig.data('browser_type', { target: '#password', text: '{{secret:shop}}' });
  await person('PATCH', `/api/browsers/${originalId}`, { options: { locale: 'de-DE' } });
  await person('POST', `/api/browsers/${originalId}/allowed-addresses`, { host: 'intranet.localhost', port: 8443 });
  onTestFinished(() => hub.services.browsers.setAllowedAddresses(originalId, []));
  // This also covers the address at which storage is read and written.
  const removeRule = await addRule({ action: 'request', requests: ['GET /'], decision: 'deny' });

  const { json: made, text } = await hub.api('POST', '/api/browsers/default/copy', { options: { headless: true } });
  expect(made, text).toMatchObject({ options: { locale: 'de-DE' }, allowed_addresses: [], copied: { origins: 2 } });
  expect(made.copied.warnings.at(-1)).toContain('not allowed for the copy');
  await removeRule();
  expect(await agent.ok('browser_navigate', { browser_id: made.id, url: site.url() })).toContain('"Mine" forbids it');
  const echo = await agent.ok('browser_navigate', { browser_id: made.id, url: site.page(`<p>Was ${PASSWORD}</p>`) });
  expect(echo).toContain('Was •••');
});

test("the original's rules, a narrow token, a private takeover and bad input each refuse a copy", async () => {
  const tokenWith = async (limits) => hub.connect({ token: await hub.tokenFor('owner', limits) });
  expect(await refusal({}, await tokenWith({ readOnly: true }))).toContain('read-only');
  expect(await refusal({}, await tokenWith({ browserId: originalId }))).toContain('bound to one browser');
  expect(await refusal({ name: 'default' })).toContain('already a browser named default');
  expect(await refusal({ from: 'nobody' })).toContain('not_found');
  expect(await refusal({ sites: [] })).toContain('Name at least one site');
  expect(await refusal({ sites: ['two words'] })).toContain("is not a site's address");
  expect(await refusal({ from: undefined, sites: [SHOP] })).toContain('`sites` with `from`');
  expect(await refusal({ action: 'remove' })).toContain('goes with the action');

  const removeRule = await addRule({ action: 'browser_control', words: ['copy'], decision: 'deny' });
  expect(await refusal({ name: 'other' })).toContain('forbids this');
  expect((await hub.api('POST', '/api/browsers/default/copy', {})).status).toBe(403);
  await removeRule();

  expect((await person('POST', `/api/vnc-proxy/${originalId}/take-control`, { private: true })).status).toBe(200);
  onTestFinished(() => person('POST', `/api/vnc-proxy/${originalId}/hand-back`, {}));
  expect(await refusal()).toContain('human_in_control');
  expect(await rig.names()).toEqual(['default']);
});

test('one click in the dashboard opens a copy, and says what it lacks', async () => {
  const chrome = await launchChromium();
  onTestFinished(() => chrome.close());
  const owner = await openDashboard(chrome, hub);
  await owner.page.goto(`/browsers/${originalId}`);
  await owner.choose('Actions for default', 'Copy some sites');
  await owner.field('Sites').fill('shop@example');
  await owner.confirm('Copy it');
  await owner.sees("is not a site's address");
  await owner.field('Sites').fill('127.0.0.1, nothing.example');
  await owner.confirm('Copy it');
  await owner.page.getByRole('dialog').waitFor({ state: 'hidden' });
  await owner.sees('Copied 1 cookie and the storage of 1 origin from default');
  await owner.sees('Copy the browser "default"');
  await rig.removeCopies();

  await owner.page.goto('/');
  await owner.choose('Actions for default', 'Copy');
  await owner.sees(/This is a copy of default.*non-extractable CryptoKey/);
  await owner.heading(/^default-copy-/).waitFor();
  expect(owner.problems).toEqual([]);
});
