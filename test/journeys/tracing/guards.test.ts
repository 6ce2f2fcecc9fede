import { randomBytes } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { fetchStored } from '../../harness/files.ts';
import { setUpGuardedHub } from '../guard/guarded-hub.ts';
import { textOf, traceNameIn } from './trace-file.ts';

const PAGES = {
  '/': `<style>#plain { outline: none !important }</style><p style="padding: 20px">Total <b>$1,000.00</b></p>
    <button id="pay" onclick="this.after('Paid')">Pay</button> <button id="plain" onclick="this.after('Clicked')">Other</button>
    <form method="post" action="/charge"><button id="send">Send</button></form>
    <iframe srcdoc="<button>Framed</button>"></iframe><p id="unseen" hidden>Unseen</p>
    <script>new MutationObserver(() => fetch('/mutated')).observe(document.body, { subtree: true, attributes: true })</script>`,
  '/closed': '<h1>Closed words</h1><script>console.log("Closed words")</script>',
  '/noise': () => randomBytes(150_000).toString('base64'),
};
const POLICY = [
  { tool: 'browser_click', target: 'Pay', decision: 'ask' },
  { request: 'POST /charge', decision: 'ask' },
  { host: 'localhost', decision: 'deny' },
];
const rig = setUpGuardedHub(PAGES, POLICY, { decision_wait: '100ms', file_size: '1MB', files_per_browser: '1200KB' });

describe('a trace', () => {
  test('leaves out the sites that policy lets nobody read', async () => {
    expect(await rig.agent.fails('browser_stop_tracing')).toContain('browser_start_tracing');
    await rig.agent.ok('browser_start_tracing');
    expect(await rig.agent.fails('browser_start_tracing')).toContain('already');
    const url = rig.site.page(`Open words <a href="http://localhost:${rig.site.port}/closed">On</a>`);
    await rig.agent.ok('browser_navigate', { url });
    expect(await rig.agent.ok('browser_click', { target: 'a' })).toContain('Not shown');
    await rig.agent.fails('browser_snapshot');
    await rig.open('/');
    const reply = await rig.agent.ok('browser_stop_tracing');
    expect(reply).toContain('left out');
    const text = textOf(await fetchStored(rig.agent, traceNameIn(reply)));
    expect(text).toContain('Open words');
    expect(text).not.toContain('Closed words');
  });

  test('ends at the size of a file, and waits while the files have no room for it', async () => {
    await rig.agent.ok('browser_files', { action: 'put', name: 'ballast.txt', content: 'a'.repeat(900_000) });
    await rig.agent.ok('browser_start_tracing');
    const flood = `<script>(async () => { for (let n = 0; n < 8; n++) await (await fetch('/noise')).text(); document.body.append('Full') })()</script><body>`;
    await rig.agent.ok('browser_navigate', { url: rig.site.page(flood) });
    await rig.agent.ok('browser_wait_for', { text: 'Full' });
    expect(await rig.agent.fails('browser_start_tracing')).toContain('browser_stop_tracing first');
    expect(await rig.agent.fails('browser_stop_tracing')).toContain('limits.files_per_browser');
    await rig.agent.ok('browser_files', { action: 'delete', name: 'ballast.txt' });
    const reply = await rig.agent.ok('browser_stop_tracing');
    expect(reply).toContain('It ended early');
    expect((await fetchStored(rig.agent, traceNameIn(reply))).length).toBeLessThan(1_000_000);
    await rig.agent.fails('browser_stop_tracing');
  });
});

test('a refusal does not name its target on a page that may not be read', async () => {
  await rig.agent.ok('browser_navigate', {
    url: rig.site.page(`<a href="http://localhost:${rig.site.port}/closed">On</a>`),
  });
  await rig.agent.ok('browser_click', { target: 'a' });
  for (const tool of ['browser_highlight', 'browser_hover', 'browser_click', 'browser_take_screenshot']) {
    const reply = await rig.agent.fails(tool, { target: 'h1' });
    expect(reply).toContain('Rule 3');
    expect(reply).not.toContain('Closed words');
  }
});

describe('a highlight', () => {
  const RED = 'outline: 3px solid rgb(255, 0, 0)';
  const highlight = (target, style = RED) => rig.agent.ok('browser_highlight', { target, element: 'Any', style });

  /** Of the screen that a person watches. */
  async function redPixels() {
    const { directory } = rig.hub.services.screens;
    const [{ id }] = (await rig.person('GET', '/api/browsers')).json.items;
    const screen = { kind: 'browser', id, browser: { headless: false } };
    const { pixels } = await directory.withClient(screen, AbortSignal.timeout(30_000), (client) => client.capture());
    let count = 0;
    for (let at = 0; at < pixels.length; at += 4) if (pixels.readUIntBE(at, 3) === 0xff0000) count++;
    return count;
  }

  test('is on the screen, but not in the page, and takes no click', async () => {
    await rig.open('/');
    const before = await rig.agent.ok('browser_snapshot');
    let earlier = 0;
    for (const target of ['b', '#plain', 'text=Framed']) {
      expect(await highlight(target)).toMatch(/^Highlighted [^.]*(\.00")?\.$/);
      await expect.poll(redPixels).toBeGreaterThan(earlier + 100);
      earlier = await redPixels();
    }
    expect(await rig.agent.ok('browser_snapshot')).toBe(before);
    expect(rig.site.requests).not.toContain('GET /mutated');
    expect(await rig.agent.fails('browser_highlight', { target: '#unseen' })).toContain('not visible');
    expect(await rig.agent.ok('browser_hide_highlight', { target: 'b' })).toBe('Removed 1 highlight.');
    expect(await rig.agent.ok('browser_hide_highlight')).toBe('Removed 2 highlights.');
    await expect.poll(redPixels).toBe(0);
    await highlight('#plain');
    expect(await rig.agent.ok('browser_click', { target: '#plain' })).toContain('Clicked');
  });

  test('is only ever a thin outline', async () => {
    await rig.open('/');
    const reply = await highlight('b', 'outline: 500px solid red; background: red; content: "$1.00"');
    expect(reply).toContain('only an outline');
    await expect.poll(redPixels).toBeGreaterThan(100);
    expect(await redPixels()).toBeLessThan(1500);
  });

  test.for(['#pay', '#send'])('is gone, and refused, while a person decides on %s', async (target) => {
    await rig.open('/');
    await highlight('b');
    await expect.poll(redPixels).toBeGreaterThan(100);
    const id = await rig.held('browser_click', { target });
    await expect.poll(redPixels).toBe(0);
    expect(await rig.agent.fails('browser_highlight', { target: 'b' })).toContain('approval');
    await rig.decide(id, 'deny');
  });
});
