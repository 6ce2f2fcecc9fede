import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { fetchStored, fileIdIn } from '../../harness/files.ts';
import { startHub } from '../../harness/hub.ts';
import { startMembersSite } from '../../harness/members-site.ts';

let site;
let hub;
let agent;

beforeAll(async () => {
  site = await startMembersSite();
  hub = await startHub({ sites: [site] });
  agent = await hub.connect({ tools: 'core,storage' });
});

afterAll(async () => {
  await hub.close();
  await site.close();
});

const evaluate = (code) => agent.ok('browser_evaluate', { function: `() => ${code}` });
const elsewhere = () => site.page('<p>Elsewhere').replace('127.0.0.1', 'localhost');

test('cookies and storage cannot be set on a blank tab, which has no site', async () => {
  expect(await agent.fails('browser_cookie_set', { name: 'a', value: '1' })).toContain('Give `domain`');
  expect(await agent.fails('browser_localstorage_list')).toContain('Open the site first');
});

test('cookies are set, read and deleted one by one, and a refused one is an error', async () => {
  await agent.ok('browser_navigate', { url: site.page('<p>Cookies') });
  await agent.ok('browser_cookie_set', { name: 'theme', value: 'dark-value' });
  await agent.ok('browser_cookie_set', {
    name: 'theme',
    value: 'other',
    domain: 'localhost',
    path: '/x',
    httpOnly: true,
  });
  expect(await evaluate('document.cookie')).toContain('"theme=dark-value"');
  expect(await agent.ok('browser_cookie_list', { domain: 'localhost' })).toMatch(/^1 cookie.*Path=\/x; HttpOnly/s);
  for (const cookie of [{ value: 'a;b' }, { name: '__Host-a' }, { expires: 5 }, { sameSite: 'None' }]) {
    expect(await agent.fails('browser_cookie_set', { name: 'a', value: '1', ...cookie })).toContain(
      'refused this cookie',
    );
  }
  await agent.ok('browser_cookie_delete', { name: 'theme', domain: 'localhost' });
  expect((await agent.ok('browser_cookie_get', { name: 'theme' })).match(/theme=[\w-]+/g)).toEqual([
    'theme=dark-value',
  ]);
  expect(await agent.fails('browser_cookie_delete', { name: 'none' })).toContain('not_found');
  expect(await agent.ok('browser_cookie_clear')).toBe('Deleted 1 cookie.');
  expect(await agent.fails('browser_cookie_get', { name: 'theme' })).toContain('not_found');
  expect(JSON.stringify(await hub.journal())).not.toContain('dark-value');
});

test.each(['localStorage', 'sessionStorage'])('%s is read and written as the page sees it', async (area) => {
  const tool = (action) => `browser_${area.toLowerCase()}_${action}`;
  await evaluate(`${area}.setItem('long', 'x'.repeat(500))`);
  await agent.ok(tool('set'), { key: 'ключ', value: 'item "value" 🙂' });
  expect(await evaluate(`${area}['ключ'] === 'item "value" 🙂'`)).toContain('true');
  expect(await agent.ok(tool('list'))).toMatch(/^2 items.*… \(500 characters\)/s);
  expect(await agent.ok(tool('get'), { key: 'long' })).toContain('x'.repeat(500));
  await agent.ok(tool('delete'), { key: 'long' });
  expect(await agent.fails(tool('get'), { key: 'long' })).toContain('not_found');
  expect(await agent.fails(tool('set'), { key: 'huge', value: 'x'.repeat(5.3e6) })).toContain('did not take');
  expect(await agent.ok(tool('clear'))).toContain('Deleted 1 item');
  expect(await evaluate(`'length ' + ${area}.length`)).toContain('length 0');
  expect(JSON.stringify(await hub.journal())).not.toContain('🙂"');
});

test('a login moves to another browser, also from a site last seen before a sleep', async () => {
  await site.signIn(agent, 'ada');
  await agent.ok('browser_navigate', { url: elsewhere() });
  await agent.ok('browser_control', { action: 'stop' });
  const requests = site.requests.filter((line) => line === 'GET /').length;
  const saved = await agent.ok('browser_storage_state', { filename: 'ada.json' });
  expect(saved).toContain('1 cookie and the storage of 1 origin');
  expect(site.requests.filter((line) => line === 'GET /')).toHaveLength(requests);
  expect(await agent.ok('browser_tabs', { action: 'list' })).toMatch(/^[^\n]*localhost[^\n]*$/);

  await agent.ok('browser_control', { action: 'start', name: 'second', headless: true });
  const where = { browser_id: 'second' };
  await agent.ok('browser_set_storage_state', { filename: fileIdIn(saved), ...where });
  expect(await agent.ok('browser_navigate', { url: site.url(), ...where })).toContain('Signed in as ada');
  await agent.ok('browser_wait_for', { text: 'Stored: local-ada, indexed-ada', ...where });
});

test('a state saved on Windows replaces the login of an open page; a bad one changes nothing', async () => {
  const where = { browser_id: 'second' };
  const state = JSON.parse(String(await fetchStored(agent, 'ada.json')).replaceAll('ada', 'bob'));
  state.cookies.push({ name: 'stale', value: '1', domain: '127.0.0.1', expires: 1000 });
  const put = (content) => agent.ok('browser_files', { action: 'put', name: 'state.json', content, ...where });

  await put('{"name": "some other file"}');
  expect(await agent.fails('browser_set_storage_state', { filename: 'state.json', ...where })).toContain(
    'Nothing was changed',
  );
  expect(await agent.ok('browser_cookie_list', where)).toContain('user=ada');

  await put(`\ufeff${JSON.stringify(state, null, 2).replaceAll('\n', '\r\n')}`);
  expect(await agent.ok('browser_set_storage_state', { filename: 'state.json', ...where })).toContain(
    'expired or invalid: "stale"',
  );
  expect(await agent.ok('browser_navigate', { url: site.url(), ...where })).toContain('Signed in as bob');
  await agent.ok('browser_wait_for', { text: 'Stored: local-bob, indexed-bob', ...where });
});

describe('an import', () => {
  const cookie = (name, more) => ({ name, value: 'imported', domain: '127.0.0.1', ...more });
  const stored = (items) => [{ origin: site.url(), localStorage: items }];

  async function importing(state, args = {}) {
    await agent.ok('browser_files', { action: 'put', name: 'import.json', content: JSON.stringify(state) });
    return agent.call('browser_set_storage_state', { filename: 'import.json', ...args });
  }

  /** From an export, which so must still know of every site too. */
  async function held() {
    await agent.ok('browser_storage_state', { filename: 'held.json' });
    const { cookies, origins } = JSON.parse(String(await fetchStored(agent, 'held.json')));
    const items = origins.flatMap(({ origin, localStorage, indexedDB }) =>
      [...localStorage, ...indexedDB].map(({ name }) => `${new URL(origin).hostname} stores ${name}`),
    );
    return [...cookies.map(({ domain, name }) => `${domain} cookie ${name}`), ...items].sort();
  }

  const oldOf = (host) => [`${host} cookie old`, `${host} stores database`, `${host} stores old`];

  beforeAll(async () => {
    await importing({ cookies: [], origins: [] }, { replace: true });
    const page = site.page('<p>Signed in');
    for (const url of [page.replace('127.0.0.1', 'localhost'), page]) {
      await agent.ok('browser_navigate', { url });
      await evaluate(`new Promise((done) => {
        document.cookie = 'old=1';
        localStorage.old = 1;
        indexedDB.open('database').onsuccess = () => done();
      })`);
    }
  });

  test.each([
    ['one expired cookie', { cookies: [cookie('old', { expires: 1000 })] }, {}],
    ['the same with `replace`', { cookies: [cookie('old', { expires: 1000 })] }, { replace: true }],
    ['a cookie that Chromium refuses', { cookies: [cookie('__Host-a')], origins: [{ origin: 'SITE' }] }, {}],
    ['nothing', { cookies: [], origins: [] }, {}],
    ['a broken database', { cookies: [cookie('a')], origins: [{ origin: 'SITE', indexedDB: [{ version: -1 }] }] }, {}],
  ])('of %s changes nothing', async (_, state, args) => {
    const reply = await importing(JSON.parse(JSON.stringify(state).replace('SITE', site.url())), args);
    expect(reply.text).toMatch(/^Error invalid_argument.*Nothing was changed/s);
    expect(await held()).toEqual([...oldOf('127.0.0.1'), ...oldOf('localhost')]);
  });

  test('replaces only its own sites', async () => {
    const expiredElsewhere = cookie('old', { domain: 'localhost', expires: 1000 });
    await importing({ cookies: [cookie('new'), expiredElsewhere], origins: stored([{ name: 'new', value: '1' }]) });
    expect(await held()).toEqual(['127.0.0.1 cookie new', '127.0.0.1 stores new', ...oldOf('localhost')]);
  });

  test("takes Firefox's and Chrome's exports, and the cookies.txt that curl writes", async () => {
    const partitionKey = { topLevelSite: 'https://top.example', hasCrossSiteAncestor: true };
    const exported = [
      cookie('firefox', { partitionKey: null, sameSite: 'no_restriction', secure: false }),
      cookie('chrome', { partitionKey, sameSite: 'no_restriction', secure: true }),
    ];
    expect((await importing(exported)).text).toMatch(/^Imported 2 cookies/);

    const content = '# Netscape HTTP Cookie File\n\n#HttpOnly_127.0.0.1\tFALSE\t/\tFALSE\t0\tcurl\t1\n';
    await agent.ok('browser_files', { action: 'put', name: 'cookies.txt', content });
    await agent.ok('browser_set_storage_state', { filename: 'cookies.txt' });
    const echo = site.page((request) => `<p>Sent ${request.headers.cookie}.`);
    expect(await agent.ok('browser_navigate', { url: echo })).toContain('Sent curl=1.');
  });

  test('with `replace` clears every site first', async () => {
    await importing({ cookies: [cookie('only')] }, { replace: true });
    expect(await held()).toEqual(['127.0.0.1 cookie only']);
  });
});
