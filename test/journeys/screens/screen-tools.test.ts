import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { connect } from 'node:net';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';
import { describe, expect, onTestFinished, test } from 'vitest';
import { pressKeys } from '../../../src/screens/rfb/keysyms.ts';
import { startDesktop } from '../../harness/desktops.ts';
import { openViewer, viewerOver } from '../../harness/viewer.ts';
import { FIELD, PAPER, sharedWheel } from './wheel-rig.ts';

const rig = sharedWheel();
const { json, paint, thumbnail } = rig;

describe('the vnc toolset', () => {
  test('observes a viewer come, drive and go, the screen change, and what was posted from outside', async () => {
    await rig.show(`<button onclick="setInterval(() => { this.textContent = Math.random() }, 100)">Go</button>`);
    await expect.poll(() => json('check_vnc_status')).toMatchObject({ accessible: true, viewers: 0, controller: null });
    const since = Date.now();
    const driver = await rig.drive();
    await driver.click(rig.row(0));
    await driver.type('ab');
    const posted = await rig.hub.api('POST', '/api/vnc/observations/browser', {
      type: 'control',
      data: { source: 'hub' },
    });
    expect(posted.json.observation).toMatchObject({
      source: 'external',
      reported_by: 'owner',
      data: { source: 'hub' },
    });
    expect((await rig.hub.api('POST', '/api/vnc/mcp/get_browser_vnc_context')).json).toMatchObject({
      success: true,
      playwright_state: { healthy: true, browser_connected: true },
      vnc_state: {
        accessible: true,
        viewers: 1,
        controller: { account_name: 'owner' },
        recent_observations: expect.arrayContaining([posted.json.observation]),
      },
    });
    driver.close();

    const observe = async () => (await json('observe_vnc_activity', { since, wait_seconds: 0.6 })).observations;
    const types = async () => [...new Set((await observe()).map(({ type }) => type))].sort();
    await expect.poll(types).toEqual(['connection', 'control', 'disconnection', 'input', 'screen_change']);
    expect((await json('observe_vnc_activity', { duration_seconds: 0 })).observations).toEqual([]);
    const { observations } = await json('observe_vnc_activity', { duration_seconds: 3600 });
    const total = (count) => observations.reduce((sum, observation) => sum + (observation[count] ?? 0), 0);
    expect([total('keys'), total('clicks')]).toEqual([2, 1]);
  });

  test('its HTTP routes offer that toolset and no other', async () => {
    const { tools } = (await rig.hub.api('GET', '/api/vnc/mcp/tools')).json;
    expect(tools.map(({ name }) => name)).toEqual([
      'check_vnc_status',
      'observe_vnc_activity',
      'get_browser_vnc_context',
    ]);
    expect((await rig.hub.api('POST', '/api/vnc/mcp/browser_snapshot')).status).toBe(404);
    const oversized = { type: 'note', data: 'x'.repeat(5000) };
    expect((await rig.hub.api('POST', '/api/vnc/observations/browser', oversized)).status).toBe(400);
  });
});

test("desktop_find tells a page's controls apart, white on blue too", async () => {
  const url = rig.site.page(`<body style="font: 14px sans-serif; margin: 40px">
    <p><label>Email <input value="ada"></label><p><label><input type="checkbox"> Remember me</label>
    <p><button>Cancel</button> <button onclick="fetch('/tell?paid')" style="background: #2563eb; color: white; border: 0; border-radius: 6px; padding: 8px 16px">Pay now</button>
    <button style="background: #16a34a; color: white; border: 0; border-radius: 99px; padding: 10px 24px">Deploy</button><h1>BOLD Order</h1>`);
  await rig.agent.ok('browser_navigate', { url });
  const region = { x: 0, y: rig.row(0).y - 20, width: 500, height: 250 };
  await json('desktop_wait', { text: 'Pay now', region, timeout_seconds: 30 });
  const { controls } = await json('desktop_find', { region });
  expect(controls.map(({ kind, label }) => `${kind} ${label}`).sort()).toEqual([
    'button Cancel',
    'button Deploy',
    'button Pay now',
    'checkbox Remember me',
    'field Email',
  ]);
  await json('desktop_mouse_click', controls.find(({ label }) => label === 'Pay now').center);
  await rig.heard('paid');
  expect((await rig.hub.journal({ action: 'desktop_mouse_click' })).at(-1).browser_id).toBe(rig.browserId);
});

async function openNativePort() {
  const args = ['bin/wheelhouse.js', 'vnc', 'default', '--control', '--json', '--data-dir', rig.hub.dataDir];
  const command = spawn(process.execPath, args, { stdio: ['ignore', 'pipe', 'inherit'] });
  onTestFinished(() => void command.kill());
  const exited = once(command, 'exit');
  return { ...JSON.parse((await once(createInterface(command.stdout), 'line'))[0]), exited };
}

test('wheelhouse vnc lets one native viewer in by password, to drive until it leaves', async () => {
  await rig.show(FIELD);
  const { host, port, password, exited } = await openNativePort();

  await expect(viewerOver(connect(port, host), 'mistaken')).rejects.toThrow('refused the password');
  const viewer = await viewerOver(connect(port, host), password);
  await expect(viewerOver(connect(port, host), password)).rejects.toThrow('refused the password');
  await viewer.click(rig.row(0));
  await viewer.type('native');
  await rig.heard('holds native');
  viewer.close();
  expect(await exited).toEqual([0, null]);
  expect(rig.events.at(-1)).toMatchObject({ type: 'ended', why: 'handed_back' });
});

test("TigerVNC's own viewer shows the page, types on a Russian keyboard, and copies and pastes", async () => {
  await rig.show(FIELD);
  const desktop = await startDesktop({ width: 1280, height: 800 });
  onTestFinished(() => desktop.stop());
  execFileSync('setxkbmap', ['ru'], { env: desktop.env });
  const person = await viewerOver(connect(desktop.port, '127.0.0.1'));
  onTestFinished(() => void person.close());
  const { host, port, password } = await openNativePort();
  desktop.env.VNC_PASSWORD = password;
  // The viewer takes keys only once a window manager has given it the focus.
  await desktop.run('openbox', ['--startup', 'echo ready']).firstLine;
  desktop.run('xtigervncviewer', ['-FullScreen', '-RemoteResize=0', '-NoJPEG', `${host}::${port}`]);
  await expect.poll(() => person.colourAt(rig.paper)).toBe(PAPER);

  const [CONTROL, EF, ES, EM, YA] = [0xffe3, 0x6c6, 0x6d3, 0x6cd, 0x6d1];
  await person.click(rig.row(0));
  await person.send(...[EF, YA].flatMap((keysym) => pressKeys([keysym])));
  await rig.heard('holds фя');
  // The keys in the places of A, C and V.
  await person.send(...[EF, ES, EM, EM].flatMap((keysym) => pressKeys([CONTROL, keysym])));
  await rig.heard('holds фяфя');
});

test('the LangChain example waits for a watcher, asks, acts and confirms', async () => {
  const url = rig.site.page(`<button onclick="fetch('/tell?shipped'); this.after('Order shipped')">Ship</button>`);
  const env = { ...process.env, WHEELHOUSE_URL: rig.hub.url, WHEELHOUSE_TOKEN: rig.hub.token };
  const example = promisify(execFile)(
    process.execPath,
    ['examples/langchain/ask-then-act.mjs', url, 'Ship', 'Order shipped'],
    { env },
  );
  onTestFinished(() => void example.child.kill());
  expect(String(await once(example.child.stdout, 'data'))).toContain('Nobody is watching');
  await rig.watch();
  const pending = async () => (await rig.owner.api('GET', '/api/requests?state=pending')).json.items;
  await expect.poll(pending).toHaveLength(1);
  expect(rig.told).not.toContain('shipped');
  await rig.owner.api('POST', `/api/requests/${(await pending())[0].id}/decision`, { decision: 'approve' });
  expect((await example).stdout).toContain('the page says "Order shipped"');
});

test('thumbnails replay a stopped browser, until retention removes them', async () => {
  await rig.show('');
  const entries = [];
  for (const colour of ['#aa0000', '#00aa00']) {
    await paint(colour);
    await expect.poll(() => thumbnail('thumbnail')).toBe(colour);
    await rig.agent.ok('browser_press_key', { key: 'a' });
    const { id } = (await rig.hub.journal({ action: 'browser_press_key' })).at(-1);
    await expect
      .poll(
        async () =>
          (await rig.owner.api('GET', `/api/browsers/${rig.browserId}/thumbnails?limit=1`)).json.items[0].entry_id,
      )
      .toBe(id);
    entries.push(id);
  }
  const viewer = await rig.drive();
  await rig.owner.api('POST', `/api/browsers/${rig.browserId}/stop`);
  await viewer.closed;
  await expect.poll(() => rig.events.at(-1)).toMatchObject({ type: 'ended', why: 'browser_stopped' });
  await expect(openViewer(rig.hub, rig.owner)).rejects.toThrow('503');
  expect(await rig.status()).toMatchObject({ accessible: false });

  const paths = [...entries.map((id) => `thumbnails/${id}`), 'thumbnail'];
  expect(await Promise.all(paths.map(thumbnail))).toEqual(['#aa0000', '#00aa00', '#00aa00']);
  expect(await rig.hub.services.screens.thumbnails.removeOlderThan(Date.now())).toBeGreaterThan(1);
  expect(await Promise.all(paths.map(thumbnail))).toEqual([404, 404, 404]);
  for await (const blob of rig.hub.services.blobs.list('thumbnails')) expect.fail(`${blob.key} was left`);
});
