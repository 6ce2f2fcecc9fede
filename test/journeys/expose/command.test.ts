import { once } from 'node:events';
import { hostname } from 'node:os';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { WebSocketServer } from 'ws';
import { createTunnel } from '../../../src/protocol/tunnel.ts';
import { startApp, startExpose } from '../../harness/expose.ts';
import { apiCaller, startHub } from '../../harness/hub.ts';
import { plainOAuthClient } from '../../harness/oauth.ts';
import { freePort } from '../../harness/ports.ts';
import { temporaryFolder } from '../../harness/temporary.ts';
import { signedIn } from '../../harness/visitor.ts';

let hub, deniedPort;
beforeAll(async () => {
  deniedPort = await freePort();
  hub = await startHub({ settings: { egress: { deny: [`127.0.0.1:${deniedPort}`] } } });
});
afterAll(() => hub?.close());

const saying = (code, text) => ({ code, output: expect.stringContaining(text) });
const withToken = (token) => ({ url: hub.url, token });

test('a standard token, a standard grant and a read-only token may not expose a port', async () => {
  const port = await freePort();
  expect(await startExpose(withToken(await hub.tokenFor()), [port]).ended).toEqual(saying(1, '--tools expose'));
  const grant = await (await plainOAuthClient(hub)).connect(await signedIn(hub, 'ada', 'operator'));
  for (const token of [grant.access_token, await hub.tokenFor('owner', { toolsets: ['expose'], readOnly: true })]) {
    const api = apiCaller(hub.url, { authorization: `Bearer ${token}` });
    expect((await api('GET', `/api/expose?ports=${port}&machine=a&command=12345678`)).status).toBe(403);
  }
});

test('bad input, a closed port and a missing hub each get their own error', async () => {
  const hubPort = new URL(hub.url).port;
  const ended = await Promise.all(
    [
      startExpose(hub, []),
      startExpose(hub, ['example.com:80']),
      startExpose(hub, [deniedPort]),
      startExpose(hub, [hubPort]),
      startExpose({}, [deniedPort, '--data-dir', temporaryFolder()]),
    ].map((command) => command.ended),
  );
  expect(ended).toEqual([
    saying(2, 'No port is named'),
    saying(2, 'as a number from 1 to 65535'),
    saying(1, 'closed by `egress.deny`'),
    saying(2, 'leads to the hub itself'),
    saying(1, 'Set WHEELHOUSE_URL'),
  ]);
  expect(() => hub.services.egress.checkExposable({ host: 'localhost', port: Number(hubPort) })).toThrow(/itself/);
});

test('of two commands that name one port, the second is refused unless it replaces the first', async () => {
  const [port, other] = [await freePort(), await freePort()];
  const first = await startExpose(hub, [port, other]).connected();
  expect(await startExpose(hub, [port]).ended).toEqual(saying(1, `already exposed from ${hostname()}, by "test"`));

  await hub.addUser('grace');
  const grace = withToken(await hub.tokenFor('grace', { toolsets: ['expose'] }));
  const hers = await startExpose(grace, [port, '--replace']).connected();

  const owner = await hub.services.accounts.localCaller();
  const { id } = await hub.services.browsers.create(owner, { name: 'one', persistent: true, options: {} });
  const bound = withToken(await hub.tokenFor('owner', { toolsets: ['expose'], browserId: id }));
  expect(await startExpose(bound, [port, '--replace']).ended).toEqual(saying(1, 'cannot replace it'));
  const asBound = apiCaller(hub.url, { authorization: `Bearer ${bound.token}` });
  expect((await asBound('DELETE', `/api/exposed-ports/${port}`)).status).toBe(404);

  // On a local hub it needs no token.
  const second = await startExpose({}, [port, '--replace', '--data-dir', hub.dataDir]).connected();
  expect(await first.ended).toEqual(saying(1, `Port ${port} was released, or taken by another command`));
  const { output } = await startExpose(hub, ['--list']).ended;
  expect(output).toMatch(
    new RegExp(`^PORT.*\n${port} .* connected +command line +all\n${other} .* ended +test +all\n$`),
  );

  expect((await hub.api('DELETE', `/api/exposed-ports/${port}`)).status).toBe(200);
  expect(await second.ended).toEqual(saying(1, 'was released'));
  expect(await hers.stop()).toMatchObject({ code: 0 });
});

test('the command refuses a port that it did not name, whatever the hub asks', async () => {
  const [named, unnamed] = [await startApp('Named'), await startApp('Unnamed')];
  const mockHub = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  onTestFinished(() => mockHub.close());
  await once(mockHub, 'listening');
  const command = startExpose({ url: `http://127.0.0.1:${mockHub.address().port}`, token: 'any' }, [named.port]);
  const tunnel = createTunnel((await once(mockHub, 'connection'))[0]);

  await expect(tunnel.open({ port: unnamed.port, family: 4 })).rejects.toMatchObject({ code: 'EACCES' });
  await expect.poll(command.output).toContain(`Refused the hub's request for port ${unnamed.port}`);
  const socket = await tunnel.open({ port: named.port, family: 4 });
  socket.write('GET / HTTP/1.0\r\n\r\n');
  expect(String(Buffer.concat(await socket.toArray()))).toContain('Named as');
});
