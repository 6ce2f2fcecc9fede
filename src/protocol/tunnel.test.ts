import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { Duplex, PassThrough } from 'node:stream';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocket, WebSocketServer } from 'ws';
import { createTunnel, MAX_STREAMS, SOCKET_OPTIONS } from './tunnel.ts';

const ECHO = { port: 7, family: 4 };
const OTHER = { port: 9, family: 4 };

async function socketPair() {
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0, ...SOCKET_OPTIONS });
  await once(server, 'listening');
  const far = new WebSocket(`ws://127.0.0.1:${server.address().port}`, SOCKET_OPTIONS);
  const [[near]] = await Promise.all([once(server, 'connection'), once(far, 'open')]);
  onTestFinished(() => {
    far.terminate();
    server.close();
  });
  return { near, far };
}

/** A tunnel whose far end echoes on one port, and answers the other with `other()`. */
async function tunnelTo(other) {
  const { near, far } = await socketPair();
  createTunnel(far, async ({ port }) => (port === ECHO.port ? new PassThrough() : other()));
  return { tunnel: createTunnel(near), far };
}

async function echoed(tunnel, bytes) {
  const socket = await tunnel.open(ECHO);
  socket.write(bytes);
  let received = Buffer.alloc(0);
  for await (const chunk of socket) {
    received = Buffer.concat([received, chunk]);
    if (received.length >= bytes.length) break;
  }
  return received;
}

test('a stream that nobody reads pauses its source, and blocks no other stream', async () => {
  let produced = 0;
  const endless = () =>
    new Duplex({
      read() {
        produced += 50_000;
        this.push(Buffer.alloc(50_000));
      },
      write: (_chunk, _encoding, done) => done(),
    });
  const { tunnel } = await tunnelTo(endless);
  const stalled = await tunnel.open(OTHER);
  const bytes = randomBytes(5_000_000);
  expect((await echoed(tunnel, bytes)).equals(bytes)).toBe(true);
  expect(produced).toBeLessThan(1_000_000);
  stalled.resume();
  await expect.poll(() => produced).toBeGreaterThan(5_000_000);
});

test('what was sent before an orderly close can be read after it', async () => {
  const { tunnel } = await tunnelTo(() => {
    const socket = new PassThrough({ allowHalfOpen: false });
    socket.push('last words');
    socket.push(null);
    return socket;
  });
  const socket = await tunnel.open(OTHER);
  await echoed(tunnel, Buffer.from('so that the close has arrived'));
  expect(String(Buffer.concat(await socket.toArray()))).toBe('last words');
});

test('a full tunnel refuses one more stream, until one closes', async () => {
  const { tunnel } = await tunnelTo();
  const sockets = await Promise.all(Array.from({ length: MAX_STREAMS }, () => tunnel.open(ECHO)));
  await expect(tunnel.open(ECHO)).rejects.toMatchObject({ code: 'EMFILE' });
  sockets[0].destroy();
  expect(String(await echoed(tunnel, Buffer.from('room')))).toBe('room');
});

test('a broken tunnel gives an error that a browser cannot mistake for a normal close', async () => {
  const { tunnel, far } = await tunnelTo();
  const socket = await tunnel.open(ECHO);
  far.terminate();
  await expect(socket.toArray()).rejects.toMatchObject({ code: 'unavailable' });
});

const frame = (type, payload = []) => Buffer.concat([Buffer.of(type, 0, 0, 0, 1), Buffer.from(payload)]);

test.each([
  ['a short frame', [Buffer.of(3)]],
  ['an unknown type', [frame(9)]],
  ['a request to open a connection on the hub', [Buffer.of(1, 0, 0, 0, 2, 0, 80, 4)]],
  ['credit for what was never sent', [frame(4, [0, 0, 0, 1])]],
  ['data after the end', [frame(3, [1]), frame(5), frame(3, [1])]],
  ['more than the window', Array(12).fill(frame(3, Buffer.alloc(65_536)))],
  ['a flood of tiny frames', Array(30_000).fill(frame(3, Buffer.alloc(8)))],
])('%s ends the tunnel', async (_, frames) => {
  const { near, far } = await socketPair();
  const tunnel = createTunnel(near);
  far.once('message', () => far.send(frame(2)));
  await tunnel.open(ECHO);
  for (const each of frames) far.send(each);
  expect(await tunnel.closed).toMatchObject({ code: 1002 });
});
