import { beforeAll, expect, test } from 'vitest';
import { setUpGallery } from './gallery.ts';

const { open, ok, model } = setUpGallery();
const ZONE = 'text=Drop files here';
const BOTH = ['a.txt: first', 'b.txt: second'];

beforeAll(async () => {
  for (const [name, content] of Object.entries({ 'a.txt': 'first', 'b.txt': 'second', 'c.csv': 'x,y' })) {
    await ok('files', { action: 'put', name, content });
  }
});

test.each([
  ['a file chooser', false],
  ['a File System Access picker', true],
])('a click opens %s, which takes stored files', async (_what, picker) => {
  await open('react-dropzone', { picker });
  expect(await ok('click', { target: ZONE })).toContain('A file chooser is open');
  expect(await ok('file_upload', { paths: ['a.txt', 'b.txt'] })).toContain('2 accepted');
  expect(await model()).toEqual({ accepted: BOTH, rejected: [] });
});

test('dropped files are sorted by the types that the zone takes', async () => {
  await open('react-dropzone');
  await ok('drop', { target: ZONE, paths: ['a.txt', 'b.txt', 'c.csv'] });
  await expect.poll(model).toEqual({ accepted: BOTH, rejected: ['c.csv'] });
});
