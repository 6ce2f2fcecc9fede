import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { temporaryFolder } from '../../../test/harness/temporary.ts';
import { createScreenReader } from './screen-reader.ts';

const shorts = (...values) => values.flatMap((value) => [value >> 8, value & 255]);
const serverInit = (width, height) => [...Array(18).fill(0), ...shorts(width, height, ...Array(9).fill(0), 2), 87, 104];
const rectangle = (x, y, width, height, value) => [
  ...shorts(x, y, width, height, 0, 0),
  ...Array(width * height * 4).fill(value),
];
const update = (...rectangles) => [0, 0, ...shorts(rectangles.length), ...rectangles.flat()];
const redOf = ({ pixels }) => [...pixels].filter((_, at) => at % 4 === 0);

/** A display that answers each thing that it hears with the next answer, in pieces of that size. */
async function readerOf(answers, pieceBytes = Number.POSITIVE_INFINITY) {
  const path = join(temporaryFolder(), 'screen.sock');
  const sockets = [];
  const server = createServer((socket) => {
    sockets.push(socket);
    socket.on('data', async () => {
      const answer = answers.shift();
      if (answer === 'close') return socket.destroy();
      for (let at = 0; at < answer.length; at += pieceBytes) {
        socket.write(Buffer.from(answer.slice(at, at + pieceBytes)));
        await nextTurn();
      }
    });
  });
  await once(server.listen(path), 'listening');
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  return { read: createScreenReader(path), sockets };
}

test.each([1, 7, 1000])('later reads build on the first, in one buffer, with pieces of %i bytes', async (size) => {
  const first = update(rectangle(0, 0, 3, 2, 1));
  const second = update(rectangle(1, 0, 1, 2, 2), rectangle(0, 0, 0, 1, 9), rectangle(2, 1, 1, 1, 3));
  const { read, sockets } = await readerOf([serverInit(3, 2), first, second], size);
  const [pixels, red] = await read((frame) => [frame.pixels, redOf(frame)]);
  expect(red).toEqual([1, 1, 1, 1, 1, 1]);
  expect(await read((frame) => [frame.pixels === pixels, redOf(frame)])).toEqual([true, [1, 2, 1, 1, 2, 3]]);
  expect(sockets).toHaveLength(1);
});

test('the bell and a long text on the clipboard are passed over', async () => {
  const clipboard = [3, 0, 0, 0, ...shorts(2, 5), ...Array(2 * 65_536 + 5).fill(65)];
  const { read } = await readerOf([serverInit(1, 1), [2, ...clipboard, ...update(rectangle(0, 0, 1, 1, 7))]]);
  expect(await read(redOf)).toEqual([7]);
});

test.each([
  ['close', 'closed the connection'],
  [[99], 'unknown message'],
])('after the answer %s a read fails, and the next one begins anew', async (answer, message) => {
  const { read } = await readerOf([serverInit(1, 1), answer, serverInit(2, 1), update(rectangle(0, 0, 2, 1, 5))]);
  await expect(read(redOf)).rejects.toThrow(message);
  expect(await read(redOf)).toEqual([5, 5]);
});
