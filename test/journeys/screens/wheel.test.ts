import { describe, expect, onTestFinished, test } from 'vitest';
import { VIEWER_CLOSE } from '../../../src/protocol/api/screens.ts';
import { encodeClientMessage } from '../../../src/screens/rfb/client-messages.ts';
import { peerOf } from '../../../src/screens/rfb/handshake.ts';
import { pressKeys } from '../../../src/screens/rfb/keysyms.ts';
import { boxBytes } from '../../../src/screens/rfb/wire.ts';
import { openScreenSocket } from '../../harness/viewer.ts';
import { openNoVnc } from './novnc.ts';
import { FIELD, PAPER, STYLE, sharedWheel } from './wheel-rig.ts';

const rig = sharedWheel();
const { json, paint, thumbnail } = rig;
const BLACK = '#000000';

describe('watching', () => {
  test('the gateway offers RFB 3.8 with only the security type None, to a token or a person and nobody else', async () => {
    const { stream } = await openScreenSocket(rig.hub, { token: rig.hub.token }, 'playwright');
    const { reader } = peerOf(stream);
    expect(String(await reader.read(12))).toBe('RFB 003.008\n');
    stream.write('RFB 003.008\n');
    expect([...(await reader.read(2))]).toEqual([1, 1]);
    stream.destroy();

    await rig.hub.addUser('stranger');
    await expect(openScreenSocket(rig.hub, {})).rejects.toThrow('401');
    await expect(openScreenSocket(rig.hub, await rig.hub.signIn('stranger'), rig.browserId)).rejects.toThrow('404');
    expect((await rig.hub.api('GET', '/api/vnc-proxy/browser/vnc.html')).text).toContain('<script');
  });

  test("a watcher's keys, clicks, clipboard and resize reach nothing, in split or joined frames", async () => {
    await rig.show(`${FIELD}<button onclick="tell('clicked')">Go</button>`);
    const watcher = await rig.watch();
    const driver = await rig.drive();
    const bytes = Buffer.concat(
      [
        ...pressKeys([0x78]),
        ...[1, 0].map((buttons) => ({ type: 'pointer', buttons, ...rig.row(1) })),
        { type: 'cutText', extended: false, body: Buffer.from('planted') },
        { type: 'resize', width: 800, height: 600, screens: Buffer.from('00000001000000000320025800000000', 'hex') },
      ].map(encodeClientMessage),
    );
    watcher.socket.send(bytes);
    for (const byte of bytes) watcher.socket.send(Buffer.of(byte));
    await watcher.client.flush();

    await driver.click(rig.row(0));
    await driver.press('Control+v');
    await driver.type('k');
    await rig.heard('holds k');
    expect(rig.told.join()).not.toMatch(/x|planted|clicked/);
    expect(await driver.client.capture()).toMatchObject({ width: 1280, height: 800 });
  });

  test('a viewer that stalls, or breaks the protocol, does not affect the others', async () => {
    await rig.show('');
    const [stalled, garbled, oversized, good] = [
      await rig.watch(),
      await rig.watch(),
      await rig.watch(),
      await rig.watch(),
    ];
    const everything = { type: 'updateRequest', incremental: false, box: { x: 0, y: 0, width: 1280, height: 800 } };
    const asking = setInterval(() => stalled.client.send(everything), 20);
    onTestFinished(() => clearInterval(asking));
    garbled.socket.send(Buffer.of(99));
    oversized.socket.send(Buffer.from('060000007fffffff', 'hex'));
    expect([await garbled.closed, await oversized.closed]).toEqual([VIEWER_CLOSE.malformed, VIEWER_CLOSE.malformed]);
    for (const colour of ['#112233', '#445566']) {
      await paint(colour);
      await expect.poll(() => good.colourAt(rig.paper)).toBe(colour);
    }
    await expect.poll(() => stalled.socket.isPaused).toBe(true);
  });

  test('a revoked token, a disabled account and a withdrawn share each cut a viewer off', async () => {
    const { tokens, people } = rig.hub.services.accounts;
    const { id, token } = await tokens.create({ account: await people.get('owner'), name: 'watcher' });
    const [dora, walt] = [await rig.guest('dora', 'watch'), await rig.guest('walt', 'control')];
    const viewers = [await rig.watch({ token }), await rig.watch(dora), await rig.drive({}, walt)];
    await tokens.revoke(id, await rig.hub.services.accounts.localCaller());
    await people.disable('dora');
    await rig.owner.api('DELETE', `/api/browsers/${rig.browserId}/shares/walt`);
    expect(await Promise.all(viewers.map((viewer) => viewer.closed))).toEqual(Array(3).fill(VIEWER_CLOSE.accessEnded));
    await expect.poll(() => rig.events.at(-1)).toMatchObject({ type: 'ended', why: 'access_ended' });
  });
});

describe('control', () => {
  test('only a person who may control takes the wheel, one at a time, and the owner can take it back', async () => {
    const [wanda, carl] = [await rig.guest('wanda', 'watch'), await rig.guest('carl', 'control')];
    const take = async (who, body) => (await rig.screenApi(who, 'POST', 'take-control', body)).json;
    for (const who of [rig.hub, wanda]) expect(await take(who)).toMatchObject({ error_code: 'permission_denied' });

    expect((await take(rig.owner)).controller).toMatchObject({ account_name: 'owner', you: true, private: false });
    expect(await rig.status(wanda)).toMatchObject({
      can_control: false,
      controller: { account_name: 'owner', you: false },
    });
    expect(await take(carl)).toMatchObject({ error_code: 'failed_precondition', message: 'owner has the wheel.' });
    expect(await take(carl, { force: true })).toMatchObject({ error_code: 'permission_denied' });
    expect((await rig.screenApi(carl, 'POST', 'hand-back')).json).toMatchObject({ error_code: 'failed_precondition' });
    await rig.handBack();

    await take(carl);
    expect((await take(rig.owner, { force: true })).controller.account_name).toBe('owner');
    expect(rig.events.at(-2)).toMatchObject({ type: 'ended', why: 'taken_over' });
  });

  test("a token of the holder's own account cannot drive by borrowing the viewer's id", async () => {
    await rig.show(FIELD);
    const driver = await rig.drive();
    await driver.click(rig.row(0));
    await (await rig.watch({ token: rig.hub.token }, driver.id)).type('x');
    await driver.type('k');
    await expect.poll(() => rig.told).toEqual(['holds k']);
  });

  test('agents may read but not act during a takeover, and held keys and buttons are released at its end', async () => {
    await rig.show(
      `<script>for (const type of ['keydown', 'keyup', 'mousedown', 'mouseup']) addEventListener(type, () => tell(type))</script>`,
    );
    const driver = await rig.drive();
    await driver.send({ type: 'pointer', buttons: 1, ...rig.paper }, { type: 'key', down: true, keysym: 0xffe1 });
    await expect.poll(() => rig.told.toSorted()).toEqual(['keydown', 'mousedown']);
    expect(await rig.agent.fails('browser_press_key', { key: 'a' })).toContain('human_in_control');
    expect(await rig.agent.fails('desktop_special_key', { key: 'a' })).toContain('human_in_control');
    await rig.agent.ok('browser_snapshot');
    await rig.handBack();
    await expect.poll(() => rig.told.toSorted()).toEqual(['keydown', 'keyup', 'mousedown', 'mouseup']);
  });

  test('the driver resizes the screen, within bounds, and watchers follow', async () => {
    const [watcher, driver] = [await rig.watch(), await rig.drive()];
    const resize = (width, height) => {
      const screens = Buffer.from([0, 0, 0, 1, ...boxBytes({ x: 0, y: 0, width, height }), 0, 0, 0, 0]);
      return driver.send({ type: 'resize', width, height, screens });
    };
    await resize(1000, 700);
    await resize(16_000, 16_000);
    await expect.poll(async () => (await watcher.client.capture()).width).toBe(1000);
    await resize(1280, 800);
    await expect.poll(async () => (await watcher.client.capture()).width).toBe(1280);
  });

  test('a headless browser is refused, and the error says how to get a headed one', async () => {
    const { id } = (await rig.owner.api('POST', '/api/browsers', { name: 'blind', options: { headless: true } })).json;
    const { json: refusal } = await rig.owner.api('POST', `/api/vnc-proxy/${id}/take-control`);
    expect(refusal).toMatchObject({
      error_code: 'failed_precondition',
      next_step: expect.stringContaining('headless false'),
    });
    expect(await json('check_vnc_status', { vnc_type: 'blind' })).toMatchObject({ accessible: false });
  });

  test('a dialog that a person answers is gone for the agent', async () => {
    await rig.show(`<button onclick="tell('answer ' + confirm('Sure?'))">Ask</button>`);
    expect(await rig.agent.ok('browser_click', { target: 'button' })).toContain('Sure?');
    const driver = await rig.drive();
    // Chromium ignores input that comes just after a dialog has appeared.
    await expect
      .poll(async () => (rig.told.length > 0 ? rig.told : driver.press('Enter')), { interval: 600 })
      .toEqual(['answer true']);
    await rig.handBack();
    expect(await rig.agent.ok('browser_snapshot')).not.toMatch(/dialog/i);
    await rig.agent.ok('browser_hover', { target: 'button' });
  });

  test('a person types a whole alphabet that the keyboard lacks', async () => {
    await rig.show(`<input onchange="tell(this.value)">`);
    const driver = await rig.drive();
    await driver.click(rig.row(0));
    // As noVNC sends them: the keysyms of Cyrillic, in their own order.
    await driver.send(...Array.from({ length: 32 }, (_, index) => pressKeys([0x6c0 + index])).flat());
    await driver.press('Enter');
    await expect.poll(() => rig.told).toEqual(['юабцдефгхийклмнопярстужвьызшэщчъ']);
  });

  test('a person gives the page a file, and the summary names it and a download', async () => {
    rig.site.page(
      (_, response) =>
        void response.writeHead(200, { 'content-disposition': 'attachment; filename="report.csv"' }).end('a,b'),
      '/report',
    );
    await rig.show(`<a href="/report">Report</a><button onclick="picker.click()">Attach</button>
      <input id="picker" type="file" style="display: none" onchange="files[0].text().then((text) => tell(files[0].name + ' ' + text))">`);
    const answer = (file_ids) => rig.screenApi(rig.owner, 'POST', 'file-chooser', { file_ids });
    const headers = { ...rig.owner.headers, origin: rig.hub.url };
    const upload = await fetch(`${rig.hub.url}/api/files?name=cv.txt`, { method: 'POST', headers, body: 'my life' });
    const { id } = await upload.json();
    expect((await answer([id])).json.error_code).toBe('failed_precondition');

    const driver = await rig.drive();
    await driver.click(rig.row(1));
    await expect.poll(async () => (await rig.status()).file_chooser).toEqual({ multiple: false });
    expect((await answer([id])).status).toBe(200);
    await rig.heard('cv.txt my life');
    await driver.click(rig.row(0));
    await expect.poll(async () => (await rig.hub.journal({ kind: 'download' })).length).toBe(1);
    const [{ details }] = await rig.hub.journal({ kind: 'download' });
    expect((await rig.owner.api('GET', `/api/files/${details.file_id}`)).text).toBe('a,b');
    expect((await rig.handBack()).summary).toBe(
      'Clicked button "Attach"\nUploaded "cv.txt"\nClicked link "Report"\nDownloaded "report.csv"',
    );
  });
});

describe.each([
  ['an open takeover', false, 'c0rrect h&rse'],
  ['a private takeover', true, 'tr0ub4dor&3'],
])('a password typed in %s', (_, inPrivate, password) => {
  test('is in no record afterwards, and the summary has only the names of fields', async () => {
    const posted = [];
    const welcome = `/welcome-${inPrivate}`;
    rig.site.page(async (request) => {
      for await (const chunk of request) posted.push(String(chunk));
      return `<h1>Welcome</h1><p>Sent: ${posted.join('')}</p>`;
    }, welcome);
    const frame = rig.site
      .page(`${STYLE}<button onclick="tell('pad')">7</button><script>tell('frame')</script>`)
      .replace('127.0.0.1', 'localhost');
    await rig.show(`<iframe src="${frame}"></iframe><form method="post" action="${welcome}?code=private-code" onsubmit="console.log(pass.value)">
      <input name="user" aria-label="User" onfocus="tell('focus')"><input id="pass" name="pass" type="password" aria-label="Password"><button>Sign in</button></form>`);
    const driver = await rig.drive({ private: inPrivate });
    await expect
      .poll(async () => (rig.told.includes('pad') ? true : driver.click(rig.row(0))), { interval: 300 })
      .toBe(true);
    await driver.click(rig.row(1));
    // Until the focus has left the other process's frame, keys still go there.
    await rig.heard('focus');
    await driver.type(`ada\t${password}`);
    await driver.click(rig.row(3));
    await expect.poll(() => new URLSearchParams(posted.join('')).get('pass')).toBe(password);
    await expect.poll(() => driver.colourAt(rig.paper)).toBe('#ffffff');

    const ended = await rig.handBack('Signed in');
    expect(ended).toMatchObject({ type: 'ended', why: 'handed_back', note: 'Signed in' });
    expect(ended.summary.split('\n')).toEqual([
      'Clicked a button with one character',
      'Filled in "User"',
      'Filled in "Password"',
      'Clicked button "Sign in"',
      `Went to ${rig.site.url(welcome)}`,
    ]);
    const requests = await rig.agent.ok('browser_network_requests', { static: true });
    expect(requests.includes(`POST ${rig.site.url(welcome)}`)).toBe(!inPrivate);
    const index = /(\d+)\D*POST \S+welcome/.exec(requests)?.[1];
    await rig.agent.ok('browser_har_export', { filename: `${inPrivate}.har` });
    const { items } = (await rig.hub.api('GET', `/api/browsers/${rig.browserId}/files`)).json;
    const { id } = items.find(({ name }) => name === `${inPrivate}.har`);
    const har = (await rig.hub.api('GET', `/api/files/${id}`)).text;
    expect(har).toContain(rig.site.origin);
    const seen = [
      requests,
      await rig.agent.ok('browser_snapshot'),
      await rig.agent.ok('browser_console_messages', { all: true }),
      index && (await rig.agent.ok('browser_network_request', { index: Number(index), part: 'request-body' })),
      await rig.agent.ok('get_browser_vnc_context'),
      har,
      JSON.stringify([
        await rig.hub.journal(),
        rig.hub.log,
        await rig.hub.services.browsers.runtime.logs(rig.browserId, 500),
      ]),
    ].join('\n');
    expect(seen).toContain('pass=•••');
    expect(seen).not.toContain(password.slice(0, 7));
    await expect
      .poll(() => rig.hub.journal({ action: 'person.visited' }))
      .toContainEqual(
        expect.objectContaining({
          summary: `Went to ${rig.site.url(welcome)}`,
          account_name: 'owner',
          actor_kind: 'person',
        }),
      );
  });
});

test('a password typed inside a closed shadow root, on a page that no agent has read, is masked too', async () => {
  const login = rig.site.page(`${STYLE}<div id="host"></div><script>
    const root = host.attachShadow({ mode: 'closed' });
    root.innerHTML = '<input type="password" aria-label="Secret" style="width: 400px; height: 60px">';
    root.firstChild.onchange = ({ target }) => { console.log('sent ' + target.value); target.value = ''; tell('changed') };
    root.firstChild.onfocus = () => tell('focus');
  </script>`);
  await rig.show(`<a href="${login}">Sign in</a>`);
  const driver = await rig.drive();
  await expect.poll(async () => rig.told.includes('focus') || driver.click(rig.row(0)), { interval: 500 }).toBe(true);
  // The field has a name once the worker has found its root, which the first key sets going.
  await driver.type('behind-closed-doors');
  const named = async () => (await rig.hub.journal({ action: 'person.filled' })).at(-1).summary;
  await expect.poll(() => driver.type('!').then(named), { interval: 400 }).toBe('Filled in "Secret"');
  await driver.press('Enter');
  await rig.heard('changed');
  await rig.handBack();
  expect(await rig.agent.ok('browser_console_messages')).toContain('sent •••');
});

describe('a private takeover', () => {
  test('is blank to other viewers, thumbnails and tools until it ends', async () => {
    await rig.show(FIELD);
    const early = await rig.watch(await rig.guest('eve', 'watch'));
    const driver = await rig.drive({ private: true });
    const late = await rig.watch({ token: rig.hub.token });
    const colours = async () => [
      await driver.colourAt(rig.paper),
      await early.colourAt(rig.paper),
      await late.colourAt(rig.paper),
    ];
    expect(await colours()).toEqual([PAPER, BLACK, BLACK]);
    expect(await thumbnail('thumbnail')).toBe(BLACK);
    expect([(await rig.status(rig.hub)).blank, (await rig.status()).blank]).toEqual([true, false]);
    for (const name of ['desktop_screenshot', 'browser_snapshot', 'browser_take_screenshot']) {
      expect(await rig.agent.fails(name)).toContain('human_in_control');
    }

    const since = Date.now();
    const observing = json('observe_vnc_activity', { since, wait_seconds: 1.2 });
    await driver.click(rig.row(0));
    await driver.type('typed');
    await rig.heard('holds typed');
    expect((await observing).observations.filter(({ type }) => ['input', 'screen_change'].includes(type))).toEqual([]);
    expect(await rig.hub.journal({ action: 'person.filled', since })).toEqual([]);
    await rig.handBack();
    await expect.poll(colours).toEqual([PAPER, PAPER, PAPER]);
  });
});

describe('with noVNC', () => {
  test("Chinese is pasted both ways, AltGr types @, and a watcher's blanked screen comes back", async () => {
    await rig.show(
      `${FIELD}<textarea onfocus="select()">来自页面的文字 🙂</textarea><p>Some text, so that Tight has something to compress.</p>`,
    );
    const { driver, watcher } = await openNoVnc(rig, ['driver', 'watcher']);
    const seenBy = (viewer) => expect.poll(() => viewer.colourAt(rig.paper));
    await seenBy(watcher).toBe(PAPER);
    await rig.screenApi(rig.owner, 'POST', 'take-control', { viewer: driver.id });

    await driver.click(rig.row(0));
    await driver.paste('你好，世界 é');
    await driver.page.keyboard.press('Control+v');
    await rig.heard('holds 你好，世界 é');
    // A German keyboard: the right Alt key, then the one that has Q on it.
    await driver.keys(['AltGraph', 'AltRight'], ['@', 'KeyQ']);
    await rig.heard('holds 你好，世界 é@');

    await driver.page.keyboard.press('Tab');
    await driver.page.keyboard.press('Control+c');
    await expect.poll(driver.clipboard).toContain('来自页面的文字 🙂');
    expect(await watcher.clipboard()).toEqual([]);

    await rig.screenApi(rig.owner, 'POST', 'hand-back');
    await rig.screenApi(await rig.guest('paula', 'control'), 'POST', 'take-control', { private: true });
    await seenBy(watcher).toBe(BLACK);
    await rig.handBack(undefined, await rig.hub.signIn('paula'));
    await seenBy(watcher).toBe(PAPER);
    await paint('#336699');
    await seenBy(watcher).toBe('#336699');
    expect(await watcher.isConnected()).toBe(true);
  });
});
