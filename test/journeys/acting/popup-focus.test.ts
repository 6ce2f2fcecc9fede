import { expect, test } from 'vitest';
import { refOf } from '../../harness/agent.ts';
import { setUpWorkerRig } from './rig.ts';

const rig = setUpWorkerRig();

test('a popup that takes the screen while a request is pending is not reported as a browser prompt', async () => {
  rig.site.page('<title>Popup</title>', '/popup');
  const html = `<button onclick="fetch('/never'); window.open('/popup')">Open</button>`;
  const page = await rig.open(html);
  const reply = await rig.agent.ok('browser_click', { target: refOf(page, 'button "Open"') });
  expect(reply).toContain('/never');
  expect(reply).not.toContain('prompt');
  await expect.poll(() => rig.agent.ok('browser_tabs', { action: 'list' })).toContain('Popup');
});
