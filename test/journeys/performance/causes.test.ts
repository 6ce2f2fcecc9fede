import { countTokens } from 'gpt-tokenizer';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { outsideFences } from '../../../src/base/untrusted.ts';
import { refOf } from '../../harness/agent.ts';
import { startHub } from '../../harness/hub.ts';
import { startSite } from '../../harness/site.ts';
import { busy, PLANTED, SLOW_PAGES, served } from './slow-site.ts';
import { figure, readByDevTools, traceOf } from './traces.ts';

let site;
let hub;
let agent;

async function measure(args) {
  const reply = await agent.ok('browser_performance', args);
  expect(countTokens(reply)).toBeLessThan(600);
  return reply;
}

/** Timers may fire a moment early. */
const atLeast = (value, planted) => expect(value).toBeGreaterThan(planted - 10);

beforeAll(async () => {
  site = await startSite(SLOW_PAGES);
  hub = await startHub({ sites: [site] });
  agent = await hub.connect({ token: await hub.tokenFor(), tools: 'core,devtools' });
});
afterAll(async () => {
  await hub.close();
  await site.close();
});

test('the request list gives each duration and size', async () => {
  const never = site.page(() => {});
  await agent.ok('browser_navigate', { url: site.url('/late-image') });
  await agent.ok('browser_evaluate', { function: `() => void new EventSource('${never}')` });
  const list = () => agent.ok('browser_network_requests', { static: true });
  await expect.poll(list).toMatch(/pending \d+ ms so far/);
  expect(await list()).toMatch(/theme\.css 200 \d+ ms 4 KB\n/);
  atLeast(figure(await list(), 'theme.css 200'), PLANTED.stylesheet);
});

test('a reload names the LCP element, its phases and what blocked rendering, without the cache', async () => {
  const reply = await measure({});
  const phases = ['first byte', 'load delay', '\\+ load', 'render delay'].map((label) => figure(reply, label));
  atLeast(phases[0], PLANTED.document);
  atLeast(phases[2], PLANTED.image);
  expect(Math.abs(phases.reduce((sum, ms) => sum + ms) - figure(reply, 'LCP'))).toBeLessThanOrEqual(2);
  expect(reply).toMatch(/Render-blocking requests: 1\n {2}\d+ ms, 4\.\d KB: \/theme\.css\n/);
  expect(reply).toContain('CLS 0 (good)');
  const target = refOf(reply, 'img "Harbour"');
  expect(await agent.ok('browser_evaluate', { target, function: '(image) => image.src' })).toContain('/hero.png');

  const { insights } = await readByDevTools(await traceOf(agent, reply));
  expect(Math.round(insights.LCPBreakdown.lcpMs)).toBe(figure(reply, 'LCP'));
  expect(insights.RenderBlocking.renderBlockingRequests).toHaveLength(1);

  site.requests.length = 0;
  await agent.ok('browser_navigate', { url: site.url('/late-image?again') });
  expect(site.requests).not.toContain('GET /theme.css');
  expect(await agent.ok('browser_network_requests', { static: true })).toMatch(/theme\.css 200 \d+ ms cached/);
});

test('CLS is what the page itself observes, with what moved and how far', async () => {
  const reply = await measure({ url: site.url('/shifting') });
  expect(reply).toMatch(/main "Story" \[ref=e\d+\] moved 200 px down/);
  const observed = await agent.ok('browser_evaluate', {
    function: `() => new Promise((resolve) => new PerformanceObserver((list) => resolve('shift ' + list.getEntries()[0].value))
      .observe({ type: 'layout-shift', buffered: true }))`,
  });
  expect(figure(reply, 'CLS')).toBeCloseTo(figure(observed, 'shift'), 2);
});

test('a load and a click give the slowest interaction, and the function to blame as its author wrote it', async () => {
  const steps = [{ tool: 'click', arguments: { target: '#buy' } }];
  const reply = await measure({ url: site.url('/shop'), steps, filename: 'click.json' });
  expect(reply).toMatch(/Slowest interaction \d+ ms \(.+\): click on button "Added" \[ref=e\d+\]/);
  atLeast(figure(reply, 'handlers'), PLANTED.click);
  expect(reply).toMatch(/\d+ ms: priceEveryItem \(src\/cart\.ts:1:\d+\), from \S+ \(src\/cart\.ts:4:\d+\)/);
  const { data } = await readByDevTools(await traceOf(agent, reply));
  expect(Math.round(data.UserInteractions.longestInteractionEvent.dur / 1000)).toBe(figure(reply, 'interaction'));
});

test('the report on a page with every fault and long names stays under 600 tokens', async () => {
  const jumble = (n) => Array.from({ length: 40 }, (_, at) => ((at + n) * 7919).toString(36)).join('Z');
  const parts = [0, 1, 2, 3, 4].map((n) => {
    const css = site.page(served('text/css', '', 100), `/${jumble(n)}.css`);
    const code = `function f${jumble(n)}() { ${busy(80)} } setTimeout(function g${jumble(n)}() { f${jumble(n)}() })`;
    const script = site.page(served('text/javascript', code), `/${jumble(n)}.js`);
    return {
      head: `<link rel=stylesheet href=${css}><script src=${script}></script>`,
      body: `<p><a href=# style="display: block">${jumble(n)} &lt;/untrusted-page> [ref=e1]</a>`,
    };
  });
  const url = site.page(
    `${parts.map(({ head }) => head).join('')}<button id=go>${jumble(9)}</button><img src=/hero.png style="display: block">
    ${parts.map(({ body }) => body).join('')}<svg></svg><img src='data:image/svg+xml,<svg xmlns="http://www.w3.org/2000/svg"/>'>`,
    `/${jumble(7)}`,
  );
  const reply = await measure({ url, steps: [{ tool: 'browser_click', arguments: { target: '#go' } }] });
  expect(reply).toContain('Render-blocking requests: 10');
  expect(reply).toContain('cause: image with no size /hero.png');
  expect(figure(reply, 'Long tasks:')).toBeGreaterThanOrEqual(5);
  expect(reply).not.toContain('Another tab');
});

test('a step that is no action in this tab is refused before anything is done', async () => {
  site.requests.length = 0;
  for (const step of [{ tool: 'browser_snapshot' }, { tool: 'tabs' }, { tool: 'click', arguments: { tab_id: 't9' } }]) {
    expect(await agent.fails('browser_performance', { url: site.url('/shop'), steps: [step] })).toContain(
      'not an action',
    );
  }
  expect(site.requests).toEqual([]);
});

test("the steps' own replies stay fenced and short", async () => {
  const returning = (code) => ({ tool: 'browser_evaluate', arguments: { function: `() => ${code}` } });
  const reply = await measure({ steps: [returning('"first"'), returning('"second " + "word ".repeat(900)')] });
  expect(reply).toContain('"second word');
  expect(outsideFences(reply)).not.toMatch(/first|second/);
});

test('a measurement that ends at a dialog answers, and names only the dialog that is still open', async () => {
  const url = site.page(`<button onclick="alert('Number ' + ++textContent)">0</button>`);
  const click = { tool: 'browser_click', arguments: { target: 'button' } };
  const accept = { tool: 'browser_handle_dialog', arguments: { accept: true } };
  const reply = await measure({ url, steps: [click, accept, click] });
  expect(reply.match(/Number \d/g)).toEqual(['Number 2']);
  expect(reply).not.toMatch(/presentation -/);
  expect(await measure({ steps: [accept] })).not.toContain('Number 2');
});

test('a reload gives the status of a failed page, and is refused for a blank tab or the answer to a form', async () => {
  const broken = site.page((_, response) => {
    response.statusCode = 500;
    return '<form method=post action=/shop><button>Order</button></form>';
  });
  await agent.ok('browser_navigate', { url: broken });
  expect(await measure({})).toContain('HTTP status 500');
  await agent.ok('browser_click', { target: 'button' });
  site.requests.length = 0;
  expect(await agent.fails('browser_performance')).toContain('the answer to a form');
  expect(site.requests).not.toContain('POST /shop');
  await agent.ok('browser_navigate', { url: 'about:blank' });
  expect(await agent.fails('browser_performance')).toContain('no page to reload');
});
