import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { PAPER, sharedWheel } from '../screens/wheel-rig.ts';
import { launchChromium, openDashboard, PHONE, screenOf } from './person.ts';

const rig = sharedWheel();
const chrome = await launchChromium();
const [ALT, CONTROL, META, SHIFT] = [1, 2, 4, 8];
const SIGN_IN = `<input type=password aria-label=Password oninput="tell(this.value)">
  <input aria-label=Note oninput="tell(this.value)">
  <input type=file multiple aria-label=Files onchange="Promise.all([...this.files].map(async (file) => file.name + ': ' + await file.text())).then(tell)">
  <input aria-label=Order value=A-1042 onselect="tell('selected')" oncopy="tell('copied')">`;
const [PASSWORD, NOTE, FILES, ORDER] = [0, 1, 2, 3];

let owner;
beforeAll(async () => {
  owner = await openDashboard(chrome, rig.hub, { permissions: ['clipboard-read', 'clipboard-write'] });
});
afterEach(() => expect(owner.problems.splice(0)).toEqual([]));
afterAll(() => chrome.close());

const holds = (text) => expect.poll(() => rig.told).toContain(text);
const dashboard = () => `/browsers/${rig.browserId}`;
const viewerPage = () => '/api/vnc-proxy/browser/vnc.html';

async function another(options = {}) {
  const person = await openDashboard(chrome, rig.hub, options);
  onTestFinished(() => person.close());
  return person;
}

/** A fresh takeover of a fresh page, with the focus in one of its rows. */
async function takeOver(person, path, row, { how = 'click', inPrivate = false } = {}) {
  await rig.show(SIGN_IN);
  const { page } = person;
  if (!page.url().endsWith(path)) await page.goto(path);
  await screenOf(person).connected();
  await person.button('Take the wheel').waitFor();
  await person.field('Private').setChecked(inPrivate);
  await person.button('Take the wheel').click();
  await person.button('Clipboard').waitFor();
  const cdp = await person.context.newCDPSession(page);
  const press = (index) => screenOf(person).press(rig.row(index).x / 1280, rig.row(index).y / 800, how);
  await press(row);

  /** Playwright's own keyboard knows only the US layout. */
  async function key(name, { code = 'KeyQ', modifiers = 0, text = [...name].length === 1 ? name : '', ...rest } = {}) {
    await cdp.send('Input.dispatchKeyEvent', { type: 'keyDown', key: name, code, modifiers, text, ...rest });
    await cdp.send('Input.dispatchKeyEvent', { type: 'keyUp', key: name, code, modifiers });
  }
  return {
    press,
    key,
    async keys(text) {
      for (const each of text) await key(each, { modifiers: each === each.toLowerCase() ? 0 : SHIFT });
    },
    compose: (text) =>
      cdp.send('Input.imeSetComposition', { text, selectionStart: text.length, selectionEnd: text.length }),
    commit: (text) => cdp.send('Input.insertText', { text }),
  };
}

describe.each([
  ['the dashboard', dashboard],
  ['vnc.html', viewerPage],
])('on %s', (_, path) => {
  test('letters of any alphabet arrive key by key, and stay hidden after a private takeover', async () => {
    const password = 'Müller!77пароль123ЁőŐßΩς€';
    const { keys } = await takeOver(owner, path(), PASSWORD, { inPrivate: true });
    await keys(password);
    await holds(password);
    await rig.handBack();
    expect(await rig.agent.ok('browser_snapshot')).not.toContain('пароль');
  });

  test('dead keys, AltGr, an input method and the Type box all write into the page', async () => {
    const { key, compose, commit, press } = await takeOver(owner, path(), PASSWORD);
    // A dead key is a composition on a Mac and on Linux, and two plain keys on Windows.
    await key('Dead');
    await compose('´');
    await commit('é');
    await key('Dead');
    await key('e', { text: 'ê' });
    await key('Control', { code: 'ControlLeft', modifiers: CONTROL });
    await key('@', { modifiers: CONTROL | ALT });
    await key('ł', { modifiers: CONTROL | ALT });
    await holds('éê@ł');

    await press(NOTE);
    await key('Process', { windowsVirtualKeyCode: 229 });
    await compose('nihao');
    await owner.sees('nihao');
    await commit('你好🙂');
    await compose('한');
    await holds('你好🙂');
    // Leaving the screen finishes the syllable.
    await owner.field('Text to type into the page').fill('MüŐő ÀB');
    await owner.button('Type').click();
    await holds('你好🙂한MüŐő ÀB');
    expect(rig.told.join()).not.toContain('nihao');
  });

  test('a paste gives what was copied last, whether here or with the menu on the screen', async () => {
    const { keyboard } = owner.page;
    const copyLocally = (text) => owner.page.evaluate((value) => navigator.clipboard.writeText(value), text);
    const { press, key } = await takeOver(owner, path(), ORDER);
    await copyLocally('my old clipboard');
    await keyboard.press('Control+a');
    await rig.heard('selected');
    const screen = screenOf(owner);
    const order = { x: 20 / 1280, y: rig.row(ORDER).y / 800 };
    await screen.press(order.x, order.y, 'click', { button: 'right' });
    await expect.poll(() => screen.colourAt(200, rig.row(ORDER).y + 100)).not.toBe('255,238,204');
    await keyboard.press('c');
    await rig.heard('copied');
    await expect.poll(() => owner.page.evaluate(() => navigator.clipboard.readText())).toBe('A-1042');
    await press(NOTE);
    await keyboard.press('Control+v');
    await holds('A-1042');

    await copyLocally(' Straße');
    await keyboard.press('Control+v');
    await key('ж');
    await holds('A-1042 Straßeж');
    // Control+A on a Russian layout.
    await key('ф', { code: 'KeyA', modifiers: CONTROL, text: '' });
    await key('я');
    await holds('я');
  });

  test('two files with one name both reach the page under that name', async () => {
    await takeOver(owner, path(), FILES);
    const [chooser] = await Promise.all([
      owner.page.waitForEvent('filechooser'),
      owner.button('Choose from this device').click(),
    ]);
    const scan = (text) => ({ name: 'scan.txt', mimeType: 'text/plain', buffer: Buffer.from(text) });
    await chooser.setFiles([scan('front'), scan('back')]);
    await rig.heard('scan.txt: front,scan.txt: back');
  });
});

test("after copying something other than text on the screen, a paste does not send the device's clipboard", async () => {
  const { page } = owner;
  const { press, keys } = await takeOver(owner, viewerPage(), NOTE);
  await page.evaluate(() => navigator.clipboard.writeText('my own text'));
  // With nothing selected, the screen reports as little as it does for an image.
  await page.keyboard.press('Control+c');
  await press(NOTE);
  const pasteAndRead = () => page.keyboard.press('Control+v').then(() => page.locator('body').innerText());
  await expect.poll(pasteAndRead).toContain('clipboard was not sent');
  await keys('!');
  await expect.poll(() => rig.told.at(-1)).toMatch(/!$/);
  expect(rig.told.join()).not.toContain('my own text');

  await page.evaluate(() => dispatchEvent(new Event('blur')));
  await page.keyboard.press('Control+v');
  await expect.poll(() => rig.told.at(-1)).toMatch(/!my own text$/);
  await owner.button('Dismiss').click();
});

test('on a Mac, the Command and Option shortcuts keep their usual meaning', async () => {
  const mac = await another();
  await mac.page.addInitScript(() => Object.defineProperty(navigator, 'platform', { value: 'MacIntel' }));
  const { key, keys } = await takeOver(mac, viewerPage(), NOTE);
  await keys('one two');
  await key('ArrowLeft', { code: 'ArrowLeft', modifiers: ALT });
  await key('@', { code: 'KeyL', modifiers: ALT });
  await key('ArrowLeft', { code: 'ArrowLeft', modifiers: META });
  await key('ç', { code: 'KeyC', modifiers: ALT });
  await holds('çone @two');
  await mac.page.keyboard.press('Meta+a');
  await keys('x');
  await holds('x');
});

test("a phone's keyboard opens on request, and its corrections and Backspace arrive", async () => {
  const phone = await another(PHONE);
  const { key, compose, commit } = await takeOver(phone, viewerPage(), NOTE, { how: 'tap' });
  const inputMode = () => phone.page.evaluate(() => document.activeElement.inputMode);
  expect(await inputMode()).toBe('none');
  await phone.button('Keyboard').tap();
  expect(await inputMode()).toBe('text');

  // Android names no key: it only edits the field.
  const backspace = () => key('Unidentified', { code: '', windowsVirtualKeyCode: 229, commands: ['deleteBackward'] });
  await compose('Grus');
  await commit('Grüße!');
  await backspace();
  await holds('Grüße');
  await phone.button('Press Backspace').tap();
  await phone.button('Keyboard').tap();
  await backspace();
  await commit('n');
  await holds('Grün');
});

test('a desktop tool and a VNC client type more different characters than there are spare keys', async () => {
  const run = (first, length) => String.fromCodePoint(...Array.from({ length }, (_, index) => first + index));
  await rig.show(SIGN_IN);
  await rig.agent.ok('desktop_mouse_click', rig.row(PASSWORD));
  const text = `Ab${run(0x430, 32)}${run(0x4e00, 30)}`;
  await rig.agent.ok('desktop_keyboard_type', { text });
  await holds(text);

  const viewer = await rig.drive();
  await viewer.click(rig.row(NOTE));
  const [DEAD_ACUTE, CYRILLIC_ZHE] = [0xfe51, 0x6d6];
  for (const keysym of [DEAD_ACUTE, 0x65, CYRILLIC_ZHE]) {
    await viewer.send({ type: 'key', down: true, keysym }, { type: 'key', down: false, keysym });
  }
  await viewer.type(`Aő${run(0x3041, 25)}`);
  // Most of those keys are still waiting for their place in the keymap.
  await rig.handBack();
  await holds(`éжAő${run(0x3041, 25)}`);
});

test('a minimized window comes back, and a closed one is opened again without a failure', async () => {
  await rig.show(`${SIGN_IN}<script>document.cookie = 'login=1'</script>`);
  const viewer = await rig.drive();
  const MINIMIZE = { x: 1198, y: 20 };
  await viewer.click(MINIMIZE);
  // The key waits for Chromium, which by then has asked to be minimized.
  const typeNote = () => viewer.click(rig.row(NOTE)).then(() => viewer.type('ѣ'));
  await expect.poll(() => typeNote().then(() => rig.told)).toContain('ѣ');
  await expect.poll(() => viewer.colourAt(rig.paper)).toBe(PAPER);

  await viewer.press('Control+w');
  await expect.poll(() => rig.hub.journal({ action: 'browser.reopened' })).toHaveLength(1);
  await expect.poll(() => viewer.colourAt(rig.paper)).toBe('#ffffff');
  await rig.handBack();
  expect(await rig.agent.ok('browser_evaluate', { function: '() => document.cookie' })).toContain('login=1');
  expect(await rig.hub.journal({ action: 'browser.part_failed' })).toEqual([]);
});
