import { buffer } from 'node:stream/consumers';
import { beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { startHub } from '../../harness/hub.ts';
import { requestIdIn, setUpGuardedHub } from './guarded-hub.ts';

const received = [];
const script = (source) => (_, response) =>
  void response.writeHead(200, { 'content-type': 'text/javascript' }).end(source);
async function receive(request) {
  received.push(`${request.method} ${request.url} ${await buffer(request)}`);
  return `<h1>Receipt ${received.length}</h1>`;
}

const PAGES = {
  '/': `<title>Shop</title><p id="log"></p>
    <script>
      const post = (options, path = '/checkout/pay') => fetch(path, { method: 'POST', body: 'amount=10', ...options })
        .then((reply) => reply.text(), (error) => error.name).then((text) => { log.innerHTML = text; });
      const worker = new Worker('/worker.js');
      navigator.serviceWorker.register('/service-worker.js');
    </script>
    <button id="fetch" onclick="post()">Go</button>
    <button id="keepalive" onclick="post({ keepalive: true })">Go</button>
    <button id="beacon" onclick="navigator.sendBeacon('/checkout/pay', 'amount=10')">Go</button>
    <button id="in-worker" onclick="worker.postMessage(1)">Go</button>
    <button id="in-service-worker" onclick="navigator.serviceWorker.ready.then(({ active }) => active.postMessage(1))">Go</button>
    <button id="respelt" onclick="post({}, '//' + location.host + '//%43heckout;x/pay')">Go</button>
    <button id="wipe" onclick="post({ method: 'DELETE' }, '/account')">Go</button>
    <button id="coupon" onclick="post({}, '/checkout/coupon')">Go</button>
    <button id="later" onclick="fetch('/go').then(() => post())">Go</button>
    <form method="post" action="/checkout/pay"><input type="hidden" name="amount" value="10">
      <button id="form">Go</button><button id="popup" formtarget="_blank">Go</button><button id="frame" formtarget="inner">Go</button></form>
    <form method="post" action="/checkout/pay?token=abc123xyz"><input type="password" name="password" value="hunter2hunter2">
      <button id="secret">Go</button></form>
    <iframe name="inner"></iframe>`,
  '/worker.js': script("onmessage = () => fetch('/checkout/pay', { method: 'POST', body: 'amount=10' })"),
  '/service-worker.js': script(
    "onmessage = (e) => e.waitUntil(fetch('/checkout/pay', { method: 'POST', body: 'amount=10' }))",
  ),
  '/checkout/pay': receive,
  '/checkout/coupon': receive,
  '/account': receive,
};
const POLICY = [
  { request: 'POST /checkout/coupon', decision: 'allow' },
  { request: 'POST /checkout/*', host: '127.0.0.1', decision: 'ask' },
  { request: 'DELETE *', decision: 'deny' },
];
const PAYMENT = 'POST /checkout/pay amount=10';

const rig = setUpGuardedHub(PAGES, POLICY);
const click = (target) => ['browser_click', { target }];
const wait = (id) => ['ask_human', { action: 'wait', request_id: id }];

/** A worker may send its request after the click has been answered. */
async function causeHeld(target) {
  await rig.agent.call(...click(target));
  await expect.poll(rig.pending).toHaveLength(1);
  return (await rig.pending())[0];
}

beforeEach(async () => {
  for (const { id } of await rig.pending()) await rig.decide(id, 'deny');
  await rig.open('/');
  received.length = 0;
});

test.for(['#fetch', '#keepalive', '#beacon', '#in-worker', '#in-service-worker', '#form', '#popup', '#frame'])(
  'the request of %s is held before it leaves, and sent once when approved',
  async (target) => {
    const request = await causeHeld(target);
    expect(request).toMatchObject({ summary: `Send POST ${rig.site.url('/checkout/pay')}`, content: 'amount=10' });
    expect(received).toEqual([]);
    await rig.decide(request.id);
    expect(await rig.agent.ok(...wait(request.id))).toContain('and it was sent');
    await expect.poll(() => received).toEqual([PAYMENT]);
  },
);

describe.for(['#fetch', '#form'])('for %s', (target) => {
  test('the call says that it is held, and a repeat of the call sends nothing more', async () => {
    const id = await rig.held(...click(target));
    expect(await rig.held(...click(target))).toBe(id);
    await rig.decide(id);
    expect(await rig.agent.ok(...click(target))).toMatch(/not made again.*owner approved POST.*Receipt 1/s);
    expect(received).toEqual([PAYMENT]);
    expect(await rig.request(id)).toMatchObject({ state: 'used', content: null });
  });

  test('a denial fails the request, and the page stays usable', async () => {
    const id = await rig.held(...click(target));
    await rig.decide(id, 'deny');
    expect(await rig.agent.fails(...wait(id))).toMatch(/approval_denied.*was not sent/s);
    expect(await rig.agent.ok(...click('#coupon'))).toContain('Receipt 1');
    expect(received).toEqual(['POST /checkout/coupon amount=10']);
  });

  test('leaving the page withdraws the approval', async () => {
    const id = await rig.held(...click(target));
    await rig.open('/');
    await expect.poll(async () => (await rig.request(id)).state).toBe('cancelled');
    expect(received).toEqual([]);
  });
});

test('a tab whose navigation is held says so at once', async () => {
  const id = await rig.held(...click('#form'));
  expect(await rig.agent.fails('browser_snapshot')).toContain(`waits for a person to approve the request ${id}`);
});

test('a script and another spelling of the path are held too', async () => {
  await rig.held('browser_evaluate', { function: '() => post()' });
  await rig.held(...click('#respelt'));
  expect(received).toEqual([]);
});

test('a request that no call caused is held, and the next reply says so', async () => {
  let answer;
  rig.site.page((_, response) => {
    answer = response;
  }, '/go');
  await rig.agent.ok(...click('#later'));
  answer.end();
  await expect.poll(rig.pending).toHaveLength(1);
  const id = requestIdIn(await rig.agent.ok('browser_snapshot'));
  await rig.decide(id);
  expect(await rig.agent.ok(...wait(id))).toContain('Receipt 1');
});

test('the person sees no password or token, and the site gets the real bytes', async () => {
  const request = await causeHeld('#secret');
  expect(request.content).toBe('password=•••');
  await rig.decide(request.id);
  await expect.poll(() => received).toEqual(['POST /checkout/pay?token=abc123xyz password=hunter2hunter2']);
  expect(JSON.stringify([request, await rig.hub.journal(), rig.hub.log])).not.toMatch(/hunter2|abc123xyz/);
});

test('a denying rule fails the request, in the reply and the journal', async () => {
  expect(await rig.agent.ok(...click('#wipe'))).toMatch(/DELETE .* was not sent .*rule 3/);
  expect(received).toEqual([]);
  await expect.poll(() => rig.hub.journal({ action: 'request.forbidden' })).toHaveLength(1);
});

test('requests of a person at the wheel are not held', async () => {
  await rig.person('POST', '/api/vnc-proxy/browser/take-control', {});
  onTestFinished(() => rig.person('POST', '/api/vnc-proxy/browser/hand-back', {}));
  await rig.person('POST', '/api/tools/browser_navigate', { url: rig.site.url() });
  await rig.person('POST', '/api/tools/browser_click', { target: '#form' });
  expect(received).toEqual([PAYMENT]);
});

test('stopping the browser sends nothing, and withdraws the approval', async () => {
  const id = await rig.held(...click('#keepalive'));
  await rig.agent.ok('browser_control', { action: 'stop' });
  await expect.poll(async () => (await rig.request(id)).state).toBe('cancelled');
  expect(received).toEqual([]);
});

test('new rules reach a running browser; a timely approval answers the call; a held request outlives the hub, and expires', async () => {
  const hubs = [await startHub({ sites: [rig.site] })];
  onTestFinished(() => hubs.at(-1).close());
  const { token, dataDir } = hubs[0];
  async function restart(limits) {
    await hubs.at(-1).close({ leaveRunning: true });
    hubs.push(await startHub({ sites: [rig.site], dataDir, settings: { policy: POLICY, limits } }));
    const { api } = await hubs.at(-1).signIn();
    async function approve() {
      await expect.poll(async () => (await api('GET', '/api/requests')).json.items).toHaveLength(1);
      const [{ id }] = (await api('GET', '/api/requests')).json.items;
      await api('POST', `/api/requests/${id}/decision`, { decision: 'approve' });
    }
    return { agent: await hubs.at(-1).connect({ token }), approve };
  }
  await (await hubs[0].connect()).ok('browser_navigate', { url: rig.site.url() });

  const patient = await restart({});
  await patient.agent.ok('browser_snapshot');
  const [reply] = await Promise.all([patient.agent.ok(...click('#fetch')), patient.approve()]);
  expect(reply).toMatch(/^Clicked button.*Receipt 1/s);
  expect(reply).toContain('owner approved POST');

  await (await restart({ decision_wait: 0 })).agent.fails(...click('#keepalive'));
  const hasty = await restart({ request_lifetime: '2s' });
  await hasty.approve();
  await expect.poll(() => received).toEqual([PAYMENT, PAYMENT]);

  expect(await hasty.agent.fails(...click('#form'))).toMatch(/has expired.*was not sent/s);
  expect(received).toHaveLength(2);
});

test('the agent learns that a request was sent, although its answer opens a dialog', async () => {
  const id = await rig.held('browser_evaluate', { function: '() => { post().then(() => alert("Paid")) }' });
  await rig.decide(id);
  expect((await rig.agent.call(...wait(id))).text).toMatch(/owner approved POST .* and it was sent/);
  await expect.poll(async () => (await rig.agent.call('browser_handle_dialog', { accept: true })).isError).toBe(false);
});
