import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { createServer as createTlsServer } from 'node:tls';
import { expect, onTestFinished, test, vi } from 'vitest';
import { privateAuthority } from '../../test/harness/certificates.ts';
import { temporaryFolder } from '../../test/harness/temporary.ts';
import { connectWithin, createListener, handshake, readFinding, writeFinding } from './listener.ts';

const HOST = '127.0.0.1';
const IDENTITY = { channel: 'screen', browserId: 'br_1', generation: 7 };
const newCredential = () => randomBytes(32).toString('hex');
const credential = newCredential();

async function portOf(server) {
  await once(server.listen(0, HOST), 'listening');
  onTestFinished(() => void server.close());
  return server.address().port;
}

const listenerThat = (onConnection) =>
  portOf(createListener(({ generation }) => (generation === 7 ? credential : undefined), onConnection));

const textOf = async (socket) => Buffer.concat(await socket.toArray()).toString();

test('traffic in both directions and the credential are encrypted, and either side may close first', async () => {
  const port = await listenerThat((socket) => {
    let heard = '';
    socket.on('data', (chunk) => {
      heard += chunk;
    });
    socket.on('end', () => socket.end(`page text after ${heard}`));
  });
  const seen = [];
  const tap = createServer({ allowHalfOpen: true }, (caller) => {
    const listener = connect({ host: HOST, port, allowHalfOpen: true });
    for (const side of [caller, listener]) side.on('data', (chunk) => seen.push(chunk)).on('error', () => {});
    caller.pipe(listener).pipe(caller);
  });
  const socket = await handshake(HOST, await portOf(tap), IDENTITY, credential);
  expect(socket.getProtocol()).toBe('TLSv1.3');
  expect(await textOf(socket.end('typed password'))).toBe('page text after typed password');
  const wire = Buffer.concat(seen);
  expect(wire.includes('screen br_1 7')).toBe(true);
  for (const secret of ['typed password', 'page text', credential, Buffer.from(credential, 'hex')]) {
    expect(wire.includes(secret)).toBe(false);
  }
});

test("data that arrives together with the network check's result is passed on to the channel", async () => {
  const port = await listenerThat((socket, identity) => {
    socket.cork();
    writeFinding(socket, 'open');
    socket.end(JSON.stringify(identity));
  });
  const socket = await handshake(HOST, port, IDENTITY, credential);
  expect(await readFinding(socket)).toBe('open');
  expect(JSON.parse((await once(socket, 'data'))[0])).toEqual(IDENTITY);
  socket.destroy();
});

test('a caller with another credential, another identity or no TLS never reaches the channel', async () => {
  const onConnection = vi.fn();
  const port = await listenerThat(onConnection);
  await expect(handshake(HOST, port, IDENTITY, newCredential())).rejects.toThrow('handshake failed');
  await expect(handshake(HOST, port, { ...IDENTITY, generation: 6 }, credential)).rejects.toThrow('handshake failed');
  const plain = await connectWithin(HOST, port);
  await new Promise((closed) => plain.resume().end(`screen ${credential}\n`).on('close', closed));
  expect(onConnection).not.toHaveBeenCalled();
});

test.each([
  ['hangs up', () => createServer((socket) => socket.destroy())],
  ['answers in plain text', () => createServer((socket) => socket.resume().end('closed\n'))],
  ['holds another credential', () => createListener(newCredential, () => {})],
  ['shows a certificate instead', () => createTlsServer(privateAuthority(temporaryFolder()).tls)],
])('a listener that %s is refused', async (_, server) => {
  await expect(handshake(HOST, await portOf(server()), IDENTITY, credential)).rejects.toThrow('handshake failed');
});

test.each(['end', 'destroy'])(
  "the handshake fails if the worker calls %s before sending its network check's result",
  async (how) => {
    const port = await listenerThat((socket) => socket[how]());
    await expect(handshake(HOST, port, IDENTITY, credential).then(readFinding)).rejects.toThrow('handshake failed');
  },
);

test('an open port is not reported as closed when the process stalls past the deadline', async () => {
  const port = await portOf(createServer((socket) => socket.destroy()));
  await new Promise(setImmediate);
  const connecting = connectWithin(HOST, port, 1);
  process.nextTick(() => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 50));
  expect((await connecting).destroy().connecting).toBe(false);
});
