import { expect, test } from 'vitest';
import { encodePng } from '../../../src/base/png.ts';
import { STYLE } from '../screens/wheel-rig.ts';
import { LEGIBLE, sharedSecretsRig, textInPicture } from './secrets-rig.ts';

const rig = sharedSecretsRig();
const ok = (name, args) => rig.agent.ok(name, args);
const TELLS = `oninput="tell('holds ' + (this.value ?? this.textContent))"`;

/** Resolves once the request waits. `answer` is the call's reply. */
async function askForHandoff(args = {}) {
  const answer = ok('ask_human', { action: 'handoff', reason: 'Please pay', ...args });
  const pending = () => rig.hub.services.requests.records.pendingHandoffs(rig.browserId);
  await expect.poll(pending).toHaveLength(1);
  return { answer };
}

async function fill(driver, row, text) {
  await driver.click(rig.row(row));
  await driver.type(text);
  await rig.heard(`holds ${text}`);
}

test('what a person types in private, in any field, is in no reply, picture or file, also after a sleep', async () => {
  const typed = ['4242424242424242', '737', 'Kingfisher lane', 'Nightingale', 'Woodpecker'];
  const anyOfThem = /4242\W*4242|(?<![\w.])737\b|kingfish|nighting|woodpeck/i;
  const review = rig.site.page(
    `${LEGIBLE}<p>Card <b>4242</b> <b>4242</b> <b>4242</b> <b>4242</b></p><p>To Kingfisher lane</p>`,
  );
  await rig.show(`${LEGIBLE}<form action="${review}" method=post><input name=a aria-label=First ${TELLS}><input name=b aria-label=Second ${TELLS}>
    <textarea name=c aria-label=Third ${TELLS}></textarea><div contenteditable ${TELLS}></div><div id=host></div><button>Review</button></form>
    <script>host.attachShadow({ mode: 'open' }).innerHTML = \`<input style="width: 900px; height: 50px; font-size: 40px" ${TELLS}>\`</script>`);
  const { answer } = await askForHandoff();
  const driver = await rig.drive();
  for (const [row, text] of typed.entries()) await fill(driver, row, text);
  const personSees = async () => textInPicture(await encodePng(await driver.client.capture()));
  await expect.poll(personSees).toContain('Nightingale');
  await rig.handBack();

  expect(await answer).toMatch(/textbox "First".*•••/);
  expect(await answer).not.toMatch(anyOfThem);
  expect(await personSees()).not.toMatch(anyOfThem);
  await rig.press('Backspace', 'textarea');
  expect((await rig.textInReplies()) + (await rig.textInPictures())).not.toMatch(anyOfThem);
  expect(await rig.agent.fails('browser_evaluate', { function: '() => 1' })).toContain('holds a secret');

  expect(await ok('browser_click', { target: 'button' })).toContain('To •••');
  expect((await rig.textInPictures()) + (await ok('browser_snapshot'))).not.toMatch(anyOfThem);
  expect(await ok('browser_navigate_back')).not.toMatch(anyOfThem);
  await rig.sleep();
  for (const text of typed.filter(({ length }) => length > 3)) expect(rig.filesWith(text)).toEqual([]);
  expect((await ok('browser_snapshot')) + (await ok('browser_navigate', { url: review }))).not.toMatch(anyOfThem);
});

test('a date, a code in boxes and an editor that empties its own field are hidden too', async () => {
  await rig.show(`<input type=date ${TELLS}><textarea oninput="drawn.textContent += value; value = ''; tell('holds ' + drawn.textContent)"></textarea>
    <div oninput="event.target.nextElementSibling?.focus(); tell('holds ' + [...children].map((box) => box.value).join(''))" style="display: flex">${'<input maxlength=1 style="width: 130px">'.repeat(4)}</div><p id=drawn></p>`);
  const driver = await rig.drive({ private: true });
  await driver.click({ ...rig.row(0), x: 10 });
  await driver.type('03141987');
  await rig.heard('holds 1987-03-14');
  await fill(driver, 1, 'sandpiper');
  await fill(driver, 2, '8642');
  await rig.handBack();
  expect(await ok('browser_snapshot')).not.toMatch(/1987|sandpiper|: "?[8642]"?$/m);
});

test("a private answer to the page's prompt() is hidden", async () => {
  await rig.show(
    `<button onclick="disabled = true; textContent = 'Hello ' + prompt('Name?', 'Cormorant'); tell('answered')">Ask</button>`,
  );
  const driver = await rig.drive({ private: true });
  await driver.click(rig.row(0));
  // Chromium ignores input that comes just after a dialog has appeared.
  await expect.poll(async () => rig.told.includes('answered') || driver.press('Enter'), { interval: 600 }).toBe(true);
  await rig.handBack();
  expect(await ok('browser_snapshot')).toContain('Hello •••');
});

test('what a person types openly is hidden only in password and card fields', async () => {
  await rig.show(`<input aria-label=City ${TELLS}><input name=cardNumber ${TELLS}>`);
  const driver = await rig.drive();
  await fill(driver, 0, 'Lisbon');
  await fill(driver, 1, '4000056655665556');
  const watched = await ok('browser_snapshot');
  expect(watched).toContain('Lisbon');
  expect(watched).not.toContain('40000566');
  expect(await rig.agent.fails('browser_evaluate', { function: '() => 1' })).toMatch(/holds a secret|human_in_control/);
});

test('what a person copies in private is gone from the clipboard afterwards', async () => {
  await rig.show(`<input ${TELLS} oncopy="tell('copied')">`);
  const driver = await rig.drive({ private: true });
  await fill(driver, 0, 'oystercatcher');
  await driver.press('Control+a');
  await driver.press('Control+c');
  await rig.heard('copied');
  await rig.handBack();
  await ok('browser_navigate', { url: rig.elsewhere('<input>') });
  expect(await rig.press('Control+v', 'input')).not.toContain('oyster');
});

test('a handoff that was asked for as private is private however the wheel is taken', async () => {
  await rig.show('');
  const { answer } = await askForHandoff();
  expect((await rig.status()).must_be_private).toBe(true);
  for (const options of [{}, { private: false }]) {
    await rig.drive(options);
    expect((await rig.status()).controller.private).toBe(true);
    expect(await rig.agent.fails('browser_snapshot')).toContain('human_in_control');
  }
  await rig.handBack();
  await answer;

  await rig.drive();
  expect((await rig.status()).controller.private).toBe(false);
  const late = await askForHandoff({ reason: 'Now the card' });
  expect((await rig.status()).controller.private).toBe(true);
  await rig.handBack();
  await late.answer;
});

test("nobody types in private where an agent's script may listen, until the page is reloaded", async () => {
  await rig.show(`<input ${TELLS}><script>tell('loaded')</script>`);
  await ok('browser_evaluate', { function: `() => document.querySelector('input').getBoundingClientRect()` });
  const { answer } = await askForHandoff({ reason: 'After reading' });
  await rig.drive();
  await rig.handBack();
  await answer;

  await ok('browser_evaluate', {
    function: `() => addEventListener('keydown', ({ key }) => tell('key ' + key), true)`,
  });
  expect(await rig.agent.fails('ask_human', { action: 'handoff', reason: 'Sign in' })).toMatch(
    /script of yours.*Reload/s,
  );
  const driver = await rig.drive({ private: true });
  await driver.click(rig.row(0));
  await driver.type('x');
  await expect
    .poll(async () => textInPicture(await encodePng(await driver.client.capture())))
    .toContain('Reload it first');
  expect(rig.told.filter((text) => text !== 'loaded')).toEqual([]);
  rig.told.length = 0;
  await driver.press('F5');
  await rig.heard('loaded');
  await expect
    .poll(() =>
      driver
        .click(rig.row(0))
        .then(() => driver.type('y'))
        .then(() => rig.told.join()),
    )
    .toContain('holds y');
  expect(rig.told.join()).not.toContain('key');
});

test('a single paste into a closed shadow root that no agent has read is hidden', async () => {
  const form = rig.site.page(`${STYLE}<div id=host oninput="tell('pasted')" onfocusin="tell('focus')"></div>
    <script>host.attachShadow({ mode: 'closed' }).innerHTML = '<input style="width: 400px; height: 60px">'</script>`);
  await rig.show(`<a href="${form}">Form</a>`);
  const driver = await rig.drive({ private: true });
  await expect.poll(async () => rig.told.includes('focus') || driver.click(rig.row(0)), { interval: 500 }).toBe(true);
  await driver.send({ type: 'cutText', extended: false, body: Buffer.from('turtledove') });
  // Chromium learns of the clipboard a moment later, and pastes nothing until then.
  await expect.poll(async () => rig.told.includes('pasted') || driver.press('Control+v'), { interval: 500 }).toBe(true);
  await rig.handBack();
  expect(await ok('browser_snapshot')).toMatch(/textbox.*•••/);
});
