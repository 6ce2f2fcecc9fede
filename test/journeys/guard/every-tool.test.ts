// Every row of the authorization table is called on a live page: under a rule that denies all, and with a read-only token.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { refOf } from '../../harness/agent.ts';
import { apiCaller, startHub } from '../../harness/hub.ts';
import { startSite } from '../../harness/site.ts';
import { TOOLS, TOOLSETS } from '../../harness/tools.ts';
import { isPlainPageTool, TOOL_ROWS, usualRowOf } from '../authorization/tool-rows.ts';

const PAGE = `<title>Private words</title><body style="margin: 0; height: 300vh"><input id="a" aria-label="Field"><button>Other</button>
  <script>
    for (const type of ['pointerdown', 'pointerup', 'wheel', 'keydown', 'input', 'change', 'drop', 'focusin', 'scroll', 'storage', 'pagehide'])
      addEventListener(type, () => navigator.sendBeacon('/heard?' + type), true);
  </script>`;
const STATE = JSON.stringify({ cookies: [{ name: 'a', value: 'b', domain: 'a.test', path: '/' }], origins: [] });
const ROWS = Object.values(TOOL_ROWS).flat();

let site;
let hub;
let placeholders;
let reader;
let readerToken;

const filledIn = (args = {}) =>
  JSON.parse(JSON.stringify(args).replace(/\{(\w+)\}|\b(e[12])\b/g, (_, name, ref) => placeholders[name ?? ref]));
const heard = () => site.requests.filter((request) => !/favicon|^GET \/(first)?$/.test(request));

beforeAll(async () => {
  site = await startSite({ '/': PAGE, '/first': '<p>First' });
  hub = await startHub({ sites: [site], settings: { limits: { target_wait: '100ms' } } });
  const agent = await hub.connect();
  await agent.ok('browser_navigate', { url: site.url('/first') });
  const page = await agent.ok('browser_navigate', { url: site.url() });
  await agent.ok('browser_files', { action: 'put', name: 'state.json', content: STATE });
  const [e1, e2] = [refOf(page, 'textbox "Field"'), refOf(page, 'button "Other"')];
  placeholders = {
    e1,
    e2,
    browser: 'default',
    file: 'state.json',
    fresh: 'Why?',
    request: 'req_none',
    routine: 'none',
    run: 'run_none',
  };
  const limits = { name: 'reader', toolsets: TOOLSETS, read_only: true };
  readerToken = (await (await hub.signIn()).api('POST', '/api/tokens', limits)).json;
  reader = await hub.connect({ token: readerToken.token, tools: TOOLSETS.join() });
});
afterAll(async () => {
  await hub.close();
  await site.close();
});

describe('a read-only token', () => {
  test('lists only what reads, and can read', async () => {
    const { tools } = await reader.client.listTools();
    expect(tools.filter(({ annotations }) => !annotations.readOnlyHint)).toEqual([]);
    const reading = ROWS.filter(([, rule]) => rule.startsWith('viewer')).map(([name]) => name);
    expect(tools.map(({ name }) => name).sort()).toEqual(
      [...new Set(reading)].filter((name) => name !== 'query').sort(),
    );
    expect(tools.find(({ name }) => name === 'browser_tabs').inputSchema.properties.action.enum).toEqual(['list']);
    expect(await reader.ok('browser_snapshot', { tab_id: 't1' })).toContain('textbox "Field"');
  });

  test('can call nothing that acts, by any tool or route', async () => {
    for (const [name, , args] of ROWS.filter(([, rule]) => !rule.startsWith('viewer'))) {
      expect.soft(await reader.fails(name, filledIn(args)), name).toContain('read-only');
    }
    expect(await reader.fails('browser_read', { scroll: true })).toContain('read-only');
    expect(await reader.fails('browser_snapshot', { tab_id: 't1', filename: 'state.json' })).toContain('read-only');
    const api = apiCaller(hub.url, { authorization: `Bearer ${readerToken.token}` });
    expect((await api('POST', '/api/browsers/default/stop')).json.message).toContain('read-only');
    expect((await api('GET', '/api/browsers')).json.items).toMatchObject([{ access: 'watch' }]);
    expect(heard()).toEqual([]);
  });

  test('sends the page no input through the page tools that claim only to read', async () => {
    for (const tool of TOOLS.filter((each) => isPlainPageTool(each) && each.access.effect === 'read')) {
      const [name, , args] = usualRowOf(tool);
      await reader.call(name, { ...filledIn(args), tab_id: 't1' });
    }
    expect(heard()).toEqual([]);
  });

  test('stays read-only when it is rotated', async () => {
    const { json } = await (await hub.signIn()).api('POST', `/api/tokens/${readerToken.id}/rotate`, {});
    expect(json.read_only).toBe(true);
    expect(await (await hub.connect({ token: json.token })).fails('browser_navigate_back')).toContain('read-only');
  });
});

test('under a rule that denies all, no tool acts or reveals anything of the page', async () => {
  const { dataDir, token } = hub;
  await hub.close({ leaveRunning: true });
  hub = await startHub({ sites: [site], dataDir, settings: { policy: [{ decision: 'deny' }] } });
  const agent = await hub.connect({ token });
  for (const [name, , args, { ends } = {}] of ROWS) {
    const reply = await agent.fails(name, filledIn(args));
    // The ops tools' own allowlists, which are empty here, refuse before policy is asked.
    const refusal =
      TOOL_ROWS.ops.some(([other]) => other === name) && ends
        ? new RegExp(`${ends}|Rule 1`)
        : /Rule 1 of this hub's policy/;
    expect.soft(reply, name).toMatch(refusal);
    expect.soft(reply, name).not.toContain('Private words');
  }
  expect(heard()).toEqual([]);
});
