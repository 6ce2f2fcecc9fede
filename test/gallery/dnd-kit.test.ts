import { expect, test } from 'vitest';
import { setUpGallery } from './gallery.ts';

const { open, ok, fails, model, value } = setUpGallery();

test.each([
  ['down a list', {}, 1, 4],
  ['up a list', {}, 5, 2],
  ['to its neighbour', {}, 2, 3],
  ['with an overlay', { overlay: true }, 1, 4],
  ['by its handle', { handles: true }, 1, 4],
  ['after a distance', { activation: { distance: 8 } }, 1, 3],
  ['after a delay', { activation: { delay: 250, tolerance: 5 } }, 1, 3],
  ['across a grid', { count: 9, columns: 3 }, 1, 7],
  ['to the edge of a list that scrolls by itself', { count: 30, height: 320 }, 1, 6],
  ['to a place out of view in a list', { count: 30, height: 320, overlay: true }, 2, 20],
  ['to a place out of view on the page', { count: 60 }, 40, 3],
])('a card that is dragged %s takes the place of its target', async (_how, options, from, to) => {
  await open('dnd-kit', options);
  await ok('drag', { startTarget: `#card-${from}${options.handles ? ' button' : ''}`, endTarget: `#card-${to}` });
  expect((await model()).indexOf(from) + 1).toBe(to);
});

test('a drag that cannot finish leaves the order as it was', async () => {
  await open('dnd-kit');
  await value("document.body.insertAdjacentHTML('beforeend', '<p id=archive hidden>Archive</p>')");
  await fails('drag', { startTarget: '#card-4', endTarget: '#archive' });
  expect(await model()).toEqual([1, 2, 3, 4, 5, 6]);
});

test("on a board, a card takes another's place in the next column, and goes to an empty one", async () => {
  await open('dnd-kit-board');
  await ok('drag', { startTarget: '#wash', endTarget: '#cook' });
  await ok('drag', { startTarget: '#fold', endTarget: '#done' });
  expect(await model()).toEqual({ todo: ['dry'], doing: ['shop', 'wash', 'cook', 'eat'], done: ['fold'] });
});
