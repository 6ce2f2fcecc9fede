import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { refOf } from '../../harness/agent.ts';
import { startHub } from '../../harness/hub.ts';
import { launchChromium, openDashboard, PHONE, screenOf } from './person.ts';
import { LOGIN, startShop } from './shop.ts';

const DASHBOARD_PASSWORD = 'a long enough password';

const [shop, chrome] = await Promise.all([startShop(), launchChromium()]);
const hub = await startHub({
  sites: [shop],
  settings: {
    limits: { decision_wait: '200ms' },
    policy: [
      { tool: 'browser_click', target: '/^pay/i', decision: 'ask' },
      { toolset: 'ops', decision: 'ask' },
      { tool: ['browser_evaluate', 'browser_localstorage_set'], host: 'localhost', decision: 'ask' },
    ],
  },
});
const desk = await openDashboard(chrome, hub, { permissions: ['notifications'] });
afterAll(() => Promise.all([chrome.close(), hub.close(), shop.close()]));

const client = await hub.connect({ token: await hub.tokenFor('owner', { name: 'Buyer' }) });
const replies = [];
async function call(name, args = {}) {
  const { text } = await client.call(name, args);
  replies.push(text);
  return text;
}

const requestIn = (reply) => /\/requests\/(\w+)/.exec(reply)[1];

/** As an agent is told to: asks again for as long as the answer is that the person has not decided. */
async function outcomeOf(request_id) {
  for (;;) {
    const reply = await call('ask_human', { action: 'wait', request_id });
    if (!reply.includes('approval_pending')) return reply;
  }
}

/** Where an element lies, in fractions of the browser's screen. */
async function placeOf(selector) {
  const measure = `() => {
    const { x, y, width, height } = document.querySelector('${selector}').getBoundingClientRect();
    const top = screenY + outerHeight - innerHeight + y;
    return [(screenX + x) / screen.width, top / screen.height, width / screen.width, height / screen.height].join('|');
  }`;
  const [x, y, width, height] = /[\d.]+(\|[\d.]+){3}/
    .exec(await call('browser_evaluate', { function: measure }))[0]
    .split('|')
    .map(Number);
  return { x, y, width, height };
}

const notifications = () =>
  desk.page.evaluate(async () => {
    const [registration] = await navigator.serviceWorker.getRegistrations();
    const shown = (await registration?.getNotifications()) ?? [];
    return shown.map(({ title, body, data }) => ({ title, body, url: data.url }));
  });

function filesHolding(texts) {
  const entries = readdirSync(hub.dataDir, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  expect(entries.length).toBeGreaterThan(20);
  const paths = entries.map((entry) => join(entry.parentPath, entry.name));
  return paths.filter((path) => {
    const bytes = readFileSync(path);
    return texts.some((text) => bytes.includes(text) || bytes.includes(text, 0, 'utf16le'));
  });
}

test('a person signs in for an agent, hands back, and approves its payment from a phone', {
  timeout: 300_000,
}, async () => {
  await desk.page.goto('/');
  await desk.heading('Connect your first agent').waitFor();

  // The agent meets a login that it cannot pass, and asks.
  const form = await call('browser_navigate', { url: shop.url('/shop/checkout') });
  await call('browser_type', { target: refOf(form, 'textbox "Email"'), text: LOGIN.email });
  const field = await placeOf('[type=password]');
  const reason = 'The shop wants a password and a <b>one-time code</b>.';
  const handoff = requestIn(await call('ask_human', { action: 'handoff', reason }));

  // The person is notified, opens the link and drives.
  await expect.poll(notifications).toMatchObject([{ title: 'Buyer asks you to take the wheel', body: reason }]);
  await desk.page.goto((await notifications())[0].url);
  await screenOf(desk).connected();
  await desk.page
    .getByRole('region', { name: 'Buyer asks you to take the wheel' })
    .getByRole('button', { name: 'Take the wheel' })
    .click();
  await desk.sees('You have the wheel, in private');
  expect(await call('browser_snapshot')).toContain('human_in_control');
  await screenOf(desk).press(field.x + field.width / 2, field.y + field.height / 2);
  await desk.page.keyboard.type(LOGIN.password);
  await desk.page.keyboard.press('Tab');
  await desk.page.keyboard.type(`${LOGIN.code}\n`);
  await expect.poll(() => shop.requests.join()).toMatch(/session.*checkout.*shop\.css/);
  await desk.button('Hand back').click();
  await desk.field('Note for the agent').fill('Use the company card.');
  const [account] = await Promise.all([outcomeOf(handoff), desk.confirm('Hand back')]);

  // The agent learns what happened and carries on signed in, until its payment is held.
  for (const part of ['Password', 'One-time code', '/shop/checkout', 'Use the company card.'])
    expect(account).toContain(part);
  await expect.poll(notifications).toEqual([]);
  const pay = { target: refOf(await call('browser_snapshot'), /button "Pay/) };
  const button = await placeOf('button');
  const held = await call('browser_click', pay);
  expect(held).toContain('approval_pending');

  // The link survives signing in on a phone, where the button is marked on the screen.
  await (await hub.signIn()).api('PUT', '/api/me/password', { password: DASHBOARD_PASSWORD });
  const phone = await openDashboard(chrome, hub, { name: null, ...PHONE });
  await phone.page.goto(/http\S+\/requests\/\w+/.exec(held)[0]);
  await phone.field('Name or email').fill('owner');
  await phone.field('Password').fill(DASHBOARD_PASSWORD);
  await phone.button('Sign in').tap();
  await phone.page
    .getByRole('region', { name: 'Buyer needs your approval' })
    .getByText('Click button "Pay $248.50"')
    .waitFor();
  const mark = phone.page.getByRole('img', { name: 'The target on the screen: Pay $248.50' });
  const markAgainstButton = async () => {
    const [marked, screen] = [await mark.boundingBox(), await screenOf(phone).canvas.boundingBox()];
    const gaps = [
      marked.x - screen.x - button.x * screen.width,
      marked.y - screen.y - button.y * screen.height,
      marked.width - button.width * screen.width,
      marked.height - button.height * screen.height,
    ];
    const inView =
      marked.x >= 0 &&
      marked.x + marked.width <= PHONE.viewport.width &&
      marked.y + marked.height <= PHONE.viewport.height;
    return { fits: gaps.every((gap) => Math.abs(gap) < 3), inView };
  };
  await expect.poll(markAgainstButton).toEqual({ fits: true, inView: true });
  expect(shop.payments).toEqual([]);
  await phone.button('Approve').tap();

  // It runs once, however often the agent repeats it.
  await outcomeOf(requestIn(held));
  expect(await call('browser_click', pay)).toContain('Order 1042 is paid');
  expect(await call('browser_click', pay)).toContain('Order 1042 is paid');
  expect(shop.payments).toHaveLength(1);
  await phone.sees('Approved and run');

  // The password is nowhere.
  await call('browser_network_requests', { all: true });
  await call('browser_console_messages');
  await hub.api('POST', '/api/browsers/default/stop');
  const spellings = [
    LOGIN.password,
    encodeURIComponent(LOGIN.password),
    new URLSearchParams({ p: LOGIN.password }).toString().slice(2),
  ];
  const { lines } = (await hub.api('GET', '/api/browsers/default/logs')).json;
  const written = JSON.stringify([replies, await hub.journal(), hub.log, lines]);
  expect(spellings.filter((spelling) => written.includes(spelling))).toEqual([]);
  // Polled, since a thumbnail that is being written may be renamed between the listing and the reading.
  await expect.poll(() => filesHolding(spellings)).toEqual([]);
  expect([...desk.problems, ...phone.problems]).toEqual([]);
  await phone.close();
});

test('a request with no browser shows its arguments, and a denial carries the note', async () => {
  const operator = await hub.connect({ tools: 'ops' });
  const request = requestIn(await operator.fails('process_list_processes', { name: 'nginx*' }));
  const person = await openDashboard(chrome, hub);
  await person.page.goto('/');
  await person.link(/needs your approval/).click();
  await person.sees('nginx*');
  await person.field('Note for the agent').fill('Not during the release.');
  await person.button('Deny').click();
  await person.sees('Denied');
  const asker = await hub.connect();
  expect((await asker.call('ask_human', { action: 'wait', request_id: request })).text).toContain(
    'Not during the release.',
  );
  expect(person.problems).toEqual([]);
});

test('once the agent has acted again, a waiting approval is no longer marked on the screen', async () => {
  const page = await call('browser_navigate', { url: shop.page('<button>Pay later</button><p style="height:300vh">') });
  const person = await openDashboard(chrome, hub);
  await person.page.goto(`/requests/${requestIn(await call('browser_click', { target: refOf(page, 'button') }))}`);
  const mark = person.page.getByRole('img', { name: /^The target on the screen/ });
  await mark.waitFor();
  await call('browser_press_key', { key: 'End' });
  await person.sees('The browser has been used since');
  await expect.poll(() => mark.count()).toBe(0);
});

test('whoever approves a script is shown it, as text', async () => {
  await call('browser_navigate', { url: shop.page('<h1>Ledger</h1>').replace('127.0.0.1', 'localhost') });
  const script = '() => (document.body.innerHTML = "<b>wiped</b>")';
  const person = await openDashboard(chrome, hub);
  await person.page.goto(`/requests/${requestIn(await call('browser_evaluate', { function: script }))}`);
  await person.sees(script);
  const stored = await (await hub.connect({ tools: 'storage' })).fails('browser_localstorage_set', {
    key: 'pin',
    value: 'quince',
  });
  await person.page.goto(`/requests/${requestIn(stored)}`);
  await person.sees('may be a secret');
  expect(await person.page.content()).not.toContain('quince');
  await person.page.getByRole('button', { name: 'Show it' }).click();
  await person.sees('quince');
  expect(person.problems).toEqual([]);
});
