import { expect, test } from 'vitest';
import { requestIdIn, setUpGuardedHub } from '../guard/guarded-hub.ts';
import { busy, served } from './slow-site.ts';
import { readByDevTools, traceOf } from './traces.ts';

const PASSWORD = 'tr0ub4dor & horse';

/** Works, and leaves its name in each kind of event, until it is closed. */
const NEIGHBOUR = `<title>Neighbour</title><script>
  new Worker('/neighbour.js');
  function neighbourWork() { ${busy(5)} performance.measure('neighbour-measure', { start: performance.now() - 100 }) }
  (async () => { for (;;) { await (await fetch('/neighbour-poll')).text(); neighbourWork(); console.timeStamp('neighbour') } })();
</script>`;

const rig = setUpGuardedHub(
  {
    '/shop': `<button onclick="fetch('/paid', { method: 'POST' })">Pay</button><button onclick="fetch('/erased')">Erase</button>
      <button id=work onclick="ownWork()">Work</button><button id=popup onclick="window.open('/neighbour')">Popup</button>
      <script>function ownWork() { ${busy(200)} }</script>`,
    '/neighbour': NEIGHBOUR,
    '/neighbour.js': served('text/javascript', `setInterval(function neighbourInWorker() { ${busy(5)} }, 100)`),
    '/neighbour-poll': served('text/plain', '', 50),
    '/api': served('text/plain', '', 0, { 'x-auth-token': 'header-token', 'set-cookie': 'session=cookie-value' }),
    '/sign-in': `<input id=password type=password><button id=go onclick="echo(password.value)">Go</button><script>
      function echo(typed) {
        fetch('/api?echo=' + encodeURIComponent(typed) + '&access_token=query-token');
        performance.mark('typed ' + typed, { detail: { encoded: btoa(typed) } });
        console.timeStamp(typed);
        go.id = typed;
        eval('function work() { ${busy(100)} } work() //# sourceURL=' + location.origin + '/' + btoa(typed));
      }</script>`,
  },
  [
    { target: 'Pay', decision: 'ask' },
    { target: 'Erase', decision: 'deny' },
    { tool: 'browser_navigate', host: 'localhost', decision: 'deny' },
  ],
);

const clicking = (target) => ({ steps: [{ tool: 'browser_click', arguments: { target } }] });
const WAITING = {
  steps: [
    { tool: 'press_key', arguments: { key: 'a' } },
    { tool: 'wait_for', arguments: { time: 30 } },
  ],
};
const keysPressed = async () => (await rig.hub.journal({ action: 'browser_press_key' })).length;

/** Resolves once a measurement is under way. */
async function startWaiting(options = undefined) {
  const before = await keysPressed();
  const reply = rig.agent.call('browser_performance', WAITING, options).catch((error) => error);
  await expect.poll(keysPressed).toBeGreaterThan(before);
  return { reply };
}

test('a measured step meets the rules, and is journalled, as the step alone', async () => {
  await rig.open('/shop');
  expect(await rig.agent.fails('browser_performance', clicking('text=Erase'))).toContain('Rule 2');
  const elsewhere = rig.site.url('/api').replace('127.0.0.1', 'localhost');
  expect(await rig.agent.fails('browser_performance', { url: elsewhere })).toContain('Rule 3');
  const held = await rig.agent.fails('browser_performance', { url: rig.site.url('/shop'), ...clicking('text=Pay') });
  expect(held).toMatch(/approval_pending.*Already done: browser_navigate.*leave out `url`/s);
  const sent = () => rig.site.requests.filter((line) => /paid|erased|api/.test(line));
  expect(sent()).toEqual([]);

  await rig.decide(requestIdIn(held));
  expect(await rig.agent.ok('browser_performance', clicking('text=Pay'))).toContain('CLS 0');
  expect(sent()).toEqual(['POST /paid']);
  expect((await rig.hub.journal({ action: 'browser_click' })).at(-1).summary).toContain('Pay');
});

test('neither the reply nor the trace holds a secret', async () => {
  await rig.person('PUT', '/api/secrets/shop', { origins: [rig.site.origin], password: PASSWORD });
  await rig.open('/sign-in');
  const typing = { tool: 'browser_type', arguments: { target: '#password', text: '{{secret:shop}}' } };
  const reply = await rig.agent.ok('browser_performance', { steps: [typing, ...clicking('#go').steps] });
  const trace = await traceOf(rig.agent, reply);
  for (const kept of ['/api?echo=•••', 'typed •••', 'x-auth-token']) expect(trace).toContain(kept);
  expect(reply).toMatch(/ms: work \(\/•••/);
  const hidden = new RegExp(
    `tr0ub4dor|${btoa(PASSWORD).slice(0, 12)}|query-token|header-token|cookie-value|"w[0-9a-f]{32}"`,
  );
  expect(hidden.exec(reply + trace)?.[0]).toBeUndefined();
});

test("the trace holds nothing of another client's tab, or of a popup in the same process", async () => {
  const other = await rig.hub.connect({ token: await rig.hub.tokenFor() });
  await rig.open('/shop');
  await other.ok('browser_navigate', { url: rig.site.url('/neighbour') });
  await rig.agent.ok('browser_click', { target: '#popup' });
  await rig.agent.ok('browser_tabs', { action: 'select', tab_id: 't1' });
  rig.site.requests.length = 0;

  const reply = await rig.agent.ok('browser_performance', clicking('#work'));
  expect(rig.site.requests).toContain('GET /neighbour-poll');
  expect(reply).toContain("Another tab runs in this page's process");
  expect(reply).toMatch(/ms: ownWork \(\/shop/);
  const trace = await traceOf(rig.agent, reply);
  expect(/.{0,300}neighbour.{0,200}/i.exec(trace)?.[0]).toBeUndefined();
  expect((await readByDevTools(trace)).data.UserInteractions.longestInteractionEvent).toBeDefined();
  for (const tab_id of ['t2', 't3']) await rig.agent.ok('browser_tabs', { action: 'close', tab_id });
});

test('a second measurement is refused, and a private takeover or a cancellation ends the first with no file', async () => {
  const files = () => rig.agent.ok('browser_files', { action: 'list' });
  const before = await files();
  const first = await startWaiting();
  expect(await rig.agent.fails('browser_performance', clicking('#work'))).toContain('already recording');
  await rig.person('POST', '/api/vnc-proxy/browser/take-control', { private: true });
  expect((await first.reply).text).toContain('human_in_control');
  expect(await rig.agent.fails('browser_performance')).toContain('human_in_control');
  await rig.person('POST', '/api/vnc-proxy/browser/hand-back', {});

  const cancelling = new AbortController();
  await startWaiting({ signal: cancelling.signal });
  cancelling.abort();
  const failing = () => rig.agent.fails('browser_performance', clicking('text=Erase'));
  await expect.poll(failing).toContain('Rule 2');
  expect(await files()).toBe(before);
});
