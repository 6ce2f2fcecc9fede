import { once } from 'node:events';
import { expect, onTestFinished } from 'vitest';
import { WebSocket } from 'ws';
import { createLogger } from '../../src/base/logger.ts';
import { loadSettings } from '../../src/config/load.ts';
import { createRuntime } from '../../src/runtimes/create-runtime.ts';
import { runningHub } from '../../src/store/data-folder.ts';
import { connectAgent, refOf } from '../harness/agent.ts';
import { cookieFrom } from '../harness/hub.ts';
import { freePort } from '../harness/ports.ts';
import { QUIET_ENV, serveBy } from '../harness/served-hub.ts';
import { withSessionKey } from '../harness/sessions.ts';
import { startSite } from '../harness/site.ts';

const FORM = `<label>Name <input id="who"></label>
  <button onclick="out.textContent = 'Welcome aboard, ' + who.value">Greet</button><p id="out"></p>`;

/**
 * What a new user does with `command`, which starts the hub: connect an agent with the printed token, fill a form,
 * watch by the printed link, lose the hub, carry on, and press Ctrl-C.
 */
export async function mainJourney(command, dataDir, options) {
  const site = await startSite({ '/': FORM });
  const runtime = createRuntime(loadSettings({ dataDir }, {}, {}), createLogger('silent'));
  onTestFinished(async () => {
    for (const { browserId } of await runtime.list()) await runtime.stop(browserId);
    await Promise.all([runtime.close(), site.close()]);
  });
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const flags = ['--port', String(port), '--allow', site.rules[0]];
  const asAtATerminal = { ...options, env: { ...options.env, ...QUIET_ENV }, detached: true };
  // A first start may install and build.
  const start = () => serveBy([...command, ...flags], asAtATerminal, { timeout: 600_000 });

  const first = await start();
  const agent = await connectAgent(url, first.token);
  onTestFinished(() => agent.close());
  const page = await agent.ok('browser_navigate', { url: site.url() });
  await agent.ok('browser_type', { target: refOf(page, 'textbox "Name"'), text: 'Ada' });

  const cookie = await cookieFrom(first.link);
  const dashboard = await (await fetch(url, { headers: { cookie } })).text();
  const script = await fetch(new URL(/src="([^"]+\.js)"/.exec(dashboard)[1], url));
  expect(script.headers.get('content-type')).toContain('javascript');
  const screen = new WebSocket(`ws://127.0.0.1:${port}/api/vnc-proxy/browser/websockify`, {
    headers: withSessionKey({ cookie, origin: url }),
  });
  expect(String((await once(screen, 'message'))[0])).toBe('RFB 003.008\n');
  screen.terminate();

  process.kill(runningHub(dataDir).pid, 'SIGKILL');
  await first.exited;
  const second = await start();
  expect(await agent.ok('browser_click', { target: refOf(page, 'button "Greet"') })).toContain('Welcome aboard, Ada');

  expect(await runtime.list()).toHaveLength(1);
  expect(await second.end('SIGINT'), second.output.stderr).toBe(0);
  expect(second.output.stderr.match(/Putting browsers to sleep/g)).toHaveLength(1);
  expect(await runtime.list()).toEqual([]);
}
