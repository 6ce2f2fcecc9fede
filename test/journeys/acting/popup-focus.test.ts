import { afterAll, beforeAll, expect, test } from 'vitest';
import { refOf } from '../../harness/agent.ts';
import { startHub } from '../../harness/hub.ts';
import { startSite } from '../../harness/site.ts';

let site;
let hub;
let agent;

beforeAll(async () => {
  site = await startSite({ '/never': () => undefined, '/popup': '<title>Popup</title>' });
  hub = await startHub({ sites: [site] });
  agent = await hub.connect();
});

afterAll(async () => {
  await hub.close();
  await site.close();
});

test('a popup that takes the screen while a request is pending is not reported as a browser prompt', async () => {
  const html = `<button onclick="fetch('/never'); window.open('/popup')">Open</button>`;
  const page = await agent.ok('browser_navigate', { url: site.page(html) });
  const reply = await agent.ok('browser_click', { target: refOf(page, 'button "Open"') });
  expect(reply).toContain('/never');
  expect(reply).not.toContain('prompt');
  await expect.poll(() => agent.ok('browser_tabs', { action: 'list' })).toContain('Popup');
});
