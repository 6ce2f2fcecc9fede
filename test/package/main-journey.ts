import { spawn } from 'node:child_process';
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
import { startSite } from '../harness/site.ts';

const FORM = `<label>Name <input id="who"></label>
  <button onclick="out.textContent = 'Welcome aboard, ' + who.value">Greet</button><p id="out"></p>`;

/** In a process group of its own, as a terminal would start it. */
async function serve([program, ...args], options) {
  const child = spawn(program, args, { ...options, detached: true, stdio: ['ignore', 'pipe', 'pipe'] });
  const ended = once(child, 'close');
  const isAlive = () => child.exitCode === null && child.signalCode === null;
  onTestFinished(() => void (isAlive() && process.kill(-child.pid, 'SIGKILL')));
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
  await expect.poll(() => !isAlive() || output.includes(' connect '), { timeout: 600_000 }).toBe(true);
  expect(isAlive(), output).toBe(true);
  return { pid: child.pid, ended, output: () => output };
}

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
  const env = { ...options.env, WHEELHOUSE_EGRESS_PUBLIC: 'false', WHEELHOUSE_BROWSER_WARM_SPARES: '0' };
  const start = () => serve([...command, '--port', String(port), '--allow', site.rules[0]], { ...options, env });

  const first = await start();
  const [, token] = /Bearer ([\w-]+)/.exec(first.output());
  const agent = await connectAgent(url, token);
  onTestFinished(() => agent.close());
  const page = await agent.ok('browser_navigate', { url: site.url() });
  await agent.ok('browser_type', { target: refOf(page, 'textbox "Name"'), text: 'Ada' });

  const cookie = await cookieFrom(/Sign in as.*\s+(http\S+)/.exec(first.output())[1]);
  const dashboard = await (await fetch(url, { headers: { cookie } })).text();
  const script = await fetch(new URL(/src="([^"]+\.js)"/.exec(dashboard)[1], url));
  expect(script.headers.get('content-type')).toContain('javascript');
  const screen = new WebSocket(`ws://127.0.0.1:${port}/api/vnc-proxy/browser/websockify`, {
    headers: { cookie, origin: url },
  });
  expect(String((await once(screen, 'message'))[0])).toBe('RFB 003.008\n');
  screen.terminate();

  process.kill(runningHub(dataDir).pid, 'SIGKILL');
  await first.ended;
  const second = await start();
  expect(await agent.ok('browser_click', { target: refOf(page, 'button "Greet"') })).toContain('Welcome aboard, Ada');

  expect(await runtime.list()).toHaveLength(1);
  process.kill(-second.pid, 'SIGINT');
  expect(await second.ended, second.output()).toEqual([0, null]);
  expect(second.output().match(/Putting browsers to sleep/g)).toHaveLength(1);
  expect(await runtime.list()).toEqual([]);
}
