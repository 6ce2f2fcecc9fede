import { expect, test } from 'vitest';
import { blackFrame, shrink } from '../base/frame.ts';
import { paintCover, TOOLBAR_HEIGHT } from './screen-cover.ts';

test.each([
  [1280, 800],
  [1920, 1080],
  [701, 1333],
  [400, 300],
])('nothing of the toolbar is left in a picture of %i by %i that was shrunk first', (width, height) => {
  const screen = blackFrame({ width, height });
  screen.pixels.fill(255, 0, TOOLBAR_HEIGHT * width * 4);
  const small = shrink(screen, 640);
  const blank = blackFrame(small);
  for (const frame of [small, blank]) paintCover(frame, 'toolbar', small.height / height);
  expect(small.pixels.equals(blank.pixels)).toBe(true);
  expect(small.pixels[Math.ceil(((TOOLBAR_HEIGHT + 4) * small.height) / height) * small.width * 4]).toBe(0);
});
