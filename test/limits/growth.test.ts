import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { refOf } from '../harness/agent.ts';
import { startHub } from '../harness/hub.ts';
import { startSite } from '../harness/site.ts';

const ROWS = 100_000;
const LINES = 100_000;
const TABS = 100;
/** A busy machine takes longer over these pages than a call may by default. */
const CALL_MS = 200_000;

const shipped = [];
let site;
let hub;
let agent;

const repeated = (count, make) => Array.from({ length: count }, (_, index) => make(index + 1)).join('');

beforeAll(async () => {
  site = await startSite({
    '/calm': `<h1>Calm</h1><button onclick="this.textContent = 'Clicked ' + ++n">Count</button><script>n = 0</script>`,
    '/ship'(_request, response, { searchParams }) {
      shipped.push(searchParams.get('id'));
      response.writeHead(204).end();
    },
  });
  hub = await startHub({
    sites: [site],
    settings: { browser: { max_tabs_per_browser: TABS }, limits: { call_timeout: `${CALL_MS}ms` } },
  });
  agent = await hub.connect();
});
afterAll(async () => {
  await hub?.close();
  await site?.close();
});

async function ok(name, args = {}) {
  const { text, isError } = await agent.call(name, args, { timeout: CALL_MS + 10_000 });
  if (isError) throw new Error(`${name} failed:\n${text}`);
  return text;
}

const open = (html) => ok('browser_navigate', { url: site.page(html) });
const find = (args) => ok('browser_find', args);

async function expectNothingRestarted() {
  expect((await hub.journal({})).filter(({ action }) => action === 'browser.part_failed')).toEqual([]);
  expect(await ok('browser_navigate', { url: site.url('/calm') })).toContain('heading "Calm"');
}

test('100,000 rows: the first reply is short, and the last row is found and clicked', async () => {
  const rows = repeated(ROWS, (id) => `<tr><td>Order ${id}<td><button name=id value=${id}>Ship</button>`);
  const first = await open(`<h1>Orders</h1><form action=/ship><table><tr><th>Number<th>Action${rows}</table></form>`);
  expect(first).toContain('Order 1 ');
  expect(first.length).toBeLessThan(6000);

  const findLast = () => find({ text: `Order ${ROWS}` });
  await expect.poll(findLast, { timeout: CALL_MS }).not.toContain('still loading');
  const found = await findLast();
  expect(found).toMatch(/1 match:.*\| Number \| Action \|/s);
  await ok('browser_click', { target: refOf(found, 'button "Ship"') });
  await expect.poll(() => shipped).toEqual([String(ROWS)]);

  expect(await find({ regex: 'Order 9999[89]\\b' })).toMatch(/2 matches.*Order 99998.*Order 99999/s);
  expect(await find({ text: 'Order 100001' })).toMatch(/No matches\.$/);
  expect(await find({ text: 'button "Ship"' })).toContain('99000 more rows that may match were not searched');
  await ok('browser_wait_for', { text: 'Order 54321' });
  await expectNothingRestarted();
}, 400_000);

test('a search of a vast list still finds names, values, states and frames, and no password or hidden row', async () => {
  const special = {
    9001: '<button aria-label="Launch the lifeboat">Go</button>',
    9002: '<input aria-label=Berth value="north quay"> <input type=checkbox checked aria-label=Paid>',
    9003: '<iframe srcdoc="<p>Framed words"></iframe>',
    9004: '<input type=password aria-label=PIN value="hunter2hunter2">',
    9005: '<span hidden>Stowaway</span>',
    9006: '<select aria-label=Port><option>Cork<option>Valparaiso</select>',
  };
  await open(`<ul>${repeated(16_000, (id) => `<li><b>Crate ${id}</b> ${special[id] ?? ''}`)}</ul>`);
  expect(await find({ text: 'launch the lifeboat' })).toContain('Crate 9001');
  expect(await find({ text: 'north quay' })).toContain('Crate 9002');
  expect(await find({ text: '[checked]' })).toContain('Crate 9002');
  expect(await find({ text: 'Framed words' })).toContain('1 match');
  expect(await find({ text: 'Valparaiso' })).toContain('Crate 9006');
  for (const text of ['hunter2', 'Stowaway']) expect(await find({ text })).toMatch(/No matches\.$/);
});

test('a script that never ends on a vast page is still stopped, and named', async () => {
  await open(`<button onclick="for (;;);">Spin</button><ul>${repeated(16_000, (id) => `<li><b>${id}</b>`)}</ul>`);
  expect((await agent.call('browser_click', { target: 'button' })).text).toContain('A script kept the page');
  await expectNothingRestarted();
});

const FLOODS = {
  lines: { count: LINES, say: `console.log('line', n)` },
  objects: { count: LINES / 5, say: `console.log('line', n, { n })` },
  exceptions: { count: LINES, say: `reportError(new Error('line ' + n))` },
  'huge lines': { count: 1500, say: `console.log('line', n, big)` },
  'huge exceptions': { count: 1500, say: `reportError(new Error('line ' + n + ' ' + big))` },
};

test.each(Object.entries(FLOODS))('a flood of %s costs only lines, which the log counts', async (_, { count, say }) => {
  const url = site.page(`<link rel=icon href=data:,><p id=state></p><script type=module>
    const big = 'x'.repeat(200_000);
    for (let n = 1; n <= ${count}; n++) {
      ${say};
    }
    state.textContent = 'All said';
  </script>`);
  await ok('browser_navigate', { url });
  await expect.poll(() => ok('browser_snapshot')).toContain('All said');
  const log = await ok('browser_console_messages');
  expect(log).toMatch(new RegExp(`^1000 console messages.* ${count - 1000} earlier ones are no longer kept`));
  expect(log).toContain(`line ${count}`);
  await expectNothingRestarted();
});

test('a loop that logs without end is stopped, and meanwhile another site can be used', async () => {
  const own = await startHub({ sites: [site], settings: { limits: { call_timeout: '30s' } } });
  onTestFinished(own.close);
  const [stuck, other] = [await own.connect(), await own.connect({ token: await own.tokenFor() })];
  await stuck.ok('browser_navigate', {
    url: site.page(`<button onclick="for (;;) console.log('line', ++n)">Run</button><script>n = 0</script>`),
  });
  await other.ok('browser_tabs', { action: 'new', url: site.url('/calm'), isolatedContext: 'apart' });
  const clicking = stuck.fails('browser_click', { target: 'button' });
  await expect.poll(() => stuck.ok('browser_console_messages')).toMatch(/\d{5} earlier ones are no longer kept/);
  expect(await other.ok('browser_click', { target: 'button' })).toContain('Clicked 1');
  expect(await clicking).toContain('timeout');
  expect(await stuck.ok('browser_snapshot')).toContain('button "Run"');
  expect((await own.journal()).filter(({ action }) => action === 'browser.part_failed')).toEqual([]);
});

test("a worker's flood is counted too, and an error after a flood is in the action's reply", async () => {
  const flood = `for (let n = 1; n <= 5000; n++) console.log('line', n)`;
  await open(`<link rel=icon href=data:,><button onclick="${flood}; missing()">Run</button><script>
    new Worker(URL.createObjectURL(new Blob(["${flood}"])))</script>`);
  await expect
    .poll(() => ok('browser_console_messages'))
    .toMatch(/^1000 console messages.* 4000 earlier ones.*line 5000/s);
  expect(await ok('browser_click', { target: 'button' })).toContain('missing is not defined');
});

test('with 100 tabs open, an action runs nothing in the others, and its reply is the same', async () => {
  await ok('browser_navigate', { url: site.url('/calm') });
  const click = async () => (await ok('browser_click', { target: 'button' })).replace(/\d+/g, 'N');
  await click();
  const alone = await click();
  for (let open = 2; open < TABS; open++) await ok('browser_tabs', { action: 'new', url: site.url('/calm') });
  // This tab comes to answer nothing, so an action that asked every tab would not end.
  let begin;
  const begun = new Promise((resolve) => {
    begin = resolve;
  });
  let blocked = false;
  const start = site.page(() => begun);
  const never = site.page(() => {
    blocked = true;
  });
  const stuck = site.page(`<script type=module>await fetch('${start}');
    const request = new XMLHttpRequest(); request.open('GET', '${never}', false); request.send()</script>`);
  await ok('browser_tabs', { action: 'new', url: stuck, isolatedContext: 'apart' });
  await ok('browser_tabs', { action: 'select', index: 0 });
  begin('Go');
  await expect.poll(() => blocked).toBe(true);
  expect(await click()).toBe(alone);
}, 400_000);
