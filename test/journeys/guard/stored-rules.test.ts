import { afterEach, expect, test } from 'vitest';
import { refOf } from '../../harness/agent.ts';
import { requestIdIn, setUpGuardedHub } from './guarded-hub.ts';

const script = (source) => (_, response) =>
  void response.writeHead(200, { 'content-type': 'text/javascript' }).end(source);
const post = (from) => `fetch('/pay/${from}', { method: 'POST' }).catch(() => {})`;
const SENDERS = ['frame', 'nested-worker', 'page', 'service-worker', 'worker'];

const rig = setUpGuardedHub(
  {
    '/': `<input id="draft"><button id="all" onclick="sendAll()">Go</button>
      <button id="pay" onclick="fetch('/pay/17?card=4242', { method: 'POST' })">Pay $42.00</button>
      <script>
        const worker = new Worker('/worker.js');
        const shared = new SharedWorker('/shared-worker.js');
        navigator.serviceWorker.register('/service-worker.js');
        document.write('<iframe src="//localhost:' + location.port + '/frame"></iframe>');
        async function sendAll() {
          for (const port of [worker, shared.port]) port.postMessage(1);
          frames[0].postMessage(1, '*');
          (await navigator.serviceWorker.ready).active.postMessage(1);
          ${post('page')};
        }
      </script>`,
    '/form': `<input aria-label="Subject"><select aria-label="Priority"><option>Low<option>High</select>
      <p id="card" draggable="true" role="img" aria-label="Card">Card</p>
      <button id="bin" ondragover="event.preventDefault()" ondrop="this.append(card)">Bin</button>
      <script>document.write('<iframe src="//localhost:' + location.port + '/iban"></iframe>')</script>`,
    '/iban': '<input aria-label="IBAN">',
    '/frame': `<script>onmessage = () => ${post('frame')}</script>`,
    '/worker.js': script(
      `const w = new Worker('/nested.js'); onmessage = () => { w.postMessage(1); ${post('worker')} }`,
    ),
    '/nested.js': script(`onmessage = () => ${post('nested-worker')}`),
    '/shared-worker.js': script(`onconnect = ({ ports }) => { ports[0].onmessage = () => ${post('shared-worker')} }`),
    '/service-worker.js': script(`onmessage = (event) => event.waitUntil(${post('service-worker')})`),
  },
  [
    { request: 'POST /pay/*', decision: 'allow' },
    { target: 'Go', decision: 'allow' },
  ],
);

const posts = () => rig.site.requests.filter((line) => line.startsWith('POST'));
const click = (target) => ['browser_click', { target }];
const ON_PAY = { action: 'browser_click', words: ['pay'] };
const ON_POST = { action: 'request', requests: ['post /pay/*'] };

const preview = async (rule) => (await rig.person('POST', '/api/rules/preview', { scope: 'account', ...rule })).json;

async function add(rule, person = rig.person) {
  const reply = await person('POST', '/api/rules', { name: 'Payments', decision: 'ask', scope: 'account', ...rule });
  expect(reply.status, reply.text).toBe(200);
  return reply.json;
}

afterEach(async () => {
  for (const { id } of await rig.pending()) await rig.decide(id, 'deny');
  for (const { id } of (await rig.person('GET', '/api/rules')).json.items)
    await rig.person('DELETE', `/api/rules/${id}`);
  rig.site.requests.length = 0;
});

test('the first rule on requests holds what a loaded page and its workers send, and the page keeps its state', async () => {
  await rig.open('/');
  await rig.agent.ok('browser_type', { target: '#draft', text: 'Half a letter' });
  await rig.agent.ok(...click('#all'));
  await expect.poll(posts).toHaveLength(SENDERS.length + 1);
  rig.site.requests.length = 0;

  const { id } = await add(ON_POST);
  expect((await rig.agent.call(...click('#all'))).text).toContain('ended a shared worker');
  const heldFrom = async () => (await rig.pending()).map(({ summary }) => summary.split('/').at(-1)).sort();
  await expect.poll(heldFrom).toEqual(SENDERS);
  expect(await rig.agent.ok('browser_snapshot')).toContain('Half a letter');

  // What is held stays held when its rule goes.
  await rig.person('DELETE', `/api/rules/${id}`);
  const waiting = await rig.pending();
  expect(waiting[0].intent.rule).toBe('Payments');
  await rig.decide(waiting.find(({ summary }) => summary.endsWith('/page')).id);
  await expect.poll(posts).toEqual(['POST /pay/page']);
});

test('a preview names the steps that a rule would have held, and the journal keeps no query', async () => {
  await rig.agent.ok('browser_press_key', { key: 'Escape' });
  await rig.agent.ok(...click('#pay'));
  expect(await preview(ON_PAY)).toMatchObject({
    matched: 1,
    items: [{ entry: { details: { target: 'Pay $42.00' } } }],
  });
  expect((await preview({ ...ON_POST, requests: ['POST /pay/1*'] })).items).toMatchObject([
    { request: `POST ${rig.site.url('/pay/17')}` },
  ]);
  expect((await preview({ ...ON_PAY, sites: ['https://www.example.com/cart'] })).matched).toBe(0);
  expect(JSON.stringify(await rig.hub.journal())).not.toContain('card=');
});

test("an owner's rule tightens the hub's and never loosens it, and each change is journalled", async () => {
  await add({ ...ON_PAY, words: ['go'], name: 'Mine' });
  expect((await rig.request(await rig.held(...click('#all')))).intent.rule).toBe('Mine');
  const { id } = await add({ ...ON_PAY, words: ['go'], name: 'Never', decision: 'deny', scope: 'hub' });
  expect(await rig.agent.fails(...click('#all'))).toContain('The rule "Never" forbids this');
  expect(await rig.agent.fails('browser_evaluate', { function: '() => sendAll()' })).toContain('could get around it');

  await rig.hub.addUser('ada');
  const ada = (await rig.hub.signIn('ada')).api;
  expect((await ada('GET', '/api/rules')).json.items).toMatchObject([{ id, owner: null, can_remove: false }]);
  expect((await ada('DELETE', `/api/rules/${id}`)).status).toBe(403);
  expect((await ada('POST', '/api/rules', { ...ON_PAY, name: 'x', scope: 'account', decision: 'allow' })).status).toBe(
    400,
  );
  await rig.person('DELETE', `/api/rules/${id}`);
  expect((await rig.hub.journal({ action: 'rule.removed' })).at(-1)).toMatchObject({
    summary: 'Removed the hub-wide rule "Never"',
    account_name: 'owner',
  });
  expect(posts()).toEqual([]);

  await add({ ...ON_PAY, decision: 'deny' }, ada);
  await rig.agent.ok(...click('#pay'));
});

test('a rule on one browser does not affect the others, and is deleted with its browser', async () => {
  const caller = await rig.hub.services.accounts.localCaller();
  const other = await rig.hub.services.browsers.create(caller, { name: 'other', persistent: true, options: {} });
  await add({ action: 'browser_control', decision: 'deny', scope: 'browser', browser_id: other.id });
  expect(await rig.agent.fails('browser_control', { action: 'stop', browser_id: 'other' })).toContain('"Payments"');
  expect(await rig.agent.fails('browser_control', { action: 'remove', name: 'other' })).toContain('"Payments"');
  await rig.agent.ok('browser_control', { action: 'list' });
  await add({ action: 'desktop_screenshot', decision: 'deny', scope: 'browser', browser_id: other.id });
  expect((await rig.hub.api('POST', '/api/tools/desktop_screenshot', { vnc_type: 'other' })).text).toContain(
    'Payments',
  );
  await rig.person('DELETE', `/api/browsers/${other.id}`);
  expect((await rig.person('GET', '/api/rules')).json.items).toEqual([]);
});

test('a worker that missed a new rule gets it before the next call', async () => {
  const { accounts, rules } = rig.hub.services;
  const rule = { name: 'Unsent', decision: 'ask', action: 'request', requests: ['POST *'], words: [], sites: [] };
  await rules.add(await accounts.localCaller(), { ownerId: null, browserId: null }, rule);
  const request = await rig.request(requestIdIn(await rig.agent.fails(...click('#pay'))));
  expect(request.intent).toMatchObject({ rule: 'Unsent', pageUrl: rig.site.url() });
  expect(posts()).toEqual([]);
});

test('the journal and a preview know each field of a form, and both ends of a drag', async () => {
  await rig.open('/form');
  const page = await rig.agent.ok('browser_snapshot');
  const fields = Object.entries({ Subject: 'Typed words', IBAN: 'Typed digits', Priority: 'High' }).map(
    ([name, value]) => ({ target: refOf(page, `"${name}"`), value }),
  );
  await rig.agent.ok('browser_fill_form', { fields });
  await rig.agent.ok('browser_drag', { startTarget: '#card', endTarget: '#bin' });

  const [entry] = await rig.hub.journal({ action: 'browser_fill_form' });
  expect(entry.summary).toBe('Fill in a form: Subject, IBAN, Priority');
  expect(entry.details.other_intents.map(({ summary }) => summary)).toEqual([
    'Type into textbox "Subject"',
    'Type into textbox "IBAN"',
  ]);
  expect(JSON.stringify(entry)).not.toContain('Typed');

  async function held(action, word, sites = []) {
    const { items } = await preview({ action, words: [word], sites });
    return items.filter((item) => item.entry.id >= entry.id).map((item) => item.entry.action);
  }
  expect(await held('browser_type', 'subject', ['127.0.0.1'])).toEqual(['browser_fill_form']);
  expect(await held('browser_type', 'iban', ['http://localhost'])).toEqual(['browser_fill_form']);
  expect(await held('browser_type', 'subject', ['http://localhost'])).toEqual([]);
  expect(await held('browser_type', 'priority')).toEqual([]);
  expect(await held('browser_drag', 'bin')).toEqual(['browser_drag']);
});
