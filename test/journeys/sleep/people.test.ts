import { expect, test } from 'vitest';
import { sharedSecretsRig } from '../secrets/secrets-rig.ts';

const rig = sharedSecretsRig();

test("a person's typing comes back after a sleep, except what was typed in private and the page's copies of it", async () => {
  await rig.show(`<input name="open" oninput="tell('open ' + value)">
    <input name="private" oninput="copy.value = sessionStorage.draft = value; sessionStorage.step = 2; tell('private ' + value)">
    <input name="copy" id="copy">
    <button onclick="tell('holds ' + JSON.stringify([[...document.querySelectorAll('input')].map((field) => field.value), { ...sessionStorage }]))">Tell</button>`);
  for (const [row, mode, text] of [
    [0, 'open', 'Heron'],
    [1, 'private', 'Kingfisher'],
  ]) {
    const driver = await rig.drive({ private: mode === 'private' });
    await driver.click(rig.row(row));
    await driver.type(text);
    await rig.heard(`${mode} ${text}`);
    await rig.handBack();
  }
  await rig.sleep();

  await rig.agent.ok('browser_tabs', { action: 'list' });
  // Taking the wheel loads the tab on the screen.
  await rig.drive({ private: false });
  await rig.handBack();
  expect(await rig.agent.ok('browser_snapshot')).toMatch(
    /Put back: 1 field\. Could not be kept: .*a part of sessionStorage/,
  );
  await rig.agent.ok('browser_click', { target: 'button' });
  await rig.heard('holds [["Heron","",""],{"step":"2"}]');
});

test('a loss that no reply has told is still told after a second sleep', async () => {
  await rig.show(`<input type="password" aria-label="PIN"><button>Send</button>`);
  await rig.agent.ok('browser_type', { target: 'input', text: '73915' });
  await rig.sleep();

  await rig.agent.ok('browser_tabs', { action: 'list' });
  const loads = rig.site.requests.length;
  await rig.drive({ private: false });
  await expect.poll(() => rig.site.requests.length).toBeGreaterThan(loads);
  await rig.handBack();
  await rig.sleep();
  expect(await rig.agent.fails('browser_click', { target: 'button' })).toContain('Could not be kept: textbox "PIN".');
});
