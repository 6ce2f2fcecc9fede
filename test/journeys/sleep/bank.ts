import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, expect } from 'vitest';
import { listSandboxProcesses } from '../../../src/protocol/commands/processes.ts';
import { startHub } from '../../harness/hub.ts';
import { startSite } from '../../harness/site.ts';

export const FORM = `<title>Transfer</title><form method="post" action="/send">
  <label>Payee <input name="payee"></label><label>Note <textarea name="note"></textarea></label>
  <label>Speed <select name="speed"><option>slow<option>fast</select></label>
  <label><input type="checkbox" name="agree"> Agree</label><button>Send</button></form>`;

const POLICY = [
  { tool: 'browser_click', target: '/^pay$/i', decision: 'ask' },
  { tool: 'interact_element', decision: 'ask' },
  // The rules above would hold these too, as ways around them.
  { tool: ['browser_evaluate', 'browser_route', 'execute_cdp_command', 'desktop_special_key'], decision: 'allow' },
];

/** One hub, with a rule that asks before a click on "Pay", and a site that counts what it is sent. */
export function setUpBank(settings = {}) {
  const bank = {
    /** The body of each POST to /send. */
    posts: [],
    count: (request) => bank.site.requests.filter((each) => each === request).length,

    /** Opens an address, or a page with this HTML, in a new current tab. Returns the arguments that name the tab. */
    async openTab(page) {
      const url = page.startsWith('<') ? bank.site.page(page) : new URL(page, bank.site.origin).href;
      const { tab_id } = JSON.parse(await bank.agent.ok('manage_tab', { action: 'create', url }));
      return { tab_id };
    },

    async value(expression, tab = {}) {
      const reply = await bank.agent.ok('browser_evaluate', { function: `() => ${expression}`, ...tab });
      return JSON.parse(/<untrusted-page>\n(.*)\n/.exec(reply)[1]);
    },

    /** Makes a call that a rule holds, and returns the request that a person sees. */
    async held(tool, args) {
      const reply = await bank.agent.fails(tool, args);
      expect(reply).toContain('approval_pending');
      return (await bank.person('GET', `/api/requests/${/req_\w+/.exec(reply)[0]}`)).json;
    },

    decide: ({ id }, decision) => bank.person('POST', `/api/requests/${id}/decision`, { decision }),

    async approved(tool, args) {
      await bank.decide(await bank.held(tool, args), 'approve');
      return bank.agent.ok(tool, args);
    },

    sleep: () => bank.agent.ok('browser_control', { action: 'stop' }),

    /** Kills Chromium or the worker, and waits until the browser takes calls again. */
    async kill(name) {
      const { browsers } = bank.hub.services;
      const [{ browserId }] = await browsers.runtime.list();
      const parts = await browsers.send(browserId, listSandboxProcesses, { measure: false });
      const action = name === 'worker' ? 'browser.failed' : 'browser.part_failed';
      const failures = async () => (await bank.hub.journal({ action })).length;
      const before = await failures();
      process.kill(
        (await browsers.runtime.hostPids(browserId)).get(parts.find((part) => part.name === name).pid),
        'SIGKILL',
      );
      await expect.poll(failures).toBeGreaterThan(before);
      await expect.poll(async () => (await bank.agent.call('browser_tabs', { action: 'list' })).isError).toBe(false);
    },
  };

  beforeAll(async () => {
    bank.site = await startSite({
      '/form': FORM,
      async '/send'(request, response, url) {
        if (request.method !== 'POST') return '<h1>Nothing sent</h1>';
        if (url.searchParams.has('uncached')) response.setHeader('cache-control', 'no-store');
        return `<title>Receipt</title><h1>Receipt ${bank.posts.push(await text(request))}</h1>
          <a href="/home">Home</a><button onclick="location.reload()">Refresh</button>`;
      },
      '/redirect': (_request, response, url) =>
        void response.writeHead(303, { location: url.searchParams.get('to') }).end(),
      '/paid': (_request, response) => {
        response.setHeader('cache-control', 'no-store');
        return '<title>Paid</title><h1>Paid</h1><a href="/home">Home</a>';
      },
      '/home': '<title>Home</title><h1>Home</h1>',
    });
    const limits = { decision_wait: '100ms', target_wait: '300ms' };
    bank.hub = await startHub({ sites: [bank.site], settings: { policy: POLICY, limits, ...settings } });
    bank.agent = await bank.hub.connect({ tools: 'core,unified,network,storage,cdp,desktop' });
    bank.person = (await bank.hub.signIn()).api;
  });
  afterAll(async () => {
    await bank.hub?.close();
    await bank.site?.close();
  });
  return bank;
}
