import { afterAll, beforeAll, expect, test } from 'vitest';
import { MAX_STREAMS } from '../../src/protocol/tunnel.ts';
import { startApp, startExpose } from '../harness/expose.ts';
import { apiCaller, startHub } from '../harness/hub.ts';
import { freePort } from '../harness/ports.ts';
import { serve, servedFolder } from '../harness/served-hub.ts';

let hub, agent;
beforeAll(async () => {
  hub = await startHub({ settings: { policy: [{ tool: 'browser_evaluate', decision: 'allow' }] } });
  agent = await hub.connect();
});
afterAll(() => hub?.close());

test('past its limit of connections, an exposed port refuses more, and recovers', async () => {
  const app = await startApp('Busy', { paths: { '/events': (_, response) => response.flushHeaders() } });
  await startExpose(hub, [app.port]).connected();
  const url = `http://localhost:${app.port}/`;
  await agent.ok('browser_navigate', { url });
  // Chromium keeps at most 255 WebSockets.
  const fill = `async () => {
    window.kept = [];
    for (let n = 0; n < ${MAX_STREAMS - 4}; n++) {
      kept.push(new WebSocket('ws://localhost:${app.port}/'));
      await new Promise((resolve) => (kept[n].onopen = resolve));
    }
    for (let n = 0; n < 5; n++) kept.push(await fetch('/events', { cache: 'no-store' }));
    return kept.at(-1).text();
  }`;
  expect(await agent.ok('browser_evaluate', { function: fill })).toContain(`${MAX_STREAMS} connections are all in use`);
  await agent.ok('browser_navigate', { url: 'about:blank' });
  await expect.poll(app.openWebSockets).toBe(0);
  expect(await agent.ok('browser_navigate', { url })).toContain('Busy as');
});

test('a laptop that falls silent is given up on, and serves again when it wakes', async () => {
  const app = await startApp('Asleep');
  const url = `http://localhost:${app.port}/`;
  const command = await startExpose(hub, [app.port]).connected();
  process.kill(command.pid, 'SIGSTOP');
  const listed = async () => (await hub.api('GET', '/api/exposed-ports')).json.items;
  await expect.poll(listed).toContainEqual(expect.objectContaining({ port: app.port, state: 'disconnected' }));
  expect(await agent.fails('browser_navigate', { url })).toContain('has lost its connection to the hub');
  process.kill(command.pid, 'SIGCONT');
  await command.connected(2);
  expect(await agent.ok('browser_navigate', { url })).toContain('Asleep as');
});

test('after a hub is killed, the command takes up its port again, over the lease that the dead hub left', async () => {
  const app = await startApp('Survivor');
  const { dataDir } = servedFolder();
  const flags = ['--port', String(await freePort())];
  const first = await serve(dataDir, flags);
  const api = apiCaller(first.url, { authorization: `Bearer ${first.token}` });
  const visit = async () => (await api('POST', '/api/tools/browser_navigate', { url: `localhost:${app.port}` })).text;
  await startExpose({}, [app.port, '--data-dir', dataDir]).connected();
  expect(await visit()).toContain('Survivor as');
  await first.end('SIGKILL');
  await serve(dataDir, flags);
  expect(await visit()).toContain('Survivor as');
});
