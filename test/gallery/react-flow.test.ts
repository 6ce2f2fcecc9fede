import { expect, test } from 'vitest';
import { setUpGallery } from './gallery.ts';

const { open, ok, model } = setUpGallery();
const node = (id) => `.react-flow__node[data-id=${id}]`;
const wires = async () => (await model()).edges.map(({ source, target }) => `${source} to ${target}`);
/** React Flow discards the first pixels of a drag. */
const near = (pixels) => expect.toSatisfy((found) => Math.abs(found - pixels) <= 3, `about ${pixels}`);

test('nodes are connected by dragging between their handles', async () => {
  await open('react-flow');
  await ok('drag', { startTarget: `${node('filter')} .source`, endTarget: `${node('write')} .target` });
  expect(await wires()).toEqual(['read to filter', 'filter to write']);
});

test('nodes are connected by dragging between positions on them', async () => {
  await open('react-flow');
  const { width, height } = (await model()).nodes.read.measured;
  await ok('drag', {
    startTarget: node('read'),
    startPosition: { x: width / 2, y: height },
    endTarget: node('write'),
    endPosition: { x: width / 2, y: 0 },
  });
  expect(await wires()).toEqual(['read to filter', 'read to write']);
});

test('a node is moved to a place on the pane', async () => {
  await open('react-flow');
  const move = { startPosition: { x: 20, y: 20 }, endTarget: '.react-flow__pane', endPosition: { x: 620, y: 320 } };
  await ok('drag', { startTarget: node('write'), ...move });
  expect((await model()).nodes.write.position).toEqual({ x: near(600), y: near(300) });
});

test('a node is resized by its corner', async () => {
  await open('react-flow');
  await ok('drag', { startTarget: node('note'), startPosition: { x: 120, y: 80 }, endPosition: { x: 220, y: 140 } });
  expect((await model()).nodes.note).toMatchObject({ width: near(220), height: near(140) });
});

test('a curved wire is selected by a click', async () => {
  await open('react-flow');
  expect(await ok('click', { target: '.react-flow__edge' })).not.toContain('Nothing else changed');
  expect((await model()).edges[0].selected).toBe(true);
});
