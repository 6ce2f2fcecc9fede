import { expect, test } from 'vitest';
import { fc } from '../../../test/harness/seeded.ts';
import { blackFrame, shrink } from '../../base/frame.ts';
import { decodeOwnPng, encodePng } from '../../base/png.ts';
import { changesBetween, isRealChange } from './changes.ts';

const SIZE = { width: 120, height: 80 };

function painted(...boxes) {
  const frame = blackFrame(SIZE);
  for (const { x, y, width, height } of boxes) {
    for (let row = y; row < y + height; row++) {
      frame.pixels.fill(Buffer.of(200, 100, 40, 0), (row * SIZE.width + x) * 4, (row * SIZE.width + x + width) * 4);
    }
  }
  return frame;
}

test('a changed box is found to the pixel', () => {
  const side = fc.integer({ min: 1, max: 40 });
  const box = fc.record({ x: fc.nat(80), y: fc.nat(40), width: side, height: side });
  fc.assert(
    fc.property(box, (changed) => {
      expect(changesBetween(painted(), painted(changed))).toEqual({
        regions: [changed],
        changedPixels: changed.width * changed.height,
      });
    }),
  );
});

test('changes at the two edges stay apart, largest first', () => {
  const [left, right] = [
    { x: 0, y: 12, width: 3, height: 3 },
    { x: 110, y: 0, width: 10, height: 20 },
  ];
  expect(changesBetween(painted(), painted(left, right)).regions).toEqual([right, left]);
});

test('a blinking caret does not count as a change, and a new letter does', () => {
  const changeOf = (width) => changesBetween(painted(), painted({ x: 9, y: 9, width, height: 16 }));
  expect([1, 7].map((width) => isRealChange(changeOf(width)))).toEqual([false, true]);
});

test('shrinking averages pixels, and PNG encoding round-trips', async () => {
  const small = shrink(painted({ x: 0, y: 0, width: 3, height: 2 }), 60);
  expect([small.width, small.height, ...small.pixels.subarray(0, 7)]).toEqual([60, 40, 200, 100, 40, 0, 100, 50, 20]);
  expect(await decodeOwnPng(await encodePng(small))).toEqual(small);
  const third = shrink(painted({ x: 0, y: 0, width: 4, height: 3 }), 40);
  expect([...third.pixels.subarray(0, 7)]).toEqual([200, 100, 40, 0, 66, 33, 13]);
});
