import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { WebSocketServer } from 'ws';
import { refOf } from '../../harness/agent.ts';
import { privateAuthority } from '../../harness/certificates.ts';
import { startHub } from '../../harness/hub.ts';
import { startSite } from '../../harness/site.ts';
import { listen, startHttpProxy } from '../../harness/upstream-proxies.ts';

let site;
let closed;
let intranet;
let stranger;
let proxy;
let hub;
let agent;
const folder = mkdtempSync(join(tmpdir(), 'wheelhouse-test-'));

const TRAITS = `[navigator.onLine, navigator.language, (1234.5).toLocaleString(),
  Intl.DateTimeFormat().resolvedOptions().timeZone, navigator.userAgent].join('|')`;

const secureSite = (tls) => listen(createServer(tls, (_, response) => response.end('Staff only')));

beforeAll(async () => {
  site = await startSite({
    '/traits.js': (_, response) =>
      void response.writeHead(200, { 'content-type': 'text/javascript' }).end(`postMessage(${TRAITS})`),
    '/frame': `<script>parent.postMessage(${TRAITS}, '*')</script>`,
  });
  new WebSocketServer({ server: site.server }).on('connection', (socket) => socket.send('hello'));
  closed = await startSite();
  stranger = await secureSite(privateAuthority(mkdtempSync(join(folder, 'other-'))).tls);
  const { authorityFile, tls } = privateAuthority(folder);
  intranet = await secureSite(tls);
  proxy = await startHttpProxy({ login: 'me:pr0xy-pass' });
  const allow = [intranet, stranger, proxy].map(({ port }) => `localhost:${port}`);
  hub = await startHub({
    sites: [site],
    settings: { egress: { allow }, browser: { ca_certificates: [authorityFile] } },
  });
  agent = await hub.connect();
});

afterAll(async () => {
  await hub.close();
  await Promise.all([site, closed, intranet, stranger, proxy].map((server) => server.close()));
  rmSync(folder, { recursive: true });
});

const evaluate = (code, where = {}) => agent.ok('browser_evaluate', { function: `async () => ${code}`, ...where });

/** What the first script of a page, of its worker and of a frame from another site see; and the request's headers. */
async function traitsOf(where) {
  let headers;
  const url = site.page((request) => {
    headers = request.headers;
    return `<script>const heard = (from) => new Promise((resolve) => { from.onmessage = ({ data }) => resolve(data) });
      const all = Promise.all([${TRAITS}, heard(new Worker('/traits.js')), heard(window)])</script>
      <iframe src="http://localhost:${site.port}/frame"></iframe>`;
  });
  await agent.ok('browser_navigate', { url, ...where });
  const [json] = /\[.*\]/s.exec(await evaluate('[navigator.webdriver, ...(await all)]', where));
  const [webdriver, ...traits] = JSON.parse(json);
  return { webdriver, traits, headers };
}

describe('a port that is not allowed', () => {
  test.each(['http', 'https'])(
    'opened by %s on localhost says whose localhost that is, and how to allow it',
    async (scheme) => {
      const reply = await agent.fails('browser_navigate', { url: `${scheme}://localhost:${closed.port}/` });
      expect(reply).toContain('egress_blocked');
      expect(reply).toContain('the machine that runs the hub');
      expect(reply).toContain(`--allow localhost:${closed.port}`);
    },
  );

  test('is not reached by a redirect', async () => {
    const url = site.page((_, response) => void response.writeHead(302, { location: closed.url() }).end());
    expect(await agent.fails('browser_navigate', { url })).toContain('egress_blocked');
  });

  test.each([
    ['a fetch', () => `fetch('${closed.url()}').catch(() => {})`],
    [
      'a WebSocket',
      () => `new Promise((done) => { new WebSocket('ws://127.0.0.1:${closed.port}').onclose = () => done() })`,
    ],
    [
      'a frame',
      () =>
        `new Promise((onload) => document.body.append(Object.assign(document.createElement('iframe'), { src: '${closed.url()}', onload })))`,
    ],
  ])('is not reached by %s, and the reply says so', async (_, code) => {
    await agent.ok('browser_navigate', { url: site.page('<p>Allowed') });
    expect(await evaluate(`{ await ${code()} }`)).toContain(
      `Blocked requests (egress_blocked): 127.0.0.1:${closed.port}`,
    );
  });

  test('received no connection, and the journal lists exactly those blocks', async () => {
    expect(closed.connections()).toBe(0);
    expect((await hub.journal({ kind: 'blocked' })).map(({ details }) => details)).toMatchObject([
      { host: 'localhost', port: closed.port, cause: 'loopback' },
      { host: '127.0.0.1', port: closed.port, cause: 'loopback' },
    ]);
  });

  test("opens for one browser once an admin allows it, unless it is the hub's own port", async () => {
    const { api } = await hub.signIn();
    const hubPort = Number(new URL(hub.url).port);
    for (const port of [closed.port, hubPort]) {
      await api('POST', '/api/browsers/default/allowed-addresses', { host: 'localhost', port });
    }
    closed.page('<h1>Open now</h1>', '/');
    expect(await agent.ok('browser_navigate', { url: closed.url() })).toContain('Open now');
    expect(await agent.fails('browser_navigate', { url: hub.url })).toContain('belongs to Wheelhouse itself');
  });
});

test('an allowed WebSocket and an event stream are forwarded without buffering', async () => {
  const events = site.page(
    (_, response) => void response.writeHead(200, { 'content-type': 'text/event-stream' }).write('data: tick\n\n'),
  );
  await agent.ok('browser_navigate', { url: site.page('<p>Live') });
  const first = (source) => `await new Promise((resolve) => { ${source}.onmessage = ({ data }) => resolve(data) })`;
  const both = `${first(`new WebSocket('ws://127.0.0.1:${site.port}')`)} + ${first(`new EventSource('${events}')`)}`;
  expect(await evaluate(both)).toContain('hellotick');
});

test('a site is trusted if its authority is in browser.ca_certificates, and only then', async () => {
  expect(await agent.ok('browser_navigate', { url: `https://localhost:${intranet.port}/` })).toContain('Staff only');
  expect(await agent.fails('browser_navigate', { url: `https://localhost:${stranger.port}/` })).toMatch(
    /certificate|CERT/,
  );
});

test('without stealth the browser says that it is automated; it is online in pages, workers and frames', async () => {
  const { webdriver, traits } = await traitsOf({});
  expect(webdriver).toBe(true);
  expect(traits).toEqual(Array(3).fill(expect.stringMatching(/^true\|en-US\|1,234\.5\|/)));
});

describe("a browser's own settings", () => {
  const where = { browser_id: 'abroad' };
  const create = (options) => hub.api('POST', '/api/browsers', { name: 'abroad', options });

  test('may not name a proxy that the rules block', async () => {
    const refusal = await create({ proxy_server: `http://me:pr0xy-pass@127.0.0.1:${closed.port}` });
    expect(refusal.json.error_code).toBe('egress_blocked');
    expect(refusal.text).not.toContain('pr0xy-pass');
  });

  test('give stealth, a locale and a time zone to pages, workers and frames, even when headless', async () => {
    const proxy_server = `http://me:pr0xy-pass@localhost:${proxy.port}`;
    await create({ proxy_server, stealth_mode: true, headless: true, locale: 'de-DE', timezone: 'asia/tokyo' });
    const { webdriver, traits, headers } = await traitsOf(where);
    expect(webdriver).toBe(false);
    expect(traits).toEqual(Array(3).fill(`true|de-DE|1.234,5|Asia/Tokyo|${headers['user-agent']}`));
    expect(headers['user-agent']).toMatch(/ Chrome\/\d+\./);
    expect(headers['accept-language']).toMatch(/^de-DE,de/);
    expect(JSON.stringify(headers)).not.toContain('Headless');
  });

  test('apply in a popup from its first script', async () => {
    const popup = site.page(`<script>document.title = ${TRAITS}</script>`);
    const page = await agent.ok('browser_navigate', {
      url: site.page(`<a href="${popup}" target="_blank">Go</a>`),
      ...where,
    });
    await agent.ok('browser_click', { target: refOf(page, 'link'), ...where });
    await expect
      .poll(() => agent.ok('browser_tabs', { action: 'list', ...where }))
      .toContain('true|de-DE|1.234,5|Asia/Tokyo');
  });

  test('send plain and secure requests through its proxy, behind the rules, and write its password nowhere', async () => {
    expect(await agent.ok('browser_navigate', { url: `https://localhost:${intranet.port}/`, ...where })).toContain(
      'Staff only',
    );
    expect(await agent.fails('browser_navigate', { url: closed.url(), ...where })).toContain('egress_blocked');
    expect(proxy.asked).toContain(`GET ${site.url('/traits.js')}`);
    expect(proxy.asked).toContain(`CONNECT localhost:${intranet.port}`);
    expect(proxy.asked.join()).not.toContain(`:${closed.port}`);
    const shown = [
      await hub.journal(),
      hub.log,
      await hub.api('GET', '/api/browsers'),
      await hub.api('GET', '/api/browsers/abroad/logs'),
    ];
    expect(JSON.stringify(shown)).not.toContain('pr0xy-pass');
  });

  test('replace the user agent', async () => {
    await hub.api('PATCH', '/api/browsers/abroad', { options: { user_agent: 'Survey/1.0 (test)', headless: true } });
    await hub.api('POST', '/api/browsers/abroad/restart');
    const { traits, headers } = await traitsOf(where);
    expect([headers['user-agent'], ...traits.map((each) => each.split('|').at(-1))]).toEqual(
      Array(4).fill('Survey/1.0 (test)'),
    );
  });
});
