import { expect, test } from 'vitest';
import { setUpWorkerRig } from '../acting/rig.ts';
import { refOf } from './view-rig.ts';

const rig = setUpWorkerRig();

const SIGN_IN = '<label>Password <input type=password oninput="echo.textContent = value"></label><p id=echo></p>';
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

test('a frame that cannot be read is said to be, and the page around it is read', async () => {
  const stuck = rig.elsewhere('<p>Hidden by the loop</p><script>onmessage = () => { for (;;); }</script>');
  await rig.open(`<h1>Around</h1><iframe title=Stuck src="${stuck}"></iframe>`);
  await rig.agent.ok('browser_wait_for', { text: 'Hidden by the loop', time: 20 });
  await rig.value("frames[0].postMessage('', '*') ?? 0");
  const snapshot = () => rig.agent.ok('browser_snapshot');
  await expect.poll(snapshot).toMatch(/heading "Around".*\niframe "Stuck" \[ref=e\d+\] \[not answering\]/);
  await rig.open('<p>Next</p>');
});
