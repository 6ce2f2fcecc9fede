import { afterAll, beforeAll, expect, test } from 'vitest';
import { MAX_STREAMS } from '../../src/protocol/tunnel.ts';
import { startApp, startExpose } from '../harness/expose.ts';
import { apiCaller, startHub } from '../harness/hub.ts';
import { freePort } from '../harness/ports.ts';
import { serve, servedFolder } from '../harness/served-hub.ts';

let hub, agent;
beforeAll(async () => {
  hub = await startHub();
  agent = await hub.connect();
});
afterAll(() => hub?.close());

test('past its limit of connections, an exposed port refuses more, and recovers', async () => {
  const app = await startApp('Busy');
  await startExpose(hub, [app.port]).connected();
  const url = `http://localhost:${app.port}/`;
  await agent.ok('browser_snapshot');
  // One Chromium opens fewer by itself.
  const { id } = (await hub.api('GET', '/api/browsers/default')).json;
  const connect = await hub.services.exposedPorts.find(id, { host: 'localhost', port: app.port });
  const { signal } = new AbortController();
  const held = await Promise.all(Array.from({ length: MAX_STREAMS }, () => connect(false, signal)));
  expect(await agent.fails('browser_navigate', { url })).toContain(`${MAX_STREAMS} connections are all in use`);
  for (const socket of held) socket.destroy();
  expect(await agent.ok('browser_navigate', { url })).toContain('Busy as');
});

test('a laptop that stops answering is disconnected, and serves again when it wakes', async () => {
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

test('after a hub is killed, the command gets its port back, despite the lease that the dead hub left', async () => {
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
