import { expect, test } from 'vitest';
import { FIELD, sharedWheel } from '../screens/wheel-rig.ts';

const rig = sharedWheel();
const clipboard = () => rig.agent.ok('browser_evaluate', { function: '() => navigator.clipboard.readText()' });

test.each([
  ['stays after an open takeover', false],
  ['is gone after a private one', true],
])('what a person has copied %s', async (_what, inPrivate) => {
  await rig.show(`${FIELD}<script>document.oncopy = () => tell('copied')</script>`);
  const driver = await rig.drive({ private: inPrivate });
  await driver.click(rig.row(0));
  await driver.type('plum');
  for (const chord of ['ctrl+a', 'ctrl+c']) await driver.press(chord);
  await rig.heard('copied');
  await rig.handBack();

  await rig.show('<input id="a"><input id="b">');
  expect((await clipboard()).includes('plum')).toBe(!inPrivate);
  await rig.agent.ok('browser_click', { target: '#a' });
  await rig.agent.ok('browser_press_key', { key: 'Control+v' });
  // On Linux the middle button pastes what was last selected.
  await rig.agent.ok('browser_click', { target: '#b', button: 'middle' });
  const pasted = await rig.agent.ok('browser_evaluate', { function: '() => [a.value, b.value.trim()]' });
  expect(pasted).toContain(inPrivate ? '["",""]' : '["plum","plum"]');
});

test("a person answers the browser's own sign-in dialog, and one that they leave open is closed", async () => {
  const guarded = (realm) =>
    rig.site.page((request, response) => {
      if (realm === 'first' && request.headers.authorization === `Basic ${btoa('ada:sesame')}`) return 'inside';
      response.writeHead(401, { 'www-authenticate': `Basic realm="${realm}"` }).end();
    });
  const button = (realm) =>
    `<button onclick="fetch('${guarded(realm)}').then((r) => tell('${realm} ' + r.status))">Go</button>`;
  await rig.show(button('first') + button('second'));
  const driver = await rig.drive();
  /** The dialog lies over the top of the page, in the middle. */
  const openDialog = async (row) => {
    const before = await driver.colourAt({ x: 640, y: rig.row(1).y });
    await driver.click(rig.row(row));
    await expect.poll(() => driver.colourAt({ x: 640, y: rig.row(1).y })).not.toBe(before);
    return before;
  };
  const paper = await openDialog(0);
  await driver.type('ada\tsesame');
  await driver.press('Enter');
  await rig.heard('first 200');
  await expect.poll(() => driver.colourAt({ x: 640, y: rig.row(1).y })).toBe(paper);
  await openDialog(1);
  await rig.handBack();
  await rig.heard('second 401');
});
