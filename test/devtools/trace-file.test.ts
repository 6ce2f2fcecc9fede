import { chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { findBrowser } from '../../src/runtimes/local/programs.ts';
import { fetchStored } from '../harness/files.ts';
import { startHub } from '../harness/hub.ts';
import { startSite } from '../harness/site.ts';
import { SLOW_PAGES } from '../journeys/performance/slow-site.ts';
import { figure, traceOf } from '../journeys/performance/traces.ts';

let site, hub, agent;
beforeAll(async () => {
  site = await startSite(SLOW_PAGES);
  hub = await startHub({ sites: [site], settings: { limits: { call_timeout: '180s' } } });
  agent = await hub.connect({ tools: 'core,devtools' });
});
afterAll(async () => {
  await hub?.close();
  await site?.close();
});

test("Chromium's own Performance panel opens the trace, and shows the same LCP", async () => {
  const name = 'load.json.gz';
  const reply = await agent.ok('browser_performance', { url: site.url('/late-image'), filename: name });
  const browser = await chromium.launch({
    executablePath: findBrowser('chromium', undefined),
    args: ['--host-resolver-rules=MAP * ~NOTFOUND'],
  });
  onTestFinished(() => browser.close());
  const panel = await browser.newPage({ viewport: { width: 1400, height: 800 } });
  await panel.goto('devtools://devtools/bundled/devtools_app.html?panel=timeline');
  const buffer = await fetchStored(agent, name);
  await panel.locator('input[type=file]').first().setInputFiles({ name, mimeType: 'application/gzip', buffer });
  await panel.getByText('LCP breakdown').waitFor();
  const [, value, unit] = /([\d.]+)\s*(m?s)/.exec(await panel.locator('.metric').first().innerText());
  expect(Math.abs(value * (unit === 's' ? 1000 : 1) - figure(reply, 'LCP'))).toBeLessThanOrEqual(6);
});

test('a page that floods the trace gets a bounded one, and the browser carries on', async () => {
  const url = site.page(`<h1>Flood</h1><script>
    let bursts = 0;
    (function burst() {
      for (let count = 0; count < 5000; count++) console.timeStamp('step ' + Math.random());
      if (++bursts < 120) setTimeout(burst); else document.body.append('Done');
    })();
  </script>`);
  const reply = await agent.ok('browser_performance', {
    url,
    steps: [{ tool: 'wait_for', arguments: { text: 'Done', time: 30 } }],
  });
  expect((await traceOf(agent, reply)).length).toBeLessThan(100 * 1024 ** 2);
  expect(reply).toContain('reached its size limit');
  expect(reply).toContain('heading "Flood"');
  expect(await agent.ok('browser_performance', { url: site.url('/busy') })).toMatch(
    /buildIndex \(\/start\.js:1:\d+\), from start/,
  );
});

test('a slow network holds during a measurement and after it, also for a route behind a #', async () => {
  const url = site.url('/shop#/cart');
  await agent.ok('browser_navigate', { url });
  await agent.ok('browser_emulate', { network: 'Slow 4G' });
  expect(figure(await agent.ok('browser_performance', { url }), 'LCP')).toBeGreaterThan(560);
  await agent.ok('browser_navigate', { url: site.url('/shop?after') });
  expect(figure(await agent.ok('browser_network_requests'), 'after 200')).toBeGreaterThan(550);
});
