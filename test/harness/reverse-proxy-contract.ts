import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { Client as OlderClient } from '@modelcontextprotocol/sdk/client/index.js';
import { SSEClientTransport } from '@modelcontextprotocol/sdk/client/sse.js';
import puppeteer from 'puppeteer-core';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { proxyConfig } from '../../src/upkeep/proxy-config.ts';
import { agentOver } from './agent.ts';
import { startApp, startExpose } from './expose.ts';
import { startHub } from './hub.ts';
import { freePort } from './ports.ts';
import { rememberSession, withSessionKey } from './sessions.ts';
import { startSite } from './site.ts';
import { temporaryFolder } from './temporary.ts';

/** What must hold behind the printed configuration for `name`, which `start` runs. */
export function reverseProxyContract(name, start) {
  let site, hub, proxy, origin, headers;

  const configFor = (public_url, tls, port = Number(new URL(hub.url).port)) =>
    proxyConfig(name, { host: '127.0.0.1', port, public_url }, tls);

  beforeAll(async () => {
    site = await startSite({ '/': '<h1>Behind the proxy</h1>' });
    origin = `https://localhost:${await freePort()}`;
    hub = await startHub({ sites: [site], settings: { public_url: origin, trusted_proxies: ['127.0.0.1'] } });
    proxy = await start((tls) => configFor(origin, tls));
    headers = { authorization: `Bearer ${hub.token}` };
  });

  afterAll(async () => {
    await proxy?.close();
    await hub?.close();
    await site?.close();
  });

  test.each([
    ['/mcp', Client, StreamableHTTPClientTransport],
    ['/sse', OlderClient, SSEClientTransport],
  ])('an agent drives a browser through %s', async (path, SomeClient, Transport) => {
    const client = new SomeClient({ name: 'test', version: '1' });
    await client.connect(new Transport(new URL(path, origin), { fetch: proxy.fetch, requestInit: { headers } }));
    onTestFinished(() => client.close());
    expect(await agentOver(client).ok('browser_navigate', { url: site.url() })).toContain('Behind the proxy');
  });

  test('a person signs in, and their screen gets pixels', async () => {
    await hub.api('POST', '/api/tools/browser_snapshot');
    const signedIn = await proxy.fetch(await hub.signInLink());
    expect(signedIn.headers.getSetCookie()[0]).toMatch(/; Secure/i);

    const screen = new WebSocket(`${origin.replace('http', 'ws')}/api/vnc-proxy/browser/websockify`, {
      ca: proxy.ca,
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

  test('a port is exposed, and a refusal keeps its reason', async () => {
    const app = await startApp('Laptop');
    const env = { NODE_EXTRA_CA_CERTS: join(temporaryFolder(), 'proxy.pem') };
    writeFileSync(env.NODE_EXTRA_CA_CERTS, proxy.ca);
    const expose = () => startExpose({ url: origin, token: hub.token }, [app.port], env);
    await expose().connected();
    const visit = await hub.api('POST', '/api/tools/browser_navigate', { url: `http://localhost:${app.port}/` });
    expect(visit.text).toContain('Laptop as');
    expect((await expose().ended).output).toContain('already exposed');
  });

  test('a CDP client drives a browser, by its token and at a short-lived address', async () => {
    const { url } = (await hub.api('POST', '/api/cdp-urls', {})).json;
    for (const [address, own] of [
      [`${origin.replace('http', 'ws')}/cdp`, headers],
      [url, {}],
    ]) {
      // The socket is ours only so that it trusts the test's certificate.
      const socket = new WebSocket(address, { ca: proxy.ca, headers: own });
      const transport = { send: (text) => socket.send(text), close: () => socket.close() };
      socket.on('message', (text) => setImmediate(() => transport.onmessage?.(String(text))));
      await once(socket, 'open');
      const browser = await puppeteer.connect({ transport });
      onTestFinished(() => browser.disconnect());
      const page = await browser.newPage();
      await page.goto(site.url());
      expect(await page.$eval('h1', (heading) => heading.textContent)).toBe('Behind the proxy');
      expect((await page.evaluate((text) => text + text, 'x'.repeat(1e6))).length).toBe(2e6);
      await page.close();
    }
  });

  test('a 48 MB upload arrives whole, and comes back whole', async () => {
    const bytes = randomBytes(48 * 1024 ** 2);
    const upload = await proxy.fetch(`${origin}/api/files?name=large.bin`, { method: 'POST', headers, body: bytes });
    const file = await upload.json();
    expect(file).toMatchObject({ size: bytes.length, sha256: createHash('sha256').update(bytes).digest('hex') });
    const download = await proxy.fetch(`${origin}/api/files/${file.id}`, { headers });
    expect(Buffer.from(await download.arrayBuffer()).equals(bytes)).toBe(true);
  });

  test("a link's secret stays out of the proxy's log while the hub is down", async () => {
    const [address, nowhere] = [`https://localhost:${await freePort()}`, await freePort()];
    const alone = await start((tls) => configFor(address, tls, nowhere));
    const reply = await alone.fetch(`${address}/sign-in/swordfish`).finally(() => alone.close());
    expect(reply.status).toBe(502);
    expect(alone.log()).not.toContain('swordfish');
  });

  test('a redirect that repeats a long address passes', async () => {
    const address = `https://localhost:${await freePort()}`;
    const echo = await startSite({ '/': ({ url }, response) => void response.writeHead(302, { location: url }).end() });
    const other = await start((tls) => configFor(address, tls, echo.port));
    onTestFinished(() => Promise.all([other.close(), echo.close()]));
    expect((await other.fetch(`${address}/?state=${'s'.repeat(6000)}`)).status).toBe(302);
  });

  return () => ({ origin, headers, configFor });
}
