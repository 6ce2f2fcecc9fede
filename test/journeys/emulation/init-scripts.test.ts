import { afterEach, expect, test } from 'vitest';
import { sharedWheel } from '../screens/wheel-rig.ts';

const rig = sharedWheel({ tools: 'core,emulation' });
const ok = (name, args) => rig.agent.ok(name, args);
const add = (script, more = {}) =>
  ok('browser_init_script', { action: 'add', script, origin: rig.site.origin, ...more });
const refused = (script, more = {}) => rig.agent.fails('browser_init_script', { action: 'add', script, ...more });
const list = () => ok('browser_init_script', { action: 'list' });
const elsewhere = (url) => url.replace('127.0.0.1', 'localhost');
const reporting = (name, more = '') =>
  rig.site.page(`<script>fetch('/tell?${name} ' + [window.first, window.second])</script>${more}`);

/** What a page that is loaded now finds. */
async function loaded() {
  const url = rig.site.page(`<script>document.title = 'ran ' + window.first</script>`);
  return /ran \w+/.exec(await ok('browser_navigate', { url }))[0];
}

const RELOAD_BUTTON = { x: 94, y: 63 };

afterEach(async () => {
  for (const { id } of (await rig.owner.api('GET', '/api/rules')).json.items)
    await rig.owner.api('DELETE', `/api/rules/${id}`);
  await ok('browser_init_script', { action: 'remove' });
});

test("scripts run in order before the page's own, on their origin alone, in frames and popups, and after a sleep", async () => {
  await add('window.first = 1');
  await add('// Next\n() => { window.second = window.first + 1 }');
  const url = elsewhere(
    reporting(
      'top',
      `<iframe src="${reporting('frame')}"></iframe><a target=_blank href="${reporting('popup')}">Go</a>`,
    ),
  );
  await ok('browser_navigate', { url });
  const [, tab_id] = /New tab (t\d+)/.exec(await ok('browser_click', { target: 'a' }));
  for (const text of ['top ,', 'frame 1,2', 'popup 1,2']) await rig.heard(text);
  await ok('browser_tabs', { action: 'close', tab_id });

  await ok('browser_control', { action: 'stop' });
  rig.told.length = 0;
  await ok('browser_snapshot');
  await rig.heard('frame 1,2');
  expect(await list()).toBe(`1: ${rig.site.origin}, 16 characters\n2: ${rig.site.origin}, 50 characters`);
  await ok('browser_init_script', { action: 'remove', id: 1 });
  expect(await loaded()).toBe('ran undefined');
});

test('text that is not a whole script, or has no site, is refused', async () => {
  for (const script of ['window.a = ', '})(); window.first = 1; (function () {']) {
    expect(await refused(script, { origin: rig.site.origin })).toContain('does not parse');
  }
  await ok('browser_navigate', { url: 'about:blank' });
  expect(await refused('1')).toContain('Give `origin`');
});

test('a rule on scripts holds for init scripts, also for one that was added before it', async () => {
  await add('window.first = 1');
  const rule = {
    name: 'No scripts',
    decision: 'deny',
    scope: 'account',
    action: 'browser_evaluate',
    sites: ['127.0.0.1'],
  };
  const made = await rig.owner.api('POST', '/api/rules', rule);
  expect(made.status, made.text).toBe(200);
  expect(await loaded()).toBe('ran undefined');
  expect(await list()).toContain('the rules have changed');
  await ok('browser_navigate', { url: elsewhere(reporting('other')) });
  expect(await refused('window.first = 1', { origin: rig.site.origin })).toContain('permission_denied');
  expect(await add('window.first = 1', { origin: elsewhere(rig.site.origin) })).toContain('from the next load on');
});

test('a page with a script gets no stored secret and no private handoff; in a private takeover, no input until it is reloaded', async () => {
  await rig.owner.api('PUT', '/api/secrets/shop', { origins: [rig.site.origin], password: 'correct horse' });
  await add(
    `for (const type of ['keydown', 'mousedown', 'input']) addEventListener(type, () => fetch('/tell?heard ' + type), true)`,
  );
  await rig.show(
    `<input type=password oninput="tell('holds ' + value)"><script>onload = () => tell('loaded')</script>`,
  );
  const secret = { target: 'input', text: '{{secret:shop}}' };
  expect(await rig.agent.fails('browser_type', secret)).toContain('Remove the script with browser_init_script');
  expect(await rig.agent.fails('ask_human', { action: 'handoff', reason: 'Sign in' })).toContain('an init script runs');

  rig.told.length = 0;
  const driver = await rig.drive({ private: true });
  await driver.click(rig.row(0));
  await driver.type('early');
  await expect.poll(() => driver.colourAt({ x: 5, y: 95 })).toBe('#7a1f1f');
  await driver.click(RELOAD_BUTTON);
  await rig.heard('loaded');
  await expect.poll(() => driver.colourAt({ x: 900, y: 95 })).toBe('#ffeecc');
  await driver.click(rig.row(0));
  await driver.type('kingfisher');
  await rig.heard('holds kingfisher');
  await rig.handBack();
  expect(rig.told.join()).not.toContain('heard');

  expect(await ok('browser_snapshot')).toContain('a secret has been typed on that site');
  await rig.show('<input>');
  await ok('browser_click', { target: 'input' });
  expect(rig.told.join()).not.toContain('heard');
  expect(await refused('window.first = 1')).toContain('a secret has been typed there');
});
