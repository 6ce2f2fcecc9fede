import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { oddText } from '../harness/generated.ts';
import { startOpsHub } from '../harness/ops-hub.ts';
import { SYMFONY_CONSOLE } from '../harness/rigs.ts';
import { fc } from '../harness/seeded.ts';
import { startSite } from '../harness/site.ts';
import { TOOLS } from '../harness/tools.ts';
import { casesFor, flawOf, newErrors, shown } from './cases.ts';
import { argumentsFor, PAGE } from './tool-arguments.ts';

// Units and processes are lists here, so that no generated name or number can reach a real one.
vi.mock('../../src/ops/machine.ts', async (original) => {
  const { openMachine } = await original();
  const { createConsole } = await import('../../src/ops/console/console.ts');
  let lists;
  return {
    useLists: (adapters) => (lists = { ...adapters, createConsole }),
    openMachine: (settings, adapters = lists) => openMachine(settings, adapters),
  };
});

const CALLS_PER_TOOL = 5;
/** Their arguments may ask for a long wait, which a client ends by going away. */
const WAITING = /wait|observe|^find_element|^query/;
const GIVE_UP_MS = 400;
/** They come last, since they may remove the browser, and its files with it. */
const LIFECYCLE = ['stop_browser', 'browser_control', 'start_browser'];

let site, ops, hub, agent;
const tally = { calls: 0, succeeded: 0 };

beforeAll(async () => {
  const { fakeMachine, fakeProcess, fakeUnit } = await import('../harness/fake-machine.ts');
  const { useLists } = await import('../../src/ops/machine.ts');
  const things = { units: ['shop.service', 'other.service'].map((id) => fakeUnit(id)), processes: [fakeProcess(7)] };
  useLists(fakeMachine({}, things).machine.adapters);
  site = await startSite({ '/': PAGE });
  ops = await startOpsHub({
    tools: {
      console: { shop: { mode: 'local', path_console: `php "${SYMFONY_CONSOLE}"`, allowed_commands: ['app:echo'] } },
      service: { allowed_units: ['shop'], settle_time: 0, restarts_per_minute: 1000 },
      process: { allowed_users: ['www-data'], signals_per_minute: 1000 },
      alert_after_failures: 10_000,
    },
    settings: { egress: { allow: site.rules }, limits: { target_wait: '100ms', decision_wait: '1ms' } },
  });
  hub = ops.hub;
  agent = await hub.connect();
  await agent.ok('browser_navigate', { url: site.url() });
  await agent.ok('browser_files', { action: 'put', name: 'notes.txt', content: 'Notes' });
  await agent.ok('browser_storage_state', { filename: 'state.json' });
  await agent.ok('browser_pdf_save', { filename: 'page.pdf' });
});

afterAll(async () => {
  await ops?.close();
  await site?.close();
});

async function call(name, args) {
  const response = await fetch(`${hub.url}/api/tools/${name}`, {
    method: 'POST',
    headers: { authorization: `Bearer ${hub.token}` },
    body: JSON.stringify(args),
    signal: WAITING.test(name) ? AbortSignal.timeout(GIVE_UP_MS) : undefined,
  }).catch((error) => (error.name === 'TimeoutError' ? undefined : Promise.reject(error)));
  return response?.json().catch((error) => (error.name === 'TimeoutError' ? undefined : Promise.reject(error)));
}

/** Undoes what earlier calls may have left, so that the next ones meet a working page. */
const TIDYING = {
  browser_route: ['browser_unroute'],
  browser_network_state_set: ['browser_network_state_set', { state: 'online' }],
  browser_resize: ['browser_resize', { width: 1000, height: 700 }],
  ...Object.fromEntries(
    LIFECYCLE.map((name) => [name, ['browser_control', { action: 'remove', browser_id: 'default' }]]),
  ),
  browser_mouse_down: ['browser_mouse_up'],
  ...Object.fromEntries(['browser_tabs', 'manage_tab', 'new_tab'].map((name) => [name, ['browser_close']])),
};

async function tidyAfter(name) {
  const open = name === 'ask_human' ? (await (await hub.signIn()).api('GET', '/api/requests')).json.items : [];
  for (const { id } of open) await agent.call('ask_human', { action: 'cancel', request_id: id });
  if (TIDYING[name]) await agent.call(...TIDYING[name]);
}

const workerLog = async () => (await hub.api('GET', '/api/browsers/default/logs?lines=25')).text;

const crashes = async () =>
  (await hub.journal({ kind: 'browser' })).filter(
    ({ outcome, summary }) => outcome !== 'ok' && !/is not installed/.test(summary),
  );

const inOrder = TOOLS.toSorted((a, b) => LIFECYCLE.indexOf(a.name) - LIFECYCLE.indexOf(b.name));

test('typed text arrives as it is', async () => {
  const typed = fc.string({ unit: 'grapheme', minLength: 1 });
  for (const text of casesFor('typed', typed, 8)) {
    await agent.ok('browser_type', { target: '#note', text });
    const check = `() => note.value === ${JSON.stringify(text)} ? 'same' : 'different'`;
    expect(await agent.ok('browser_evaluate', { function: check }), shown(text)).toContain('same');
  }
});

test('a stored key and value arrive as they are', async () => {
  for (const [key, value] of casesFor('stored', fc.tuple(oddText, oddText), 8)) {
    await agent.ok('browser_localstorage_set', { key, value });
    const check = `() => localStorage.getItem(${JSON.stringify(key)}) === ${JSON.stringify(value)} ? 'same' : 'different'`;
    expect(await agent.ok('browser_evaluate', { function: check }), shown([key, value])).toContain('same');
  }
});

test('the mouse wheel still works after an enormous scroll', async () => {
  await agent.ok('browser_navigate', { url: site.url() });
  await agent.ok('browser_mouse_wheel', { deltaY: -Number.MAX_VALUE });
  await agent.ok('browser_mouse_wheel', { deltaY: 200 });
  await expect
    .poll(() => agent.ok('browser_evaluate', { function: "() => 'at ' + scrollY + '.'" }))
    .toContain('at 200.');
  expect(await agent.fails('browser_tabs', { action: 'select', index: 1e39 })).toContain('not_found');
});

test.for(inOrder.map((tool) => [tool.name, tool]))('%s gives a result or a clear error', async ([name, tool]) => {
  if (tool.input.shape.tab_id || /^desktop/.test(name))
    await agent.ok('browser_navigate', { url: site.url(), snapshot: false });
  const flaws = [];
  for (const args of casesFor(name, argumentsFor(tool, site), CALLS_PER_TOOL)) {
    const reply = await call(name, args);
    const found = [reply?.error_code && flawOf(reply), ...newErrors(hub)].filter(Boolean);
    if (reply?.error_code === 'internal') found.push(await workerLog());
    if (found.length > 0) flaws.push(`${shown(args)}: ${found.join('; ')}`);
    tally.calls += 1;
    if (reply?.success) tally.succeeded += 1;
  }
  await tidyAfter(name);
  expect(flaws).toEqual([]);
});

test('many of the generated calls succeeded, and nothing crashed', async () => {
  expect(tally.succeeded).toBeGreaterThan(tally.calls / 4);
  expect(await crashes()).toEqual([]);
  expect(newErrors(hub)).toEqual([]);
});
