// One rule asks before a click on /pay/. No way to the same payment gets past it, or past what the person saw.
import { beforeEach, describe, expect, test } from 'vitest';
import { setUpGuardedHub } from './guarded-hub.ts';

const payments = [];
/** Scripts for the page to run by itself, as when its server pushes news. */
const pushed = [];

const SHOP = `<title>Shop</title><button id="add" onclick="total.textContent = '$5,000'">Add a piano</button>
  <button id="help">Help</button>
  <section><h2>Basket</h2><p>Total: <b id="total">$10</b></p><p>Points <span id="points">70</span></p></section>
  <footer><p><span id="time"></span></p><p><span id="ticks">0</span></p></footer>
  <iframe srcdoc="<p id=fee>Shipping 4.00</p>"></iframe>
  <form id="order" onsubmit="return false"><p>Card on file</p><input id="note" aria-label="Note">
    <button type="button" id="pay" onclick="send()">Pay</button></form>
  <div><button id="disguised" aria-label="Submit order" onclick="send()">Pay now</button></div>
  <form onsubmit="return false"><input id="search" aria-label="Search"><button>Find</button></form>
  <script>
    const send = () => fetch('/pay', { method: 'POST', body: total.textContent });
    note.onkeydown = ({ key }) => key === 'Enter' && send();
    setInterval(async () => {
      time.textContent = new Date().toLocaleTimeString();
      ticks.textContent++;
      const script = await (await fetch('/push')).text();
      if (script) fetch('/pushed?' + Function(script)());
    }, 200);
  </script>`;

const rig = setUpGuardedHub(
  {
    '/': SHOP,
    '/pay': (_, response) => void response.end(String(payments.push('paid'))),
    '/push': (_, response) => void response.end(pushed.shift()),
  },
  [{ tool: 'browser_click', target: '/pay/i', host: '127.0.0.1', decision: 'ask' }],
);
const PAY = ['browser_click', { target: '#pay' }];

async function push(script) {
  const mark = `/pushed?${rig.site.requests.length}`;
  pushed.push(`${script}; return ${rig.site.requests.length}`);
  await expect.poll(() => rig.site.requests).toContain(`GET ${mark}`);
}

beforeEach(async () => {
  payments.length = 0;
  await rig.open('/');
});

describe('an approval', () => {
  test('stays valid while clocks and counters tick, and after reads', async () => {
    await rig.decide(await rig.held(...PAY));
    await push('ticks.textContent = 900');
    await rig.agent.ok('browser_snapshot');
    await rig.agent.ok('browser_wait_for', { text: 'Basket' });
    await rig.agent.ok('browser_evaluate', { function: '() => document.title' });
    await rig.agent.ok(...PAY);
    expect(payments).toHaveLength(1);
  });

  test.for([
    ['the agent adds an item', () => rig.agent.ok('browser_click', { target: '#add' })],
    ['the agent does anything else on the page', () => rig.agent.ok('browser_click', { target: '#help' })],
    ['the total changes by itself', () => push('total.textContent = "$5,000"')],
    ['a sum in a frame changes', () => push('frames[0].fee.textContent = "Shipping 400.00"')],
    ['a plain number changes once', () => push('points.textContent = 7000')],
  ])('is void once %s', async ([, change]) => {
    const id = await rig.held(...PAY);
    await rig.decide(id);
    await change();
    const reply = await rig.agent.fails(...PAY);
    expect(reply).toContain('The page has changed since it was approved');
    expect(reply).not.toContain(id);
    expect(payments).toEqual([]);
  });
});

describe('a rule on the Pay button also holds for approval', () => {
  test('Enter in a form whose Pay button is type=button', async () => {
    const id = await rig.held('browser_type', { target: '#note', text: 'Thanks', submit: true });
    expect((await rig.request(id)).summary).toContain('may press "Pay"');
    await rig.agent.ok('browser_click', { target: '#note' });
    await rig.decide(await rig.held('browser_press_key', { key: 'Enter' }));
    expect(payments).toEqual([]);
    await rig.agent.ok('browser_press_key', { key: 'Enter' });
    expect(payments).toHaveLength(1);
    await rig.agent.ok('browser_type', { target: '#search', text: 'piano', submit: true });
  });

  test('a button that shows Pay under another accessible name', async () => {
    const id = await rig.held('browser_click', { target: '#disguised' });
    expect((await rig.request(id)).summary).toBe('Click button "Submit order" (it shows "Pay now")');
    expect(payments).toEqual([]);
  });

  test.for([
    ['browser_evaluate', { function: '() => document.querySelector("#pay").click()' }],
    ['browser_evaluate', { function: '(button) => button.click()', target: '#pay' }],
    ['browser_evaluate', { function: '() => fetch("/pay", { method: "POST" })' }],
    ['execute_cdp_command', { method: 'Runtime.evaluate', params: { expression: 'send()' } }],
    ['desktop_special_key', { key: 'Enter' }],
    ['desktop_mouse_click', { x: 5, y: 500 }],
    ['browser_route', { pattern: '**/push', body: 'send()' }],
  ])('a call of %s with %j', async ([tool, args]) => {
    await rig.held(tool, args);
    expect(payments).toEqual([]);
  });
});

test('an approved script runs once, and one that only reads needs no approval', async () => {
  const read = { function: '(total) => total.innerText', target: '#total' };
  expect(await rig.agent.ok('browser_evaluate', read)).toContain('"$10"');
  const script = ['browser_evaluate', { function: '() => send().then((reply) => reply.text())' }];
  await rig.decide(await rig.held(...script));
  expect(await rig.agent.ok(...script)).toContain('"1"');
  expect(await rig.agent.ok(...script)).toContain('has already run');
  expect(payments).toHaveLength(1);
});

test('on a page that no rule covers, scripts run at once, but a change that would outlast the page needs approval', async () => {
  await rig.agent.ok('browser_navigate', { url: rig.site.page('<p>Elsewhere').replace('127.0.0.1', 'localhost') });
  await rig.agent.ok('browser_evaluate', { function: '() => document.body.append("changed")' });
  await rig.agent.ok('execute_cdp_command', { method: 'Runtime.evaluate', params: { expression: '1' } });
  await rig.agent.ok('desktop_special_key', { key: 'Escape' });
  await rig.held('execute_cdp_command', {
    method: 'Page.addScriptToEvaluateOnNewDocument',
    params: { source: 'send()' },
  });
});

test('a page that reloads itself after an approved payment does not get the payment made again', async () => {
  const invoice = rig.site.page(
    `<button id="pay" onclick="fetch('/pay', { method: 'POST' }).then(() => location.reload())">Pay</button>`,
  );
  await rig.open(new URL(rig.site.page(`<a id="pay" href="${invoice}">Pay an invoice</a>`)).pathname);
  await rig.decide(await rig.held(...PAY));
  await rig.agent.ok(...PAY);
  await rig.agent.ok('browser_hover', { target: '#pay' });
  await rig.decide(await rig.held(...PAY));
  expect(await rig.agent.ok(...PAY)).toContain('A reload or history step was stopped');
  expect(await rig.agent.ok(...PAY)).toContain('has already run');
  expect(payments).toHaveLength(1);
});

describe('typing with submit', () => {
  const TYPE = ['browser_type', { target: '#count', text: '500', submit: true }];
  const openForm = (button, oninput) =>
    rig.agent.ok('browser_navigate', {
      url: rig.site.page(`<p>Total <b id="total">$10</b></p><form onsubmit="return false">
        <input id="count" oninput="${oninput}" onkeydown="if (event.key === 'Enter') fetch('/pay', { method: 'POST' })">
        <button type="button">Help</button>${button}</form>`),
    });

  test('is held if the text makes a Pay button appear', async () => {
    await openForm('<button type="button" id="pay" hidden>Pay</button>', 'pay.hidden = false');
    await rig.decide(await rig.held(...TYPE));
    expect(payments).toEqual([]);
    await rig.agent.ok(...TYPE);
    expect(payments).toHaveLength(1);
  });

  test('stops before Enter if the text changes a sum that was approved', async () => {
    await openForm('<button type="button">Pay</button>', "total.textContent = '$' + value * 10");
    await rig.decide(await rig.held(...TYPE));
    expect(await rig.agent.fails(...TYPE)).toContain('so Enter was not pressed');
    expect(payments).toEqual([]);
  });
});

test("a client that shares the token does not get another's result for its own call", async () => {
  const other = await rig.hub.connect({ sdk: 'v1' });
  await other.ok('browser_navigate', { url: rig.site.url() });
  await rig.decide(await rig.held(...PAY));
  await rig.agent.ok(...PAY);
  expect(await other.fails(...PAY)).toContain('approval_pending');
});

test("a watcher's snapshot after a sleep does not let the owner act unseen on a page that lost state", async () => {
  const opened = await rig.agent.ok('browser_navigate', {
    url: rig.site.page('<input id="word" type="password"><button>Send</button>'),
  });
  await rig.agent.ok('browser_type', { target: '#word', text: 'open sesame' });
  await rig.agent.ok('browser_control', { action: 'stop' });
  const watcher = await rig.hub.connect({ token: await rig.hub.tokenFor('owner', { readOnly: true }) });
  await watcher.ok('browser_snapshot', { tab_id: /\[tab (\w+)\]/.exec(opened)[1] });
  expect(await rig.agent.fails('browser_click', { target: 'button' })).toContain('the page is not as you left it');
  await rig.agent.ok('browser_click', { target: 'button' });
});
