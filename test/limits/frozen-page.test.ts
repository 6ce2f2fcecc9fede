import { expect, onTestFinished, test } from 'vitest';
import { startHub } from '../harness/hub.ts';
import { startSite } from '../harness/site.ts';

test('a measurement of a page that freezes answers, and names the function that never returned', async () => {
  const site = await startSite({
    '/': '<button onclick="setTimeout(spin, 700)">Go</button><script>function spin() { for (;;); }</script>',
  });
  onTestFinished(() => site.close());
  const hub = await startHub({ sites: [site] });
  onTestFinished(() => hub.close());
  const agent = await hub.connect({ tools: 'core,devtools' });
  const steps = [{ tool: 'browser_click', arguments: { target: 'button' } }];
  const reply = await agent.ok('browser_performance', { url: site.url(), steps });
  expect(reply).toMatch(/\d+ ms: spin \(/);
  expect(reply).toContain('still busy');
});
