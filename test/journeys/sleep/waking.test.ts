import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test, vi } from 'vitest';
import { FORM, setUpBank } from './bank.ts';

const bank = setUpBank();
const ok = (tool, args = {}) => bank.agent.ok(tool, args);

async function fillIn(tab, payee = 'Ada') {
  const fields = [
    { target: '[name=payee]', value: payee },
    { target: '[name=note]', value: 'Rent\nMay' },
    { target: '[name=speed]', value: 'fast' },
    { target: '[name=agree]', value: 'true' },
  ];
  await ok('browser_fill_form', { fields, ...tab });
}
const sentBy = (payee) => `payee=${payee}&note=Rent%0D%0AMay&speed=fast&agree=on`;

describe('after a sleep', () => {
  const tabs = {};
  let requestsBefore;

  const APP = `<title>App</title><p id="seen"></p><div id="late"></div><div style="height: 3000px"></div>
    <table><tr><td>Apples<td><input name="qty"><tr><td>Pears<td><input name="qty"></table>
    <div id="editor" contenteditable aria-label="Letter"></div><div id="host"></div>
    <script>
      // Later than a load is waited for.
      const addFrame = () => document.body.insertAdjacentHTML('beforeend', '<iframe src="http://localhost:PORT/form"></iframe>');
      if (sessionStorage.step) setTimeout(addFrame, 900);
      else addFrame();
      seen.textContent = 'Step ' + sessionStorage.step;
      host.attachShadow({ mode: 'open' }).innerHTML = '<input aria-label="Inner">';
      if (sessionStorage.step) document.querySelector('tbody').prepend(document.querySelector('tr:last-child'));
      setTimeout(() => {
        late.innerHTML = '<select aria-label="Country"><option>none<option>NZ</select>';
        late.firstChild.onchange = async () => {
          await fetch('/home');
          late.insertAdjacentHTML('beforeend', '<input aria-label="Region" oninput="window.region = this.value">');
        };
      }, 50);
    </script>`;

  beforeAll(async () => {
    await bank.openTab('/home?transfer=100');

    tabs.form = await bank.openTab('/form');
    await fillIn(tabs.form);

    tabs.app = await bank.openTab(APP.replace('PORT', bank.site.port));
    await ok('browser_sessionstorage_set', { key: 'step', value: '3' });
    await ok('browser_select_option', { target: '[aria-label=Country]', values: ['NZ'] });
    for (const [target, text] of [
      ['[aria-label=Region]', 'Otago'],
      ['tr:first-child input', '7'],
      ['#editor', 'Dear Ada'],
      ['[aria-label=Inner]', 'In a shadow'],
      ['[name=payee]', 'In a frame'],
    ]) {
      await ok('browser_type', { target, text });
    }
    await ok('browser_resize', { width: 700, height: 500 });
    await ok('browser_emulate_media', { colorScheme: 'dark' });
    await ok('browser_scroll', { direction: 'top' });
    await ok('browser_scroll', { direction: 'down', amount: 900 });
    await ok('browser_route', { pattern: '**/mocked', body: 'From the route' });

    tabs.password = await bank.openTab(
      FORM.replace('<button>', '<label>PIN <input type="password" name="pin"></label><button>'),
    );
    await fillIn(tabs.password);
    await ok('browser_type', { target: '[name=pin]', text: 'correct horse' });

    tabs.cart = await bank.openTab('<button onclick="cart.push(1)">Add</button><script>const cart = []</script>');
    await ok('browser_click', { target: 'button' });

    tabs.autosave = await bank.openTab(
      `<input aria-label="Title" onchange="fetch('/home?saved', { method: 'POST' })">`,
    );
    await ok('browser_type', { target: 'input', text: 'Draft' });
    await ok('browser_press_key', { key: 'Tab' });

    tabs.receipt = await bank.openTab('/form');
    await ok('browser_click', { target: 'button' });

    tabs.redirected = await bank.openTab(
      '<form method="post" action="/redirect?to=/home?after"><button>Send</button></form>',
    );
    await ok('browser_click', { target: 'button' });

    await ok('browser_tabs', { action: 'new', url: bank.site.url('/home'), isolatedContext: 'guest' });

    await bank.sleep();
    requestsBefore = bank.site.requests.length;
  }, 120_000);

  test('waking requests nothing, and lists the tabs as they were', async () => {
    const list = await ok('browser_tabs', { action: 'list' });
    expect(list).toContain(`${bank.site.url('/form')} "Transfer"`);
    expect(list).toContain('/home?transfer=100');
    expect(bank.site.requests.slice(requestsBefore)).toEqual([]);
  });

  test('a click on a fully restored form submits all of it, and loads no other tab', async () => {
    const reply = await ok('browser_click', { target: 'button', ...tabs.form });
    expect(reply).toMatch(/was reloaded after the browser slept.* Put back: 4 fields\./);
    expect(reply).toMatch(/the isolated tabs are gone: t\d+/);
    expect(bank.posts.at(-1)).toBe(sentBy('Ada'));
    expect(bank.count('GET /home?transfer=100')).toBe(1);
  });

  test('an app gets back its storage, fields, scroll position, viewport, emulation and routes', async () => {
    const reply = await ok('browser_snapshot', tabs.app);
    expect(reply).toContain('Put back: 6 fields, the scroll position, sessionStorage.');
    expect(reply).not.toContain('Could not be kept');
    expect(await ok('browser_find', { text: 'In a frame', ...tabs.app })).toContain('Payee');
    const state = `[seen.textContent, region, editor.innerText, host.shadowRoot.firstChild.value, scrollY, innerWidth,
      matchMedia('(prefers-color-scheme: dark)').matches,
      [...document.querySelectorAll('tr')].map((row) => row.cells[0].textContent + row.querySelector('input').value)]`;
    expect(await bank.value(state, tabs.app)).toEqual([
      'Step 3',
      'Otago',
      'Dear Ada',
      'In a shadow',
      900,
      700,
      true,
      ['Pears', 'Apples7'],
    ]);
    expect(await bank.value("fetch('/mocked').then((answer) => answer.text())", tabs.app)).toBe('From the route');
  });

  test('sessionStorage is restored only once', async () => {
    await ok('browser_sessionstorage_clear', tabs.app);
    expect(await ok('manage_tab', { action: 'refresh', ...tabs.app })).toContain('Step undefined');
  });

  test('a first action on a form that lost its password does not run, and shows the page', async () => {
    const posts = bank.posts.length;
    const reply = await bank.agent.fails('browser_click', { target: 'button', ...tabs.password });
    expect(reply).toContain('Nothing was done');
    expect(reply).toContain('Could not be kept: textbox "PIN".');
    expect(reply).toMatch(/textbox "Payee".*Ada/);
    expect(bank.posts).toHaveLength(posts);
    await ok('browser_click', { target: 'button', ...tabs.password });
    expect(bank.posts.at(-1)).toBe(`${sentBy('Ada')}&pin=`);
  });

  test('state that only a script held counts as lost, until a reply has said so', async () => {
    await ok('browser_sessionstorage_list', tabs.cart);
    expect(await bank.agent.fails('browser_click', { target: 'button', ...tabs.cart })).toContain(
      'what earlier clicks',
    );
  });

  test('refilling a field does not repeat the request that it triggered', async () => {
    expect(await ok('browser_snapshot', tabs.autosave)).toMatch(/was not sent again[\s\S]*Draft/);
    expect(bank.count('POST /home?saved')).toBe(1);
  });

  test("a form's response is not requested again, but the page that a form redirected to is", async () => {
    const before = bank.site.requests.length;
    expect(await ok('browser_snapshot', tabs.receipt)).toContain('was not reloaded. It is the answer to a form');
    expect(await bank.agent.fails('manage_tab', { action: 'refresh', ...tabs.receipt })).toContain('was not kept');
    expect(bank.site.requests.slice(before)).toEqual([]);
    expect(await ok('browser_snapshot', tabs.redirected)).toContain('heading "Home"');
  });
});

describe('a page that came from an approved action', () => {
  const WAYS = {
    link: '<a href="/paid?link">Pay</a>',
    redirect: '<a href="/redirect?to=/paid?redirect">Pay</a>',
    form: '<form method="post" action="/redirect?to=/paid?form"><button>Pay</button></form>',
    script: `<button onclick="location = '/paid?script'">Pay</button>`,
    refresh: '<a href="/interstitial">Pay</a>',
    popup: '<a href="/paid?popup" target="_blank">Pay</a>',
    opened: `<button onclick="const tab = open(); setTimeout(() => (tab.location = '/paid?opened'), 50)">Pay</button>`,
    confirmed: `<a href="/paid?confirmed" onclick="return confirm('Sure?')">Pay</a>`,
    pushed: `<button onclick="history.pushState(null, '', '/paid?pushed'); fetch('/paid?pushed')">Pay</button>`,
  };
  const counts = () => Object.keys(WAYS).map((way) => `${way} ${bank.count(`GET /paid?${way}`)}`);
  const ONCE = Object.keys(WAYS).map((way) => `${way} 1`);
  const listed = async () => JSON.parse(await ok('manage_tab', { action: 'list' })).tabs;

  beforeAll(async () => {
    await ok('browser_close');
    bank.site.page('<meta http-equiv="refresh" content="0; url=/paid?refresh">', '/interstitial');
    for (const [way, html] of Object.entries(WAYS)) {
      await bank.approved('browser_click', { target: 'text=Pay', ...(await bank.openTab(html)) });
      if (way === 'confirmed') await ok('browser_handle_dialog', { accept: true });
    }
    await bank.openTab('<form method="post" action="/send?popup" target="_blank"><button>Send</button></form>');
    await ok('browser_click', { target: 'button' });
    await vi.waitFor(() => expect(counts()).toEqual(ONCE), 30_000);
  }, 120_000);

  test.each(['chromium', 'sleep'])('is not requested again after %s', async (event) => {
    await (event === 'sleep' ? bank.sleep() : bank.kill(event));
    const results = (await listed()).filter(({ url }) => /\/paid|\/send/.test(url));
    expect(results).toHaveLength(Object.keys(WAYS).length + 1);
    for (const { tab_id, url } of results)
      expect(await ok('browser_snapshot', { tab_id }), url).toContain('was not reloaded');
    expect(counts()).toEqual(ONCE);
    expect(bank.site.requests.filter((request) => request.endsWith('/send?popup'))).toHaveLength(1);
  });

  test('is reloaded on request only with a new approval', async () => {
    const { tab_id } = (await listed()).find(({ url }) => url.endsWith('?link'));
    expect(await bank.approved('manage_tab', { action: 'refresh', tab_id })).toContain('was sent again: GET');
    expect(bank.count('GET /paid?link')).toBe(2);
    await bank.held('browser_navigate', { url: bank.site.url('/paid?link'), tab_id });
    await ok('browser_close');
  });
});

test.each(['chromium', 'worker'])('a form survives a kill of the %s just after it was filled in', async (part) => {
  await fillIn(await bank.openTab('/form'), part);
  await bank.kill(part);
  expect(await ok('browser_click', { target: 'button' })).toContain('Put back: 4 fields');
  expect(bank.posts.at(-1)).toBe(sentBy(part));
});

describe('a form whose last input could not be saved', () => {
  // A page that shows a dialog does not tell its state, and neither does one that is too busy before a crash.
  const WARNS = FORM.replace('name="payee"', `name="payee" oninput="event.isTrusted && alert('Check the name')"`);
  const end = (event) => (event === 'sleep' ? bank.sleep() : bank.kill(event));

  async function typePayee() {
    await bank.openTab(WARNS);
    expect(await ok('browser_type', { target: '[name=payee]', text: 'A' })).toContain('Check the name');
  }

  test.each(['chromium', 'worker', 'sleep'])('is not sent without it after %s', async (event) => {
    await typePayee();
    await end(event);
    const posts = bank.posts.length;
    expect(await bank.agent.fails('browser_click', { target: 'button' })).toMatch(
      /Nothing was done[\s\S]*Could not be kept: anything that the last action had entered/,
    );
    expect(bank.posts).toHaveLength(posts);
  });

  test('is whole again once the page has answered', async () => {
    await typePayee();
    await ok('browser_handle_dialog', { accept: true });
    await bank.sleep();
    await ok('browser_click', { target: 'button' });
    expect(bank.posts.at(-1)).toBe('payee=A&note=&speed=slow');
  });
});

test("a form and a viewport survive their tab's crash, and the page is requested only when asked for", async () => {
  await fillIn(await bank.openTab('/form?crash'), 'Tab');
  await ok('browser_resize', { width: 640, height: 480 });
  expect(await bank.agent.fails('execute_cdp_command', { domain: 'Page', method: 'crash' })).toContain('crashed');
  expect(await ok('browser_snapshot')).toContain('was not reloaded. It crashed');
  expect(bank.count('GET /form?crash')).toBe(1);
  expect(await ok('browser_navigate', { url: bank.site.url('/form?crash') })).toContain('Put back: 4 fields');
  expect(await bank.value('[innerWidth, document.forms[0].payee.value]')).toEqual([640, 'Tab']);
});

test('an offline browser wakes offline, and keeps a form until its page can load', async () => {
  await fillIn(await bank.openTab('/form?offline'), 'Offline');
  await ok('browser_network_state_set', { state: 'offline' });
  await bank.sleep();
  expect(await ok('browser_snapshot')).toMatch(
    /still offline[\s\S]*could not be reloaded \(net::ERR_INTERNET_DISCONNECTED/,
  );
  await ok('browser_network_state_set', { state: 'online' });
  await ok('manage_tab', { action: 'refresh' });
  await ok('browser_click', { target: 'button' });
  expect(bank.posts.at(-1)).toBe(sentBy('Offline'));
});

test('the list of tabs that version 0.1.0 saved still opens', async () => {
  const { browser_id } = JSON.parse(await bank.sleep());
  const profile = join(bank.hub.dataDir, 'browsers', browser_id, 'profile');
  for (const name of readdirSync(profile).filter((each) => each.endsWith('.sealed'))) rmSync(join(profile, name));
  const tabs = [{ id: 't4', url: bank.site.url('/home?old'), owner: 'someone' }];
  writeFileSync(
    join(profile, 'wheelhouse-tabs.json'),
    JSON.stringify({ nextNumber: 5, tabs, seats: [['someone', 't4']] }),
  );
  expect(await ok('browser_snapshot')).toMatch(/home\?old "Home" \[tab t4\]/);
});
