import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { settingsSchema } from '../../src/config/settings.ts';
import { startHub } from '../harness/hub.ts';
import { startSite } from '../harness/site.ts';

// The waits have their default lengths and run side by side.
let site;
let hub;

beforeAll(async () => {
  site = await startSite({ '/never': () => {} });
  hub = await startHub({
    sites: [site],
    settings: {
      policy: [
        { tool: 'browser_click', target: 'Pay', decision: 'ask' },
        { tool: 'browser_evaluate', decision: 'allow' },
      ],
    },
  });
  await (await hub.connect()).ok('browser_snapshot');
});
afterAll(async () => {
  await hub?.close();
  await site?.close();
});

async function agentOn(html) {
  const agent = await hub.connect({ token: await hub.tokenFor() });
  await agent.ok('browser_navigate', { url: site.page(html) });
  return agent;
}

test('the defaults are the documented ones', () => {
  const { limits, tools } = settingsSchema.parse({});
  const DAY_MS = 86_400_000;
  expect(limits).toMatchObject({ call_timeout: 45_000, target_wait: 5000, decision_wait: 25_000 });
  expect(limits).toMatchObject({ journal_retention: 90 * DAY_MS, thumbnail_retention: 7 * DAY_MS });
  expect([tools.service.restarts_per_minute, tools.process.signals_per_minute]).toEqual([1, 10]);
});

// An MCP client gives up after 60 s, which would fail these calls.
test.concurrent('a call that would take 75 s is answered before its client gives up', async () => {
  const agent = await agentOn('<h1>Alive</h1>');
  const steps = Array(3).fill({
    tool: 'evaluate',
    arguments: { function: '() => new Promise((end) => setTimeout(end, 25_000))' },
  });
  const text = await agent.fails('browser_batch', { steps });
  expect(text).toMatch(/timeout.*limits.call_timeout/s);
  // There was time for the first step, and not for the second.
  expect(text).toMatch(/step 2 of 3/i);
  expect(await agent.ok('browser_snapshot')).toContain('Alive');
});

test.concurrent('a longer wait than a call may take is cut short, and says so', async () => {
  const agent = await agentOn('<h1>Alive</h1>');
  expect(await agent.ok('browser_wait_for', { time: 100 })).toContain('the most for one call');
});

test.concurrent('a navigation to a site that never answers times out', async () => {
  const agent = await agentOn('<h1>Alive</h1>');
  expect(await agent.fails('browser_navigate', { url: site.url('/never') })).toContain('did not answer in time');
  expect(await agent.ok('browser_snapshot')).toContain('Alive');
});

test.concurrent('an action waits 5 s for its target', async () => {
  const agent = await agentOn('<h1>Empty</h1>');
  expect(await agent.fails('browser_click', { target: '#late' })).toMatch(/not_found.*within 5 s .limits.target_wait/s);
  // The cover goes only once the click has scrolled to the button, and so has begun to wait.
  const html = `<button id=late style="margin-top: 3000px">Late</button><div id=cover style="position: fixed; inset: 0"></div>
    <script>onscroll = () => cover.remove()</script>`;
  await agent.ok('browser_navigate', { url: site.page(html) });
  expect(await agent.ok('browser_click', { target: '#late' })).toContain('Clicked button "Late"');
});

test.concurrent('a call waits for a decision without blocking its tab, and returns an id to wait on', async () => {
  const agent = await agentOn('<button id=pay>Pay</button><button id=help>Help</button>');
  const person = (await hub.signIn()).api;
  const pending = async () => (await person('GET', '/api/requests')).json.items;
  let answered = false;
  const held = agent.fails('browser_click', { target: '#pay' }).finally(() => {
    answered = true;
  });
  await vi.waitFor(async () => expect(await pending()).toHaveLength(1), { timeout: 60_000 });
  await agent.ok('browser_click', { target: '#help' });
  expect(answered).toBe(false);
  const [{ id }] = await pending();
  expect(await held).toMatch(new RegExp(`approval_pending.*${id}`));
  const waiting = agent.ok('ask_human', { action: 'wait', request_id: id });
  await person('POST', `/api/requests/${id}/decision`, { decision: 'approve' });
  expect(await waiting).toContain('Repeat the call unchanged');
});
