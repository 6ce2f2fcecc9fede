import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { connectWithin, knock, readWords } from './door.ts';

async function doorThat(answer) {
  const server = createServer(async (socket) =>
    answer(
      socket.on('error', () => {}),
      await readWords(socket),
    ),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return () => knock('127.0.0.1', server.address().port, ['screen', 7]);
}

test('what arrives together with the answer is left for the channel', async () => {
  const enter = await doorThat((socket, words) => socket.end(`closed\n${words.join('+')}\nmore`));
  const { socket, answer } = await enter();
  expect(answer).toBe('closed');
  expect(String((await once(socket, 'data'))[0])).toBe('screen+7\nmore');
  socket.destroy();
});

test.each([
  ['hangs up', (socket) => socket.destroy()],
  ['ends in the middle of its line', (socket) => socket.end('clo')],
  ['never ends its line', (socket) => socket.write('x'.repeat(1000))],
])('a door that %s is not open', async (_, answer) => {
  await expect((await doorThat(answer))()).rejects.toThrow('The door was not opened.');
});

test('an open port is not taken for closed when the process stalls past the deadline', async () => {
  const server = createServer((socket) => socket.destroy());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  await new Promise(setImmediate);
  const connecting = connectWithin('127.0.0.1', server.address().port, 1);
  process.nextTick(() => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 50));
  expect((await connecting).destroy().connecting).toBe(false);
});
