import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { temporaryFolder } from '../../test/harness/temporary.ts';
import { pause } from '../base/waiting.ts';
import { framed, unframed } from '../protocol/egress-frames.ts';
import { startRelay, throughSocket } from './relay.ts';

vi.mock('../base/waiting.ts', { spy: true });

/** A page's request, once the relay has found that no hub listens. The clock stands still unless a test moves it. */
async function heldRequest() {
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => void vi.useRealTimers());
  const egressSocket = join(temporaryFolder(), 'egress.sock');
  const page = connect(await startRelay(throughSocket(egressSocket)), '127.0.0.1').end('GET /cart');
  page.on('error', () => undefined);
  async function stillRetries() {
    pause.mockClear();
    await expect.poll(() => pause.mock.calls.length).toBeGreaterThan(1);
  }
  await stillRetries();
  return { page, egressSocket, stillRetries };
}

test('a request made while the hub restarts is held, and passed on whole', async () => {
  const { page, egressSocket } = await heldRequest();
  const hub = createServer({ allowHalfOpen: true }, (connection) => {
    const socket = framed(connection);
    socket.write('You said ');
    socket.pipe(socket);
  });
  onTestFinished(() => void hub.close());
  await once(hub.listen(egressSocket), 'listening');
  expect(await text(page)).toBe('You said GET /cart');
});

test('with no hub for 10 s, the request fails instead of hanging', async () => {
  const start = Date.now();
  const { page, stillRetries } = await heldRequest();
  const closed = new Promise((resolve) => page.resume().once('close', resolve));
  vi.setSystemTime(start + 8000);
  await stillRetries();
  vi.setSystemTime(Date.now() + 10_000);
  await closed;
  expect(page.bytesRead).toBe(0);
});

test.each([
  ['closes it, as when the site has', (hub) => hub.destroy(), /^$/],
  ['stops', (hub) => hub.destroy(new Error('Stopping')), /^HTTP\/1.1 502 /],
  ['dies', (_, connection) => connection.destroy(), /^HTTP\/1.1 502 /],
  ['dies in the middle of the answer', (hub, connection) => hub.write('Pa', () => connection.destroy()), /^Pa$/],
])(
  "a page's request gets the right ending when the hub %s, even if another hub is listening",
  async (_, end, expected) => {
    const egressSocket = join(temporaryFolder(), 'egress.sock');
    const hubs = createServer({ allowHalfOpen: true }, (connection) => {
      const hub = framed(connection).on('error', () => undefined);
      hub.once('data', (request) => (String(request) === 'POST /pay' ? end(hub, connection) : hub.end('Alive')));
    });
    onTestFinished(() => void hubs.close());
    await once(hubs.listen(egressSocket), 'listening');
    const page = connect(await startRelay(throughSocket(egressSocket)), '127.0.0.1');
    page.write('POST /pay');
    expect(await text(page)).toMatch(expected);
  },
);

test('frames are read wherever the network splits them', async () => {
  const bytes = Buffer.from('\0\0\0\x02ab\0\0\0\x01c\0\0\0\0');
  const read = (...parts) => text(Readable.from(parts).pipe(unframed(() => '!')));
  for (let at = 1; at < bytes.length; at++) {
    expect(await read(bytes.subarray(0, at), bytes.subarray(at))).toBe('abc');
    expect(await read(bytes.subarray(0, at))).toMatch(/^(a|ab|abc)?!$/);
  }
});
