import { beforeAll, expect, test } from 'vitest';
import { listSandboxProcesses } from '../../../src/protocol/commands/processes.ts';
import { setUpRig } from './rig.ts';

const rig = setUpRig({ browser: { idle_tab_timeout: '1s' } });
const call = (name, args) => rig.agent.call(name, args);

const ok = (name, args) => rig.agent.ok(name, args);

/** Only the calls that are meant to hang get a short limit, since on a busy machine any call might pass it. */
async function withShortLimit(calls) {
  const { limits } = rig.hub.services.settings;
  const usual = limits.call_timeout;
  limits.call_timeout = 6000;
  return calls().finally(() => {
    limits.call_timeout = usual;
  });
}

/** A tab that is some token's current one is never closed as idle. */
async function ownTab(html) {
  const agent = await rig.hub.connect({ token: await rig.hub.tokenFor() });
  const url = rig.site.page(html);
  const [, tab_id] = /\[tab (t\d+)\]/.exec(await agent.ok('browser_navigate', { url }));
  // The agent under test acts only on a page that it has seen.
  await ok('browser_snapshot', { tab_id });
  return { tab_id };
}

beforeAll(() => ok('browser_navigate', { url: rig.site.url('/echo') }));

test('a call that never ends times out, and the next call on the same page works', async () => {
  const page = '<h1>Alive</h1><button onclick="for (;;);">Spin</button>';
  const endless = [
    ['browser_evaluate', { function: '() => new Promise(() => {})' }],
    ['browser_evaluate', { function: '() => { for (;;); }' }],
    ['browser_click', { target: 'button' }],
    ['browser_navigate', { url: rig.site.url('/never') }],
  ];
  const tabs = [];
  for (const _ of endless) tabs.push(await ownTab(page));
  const replies = await withShortLimit(() =>
    Promise.all(endless.map(([name, args], index) => call(name, { ...args, ...tabs[index] }))),
  );
  for (const reply of replies) expect(reply.text).toContain('Error timeout');
  for (const tab of tabs) expect(await ok('browser_snapshot', tab)).toContain('Alive');
});

test('a tab that crashes in mid-call says so, keeps its id and works again', async () => {
  const tab = await ownTab('<h1>Doomed</h1>');
  const waiting = call('browser_evaluate', { ...tab, function: "() => fetch('/never?crash')" });
  await expect.poll(() => rig.site.requests).toContain('GET /never?crash');
  const crash = call('execute_cdp_command', { ...tab, domain: 'Page', method: 'crash' });
  expect((await waiting).text).toMatch(/outcome_unknown: The page in tab t\d+ crashed/);
  await crash;
  expect(await ok('browser_navigate', { ...tab, url: rig.site.url('/echo?again') })).toContain(`[tab ${tab.tab_id}]`);
});

test('an idle background tab is closed, and a current one is not', async () => {
  const before = await ok('browser_tabs', { action: 'list' });
  const { tab_id } = JSON.parse(await ok('manage_tab', { action: 'create', background: true }));
  await expect.poll(() => ok('browser_tabs', { action: 'list' })).not.toContain(`[tab ${tab_id}]`);
  expect(await ok('browser_tabs', { action: 'list' })).toBe(before);
});

test('a frozen browser gives a bounded error, and is restarted with its tabs', async () => {
  await ok('browser_navigate', { url: rig.site.url('/echo?kept') });
  const { browsers } = rig.hub.services;
  const [{ browserId }] = await browsers.runtime.list();
  const chromiumPid = async () =>
    (await browsers.send(browserId, listSandboxProcesses, { measure: true })).find(({ name }) => name === 'chromium')
      .pid;
  const frozen = await chromiumPid();
  process.kill((await browsers.runtime.hostPids(browserId)).get(frozen), 'SIGSTOP');
  const { text } = await withShortLimit(() => call('browser_click', { target: 'h1' }));
  expect(text).toMatch(/Error (timeout|unavailable|outcome_unknown)/);
  await expect.poll(chromiumPid, { timeout: 90_000, interval: 250 }).not.toBe(frozen);
  expect(await ok('browser_snapshot', {})).toMatch(/\[tab t1\][\s\S]*Got kept/);
});
