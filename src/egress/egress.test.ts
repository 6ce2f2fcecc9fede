import { once } from 'node:events';
import { Agent, createServer, request } from 'node:http';
import { createServer as createTcpServer } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { privateAuthority } from '../../test/harness/certificates.ts';
import { temporaryFolder, temporaryStore } from '../../test/harness/temporary.ts';
import { listen, startHttpProxy, startSocksProxy } from '../../test/harness/upstream-proxies.ts';
import { createLogger } from '../base/logger.ts';
import { settingsSchema } from '../config/settings.ts';
import { createJournal } from '../journal/journal.ts';
import { createEgress } from './egress.ts';

async function kept(starting) {
  const server = await starting;
  onTestFinished(server.close);
  return server;
}

function startSite() {
  const server = createServer(async (incoming, outgoing) => {
    outgoing.setHeader('set-cookie', ['a=1', 'b=2']).setHeader('x-wheelhouse-blocked', 'forged');
    outgoing.end(JSON.stringify({ url: incoming.url, headers: incoming.headers, body: await text(incoming) }));
  });
  server.on('upgrade', (_, socket) => {
    socket.write('HTTP/1.1 101 Switching\r\nConnection: Upgrade\r\nUpgrade: echo\r\n\r\n');
    socket.pipe(socket);
  });
  return kept(listen(server));
}

async function setUp({ allow = [], default_proxy, ca_certificates, upstream, extra = [], ownPorts = [], names = {} }) {
  const journal = createJournal(await temporaryStore());
  const logged = [];
  const resolveName = vi.fn(
    async (name) => names[name] ?? Promise.reject(Object.assign(Error(), { code: 'ENOTFOUND' })),
  );
  const egress = createEgress({
    settings: settingsSchema.parse({ egress: { public: false, allow }, browser: { default_proxy, ca_certificates } }),
    logger: createLogger('trace', { write: (line) => logged.push(line) }),
    journal,
    ownPorts: () => ownPorts,
    resolveName,
  });
  const heard = [];
  egress.onBlocked((block) => heard.push(block));
  const socketPath = join(temporaryFolder(), 'egress.sock');
  const listener = createTcpServer((socket) =>
    egress.serve(socket, { browserId: 'br_1', upstream, allow: () => extra }),
  );
  await once(listener.listen(socketPath), 'listening');
  onTestFinished(() => egress.close().then(() => listener.close()));
  const agent = new Agent({ keepAlive: true });

  async function get(path, { body, ...options } = {}) {
    const [answer] = await once(request({ socketPath, path, agent, ...options }).end(body), 'response');
    return { status: answer.statusCode, headers: answer.headers, body: await text(answer) };
  }
  async function tunnel(path) {
    const [answer, socket] = await once(request({ socketPath, path, method: 'CONNECT' }).end(), 'connect');
    if (answer.statusCode !== 200) return answer.statusCode;
    const [inner] = await once(request({ createConnection: () => socket, path: '/inside' }).end(), 'response');
    return JSON.parse(await text(inner)).url;
  }
  const entries = async () => (await journal.list({ kind: 'blocked' }, { limit: 100 })).items;
  return { egress, get, tunnel, socketPath, heard, entries, resolveName, logged };
}

test('forwards plain HTTP requests unchanged, over one keep-alive connection', async () => {
  const site = await startSite();
  const { get } = await setUp({ allow: [`localhost:${site.port}`] });
  const url = `http://localhost:${site.port}/a/../{b}?q='`;
  await get(url);
  const answer = await get(url, { method: 'POST', body: 'é', headers: { 'proxy-authorization': 'x', host: 'other' } });
  const seen = JSON.parse(answer.body);
  expect(seen).toMatchObject({ url: "/a/../{b}?q='", body: 'é', headers: { host: `localhost:${site.port}` } });
  expect(seen.headers).not.toHaveProperty('proxy-authorization');
  expect(answer.headers['set-cookie']).toEqual(['a=1', 'b=2']);
  expect(answer.headers).not.toHaveProperty('x-wheelhouse-blocked');
  expect(site.connections()).toBe(1);
});

test('forwards a non-conforming response from an old device, with its header bytes unchanged', async () => {
  const device = await kept(
    listen(
      createTcpServer((socket) =>
        socket.once('data', () =>
          socket.end('HTTP/1.0 200 OK\nContent-Disposition: attachment; filename="é"\n\nhello'),
        ),
      ),
    ),
  );
  const { get } = await setUp({ allow: [`localhost:${device.port}`] });
  const answer = await get(`http://localhost:${device.port}/`);
  expect(answer.body).toBe('hello');
  expect(Buffer.from(answer.headers['content-disposition'], 'latin1').toString()).toContain('"é"');
});

test('forwards CONNECT tunnels and protocol upgrades', async () => {
  const site = await startSite();
  const { tunnel, socketPath } = await setUp({ extra: [`127.0.0.1:${site.port}`] });
  expect(await tunnel(`127.0.0.1:${site.port}`)).toBe('/inside');
  const headers = { connection: 'Upgrade', upgrade: 'echo' };
  const [, socket] = await once(
    request({ socketPath, path: `ws://localhost:${site.port}/`, headers }).end(),
    'upgrade',
  );
  socket.write('ping');
  expect(String(await once(socket, 'data'))).toBe('ping');
});

test('a blocked request is reported, journalled once and explained, and never reaches the site', async () => {
  const site = await startSite();
  const { egress, get, tunnel, heard, entries } = await setUp({});
  const answer = await get(`http://localhost:${site.port}/?token=abc`);
  expect(answer.status).toBe(403);
  expect(answer.headers['x-wheelhouse-blocked']).toContain('the machine that runs the hub');
  expect(heard).toMatchObject([{ browserId: 'br_1', host: 'localhost', port: site.port }]);
  expect(heard[0].next).toContain(`--allow localhost:${site.port}`);
  expect(await tunnel(`localhost:${site.port}`)).toBe(403);
  expect(await entries()).toMatchObject([{ browser_id: 'br_1', details: { host: 'localhost', port: site.port } }]);
  await egress.close();
  expect((await entries())[0].details).toEqual({ count: 1 });
  expect(site.connections()).toBe(0);
});

test('a flood of host names that are not allowed causes no DNS lookup and few journal entries', async () => {
  const { get, entries, resolveName } = await setUp({ allow: ['localhost', '127.0.0.1'] });
  for (let n = 0; n < 30; n++) expect((await get(`http://n${n}.invalid/`)).status).toBe(403);
  expect(resolveName).not.toHaveBeenCalled();
  expect(await entries()).toHaveLength(20);
});

test("connects to the IP address that it checked, and never to the hub's port", async () => {
  const [site, hub] = [await startSite(), await startSite()];
  const names = { 'app.invalid': ['127.0.0.1'] };
  const { get, resolveName } = await setUp({ allow: ['app.invalid'], names, ownPorts: [hub.port] });
  expect((await get(`http://app.invalid:${site.port}/`)).status).toBe(200);
  expect(resolveName).toHaveBeenCalledOnce();
  expect((await get(`http://app.invalid:${hub.port}/`)).body).toContain('belongs to Wheelhouse itself');
  expect(hub.connections()).toBe(0);
});

test('says why an allowed site cannot be reached, and refuses a request that is not a proxy request', async () => {
  const site = await kept(listen(createTcpServer((socket) => socket.destroy())));
  const { egress, get, tunnel } = await setUp({ allow: [`127.0.0.1:${site.port}`, 'gone.invalid'] });
  const reasons = [];
  egress.onUnreachable(({ reason }) => reasons.push(reason));
  expect((await get(`http://127.0.0.1:${site.port}/`)).status).toBe(502);
  expect(await tunnel('gone.invalid:443')).toBe(502);
  expect(reasons).toEqual([
    expect.stringContaining('could not be reached'),
    expect.stringContaining('name is unknown'),
  ]);
  for (const path of ['/', 'ftp://localhost/', 'http://localhost:0/']) expect((await get(path)).status).toBe(400);
});

test("the operator's upstream proxy needs no allow rule and gets its credentials, and the rules still apply", async () => {
  const site = await startSite();
  const proxy = await kept(startHttpProxy({ login: 'me:p@ss' }));
  const where = `only-the-proxy-knows.invalid:${site.port}`;
  const { get, tunnel } = await setUp({ allow: [where], default_proxy: `http://me:p%40ss@127.0.0.1:${proxy.port}` });
  expect((await get(`http://${where}/x`)).status).toBe(200);
  expect(await tunnel(where)).toBe('/inside');
  expect((await get(`http://localhost:${site.port}/`)).status).toBe(403);
  expect(proxy.asked).toEqual([`GET http://${where}/x`, `CONNECT ${where}`]);
});

test("a browser's own proxy must pass the rules, and is reached through the operator's", async () => {
  const site = await startSite();
  const [outer, own] = [await kept(startHttpProxy()), await kept(startSocksProxy({ login: 'me:pw' }))];
  const upstream = `socks5://me:pw@127.0.0.1:${own.port}`;
  const extra = [];
  const { egress, get, tunnel, heard } = await setUp({
    allow: [`localhost:${site.port}`],
    default_proxy: `127.0.0.1:${outer.port}`,
    upstream,
    extra,
  });
  await expect(egress.checkUpstream(upstream)).rejects.toMatchObject({ code: 'egress_blocked' });
  await expect(egress.checkUpstream('ftp://x')).rejects.toMatchObject({ code: 'invalid_argument' });
  expect(await tunnel(`localhost:${site.port}`)).toBe(403);
  expect(heard).toMatchObject([{ port: own.port }]);
  extra.push(`127.0.0.1:${own.port}`);
  expect((await get(`http://localhost:${site.port}/`)).status).toBe(200);
  expect(outer.asked).toEqual([`CONNECT 127.0.0.1:${own.port}`]);
  expect(own.asked).toEqual([`localhost:${site.port}`]);
});

test.each([
  ['http', startHttpProxy],
  ['socks5', startSocksProxy],
])('a wrong password for a %s proxy is named as the cause, and is written nowhere', async (scheme, start) => {
  const [site, proxy] = [await startSite(), await kept(start({ login: 'me:right' }))];
  const default_proxy = `${scheme}://me:hunter2@127.0.0.1:${proxy.port}`;
  const { get, tunnel, logged } = await setUp({ allow: [`localhost:${site.port}`], default_proxy });
  const answer = await get(`http://localhost:${site.port}/`);
  expect(answer).toMatchObject({ status: 502, body: expect.stringContaining('refused its user name or password') });
  expect(await tunnel(`localhost:${site.port}`)).toBe(502);
  expect(JSON.stringify([answer, logged])).not.toContain('hunter2');
});

test('an HTTPS proxy is used only if its certificate is signed by a trusted authority', async () => {
  const { authorityFile, tls } = privateAuthority(temporaryFolder());
  const [site, proxy] = [await startSite(), await kept(startHttpProxy({ tls }))];
  const where = `localhost:${site.port}`;
  const given = { allow: [where], default_proxy: `https://127.0.0.1:${proxy.port}` };
  expect((await (await setUp(given)).get(`http://${where}/`)).body).toContain('UNABLE_TO_VERIFY');
  const { get, tunnel } = await setUp({ ...given, ca_certificates: [authorityFile] });
  expect((await get(`http://${where}/`)).status).toBe(200);
  expect(await tunnel(where)).toBe('/inside');
  expect(proxy.asked).toEqual([`GET http://${where}/`, `CONNECT ${where}`]);
});
