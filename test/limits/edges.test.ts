import { request } from 'node:http';
import { Readable } from 'node:stream';
import { json } from 'node:stream/consumers';
import { countTokens } from 'gpt-tokenizer';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { retentionRules, startRetention } from '../../src/upkeep/retention.ts';
import { fetchStored, fileIdIn } from '../harness/files.ts';
import { startHub } from '../harness/hub.ts';
import { startSite } from '../harness/site.ts';

// Every limit here has its default value, but for the times: see waits.test.ts.
const MB = 2 ** 20;

let site;
let hub;
let agent;

beforeAll(async () => {
  site = await startSite({ '/ok': 'ok' });
  hub = await startHub({ sites: [site] });
  agent = await hub.connect({ tools: 'core,unified' });
});
afterAll(async () => {
  await hub?.close();
  await site?.close();
});

const open = (html) => agent.ok('browser_navigate', { url: site.page(`<link rel=icon href=data:,>${html}`) });
const evaluate = (code) => agent.call('browser_evaluate', { function: `async () => { ${code} }`, snapshot: false });

/** Posts `chunks`, with a declared length or in chunked encoding. Resolves with the answer as soon as there is one. */
function post(path, chunks, length = undefined) {
  const headers = {
    authorization: `Bearer ${hub.token}`,
    accept: 'application/json, text/event-stream',
    'content-type': 'application/json',
    ...(length !== undefined && { 'content-length': length }),
  };
  return new Promise((resolve, reject) => {
    const sending = request(hub.url + path, { method: 'POST', headers, agent: false }, async (response) => {
      const body = response.headers['content-type'].includes('json') ? await json(response) : undefined;
      resolve({ status: response.statusCode, body });
      sending.destroy();
    });
    sending.on('error', reject).flushHeaders();
    Readable.from(chunks).pipe(sending, { end: chunks.length !== 0 });
  });
}

describe('page state', () => {
  const LINES = {
    prose: (n) => `<p>The harbour master noted arrival number ${n} in the evening log, as on every other day.`,
    links: (n) => `<a href="/wiki/${n}">Topic ${n}</a> `,
    keys: (n) => `<button>${btoa(String(Math.sin(n)))}</button>`,
    'other scripts': (n) => `<p>港の記録 ${n} 号 Журнал порта 🛳️⚓🧭`,
  };
  const tokensOfState = (reply) => countTokens(reply.slice(reply.indexOf('<untrusted-page>')));

  test.each(Object.keys(LINES))(
    'of %s stays within 2,000 tokens after an action, and 6,000 in a snapshot',
    async (kind) => {
      const action = await open(Array.from({ length: 3000 }, (_, n) => LINES[kind](n)).join(''));
      const snapshot = await agent.ok('browser_snapshot');
      expect(tokensOfState(action)).toBeLessThanOrEqual(2000);
      expect(tokensOfState(snapshot)).toBeLessThanOrEqual(6000);
      expect(snapshot.length).toBeLessThanOrEqual(32_000);
      for (const reply of [action, snapshot]) expect(reply).toMatch(/browser_(find|scroll|read)/);
    },
  );

  test('that fits is shown whole', async () => {
    const page = (count) => Array.from({ length: count }, (_, n) => LINES.prose(n)).join('');
    const shown = (reply) => reply.match(/arrival number/g).length;
    expect(shown(await open(page(60)))).toBe(60);
    expect(shown(await open(page(200)))).toBeLessThan(200);
    expect(shown(await agent.ok('browser_snapshot'))).toBe(200);
  });
});

describe('no reply is over 32,000 characters', () => {
  const LONG = 'long '.repeat(20_000);
  const READS = Array(6).fill({ tool: 'read' });

  beforeAll(() => open(`<title>${LONG}</title><p id=text title="${LONG}">${LONG}</p><button>${LONG}</button>`));

  test.each([
    ['browser_evaluate', { function: '() => text.title' }],
    ['browser_evaluate', { function: '() => { throw new Error(text.title) }' }],
    ['browser_read', {}],
    ['browser_find', { text: 'long' }],
    ['browser_click', { target: 'button' }],
    ['browser_click', { [LONG]: true }],
    ['browser_wait_for', { text: `not ${LONG}`, time: 0.1 }],
    ['browser_tabs', { action: LONG }],
    ['browser_snapshot', Object.fromEntries(Array.from({ length: 5000 }, (_, n) => [`argument_${n}`, 1]))],
    ['browser_fill_form', { fields: Array(5000).fill({ target: 1 }) }],
    ['browser_batch', { steps: [...READS, { tool: 'wait_for', arguments: { time: 0 } }] }],
    ['browser_batch', { steps: [...READS, { tool: 'click', arguments: { target: 'e0' } }] }],
    ['navigate_page', { action: 'get_source' }],
    ['navigate_page', { action: 'get_info', [LONG]: true }],
    ['find_element', { action: 'get_attribute', selector: { id: 'text' }, attribute_name: 'title' }],
    ['find_element', { action: 'find', selector: { [LONG]: 'text' } }],
  ])('from %s, case %#', async (tool, args) => {
    const reply = await agent.call(tool, args);
    expect(reply.text.length).toBeLessThanOrEqual(32_000);
    expect(reply.text).not.toMatch(/Error internal|"internal"/);
    expect(reply.text.split('</untrusted-page>')).toHaveLength(reply.text.split('<untrusted-page>').length);
    if (!tool.startsWith('browser_')) expect(reply.json.success).toBe(!reply.isError);
  });
});

test.each([
  [2000, false],
  [2001, true],
])('a screenshot of %i px is at most 2,000 inline', async (height, alsoFiled) => {
  const heightOf = (png) => png.readUInt32BE(20);
  await open(`<body style="margin:0"><div style="height:${height}px">Tall</div>`);
  const { text, images } = await agent.call('browser_take_screenshot', { fullPage: true, type: 'png' });
  expect(heightOf(Buffer.from(images[0].data, 'base64'))).toBe(2000);
  expect(text.includes('file_')).toBe(alsoFiled);
  if (alsoFiled) expect(heightOf(await fetchStored(agent, fileIdIn(text)))).toBe(height);
});

describe('the last 1,000 entries are kept, across navigations', () => {
  const inNewTab = () => agent.ok('browser_tabs', { action: 'new' });
  async function saved(tool, args) {
    const summary = await agent.ok(tool, { ...args, all: true, filename: 'log.txt' });
    return {
      summary,
      lines: String(await fetchStored(agent, 'log.txt'))
        .trim()
        .split('\n'),
    };
  }

  test('of the console', async () => {
    await inNewTab();
    await open(`<script>for (let n = 1; n <= 1000; n++) console.log('line ' + n + '.')</script>`);
    const full = await saved('browser_console_messages');
    expect([full.lines.length, full.lines[0]]).toEqual([1000, expect.stringContaining('line 1.')]);
    expect(full.summary).not.toContain('no longer kept');
    await open(`<script>console.log('line 1001.')</script>`);
    const past = await saved('browser_console_messages');
    expect([past.lines.length, past.lines[0]]).toEqual([1000, expect.stringContaining('line 2.')]);
    expect(past.summary).toContain('limits.log_entries');
  });

  test('of the network', async () => {
    await inNewTab();
    await open('<h1>The first request</h1>');
    const fetchAll = `await Promise.all(Array.from({ length: 111 }, () => fetch('/ok?' + Math.random()).then((r) => r.text())))`;
    for (let round = 0; round < 9; round++) expect((await evaluate(fetchAll)).isError).toBe(false);
    const full = await saved('browser_network_requests', { static: true });
    expect([full.lines.length, full.lines[0]]).toEqual([1000, expect.stringMatching(/^1\. GET/)]);
    expect(full.summary).not.toContain('no longer kept');
    await open('<h1>One more</h1>');
    const past = await saved('browser_network_requests', { static: true });
    expect([past.lines.length, past.lines[0]]).toEqual([1000, expect.stringMatching(/^2\. GET/)]);
    expect(past.summary).toContain('limits.log_entries');
  });
});

test.each([
  ['/api/tools/browser_control', { action: 'list' }],
  ['/mcp', { jsonrpc: '2.0', id: 1, method: 'tools/list' }],
])('a body for %s may be 8 MB, and not a byte more', async (path, message) => {
  const padded = (size) => [JSON.stringify(message).padEnd(size)];
  expect((await post(path, padded(8 * MB), 8 * MB)).status).toBe(200);
  expect((await post(path, padded(8 * MB))).status).toBe(200);
  for (const { status, body } of [await post(path, [], 8 * MB + 1), await post(path, padded(8 * MB + 1))]) {
    expect(status).toBe(413);
    expect(JSON.stringify(body)).toContain('limits.request_body');
  }
});

describe('files', () => {
  const megabyte = Buffer.alloc(MB);
  const megabytes = (count, ...more) => [...Array(count).fill(megabyte), ...more];
  const upload = async (name, chunks, length) =>
    (await post(`/api/files?browser_id=store&name=${name}`, chunks, length)).body;

  beforeAll(() => hub.api('POST', '/api/browsers', { name: 'store' }));

  test('one may be 500 MB, which is streamed, and not a byte more', async () => {
    const before = process.resourceUsage().maxRSS;
    expect(await upload('full', megabytes(500), 500 * MB)).toMatchObject({ size: 500 * MB });
    expect((process.resourceUsage().maxRSS - before) / 1024).toBeLessThan(250);
    expect((await upload('over', [], 500 * MB + 1)).details.limit).toBe('limits.file_size');
    expect((await upload('over', megabytes(500, 'x'))).details.limit).toBe('limits.file_size');
  });

  test("a browser's may be 2 GB together, and not a byte more", async () => {
    const { id } = await upload('most', ['x']);
    const { browser_id } = await hub.services.files.get(id);
    const { bytes } = await hub.services.files.usage(browser_id);
    // The quota goes by the records, so one of them stands for the gigabytes that would only wear the disk.
    await hub.services.store.db
      .updateTable('files')
      .set({ size: 2047 * MB - bytes + 1 })
      .where('id', '=', id)
      .execute();
    expect((await upload('last', megabytes(1, 'x'))).details.limit).toBe('limits.files_per_browser');
    expect(await upload('last', megabytes(1))).toMatchObject({ size: MB });
    expect((await upload('more', ['x'], 1)).details.limit).toBe('limits.files_per_browser');
  });
});

test('thumbnails are kept for 7 days, and journal entries for 90', async () => {
  const { db } = hub.services.store;
  const column = async (table, name) =>
    (await db.selectFrom(table).select(name).distinct().execute()).map((row) => row[name]);
  for (const count of [1, 2]) {
    await open(`<h1>Picture ${count}</h1>`);
    await expect.poll(async () => (await column('thumbnails', 'blob_key')).length).toBeGreaterThanOrEqual(count);
  }
  const minutes = (count) => count * 60_000;
  const kinds = [
    { table: 'thumbnails', key: 'blob_key', time: 'taken_at', days: 7 },
    { table: 'journal', key: 'id', time: 'at', days: 90 },
  ];
  for (const { table, key, time, days } of kinds) {
    const [young, old] = await column(table, key);
    const edge = Date.now() - minutes(days * 24 * 60);
    for (const [which, at] of [
      [young, edge + minutes(10)],
      [old, edge - 1],
    ]) {
      await db
        .updateTable(table)
        .set({ [time]: at })
        .where(key, '=', which)
        .execute();
    }
    const retention = startRetention(retentionRules(hub.services), hub.services.logger);
    await expect.poll(() => column(table, key)).not.toContain(old);
    await retention.stop();
    expect(await column(table, key)).toContain(young);
  }
});

test('a browser may have 20 tabs', async () => {
  const count = async () => (await agent.ok('browser_tabs', { action: 'list' })).split('\n').length;
  for (let tabs = await count(); tabs < 20; tabs++) await agent.ok('browser_tabs', { action: 'new' });
  expect(await agent.fails('browser_tabs', { action: 'new' })).toContain('browser.max_tabs_per_browser');
  expect(await count()).toBe(20);
});
