// The same pages, measured by Wheelhouse and by chrome-devtools-mcp. Run it on a quiet machine: each has its own load.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { countTokens } from 'gpt-tokenizer';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { findBrowser } from '../../src/runtimes/local/programs.ts';
import { measure } from '../../src/worker/performance/analysis/metrics.ts';
import { ownEvents } from '../../src/worker/performance/analysis/own-events.ts';
import { agentOver } from '../harness/agent.ts';
import { startHub } from '../harness/hub.ts';
import { devtoolsMcp } from '../harness/outside-tools.ts';
import { startSite } from '../harness/site.ts';
import { SLOW_PAGES } from '../journeys/performance/slow-site.ts';
import { figure } from '../journeys/performance/traces.ts';

const RUNS = 3;
const TOLERANCE_MS = 100;
const SIZE = { width: 1200, height: 700 };

const home = mkdtempSync(join(tmpdir(), 'wheelhouse-peer-'));
const table = [];
let site, hub, ours, peer;

const theirs = async (name, args) => (await peer.ok(name, { pageId: 1, ...args })).replace(/(\d),(\d{3})/g, '$1$2');

/** They take turns. Other work on the machine only ever adds time, so the fastest run of each is the one to compare. */
async function fastest(...contenders) {
  const replies = contenders.map(() => []);
  for (let count = 0; count < RUNS; count++) {
    for (const [index, [run]] of contenders.entries()) replies[index].push(await run());
  }
  return contenders.map(([, label], index) => replies[index].sort((a, b) => figure(a, label) - figure(b, label))[0]);
}

function compare(what, mine, other, tolerance = TOLERANCE_MS) {
  table.push({ what, wheelhouse: mine, 'chrome-devtools-mcp': other });
  expect.soft(Math.abs(mine - other), what).toBeLessThanOrEqual(tolerance);
}

async function theirLoad(path, ...insights) {
  await theirs('navigate_page', { url: site.url(path) });
  const replies = [await theirs('performance_start_trace', { ignoreCache: true })];
  for (const insightName of insights) {
    replies.push(await theirs('performance_analyze_insight', { insightSetId: 'NAVIGATION_0', insightName }));
  }
  return replies.join('\n');
}

const ourLoad = (path) => ours.ok('browser_performance', { url: site.url(path) });

beforeAll(async () => {
  site = await startSite(SLOW_PAGES);
  hub = await startHub({ sites: [site] });
  ours = await hub.connect({ tools: 'core,devtools' });
  await ours.ok('browser_navigate', { url: site.url('/shop') });
  await ours.ok('browser_resize', SIZE);

  const client = new Client({ name: 'wheelhouse-tests', version: '1.0.0' });
  const args = [
    devtoolsMcp(),
    '--no-usage-statistics',
    '--no-performance-crux',
    '--headless',
    `--viewport=${SIZE.width}x${SIZE.height}`,
    `--executablePath=${findBrowser('chromium', undefined)}`,
    '--chromeArg=--no-sandbox',
    '--chromeArg=--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
  ];
  const env = { PATH: process.env.PATH, HOME: home, TMPDIR: home, CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS: '1' };
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env, cwd: home, stderr: 'ignore' }));
  peer = agentOver(client);
});
afterAll(async () => {
  console.table(table);
  await peer?.close();
  await hub?.close();
  await site?.close();
  rmSync(home, { recursive: true, force: true, maxRetries: 5 });
});

test('LCP, its phases and the requests that block rendering', async () => {
  const [mine, other] = await fastest(
    [() => ourLoad('/late-image'), 'LCP'],
    [() => theirLoad('/late-image', 'LCPBreakdown', 'RenderBlocking'), 'LCP:'],
  );
  compare('LCP', figure(mine, 'LCP'), figure(other, 'LCP:'));
  compare('first byte', figure(mine, 'first byte'), figure(other, 'TTFB:'));
  compare('load delay', figure(mine, 'load delay'), figure(other, 'Load delay:'));
  compare('load', figure(mine, '\\+ load(?! delay)'), figure(other, 'Load duration:'));
  compare('render delay', figure(mine, 'render delay'), figure(other, 'Render delay:'));
  for (const reply of [mine, other]) expect(reply).toMatch(/hero\.png.*theme\.css/s);
  for (const reply of [mine, other]) expect(reply).not.toContain('later.js');
  table.push({
    what: 'tokens to learn those',
    wheelhouse: countTokens(mine),
    'chrome-devtools-mcp': countTokens(other),
  });
});

test.each(['/shifting', '/unsized'])('CLS of %s', async (path) => {
  const mine = figure(await ourLoad(path), 'CLS');
  expect(mine).toBeGreaterThan(0.05);
  // It gives two decimals.
  compare(`CLS of ${path}`, mine, figure(await theirLoad(path), 'CLS:'), 0.006);
});

test('the slowest interaction', async () => {
  async function ourClick() {
    await ours.ok('browser_navigate', { url: site.url('/shop') });
    return ours.ok('browser_performance', { steps: [{ tool: 'browser_click', arguments: { target: '#buy' } }] });
  }
  async function theirClick() {
    await theirs('navigate_page', { url: site.url('/shop') });
    const [, uid] = /uid=(\w+) button/.exec(await theirs('take_snapshot'));
    await theirs('performance_start_trace', { reload: false, autoStop: false });
    await theirs('click', { uid });
    return theirs('performance_stop_trace');
  }
  const [mine, other] = await fastest([ourClick, 'interaction'], [theirClick, 'INP:']);
  compare('interaction', figure(mine, 'interaction'), figure(other, 'INP:'));
});

test('from one and the same trace, the figures are equal', async () => {
  const filePath = join(home, 'theirs.json');
  await theirs('navigate_page', { url: site.url('/late-image') });
  const other = await theirs('performance_start_trace', { ignoreCache: true, filePath });
  const { traceEvents } = JSON.parse(readFileSync(filePath, 'utf8'));
  const [main] = traceEvents.find(({ name }) => name === 'TracingStartedInBrowser').args.data.frames;
  const { events, mainProcess } = ownEvents(traceEvents, [main.frame]);
  const { ms, phases } = (await measure(events, mainProcess)).load.lcp;
  compare('one trace: LCP', ms, figure(other, 'LCP:'), 0);
  compare('one trace: first byte', phases.firstByteMs, figure(other, 'TTFB:'), 0);
  compare('one trace: load delay', phases.loadDelayMs, figure(other, 'Load delay:'), 0);
  compare('one trace: load', phases.loadMs, figure(other, 'Load duration:'), 0);
  compare('one trace: render delay', phases.renderDelayMs, figure(other, 'Render delay:'), 0);
});
