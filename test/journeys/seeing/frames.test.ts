import { expect, test } from 'vitest';
import { setUpWorkerRig } from '../acting/rig.ts';
import { refOf } from './view-rig.ts';

const rig = setUpWorkerRig();

const SIGN_IN = '<label>Password <input type=password oninput="echo.textContent = value"></label><p id=echo></p>';
const UNSEARCHED = 'Frames that are not answering were not searched.';
const stall = (ms) => `<script>for (const end = Date.now() + ${ms}; Date.now() < end; );</script>`;

// The stalled process tells of the blank document that it still has for the frame after the new process has spoken.
test('a frame that has moved to another process stays readable when its old process is the last to speak', async () => {
  for (const password of ['first-Tr0ub4dor', 'second-Tr0ub4dor', 'third-Tr0ub4dor']) {
    const widget = rig.elsewhere(`<iframe title=Inner src="${rig.site.page(SIGN_IN)}"></iframe>${stall(500)}`);
    await rig.open(`<iframe title=Widget src="${widget}" width=600 height=400></iframe>`);
    await rig.agent.ok('browser_wait_for', { text: 'Password', time: 20 });
    const target = refOf(await rig.agent.ok('browser_snapshot'), 'textbox "Password"');
    await rig.agent.ok('browser_type', { target, text: password });
    expect(await rig.agent.ok('browser_snapshot')).not.toContain(password);
  }
});

test('a frame that does not answer is not taken for an empty one, and hides no other', async () => {
  const ok = (name, args) => rig.agent.ok(`browser_${name}`, args);
  // A synchronous request holds the frame's thread until the test answers it.
  const asked = [];
  const gate = rig.site.page((_request, response) => void asked.push(response));
  const busy = rig.elsewhere(`<p>Working</p><button>Cancel</button><script>onmessage = () => {
    const request = new XMLHttpRequest();
    request.open('GET', '${new URL(gate).pathname}', false);
    request.send();
    document.body.textContent = 'Finished' }</script>`);
  const both = rig.site.page(`<iframe title=Busy src="${busy}"></iframe><iframe srcdoc="Beside"></iframe>`);
  await rig.open(`<button onclick="this.after('Pressed')">Around</button><iframe title=Both src="${both}"></iframe>`);
  await ok('wait_for', { text: 'Working', time: 20 });
  await ok('evaluate', { function: "() => frames[0][0].postMessage('', '*')", snapshot: false });
  await expect.poll(() => asked).toHaveLength(1);

  const diff = await ok('click', { target: 'text=Around' });
  expect(diff).toMatch(/Pressed\n.*~ +iframe "Busy" \[ref=e\d+\] \[not answering\]/s);
  expect(diff).not.toMatch(/^- /m);
  expect(await rig.agent.fails('browser_wait_for', { textGone: 'Working' })).toContain('a frame is not answering');
  await ok('wait_for', { text: 'Beside', time: 20 });
  const [found, text] = await Promise.all([ok('find', { text: 'Working' }), ok('read')]);
  expect(found).toContain(UNSEARCHED);
  expect(text).toContain('[frame not answering]');

  const selector = { css_selector: 'button' };
  const listed = JSON.parse(await rig.agent.ok('find_element', { action: 'find_all', selector }));
  expect(listed).toMatchObject({ count: 1, note: UNSEARCHED });
  const locator = JSON.stringify({ role: 'button', name: 'Cancel', frames: [{ title: 'Both' }, { title: 'Busy' }] });
  for (const target of ['text=Cancel', `locator=${locator}`])
    expect(await rig.agent.fails('browser_click', { target })).toContain(UNSEARCHED);

  asked[0].end();
  expect(await ok('wait_for', { textGone: 'Working', time: 20 })).toContain('Finished');
});
