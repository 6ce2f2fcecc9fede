import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { decodeOwnPng } from '../../../src/base/png.ts';
import { createRfbClient } from '../../../src/screens/rfb/client.ts';
import { encodeClientMessage } from '../../../src/screens/rfb/client-messages.ts';
import { handshakeWithServer } from '../../../src/screens/rfb/handshake.ts';
import { createCopier } from '../../../src/screens/rfb/server-messages.ts';
import { ENCODING, parsePixelFormat, RGBX } from '../../../src/screens/rfb/wire.ts';
import { startDesktop } from '../../harness/desktops.ts';
import { startHub } from '../../harness/hub.ts';
import { colourAt, openScreenSocket, openViewer } from '../../harness/viewer.ts';

const RGB565 = parsePixelFormat(Buffer.from([16, 16, 0, 1, 0, 31, 0, 63, 0, 31, 11, 5, 0, 0, 0, 0]));
const JPEG_QUALITY = -26;
const PASSWORD = 'sesame42';
const FIELD = { x: 400, y: 265 };
const PAD = { x: 400, y: 400 };

// A field and a pad that print what they get, and that run whatever is written to their standard input.
const PROBE = `
fconfigure stdout -encoding utf-8 -buffering line
wm geometry . 300x230+320+250
pack [entry .field -textvariable text -insertofftime 200] -fill x
pack [label .pad -background #336699 -foreground white -font {Helvetica 14} -anchor n] -fill both -expand 1
bind .field <Button-1> {focus -force .field}
bind .field <Return> {puts "typed $text"; set text ""}
bind .field <Control-Shift-T> {puts chord}
bind .pad <ButtonPress> {puts "press %b %X %Y [expr {%s & 5}]"}
bind .pad <ButtonRelease-1> {puts "release %X %Y"}
update
puts ready
`;

let desktop, probe, hub, agent, owner;

const call = async (name, args = {}) => JSON.parse(await agent.ok(name, { vnc_type: 'desktop', ...args }));
const refusal = async (name, args = {}, who = agent) =>
  JSON.parse(await who.fails(name, { vnc_type: 'desktop', ...args }));
const tell = (command) => probe.child.stdin.write(`${command}\n`);
const printed = (line) => expect.poll(() => probe.lines).toContain(line);

beforeAll(async () => {
  desktop = await startDesktop({ password: PASSWORD });
  probe = desktop.run('wish');
  tell(PROBE);
  await probe.firstLine;
  writeFileSync(`${desktop.passwordFile}.wrong`, 'another');
  const shared = { address: desktop.address, password_file: desktop.passwordFile, users: ['owner', 'vera'] };
  hub = await startHub({
    settings: {
      desktops: {
        desktop: shared,
        x11vnc: { ...shared, address: await desktop.startX11vnc(), password_file: desktop.obscuredFile },
        websocket: { ...shared, address: await desktop.startWebSocketBridge() },
        wrong: { ...shared, password_file: `${desktop.passwordFile}.wrong` },
        unread: { ...shared, password_file: `${desktop.passwordFile}.absent` },
        nobodys: { ...shared, users: [] },
      },
    },
  });
  agent = await hub.connect({ tools: 'desktop,vnc' });
  owner = await hub.signIn();
});

afterAll(async () => {
  await hub?.close();
  await desktop?.stop();
});

describe.each(['desktop', 'x11vnc', 'websocket'])('on %s', (vnc_type) => {
  test('the tools see, click and type', async () => {
    const shot = await agent.call('desktop_screenshot', { vnc_type });
    expect(shot.json).toMatchObject({ success: true, width: 640, height: 480 });
    expect(colourAt(await decodeOwnPng(Buffer.from(shot.images[0].data, 'base64')), PAD)).toBe('#336699');

    await call('desktop_mouse_click', { vnc_type, ...FIELD });
    await call('desktop_keyboard_type', { vnc_type, text: `O'Neil <a.b@${vnc_type}>, 100%!` });
    await call('desktop_special_key', { vnc_type, key: 'Backspace', times: 2 });
    await call('desktop_special_key', { vnc_type, key: 'Enter' });
    await printed(`typed O'Neil <a.b@${vnc_type}>, 100`);
  });

  test('a viewer watches through the gateway, and needs no password', async () => {
    const viewer = await openViewer(hub, owner, vnc_type);
    onTestFinished(viewer.close);
    expect(await viewer.colourAt(PAD)).toBe('#336699');
  });
});

test.each([
  ['desktop', 'Hextile', [ENCODING.hextile], RGB565],
  ['desktop', 'Tight', [ENCODING.tight], RGB565],
  ['x11vnc', 'Hextile', [ENCODING.hextile], RGBX],
  ['x11vnc', 'Tight with JPEG', [ENCODING.tight, JPEG_QUALITY, ENCODING.lastRect], RGBX],
])('the gateway can parse what %s sends in the encoding %s', async (type, _, encodings, format) => {
  const { stream } = await openScreenSocket(hub, owner, type);
  onTestFinished(() => void stream.destroy());
  const connection = await handshakeWithServer(stream);
  const everything = { type: 'updateRequest', incremental: false, box: { x: 0, y: 0, ...connection.size } };
  const asked = [{ type: 'pixelFormat', format }, { type: 'encodings', encodings }, everything];
  stream.write(Buffer.concat(asked.map(encodeClientMessage)));
  let bytes = 0;
  const copier = createCopier(connection.reader, 0, (piece) => {
    bytes += piece.length;
  });
  await copier.copyMessage(await connection.reader.byte(), format);
  expect(bytes).toBeGreaterThan(50);
  expect(bytes).toBeLessThan(640 * 480);
  // One byte too many or too few, and the raw picture that follows would be garbage.
  expect(colourAt(await createRfbClient(connection).capture(), PAD)).toBe('#336699');
});

test('any alphabet is typed exactly, with more characters than the keyboard has spare keys', async () => {
  const chinese = String.fromCodePoint(...Array.from({ length: 60 }, (_, index) => 0x4e00 + index));
  await call('desktop_mouse_click', FIELD);
  expect(await call('desktop_keyboard_type', { text: `жЖ é ${chinese}\nplain\nστο τέλος\n` })).not.toHaveProperty(
    'warning',
  );
  await expect.poll(() => probe.lines.slice(-3)).toEqual([`typed жЖ é ${chinese}`, 'typed plain', 'typed στο τέλος']);
});

test('a server with no Unicode clipboard gets keys, and the reply warns of it', async () => {
  await call('desktop_mouse_click', FIELD);
  // X's default keyboard has a key for this character. One that x11vnc must first map is now and then dropped, as warned.
  expect((await call('desktop_keyboard_type', { vnc_type: 'x11vnc', text: '5±1\n' })).warning).toContain('may drop');
  await printed('typed 5±1');
});

test('buttons, the wheel, modifiers, drags and chords arrive', async () => {
  probe.lines.length = 0;
  await call('desktop_mouse_click', { ...PAD, button: 'right', modifiers: ['Control'] });
  await call('desktop_mouse_click', { ...PAD, button: 'wheel_down', clicks: 2 });
  await call('desktop_mouse_click', { ...PAD, to_x: 500, to_y: 450 });
  await call('desktop_mouse_click', FIELD);
  await call('desktop_special_key', { key: 'Control+Shift+t' });
  await expect
    .poll(() => probe.lines)
    .toEqual([
      'press 3 400 400 4',
      'press 5 400 400 0',
      'press 5 400 400 0',
      'press 1 400 400 0',
      'release 500 450',
      'chord',
    ]);
});

test('waits and diffs follow the screen, and ignore a blinking caret', async () => {
  await call('desktop_mouse_click', FIELD);
  await call('desktop_wait', { until: 'still', still_seconds: 0.7 });
  const region = { x: 320, y: 273, width: 300, height: 60 };
  const { screenshot_id } = await call('desktop_screenshot');
  expect(await call('desktop_diff', { region })).toMatchObject({ changed: false, regions: [] });
  expect(await refusal('desktop_wait', { until: 'change', region, timeout_seconds: 0.1 })).toMatchObject({
    error_code: 'timeout',
  });

  const appearing = call('desktop_wait', { text: 'upload FINISHED', region, timeout_seconds: 30 });
  tell('.pad configure -text "Upload finished"');
  const [{ box, center }] = (await appearing).matches;
  expect(Math.abs(center.x - 470)).toBeLessThan(5);
  await call('desktop_wait', { until: 'change', screenshot_id });
  const [changed] = (await call('desktop_diff', { screenshot_id, region })).regions;
  expect(Math.abs(changed.x - box.x) + Math.abs(changed.width - box.width)).toBeLessThan(8);

  const unmet = await refusal('desktop_wait', { text: 'Failed', region, timeout_seconds: 0 });
  expect(JSON.stringify(unmet)).toContain('Upload finished');
  tell('.pad configure -text ""');
  await call('desktop_wait', { until: 'text_gone', text: 'finished', region, timeout_seconds: 30 });
});

test('the example tests a program through these tools alone', async () => {
  const program = desktop.run('wish', ['examples/desktop-test/tip-calculator.tcl', '-geometry', '+10+10']);
  onTestFinished(() => void program.child.kill());
  const env = { ...process.env, WHEELHOUSE_URL: hub.url, WHEELHOUSE_TOKEN: hub.token };
  const { stdout } = await promisify(execFile)(process.execPath, ['examples/desktop-test/test-tip-calculator.mjs'], {
    env,
  });
  expect(stdout.match(/^ok: /gm)).toHaveLength(3);
});

test.each([
  ['desktop_mouse_click', { x: 640, y: 0 }, 'invalid_argument', '640 by 480'],
  ['desktop_mouse_click', { x: 1, y: 1, to_x: 5 }, 'invalid_argument', 'to_y'],
  ['desktop_special_key', { key: 'Entr' }, 'invalid_argument', 'enter'],
  ['desktop_keyboard_type', { text: 'a\u001bb' }, 'invalid_argument', 'desktop_special_key'],
  ['desktop_keyboard_type', { text: '{{secret:bank}}' }, 'invalid_argument', 'browser_type'],
  ['desktop_wait', { until: 'text' }, 'invalid_argument', 'needs text'],
  ['desktop_diff', { screenshot_id: '../../secret.key' }, 'not_found', 'desktop_screenshot'],
  ['desktop_screenshot', { vnc_type: 'wrong' }, 'unavailable', 'refused the password'],
  ['desktop_screenshot', { vnc_type: 'unread' }, 'unavailable', 'desktops.unread.password_file'],
])('%s with %j says what is wrong', async (name, args, error_code, hint) => {
  const reply = await refusal(name, args);
  expect(reply).toMatchObject({ success: false, error_code });
  expect(JSON.stringify(reply)).toContain(hint);
});

test('a desktop is open only to the accounts that it names, within their roles', async () => {
  await hub.addUser('vera', 'viewer');
  await hub.addUser('otto', 'admin');
  const vera = await hub.connect({ token: await hub.tokenFor('vera', { toolsets: ['desktop'] }), tools: 'desktop' });
  await vera.ok('desktop_screenshot', { vnc_type: 'desktop' });
  expect(await refusal('desktop_mouse_click', PAD, vera)).toMatchObject({ error_code: 'permission_denied' });

  const otto = await hub.signIn('otto');
  const [named, unknown] = await Promise.all(
    ['desktop', 'absent'].map((type) => otto.api('GET', `/api/vnc-proxy/${type}/status`)),
  );
  expect([named.status, named.json]).toEqual([404, unknown.json]);
  await expect(openScreenSocket(hub, otto, 'desktop')).rejects.toThrow('404');
  expect((await otto.api('GET', '/api/desktops')).json.items).toEqual([]);
  const { items } = (await owner.api('GET', '/api/desktops')).json;
  expect(items.map(({ name }) => name)).toEqual(['desktop', 'unread', 'websocket', 'wrong', 'x11vnc']);
});

test("a person's control of a desktop blocks tools that act, and private control also ends a wait", async () => {
  const viewer = await openViewer(hub, owner, 'desktop');
  onTestFinished(viewer.close);
  await owner.api('POST', '/api/vnc-proxy/desktop/take-control', { viewer: viewer.id });
  await viewer.click({ x: 410, y: 410 });
  await printed('press 1 410 410 0');
  expect(await refusal('desktop_mouse_click', PAD)).toMatchObject({ error_code: 'human_in_control' });
  await call('desktop_screenshot');

  const waiting = refusal('desktop_wait', { until: 'still', still_seconds: 30, timeout_seconds: 40 });
  await owner.api('POST', '/api/vnc-proxy/desktop/take-control', { private: true });
  expect(await waiting).toMatchObject({ error_code: 'human_in_control' });
  await owner.api('POST', '/api/vnc-proxy/desktop/hand-back');
  await call('desktop_mouse_click', PAD);
});

test('neither the password nor what was typed is in the journal, the log or a status', async () => {
  const status = await call('check_vnc_status', { vnc_type: 'wrong' });
  expect(status).toMatchObject({ success: true, accessible: false });
  const kept = JSON.stringify([await hub.journal(), hub.log, status]);
  expect(kept).toContain('desktop_keyboard_type');
  expect(kept).not.toMatch(/sesame42|Neil|café/);
});
