import { afterAll, beforeAll, expect, test } from 'vitest';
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

test('a blank tab has no site for a cookie or an item', async () => {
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
