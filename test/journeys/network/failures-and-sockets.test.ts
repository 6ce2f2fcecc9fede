import { beforeAll, describe, expect, test } from 'vitest';
import { WebSocketServer } from 'ws';
import { fetchStored } from '../../harness/files.ts';
import { setUpRig } from '../acting/rig.ts';

const rig = setUpRig({ limits: { log_entries: 100 } });
let agent: typeof rig.agent;
const ok = (tool, args = {}) => agent.ok(`browser_${tool}`, args);

async function click(script, rest = '') {
  await rig.open(`<button onclick="${script}">Go</button><p id="log"></p>${rest}`);
  return ok('click', { target: 'button' });
}

beforeAll(async () => {
  agent = await rig.hub.connect({ tools: 'core,network' });
});

describe("the report of an action's failures", () => {
  test('has a line for failed requests and one for errors, each time', async () => {
    const lines = /1 failed request: POST \/api\/cart \(404\)\.\n1 uncaught error: "TypeError: .*'length'\)"\.$/;
    const checkout =
      "fetch('/api/cart?token=t0p', { method: 'POST' }).then((r) => r.text()).then((c) => c.lines.length)";
    expect(await click(checkout)).toMatch(lines);
    for (let round = 0; round < 3; round++) expect(await ok('click', { target: 'button' })).toMatch(lines);
    expect(await ok('hover', { target: 'button' })).not.toMatch(/failed|uncaught/);
  });

  test('names a connection that broke, and only the first few of many', async () => {
    const { pathname } = new URL(rig.site.page((request) => void request.socket.destroy()));
    expect(await click(`fetch('${pathname}').catch(() => {})`)).toContain(`1 failed request: GET ${pathname} (`);
    const reply = await click("for (const name of 'abcdefgh') fetch('/gone/' + name)");
    expect(reply).toMatch(/8 failed requests: [^;]*;[^;]* browser_network_requests has the rest/);
  });

  test('leaves out images, beacons, blocked trackers and what the page aborted', async () => {
    const reply = await click(`new Image().src = '/gone.png'; navigator.sendBeacon('/gone');
      fetch('http://tracker.invalid/hit').catch(() => {}); fetch('https://tracker.invalid/hit').catch(() => {});
      fetch('/never', { signal: AbortSignal.timeout(50) }).catch(() => {})`);
    expect(reply).not.toMatch(/failed|uncaught/);
  });

  test('leaves out requests and errors that keep failing regardless of the action', async () => {
    await rig.open(`<button onclick="fetch('/slow')">Go</button><script>
      setInterval(() => { fetch('/gone-poll'); throw new Error('tick') }, 100)</script>`);
    rig.site.requests.length = 0;
    await expect.poll(() => rig.site.requests.length).toBeGreaterThan(4);
    expect(await ok('click', { target: 'button' })).not.toMatch(/failed|uncaught/);
  });

  test('on a new page, covers its own scripts and not those of other sites', async () => {
    const stranger = rig.elsewhere('<script>throw new Error("advert")</script>');
    const reply = await rig.open(
      `<iframe src="${stranger}"></iframe><script src="/gone.js"></script><script>start()</script>`,
    );
    expect(reply).toMatch(/1 failed request: GET \/gone.js \(404\)\.\n1 uncaught error: "ReferenceError: start/);
  });
});

test('a response through a service worker is waited for while a route is active', async () => {
  const worker = `oninstall = () => skipWaiting(); onactivate = (event) => event.waitUntil(clients.claim());
    onfetch = (event) => { if (event.request.url.includes('/slow')) event.respondWith(fetch(event.request)) }`;
  rig.site.page(
    (_request, response) => void response.setHeader('content-type', 'text/javascript').end(worker),
    '/sw.js',
  );
  await rig.open(`<button onclick="fetch('/slow?ms=400&say=' + ++n).then((r) => r.text()).then((t) => log.append(t.slice(-1) + '!'))">
    Ask</button><p id="log"></p><script>let n = 0; navigator.serviceWorker.register('/sw.js')</script>`);
  await expect.poll(() => rig.value('navigator.serviceWorker.controller !== null')).toBe(true);
  await ok('route', { pattern: '**/unrelated', body: '' });
  for (const n of [1, 2, 3]) expect(await ok('click', { target: 'button' })).toContain(`${n}!`);
  await ok('unroute');
});

describe('a WebSocket', () => {
  beforeAll(() => {
    new WebSocketServer({ server: rig.site.server, path: '/live' }).on('connection', (socket) => {
      socket.send('hello');
      socket.on('message', (data, isBinary) => socket.send(isBinary ? data : `got ${data.length}`));
    });
  });

  async function connect(script, outcome, path = '/live?access_token=t0ps3cret') {
    await rig.open(`<script>const socket = new WebSocket('ws://' + location.host + '${path}');
      socket.onopen = () => { ${script} }</script>`);
    await expect.poll(() => ok('network_requests')).toContain(outcome);
    return Number(/(\d+)\. GET ws:/.exec(await ok('network_requests'))[1]);
  }

  test('is listed with its messages, masked, in the log and in a HAR file', async () => {
    const script = `socket.send('42["login",{"password":"hunter2"}]'); socket.send(new Uint8Array(3))`;
    const index = await connect(script, '101 (WebSocket, 5 messages)');
    const details = await ok('network_request', { index });
    expect(details).toMatch(/\[sent\] 42\["login",\{"password":"•+"\}\]/);
    expect(details).toContain('[received] hello');
    expect(details).toContain('[received] (3 B of binary data)');
    expect(await ok('network_request', { index, part: 'response-body' })).not.toContain('[sent]');
    expect(await ok('network_request', { index, part: 'response-headers' })).toMatch(/upgrade: websocket/i);

    await ok('har_export', { filename: 'live.har' });
    const entry = JSON.parse(String(await fetchStored(agent, 'live.har'))).log.entries.at(-1);
    expect(entry._webSocketMessages).toHaveLength(5);
    expect(JSON.stringify(entry) + details).not.toMatch(/hunter2|t0ps3cret/);
  });

  test('keeps only its newest messages, and the start of a long one', async () => {
    const script = `for (let n = 0; n < 150; n++) socket.send('x'); socket.onmessage = () => {
      if (++window.count === 151) socket.send('y'.repeat(100000)) }; window.count = 0`;
    const details = await ok('network_request', { index: await connect(script, '303 messages') });
    expect(details).toContain('203 earlier ones are no longer kept');
    expect(details).toContain('(cut from 100000 characters)');
  });

  test('that is refused says so', async () => {
    const index = await connect('', 'failed (WebSocket)', '/nowhere');
    expect(await ok('network_request', { index })).toMatch(/\[error\].*400/);
  });
});
