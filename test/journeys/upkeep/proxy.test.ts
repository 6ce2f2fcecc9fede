import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { Client as OlderClient } from '@modelcontextprotocol/sdk/client/index.js';
import { SSEClientTransport } from '@modelcontextprotocol/sdk/client/sse.js';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { WebSocket } from 'ws';
import { proxyConfig } from '../../../src/upkeep/proxy-config.ts';
import { agentOver } from '../../harness/agent.ts';
import { startHub } from '../../harness/hub.ts';
import { startNginx } from '../../harness/nginx.ts';
import { freePort } from '../../harness/ports.ts';
import { rememberSession, withSessionKey } from '../../harness/sessions.ts';
import { startSite } from '../../harness/site.ts';

let site, hub, nginx, origin, headers;

const configFor = (public_url, tls) =>
  proxyConfig('nginx', { host: '127.0.0.1', port: Number(new URL(hub.url).port), public_url }, tls);

beforeAll(async () => {
  site = await startSite({ '/': '<h1>Behind the proxy</h1>' });
  origin = `https://localhost:${await freePort()}`;
  hub = await startHub({ sites: [site], settings: { public_url: origin, trusted_proxies: ['127.0.0.1'] } });
  nginx = await startNginx((tls) => configFor(origin, tls));
  headers = { authorization: `Bearer ${hub.token}` };
});

afterAll(async () => {
  await nginx?.close();
  await hub?.close();
  await site?.close();
});

test.each([
  ['/mcp', Client, StreamableHTTPClientTransport],
  ['/sse', OlderClient, SSEClientTransport],
])('an agent drives a browser through %s', async (path, SomeClient, Transport) => {
  const client = new SomeClient({ name: 'test', version: '1' });
  await client.connect(new Transport(new URL(path, origin), { fetch: nginx.fetch, requestInit: { headers } }));
  onTestFinished(() => client.close());
  expect(await agentOver(client).ok('browser_navigate', { url: site.url() })).toContain('Behind the proxy');
});

test('a person signs in, and their screen gets pixels', async () => {
  await hub.api('POST', '/api/tools/browser_snapshot');
  const signedIn = await nginx.fetch(await hub.signInLink());
  expect(signedIn.headers.getSetCookie()[0]).toMatch(/; Secure/i);

  const screen = new WebSocket(`${origin.replace('http', 'ws')}/api/vnc-proxy/browser/websockify`, {
    ca: nginx.ca,
    headers: withSessionKey({ cookie: rememberSession(signedIn), origin }),
  });
  onTestFinished(() => screen.terminate());
  let received = Buffer.alloc(0);
  screen.on('message', (bytes) => {
    received = Buffer.concat([received, bytes]);
  });
  await once(screen, 'open');
  const after = (bytes) => expect.poll(() => received.length).toBeGreaterThanOrEqual(bytes);
  // RFB: the version, security type None, a shared session, and then a request for 200 by 200 pixels.
  await after(12);
  screen.send(Buffer.from('RFB 003.008\n'));
  await after(14);
  screen.send(Buffer.of(1));
  await after(18);
  screen.send(Buffer.of(1));
  await after(42);
  expect([received.readUInt16BE(18), received.readUInt16BE(20)]).toEqual([1280, 800]);
  screen.send(Buffer.of(3, 0, 0, 0, 0, 0, 0, 200, 0, 200));
  await after(200 * 200 * 4);
});

test('a 48 MB upload arrives whole, and comes back whole', async () => {
  const bytes = randomBytes(48 * 1024 ** 2);
  const upload = await nginx.fetch(`${origin}/api/files?name=large.bin`, { method: 'POST', headers, body: bytes });
  const file = await upload.json();
  expect(file).toMatchObject({ size: bytes.length, sha256: createHash('sha256').update(bytes).digest('hex') });
  const download = await nginx.fetch(`${origin}/api/files/${file.id}`, { headers });
  expect(Buffer.from(await download.arrayBuffer()).equals(bytes)).toBe(true);
});

test("keep-alives hold an idle stream open past a proxy's short timeout", async () => {
  // A timeout of 30 s against the hub's real keep-alives, with both clocks ten times as fast.
  const short = `https://localhost:${await freePort()}`;
  const impatient = await startNginx((tls) =>
    configFor(short, tls)
      .replace(/proxy_read_timeout .*/, 'proxy_read_timeout 3s;')
      .replace('$http_host', new URL(origin).host),
  );
  onTestFinished(() => impatient.close());
  const realInterval = setInterval;
  const faster = vi.spyOn(globalThis, 'setInterval').mockImplementation((work, ms) => realInterval(work, ms / 10));
  const stream = await impatient.fetch(`${short}/sse`, { headers }).finally(() => faster.mockRestore());

  let text = '';
  for await (const chunk of stream.body.pipeThrough(new TextDecoderStream())) {
    text += chunk;
    if (text.match(/^: keep-alive$/gm)?.length >= 4) break;
  }
  expect(text).toMatch(/event: endpoint.*(: keep-alive\s+){4}$/s);
});
