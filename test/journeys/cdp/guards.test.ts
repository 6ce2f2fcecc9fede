// What a client of the CDP endpoint cannot switch off or go round.
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { pdfOf } from '../../harness/files.ts';
import { startSite } from '../../harness/site.ts';
import { openViewer } from '../../harness/viewer.ts';
import { setUpEndpoint } from './endpoint-rig.ts';

const PASSWORD = 'quince-and-marmalade';

const rig = setUpEndpoint(
  {
    '/': '<title>Home</title><input type=file>',
    '/green': '<html style="background: #00aa00">',
    '/pay': 'Paid',
    '/account': 'Deleted',
    '/sign-in': '<form method=post action=/welcome><input id=p name=p type=password><button>Go</button></form>',
    '/welcome': '<h1>Welcome</h1>',
    '/echo': `<p>It is ${PASSWORD}</p>`,
  },
  {
    policy: [
      { request: 'POST /pay', decision: 'ask' },
      { request: 'DELETE /account', decision: 'deny' },
    ],
    limits: { decision_wait: '100ms' },
  },
);

const person = (...request) => rig.owner.api(...request);
const pending = async () => (await person('GET', '/api/requests')).json.items;
const approve = (id) => person('POST', `/api/requests/${id}/decision`, { decision: 'approve' });
const evaluate = async (page, expression) => (await page('Runtime.evaluate', { expression })).result.value;

describe('who may connect', () => {
  test('an address from cdp-url stops working when it expires or its token is revoked, which disconnects clients', async () => {
    const { tokens, people } = rig.hub.services.accounts;
    const account = await people.get('owner');
    const { id, token } = await tokens.create({ account, name: 'script', toolsets: ['cdp'] });
    const made = await fetch(`${rig.hub.url}/api/cdp-urls`, {
      method: 'POST',
      headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
      body: '{}',
    });
    const { url, expires_at } = await made.json();
    expect(url).not.toContain(token);
    const clients = [await rig.raw(token), await rig.raw('', url)];
    await expect(rig.raw('', `${url.slice(0, -8)}AAAAAAAA`)).rejects.toThrow(/^401/);
    await expect(rig.raw(await rig.hub.tokenFor())).rejects.toThrow(/^403.*--tools cdp/);
    await expect(rig.raw(token, rig.address('?browser_id=other'))).rejects.toThrow(/^404/);

    const now = vi.spyOn(Date, 'now').mockReturnValue(expires_at + 1);
    await expect(rig.raw('', url).finally(() => now.mockRestore())).rejects.toThrow(/^401.*expired/);

    await tokens.revoke(id, await rig.hub.services.accounts.localCaller());
    for (const { closed } of clients) expect(await closed).toMatch(/^1008 .*no longer works/);
    await expect(rig.raw('', url)).rejects.toThrow(/^401/);
    expect(rig.hub.log.join()).not.toContain(url.split('/').at(-1));
  });

  test('a rule on clicks ends a connection, and each new one then needs an approval', async () => {
    const client = await rig.raw();
    const rule = { name: 'Pay', action: 'browser_click', words: ['pay'], decision: 'ask', scope: 'account' };
    const added = await person('POST', '/api/rules', rule);
    expect(added.status, added.text).toBe(200);
    onTestFinished(() => person('DELETE', `/api/rules/${added.json.id}`));
    expect(await client.closed).toContain('asks for an approval');

    await expect(rig.raw()).rejects.toThrow('approval_pending');
    await approve((await pending())[0].id);
    expect(await (await rig.raw()).send('Browser.getVersion')).toHaveProperty('product');
    await expect(rig.raw()).rejects.toThrow('approval_pending');
    await person('POST', `/api/requests/${(await pending())[0].id}/decision`, { decision: 'deny' });
    await expect(rig.raw()).rejects.toThrow('approval_denied');
  });
});

test('commands that would bypass a guard are refused, and journalled', async () => {
  const client = await rig.raw();
  const page = await client.open(rig.site.url());
  const { targetId } = page;
  const { sessionId } = await client.send('Target.attachToBrowserTarget');
  const second = (method, params) => client.send(method, params, sessionId);
  const cases = [
    ['Target.createBrowserContext', { proxyServer: 'direct://' }],
    ['Target.createBrowserContext', { proxyBypassList: '*' }],
    ['Target.createTarget', { url: 'about:blank', hidden: true }],
    ['Target.attachToTarget', { targetId }],
    ['Target.setAutoAttach', { autoAttach: true, waitForDebuggerOnStart: false }],
    ['Target.sendMessageToTarget', { targetId, message: '{"id":1,"method":"Browser.close"}' }],
    ['Target.exposeDevToolsProtocol', { targetId }],
    ['Network.loadNetworkResource', { url: rig.site.url(), options: {} }],
    ['Tracing.start'],
    ['Debugger.enable'],
    ['HeapProfiler.takeHeapSnapshot'],
    ['Input.setIgnoreInputEvents', { ignore: true }],
    ['Browser.crash'],
    ['constructor'],
    ...['file:///', ' FILE:///', 'view-source:file:///', 'chrome://crash', 'about:version', 'javascript:1'].flatMap(
      (url) => ['Page.navigate', 'Target.createTarget', 'Fetch.continueRequest'].map((method) => [method, { url }]),
    ),
  ];
  for (const send of [client.send, second, page]) {
    for (const [method, params] of cases) {
      await expect(send(method, params), method).rejects.toThrow(/is refused|needs flatten|not among/);
    }
  }
  for (const send of [client.send, second]) await expect(send('Fetch.enable')).rejects.toThrow('whole browser');
  await expect.poll(() => rig.summaries('cdp.refused')).toContainEqual(expect.stringContaining('Tracing.start'));

  // A path is only ever the name of a stored file.
  const { objectId } = (await page('Runtime.evaluate', { expression: 'document.querySelector("input")' })).result;
  const files = [join(rig.hub.dataDir, 'Default/Preferences')];
  await expect(page('DOM.setFileInputFiles', { objectId, files })).rejects.toThrow('stored files');
  const data = { items: [], files, dragOperationsMask: 1 };
  await expect(page('Input.dispatchDragEvent', { type: 'drop', x: 9, y: 9, data })).rejects.toThrow('stored files');
  expect(await evaluate(page, 'document.querySelector("input").files.length')).toBe(0);
  await page('Page.close');
});

test("Chromium's own pages, such as the PDF viewer, are out of reach", async () => {
  const client = await rig.raw();
  const page = await client.open(rig.site.url());
  await client.send('Target.setDiscoverTargets', { discover: true });
  await page('Target.setAutoAttach', { autoAttach: true, waitForDebuggerOnStart: false, flatten: true });
  const url = rig.site.page(
    (_, response) => void response.writeHead(200, { 'content-type': 'application/pdf' }).end(pdfOf('One')),
  );
  await page('Page.navigate', { url });
  const all = async () =>
    (await rig.hub.api('POST', '/api/tools/execute_cdp_command', { method: 'Target.getTargets' })).text;
  await expect.poll(all).toContain('chrome-extension://');
  const [, viewer] = /"targetId":"(\w+)"[^}]*"url":"chrome-extension:/.exec((await all()).replaceAll('\\', ''));
  await expect(client.attach(viewer)).rejects.toThrow('No target');
  expect(JSON.stringify(client.heard)).not.toContain(`"targetId":"${viewer}","type"`);
  await page('Page.close');
});

test('egress rules and request rules apply, also in a new context and to routed requests', async () => {
  const closedSite = await startSite({ '/': 'Private' });
  onTestFinished(closedSite.close);
  const { browser } = await rig.playwright();
  const page = await browser.newPage();
  await page.goto(closedSite.url()).catch(() => {});
  await page.goto(rig.site.url());
  const request = (method, path) =>
    page.evaluate(([method, path]) => fetch(path, { method }).then((reply) => reply.text(), String), [method, path]);
  await page.route('**/harmless', (route) => route.continue({ method: 'DELETE', url: rig.site.url('/account') }));
  await page.route('**/elsewhere', (route) => route.continue({ url: closedSite.url() }));
  await (await page.context().newCDPSession(page)).send('Fetch.disable');
  expect(await request('DELETE', '/account')).toContain('Failed to fetch');
  expect(await request('GET', '/harmless')).toContain('Failed to fetch');
  expect(await request('GET', '/elsewhere')).not.toContain('Private');

  const paying = request('POST', '/pay');
  await expect.poll(pending).toHaveLength(1);
  expect(rig.site.requests.filter((line) => !line.startsWith('GET'))).toEqual([]);
  await approve((await pending())[0].id);
  expect(await paying).toContain('Paid');
  expect(closedSite.connections()).toBe(0);
});

test("the screen shows a client's tab, and a takeover disconnects every client but keeps its tabs", async () => {
  const [client, { browser }] = await Promise.all([rig.raw(), rig.playwright()]);
  const page = await browser.newPage({ viewport: null });
  await page.goto(rig.site.url('/green'));
  const session = await page.context().newCDPSession(page);
  const { windowId, bounds } = await session.send('Browser.getWindowForTarget');
  await session.send('Browser.setWindowBounds', { windowId, bounds: { windowState: 'minimized' } });
  expect((await session.send('Browser.getWindowBounds', { windowId })).bounds.windowState).toBe(bounds.windowState);
  const viewer = await openViewer(rig.hub, rig.owner);
  onTestFinished(viewer.close);
  await expect.poll(() => viewer.colourAt({ x: 400, y: 400 })).toBe('#00aa00');

  await person('POST', '/api/vnc-proxy/browser/take-control', { viewer: viewer.id, private: true });
  expect(await client.closed).toBe('1008 A person has taken the wheel.');
  await expect.poll(() => browser.isConnected()).toBe(false);
  await expect(rig.raw()).rejects.toThrow(/^409.*human_in_control/);
  await person('POST', '/api/vnc-proxy/browser/hand-back', {});

  const { context } = await rig.playwright();
  await context
    .pages()
    .find((each) => each.url().endsWith('/green'))
    .close();
});

test('a client and a stored secret never share a tab', async () => {
  await person('PUT', '/api/secrets/shop', { origins: [rig.site.origin], password: PASSWORD });
  const typing = ['browser_type', { target: '#p', text: '{{secret:shop}}', submit: true }];
  const early = await rig.raw();
  await rig.agent.ok('browser_navigate', { url: rig.site.url('/sign-in') });
  expect(await rig.agent.fails(...typing)).toContain('Once no CDP client is connected');
  const { targetInfos } = await early.send('Target.getTargets');
  const { targetId } = targetInfos.find(({ url }) => url.endsWith('/sign-in'));
  early.socket.close();
  await rig.allClientsGone();
  await rig.agent.ok('browser_navigate', { url: rig.site.url('/sign-in') });
  expect(await rig.agent.ok(...typing)).toContain('Welcome');

  // A reload there would send the password again.
  const [client, { context }, puppeteer] = await Promise.all([rig.raw(), rig.playwright(), rig.puppeteer()]);
  await expect(client.attach(targetId)).rejects.toThrow('No target');
  const seen = [context.pages(), await puppeteer.pages()].map((pages) => pages.map((page) => page.url()));
  expect(seen.every((urls) => urls.length > 0)).toBe(true);
  expect(JSON.stringify([seen, await client.send('Target.getTargets', { filter: [{}] })])).not.toContain('welcome');
  expect((await rig.summaries('cdp.connected')).at(-1)).toContain('because of a secret: 1');

  const page = await client.open(rig.site.url('/echo'));
  expect(await evaluate(page, 'document.body.innerText')).toBe('It is •••');

  // The walker's world is told its site's secrets.
  await page('Runtime.enable');
  const announced = client.events('Runtime.executionContextCreated').map(({ context }) => context.id);
  const { root } = await page('DOM.getDocument');
  const reached = [];
  for (let id = 1; id <= Math.max(...announced) + 10; id++) {
    const probe = { expression: 'typeof wheelhouse', contextId: id };
    reached.push(await page('Runtime.evaluate', probe).then(({ result }) => result.value, String));
    const resolving = page('DOM.resolveNode', { nodeId: root.nodeId, executionContextId: id });
    expect(await resolving.then(Boolean, () => false)).toBe(announced.includes(id));
  }
  expect(new Set(reached)).toEqual(new Set(['undefined', 'Error: Cannot find context with specified id']));
  for (const [method, params] of [
    ['Page.createIsolatedWorld', { frameId: page.targetId, worldName: 'wheelhouse' }],
    ['Page.addScriptToEvaluateOnNewDocument', { source: '', worldName: 'wheelhouse' }],
    ['Runtime.addBinding', { name: 'wheelhouseSecret', executionContextName: 'other' }],
    ['Runtime.addBinding', { name: 'RegExp' }],
  ]) {
    await expect(page(method, params)).rejects.toThrow(/is refused|underscore/);
  }
  expect(JSON.stringify(client.heard)).not.toContain(PASSWORD);
  await page('Page.close');
  await rig.agent.ok('browser_tabs', { action: 'close' });
});

describe('one client harms nobody else', () => {
  test('when it stops answering while tabs and requests wait for it', async () => {
    await rig.agent.ok('browser_navigate', { url: rig.site.url('/?agent') });
    const client = await rig.raw();
    const { targetInfos } = await client.send('Target.getTargets');
    const page = await client.attach(targetInfos.find(({ url }) => url.endsWith('?agent')).targetId);
    await page('Fetch.enable', { patterns: [{ urlPattern: '*/welcome' }] });
    await client.send('Target.setAutoAttach', { autoAttach: true, waitForDebuggerOnStart: true, flatten: true });
    expect(await rig.agent.ok('browser_navigate', { url: rig.site.url('/welcome') })).toContain('Welcome');
    expect(client.events('Fetch.requestPaused')).toHaveLength(1);
    expect(await rig.agent.ok('browser_tabs', { action: 'new', url: rig.site.url() })).toContain('Home');
  });

  test('when it floods, reads nothing, or sends nonsense', async () => {
    const [flooder, deaf, babbler, bystander] = await Promise.all([rig.raw(), rig.raw(), rig.raw(), rig.raw()]);
    const { sessionId } = await deaf.open(rig.site.url('/?deaf'));
    deaf.socket.pause();
    const large = { method: 'Runtime.evaluate', params: { expression: '"x".repeat(4e6)' }, sessionId };
    for (let id = 100; id < 125; id++) deaf.socket.send(JSON.stringify({ id, ...large }));
    const FLOOD = 100_000;
    for (let id = 1; id <= FLOOD; id++) flooder.socket.send(`{"id":${id},"method":"Browser.getVersion"}`);
    babbler.socket.send('[');

    expect(await babbler.closed).toContain('no CDP command');
    expect(await rig.agent.ok('browser_navigate', { url: rig.site.url('/') })).toContain('Home');
    expect(await bystander.send('Browser.getVersion')).toHaveProperty('product');
    expect(flooder.heard.length).toBeLessThan(FLOOD);
    await expect.poll(() => rig.summaries('cdp.disconnected')).toContainEqual(expect.stringContaining('did not read'));
    expect(await rig.summaries('browser.part_failed')).toEqual([]);
  });
});
