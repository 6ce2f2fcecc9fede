import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { WebSocketServer } from 'ws';
import { startHub } from '../harness/hub.ts';
import { freePort } from '../harness/ports.ts';
import { startSite } from '../harness/site.ts';
import { startDante, startSquid, startTinyproxy } from './servers.ts';

// Tinyproxy's configuration takes only plain passwords.
const PLAIN = { user: 'ada', password: 'swordfish' };
const ODD = { user: 'ada', password: 'p@ss:wörd/1' };
const login = ({ user, password }) => `${user}:${encodeURIComponent(password)}@`;

let site, hub, agent, closedPort;
const proxies = {};

beforeAll(async () => {
  site = await startSite({
    '/': '<h1>Beyond the proxy</h1>',
    async '/echo'(request, response) {
      const body = await text(request);
      response.setHeader('set-cookie', ['a=1', 'b=2']);
      // In pieces, so that the answer is chunked.
      response.write(`${request.method} ${body.length} `);
      response.end(`${request.headers.cookie} ${request.headers['proxy-authorization']}`);
    },
    '/empty': (_, response) => void response.writeHead(204).end(),
    '/private': (_, response) => void response.writeHead(401).end('The site says no'),
  });
  new WebSocketServer({ server: site.server }).on('connection', (socket) => socket.send('Ahoy'));
  proxies.squid = await startSquid(ODD);
  proxies.ntlm = await startSquid({ ...PLAIN, scheme: 'ntlm' });
  proxies.tinyproxy = await startTinyproxy(PLAIN);
  proxies.dante = await startDante({ method: 'none' });
  proxies.lockedDante = await startDante({ method: 'username' });
  closedPort = await freePort();
  const allow = [closedPort, ...Object.values(proxies).map(({ port }) => port)].map((port) => `127.0.0.1:${port}`);
  hub = await startHub({ sites: [site], settings: { egress: { allow } } });
  agent = await hub.connect();
});
afterAll(async () => {
  await hub?.close();
  await Promise.all([site, ...Object.values(proxies)].map((server) => server?.close()));
});

let browsers = 0;
async function browserBehind(start, name) {
  const browser_id = `behind-${++browsers}`;
  const proxy_server = `${start}127.0.0.1:${proxies[name].port}`;
  await agent.ok('browser_control', { action: 'start', name: browser_id, proxy_server, headless: true });
  onTestFinished(() => agent.ok('browser_control', { action: 'stop', browser_id }));
  return { browser_id };
}

const EXCHANGES = `async () => {
  const ask = async (path, init) => { const reply = await fetch(path, init); return reply.status + ' ' + await reply.text(); };
  return [
    await ask('/echo', { method: 'POST', body: 'x'.repeat(3e6) }),
    await ask('/echo', { method: 'DELETE' }),
    await ask('/echo', { method: 'POST' }),
    await ask('/echo', { method: 'HEAD' }),
    await ask('/empty'),
    await ask('/private'),
    await new Promise((resolve) => Object.assign(new WebSocket('ws://' + location.host), { onmessage: ({ data }) => resolve(data), onerror: () => resolve('no socket') })),
  ].join('|');
}`;

test.for([
  ['squid', `http://${login(ODD)}`],
  ['tinyproxy', `http://${login(PLAIN)}`],
  ['dante', 'socks5://'],
])('%s carries pages, bodies, cookies and tunnels', async ([name, start]) => {
  const browser = await browserBehind(start, name);
  expect(await agent.ok('browser_navigate', { url: site.url(), ...browser })).toContain('Beyond the proxy');
  // Tinyproxy 1.11.1 drops all but the first of a header that is repeated.
  const cookies = name === 'tinyproxy' ? 'a=1' : 'a=1; b=2';
  expect(await agent.ok('browser_evaluate', { function: EXCHANGES, ...browser })).toContain(
    `200 POST 3000000 undefined undefined|200 DELETE 0 ${cookies} undefined|200 POST 0 ${cookies} undefined|200 |204 |401 The site says no|Ahoy`,
  );
  for (const scheme of ['http', 'https']) {
    const { text: failure } = await agent.call('browser_navigate', {
      url: `${scheme}://127.0.0.1:${closedPort}/`,
      ...browser,
    });
    expect.soft(failure).toContain(`The upstream proxy 127.0.0.1:${proxies[name].port} did not connect to`);
  }
});

test.for([
  ['squid', 'http://ada:wrong@', 'refused its user name or password'],
  ['squid', 'http://', 'wants a user name and password'],
  ['ntlm', `http://${login(PLAIN)}`, 'only by NTLM'],
  ['tinyproxy', 'http://ada:wrong@', 'refused its user name or password'],
  ['tinyproxy', 'http://', 'wants a user name and password'],
  ['lockedDante', 'socks5://no-such-account:wrong@', 'refused its user name or password'],
  ['lockedDante', 'socks5://', 'wants a user name and password'],
])('%s at %s is reported as the cause: %s', async ([name, start, cause]) => {
  const browser = await browserBehind(start, name);
  for (const url of [site.url(), site.url().replace('http:', 'https:')]) {
    const { isError, text } = await agent.call('browser_navigate', { url, ...browser });
    expect.soft({ url, isError, text }).toEqual({ url, isError: true, text: expect.stringContaining(cause) });
  }
});
