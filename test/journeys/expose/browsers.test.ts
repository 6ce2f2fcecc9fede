import { createHash, randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { hostname } from 'node:os';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { loadKeys } from '../../../src/accounts/keys.ts';
import { certificateFor } from '../../../src/egress/exposed/certificates.ts';
import { echoOver, startApp, startExpose } from '../../harness/expose.ts';
import { startHub } from '../../harness/hub.ts';
import { localhostCertificate } from '../../harness/nginx.ts';
import { freePort } from '../../harness/ports.ts';
import { startSite } from '../../harness/site.ts';
import { temporaryFolder } from '../../harness/temporary.ts';

// The hub and the laptop are one machine here. The hub's rules allow none of the apps, so only a tunnel reaches them.
let hub, agent, elsewhere, allowedPort, settings;
beforeAll(async () => {
  elsewhere = await startSite({ '/': '<h1>Not on localhost</h1>' }, { host: '127.0.0.2' });
  allowedPort = await freePort();
  const egress = { allow: ['127.0.0.2', `localhost:${allowedPort}`], deny: ['admin.localhost'] };
  settings = { port: await freePort(), egress, policy: [{ tool: 'browser_evaluate', decision: 'allow' }] };
  hub = await startHub({ settings });
  agent = await hub.connect();
});
afterAll(async () => {
  await hub?.close();
  await elsewhere?.close();
});

const expose = (...apps) =>
  startExpose(
    hub,
    apps.map(({ port }) => port),
  ).connected();
const open = (url, by = agent) => by.ok('browser_navigate', { url });
const failsToOpen = (url, by = agent) => by.fails('browser_navigate', { url });
const evaluate = (source) => agent.ok('browser_evaluate', { function: source });

function selfSigned() {
  const { certificate, key } = localhostCertificate(temporaryFolder());
  return { cert: readFileSync(certificate), key: readFileSync(key) };
}

test('the named ports open under every name of loopback, by HTTP, HTTPS and WebSocket, and no other port does', async () => {
  const [four, six, unnamed] = [await startApp('Four'), await startApp('Six', { host: '::1' }), await startApp('No')];
  const secure = await startApp('Secure', { tls: selfSigned() });
  expect(await failsToOpen(`http://localhost:${four.port}/`)).toContain(`wheelhouse expose ${four.port}`);
  const command = await expose(four, six, secure);

  for (const host of ['localhost', '127.0.0.1', '[::1]', 'shop.localhost']) {
    expect(await open(`http://${host}:${four.port}/`)).toContain(`Four as ${host}:${four.port}`);
    expect(await evaluate(`() => fetch('http://${host}:${six.port}/').then((reply) => reply.text())`)).toContain('Six');
    expect(await open(`https://${host}:${secure.port}/`)).toContain(`Secure as ${host}:${secure.port}`);
  }
  expect(await evaluate(echoOver(`wss://localhost:${secure.port}/`))).toContain('Secure heard hello');
  expect(await evaluate(echoOver(`ws://127.0.0.1:${six.port}/`))).toContain('Six heard hello');

  expect(await failsToOpen(`http://localhost:${unnamed.port}/`)).toContain('egress_blocked');
  expect(await failsToOpen(`http://admin.localhost:${four.port}/denied`)).toContain('closed by `egress.deny`');
  expect(await failsToOpen(`https://localhost:${four.port}/`)).toContain('does not speak HTTPS');
  expect([...unnamed.requests, ...four.requests.filter((line) => line.includes('denied'))]).toEqual([]);

  expect(await command.stop()).toMatchObject({ code: 0, output: expect.stringContaining('"default" has connected') });
  await expect.poll(() => secure.openWebSockets() + six.openWebSockets()).toBe(0);
  const machine = hostname();
  const entries = async () => (await hub.journal()).filter(({ action }) => action.startsWith('expose.'));
  await expect.poll(entries).toMatchObject([
    {
      action: 'expose.started',
      credential_name: 'test',
      details: { machine, ports: [four.port, six.port, secure.port] },
    },
    ...[four, six, secure].map(({ port }) => ({
      action: 'expose.used',
      browser_id: expect.stringMatching(/^br_/),
      details: { port },
    })),
    { action: 'expose.ended', details: { reason: 'the command was stopped' } },
  ]);
});

test("the hub's certificate authority is trusted only for localhost", async () => {
  const tls = certificateFor(loadKeys(hub.services.settings), '127.0.0.2');
  const forged = await startApp('Forged', { host: '127.0.0.2', tls });
  expect(await failsToOpen(`https://127.0.0.2:${forged.port}/`)).toContain('ERR_CERT');
});

test.each(['http', 'https'])('large bodies pass whole in both directions over %s', async (scheme) => {
  const bytes = randomBytes(8 * 1024 ** 2);
  const paths = {
    // With no length, only the end of the connection says where the body ends.
    '/down': ({ socket }) => socket.end(Buffer.concat([Buffer.from('HTTP/1.0 200 OK\r\n\r\n'), bytes])),
    '/up': (request, response) => request.pipe(createHash('sha256').setEncoding('hex')).pipe(response),
  };
  const app = await startApp('Large', { paths, tls: scheme === 'https' ? selfSigned() : undefined });
  await expose(app);
  await open(`${scheme}://localhost:${app.port}/`);
  const there = `async () => (await fetch('/up', { method: 'POST', body: await (await fetch('/down')).arrayBuffer() })).text()`;
  expect(await evaluate(there)).toContain(createHash('sha256').update(bytes).digest('hex'));
});

test('a page of another site can navigate a tab to the app, and can reach it in no other way', async () => {
  const [app, secure] = [await startApp('App'), await startApp('Secure', { tls: selfSigned() })];
  await expose(app, secure);
  const origins = [`http://localhost:${app.port}`, `https://localhost:${secure.port}`];
  const redirects = origins.map((origin) =>
    elsewhere.page((_, response) => void response.writeHead(302, { location: `${origin}/redirected` }).end()),
  );
  const tryAll = `async () => {
    const settled = (target, ...events) => new Promise((done) => events.forEach((name) => target.addEventListener(name, done)));
    const element = (tag, src) => settled(document.body.appendChild(Object.assign(document.createElement(tag), { src })), 'load', 'error');
    await Promise.allSettled([
      ...${JSON.stringify(redirects)}.map((address) => fetch(address, { mode: 'no-cors' })),
      ...${JSON.stringify(origins)}.flatMap((origin) => [
        fetch(origin + '/fetch'),
        fetch(origin + '/post', { method: 'POST', mode: 'no-cors' }),
        fetch(origin + '/anonymous', { mode: 'no-cors', referrerPolicy: 'no-referrer' }),
        ...['img', 'script', 'iframe'].map((tag) => element(tag, origin + '/' + tag)),
        settled(new WebSocket(origin.replace('http', 'ws') + '/socket'), 'open', 'close'),
      ]),
    ]);
  }`;
  await open(elsewhere.url());
  expect(await evaluate(tryAll)).toMatch(/Blocked requests.*Only pages on localhost/);
  expect([...app.requests, ...secure.requests]).toEqual([]);

  // As a sign-in provider does.
  await open(elsewhere.page(`<form method="post" action="${origins[0]}/callback"><button>Go</button></form>`));
  expect(await agent.ok('browser_click', { target: 'button' })).toContain('App as');
  expect(app.requests).toEqual(['POST /callback']);

  // The same attempts from a page on loopback, which is another site than localhost.
  await open(`http://127.0.0.1:${app.port}/`);
  await evaluate(tryAll);
  const all = ['GET /redirected', 'GET /fetch', 'POST /post', 'GET /img', 'GET /script', 'GET /iframe', 'WS /socket'];
  for (const { requests } of [app, secure]) expect(requests).toEqual(expect.arrayContaining(all));
});

test("a sign-in provider can send the tab back through the app's service worker, but cannot frame it", async () => {
  const worker = (_, response) =>
    response.setHeader('content-type', 'text/javascript').end('onfetch = (e) => e.respondWith(fetch(e.request))');
  const app = await startApp('Installed', { paths: { '/worker.js': worker } });
  const origin = `http://localhost:${app.port}`;
  await expose(app);
  await open(origin);
  await evaluate(
    "async () => { await navigator.serviceWorker.register('/worker.js'); await navigator.serviceWorker.ready }",
  );
  await open(elsewhere.page(`<iframe src="${origin}/framed"></iframe><a href="${origin}/callback">Back</a>`));
  expect(await agent.ok('browser_click', { target: 'a' })).toContain('Installed as');
  expect(app.requests).not.toContain('GET /framed');
});

test("no other account's browser is served, nor one that another account controls", async () => {
  const app = await startApp('Mine');
  const url = `http://localhost:${app.port}/`;
  await hub.addUser('ada');
  await expose(app);
  const ada = await hub.connect({ token: await hub.tokenFor('ada') });
  expect(await failsToOpen(url, ada)).toContain('is on the machine that runs the hub');
  expect(app.requests).toEqual([]);
  await ada.ok('browser_control', { action: 'stop' });

  const { api } = await hub.signIn();
  const share = async (level) =>
    expect((await api('PUT', '/api/browsers/default/shares/ada', { level })).status).toBe(200);
  onTestFinished(() => api('DELETE', '/api/browsers/default/shares/ada'));
  await share('watch');
  await open(url);
  expect(await evaluate(echoOver(url.replace('http', 'ws')))).toContain('Mine heard hello');
  await share('control');
  await expect.poll(app.openWebSockets).toBe(0);
  expect(await failsToOpen(`${url}shared`)).toContain('another account may control this browser');
  expect(app.requests).not.toContain('GET /shared');
});

test('a token for one browser serves only that one, and revoking it ends the command and its connections', async () => {
  const app = await startApp('Bound');
  const url = `http://localhost:${app.port}/`;
  const { browsers, accounts } = hub.services;
  const owner = await accounts.localCaller();
  const tokenFor = ({ id }) =>
    accounts.tokens.create({ account: owner.account, name: 'laptop', toolsets: ['expose'], browserId: id });

  const other = await tokenFor(await browsers.create(owner, { name: 'other', persistent: true, options: {} }));
  await startExpose({ url: hub.url, token: other.token }, [app.port]).connected();
  expect(await failsToOpen(url)).toContain('is on the machine that runs the hub');

  const { id, token } = await tokenFor(await browsers.resolve(owner, undefined, 'own'));
  const command = await startExpose({ url: hub.url, token }, [app.port]).connected();
  await open(url);
  expect(await evaluate(echoOver(url.replace('http', 'ws')))).toContain('Bound heard hello');
  await accounts.tokens.revoke(id, owner);
  expect(await command.ended).toMatchObject({ code: 1, output: expect.stringContaining('has been revoked') });
  await expect.poll(app.openWebSockets).toBe(0);
  expect(await failsToOpen(url)).toContain('that command has ended');
});

test("a port leads to one machine at a time: the hub's, the laptop's, none, and the hub's once it is released", async () => {
  // For `localhost`, the hub tries IPv4 first and the command IPv6.
  const onHub = await startApp('Hub', { port: allowedPort });
  const onLaptop = await startApp('Laptop', { port: allowedPort, host: '::1' });
  const url = `http://localhost:${allowedPort}/`;
  expect(await open(url)).toContain('Hub as');
  expect(await evaluate(echoOver(url.replace('http', 'ws')))).toContain('Hub heard hello');

  const command = await expose(onLaptop);
  await expect.poll(onHub.openWebSockets).toBe(0);
  expect(await open(url)).toContain('Laptop as');

  await command.stop();
  expect(await evaluate("() => fetch('/').then(({ status }) => status)")).toMatch(/403.*Run `wheelhouse expose/s);
  expect(await failsToOpen(url)).toContain(`was exposed from ${hostname()}, and that command has ended`);
  expect(onHub.requests).toEqual(['GET /', 'WS /']);

  expect(await startExpose(hub, ['--release', allowedPort]).ended).toMatchObject({ code: 0 });
  expect(await open(url)).toContain('Hub as');
});

test('the agent is told when the app is down, or hangs up', async () => {
  const port = await freePort();
  const command = await expose({ port });
  await expect.poll(command.output).toContain(`Nothing listens on port ${port}`);
  for (const scheme of ['http', 'https']) {
    expect(await failsToOpen(`${scheme}://localhost:${port}/`)).toMatch(/unavailable: .* nothing listens on that port/);
  }
  const rude = createServer((socket) => socket.destroy()).listen(port, '127.0.0.1');
  onTestFinished(() => void rude.close());
  expect(await failsToOpen(`http://localhost:${port}/`)).toMatch(/unavailable: .* closed the connection/);
});

test.each(['http', 'https'])('a request over %s is not sent again if the command dies during it', async (scheme) => {
  const paths = { '/pay': () => command.stop('SIGKILL') };
  const app = await startApp('Shop', { paths, tls: scheme === 'https' ? selfSigned() : undefined });
  const command = await expose(app);
  await open(`${scheme}://localhost:${app.port}/`);
  const pay = "() => fetch('/pay', { method: 'POST' }).then((reply) => reply.text())";
  expect(await evaluate(pay)).toContain('which the app may have received');
});

test('the command connects again after the hub restarts, and the page waits for it', async () => {
  const app = await startApp('Again');
  const command = await expose(app);
  const { token, dataDir } = hub;
  await hub.close({ leaveRunning: true });
  await expect.poll(command.output).toContain('The hub is stopping. Connecting again');
  hub = await startHub({ settings, dataDir });
  expect(await open(`http://localhost:${app.port}/`, await hub.connect({ token }))).toContain('Again as');
});
