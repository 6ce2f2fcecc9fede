import { readdirSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { temporaryFolder } from '../../test/harness/temporary.ts';
import { createBlobs } from './blobs.ts';

function setUp() {
  const data_dir = temporaryFolder();
  return { blobs: createBlobs({ data_dir }), unfinished: join(data_dir, 'blobs', '.unfinished') };
}

test('keeps bytes, and gives all or a range of them back', async () => {
  const { blobs } = setUp();
  expect(await blobs.put('a/b.txt', Buffer.from('abc'))).toEqual({
    size: 3,
    sha256: 'ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad',
  });
  expect(await text((await blobs.open('a/b.txt')).stream)).toBe('abc');
  expect(await text((await blobs.open('a/b.txt', { start: 1, end: 1 })).stream)).toBe('b');
  expect(await blobs.open('a/c.txt')).toBeUndefined();
});

test('a failed write leaves the old bytes and no temporary file', async () => {
  const { blobs, unfinished } = setUp();
  await blobs.put('a', Buffer.from('old'));
  async function* broken() {
    yield Buffer.from('new');
    throw new Error('cut off');
  }
  await expect(blobs.put('a', broken())).rejects.toThrow('cut off');
  expect(await text((await blobs.open('a')).stream)).toBe('old');
  expect(readdirSync(unfinished)).toEqual([]);
});

test('lists and removes by prefix', async () => {
  const { blobs } = setUp();
  for (const key of ['t/1/a', 't/1/b', 't/12/a']) await blobs.put(key, Buffer.from(key));
  await blobs.remove('t/1');
  const left = [];
  for await (const blob of blobs.list('t')) left.push(blob);
  expect(left).toMatchObject([{ key: 't/12/a', size: 6 }]);
});

test.each(['', '../x', 'a/../b', '/etc', 'a//b', '.unfinished'])('%j is not a valid key', async (key) => {
  await expect(setUp().blobs.remove(key)).rejects.toThrow('Not a blob key');
});

test('cleans up only temporary files that are old', async () => {
  const { blobs, unfinished } = setUp();
  await blobs.put('a', Buffer.from('x'));
  for (const name of ['old', 'new']) writeFileSync(join(unfinished, name), '');
  utimesSync(join(unfinished, 'old'), 0, 0);
  await blobs.sweep();
  expect(readdirSync(unfinished)).toEqual(['new']);
});
