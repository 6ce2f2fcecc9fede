import { colourDistance, type Frame } from '../../base/frame.ts';
import type { Box } from '../rfb/wire.ts';

export interface Changes {
  /** Largest first. */
  regions: Box[];
  changedPixels: number;
}

/** Changes that lie in touching cells of this size count as one region. */
const CELL = 12;
// Below this, a difference is the rounding of a lower colour depth.
const TOLERANCE = 8;

interface Extent {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

function widen(extent: Extent, by: Extent): void {
  extent.left = Math.min(extent.left, by.left);
  extent.top = Math.min(extent.top, by.top);
  extent.right = Math.max(extent.right, by.right);
  extent.bottom = Math.max(extent.bottom, by.bottom);
}

export function changesBetween(before: Frame, after: Frame): Changes {
  const { width, height } = after;
  if (before.width !== width || before.height !== height) {
    return { regions: [{ x: 0, y: 0, width, height }], changedPixels: width * height };
  }
  // One spare column keeps the last cell of a row from touching the first of the next.
  const stride = Math.ceil(width / CELL) + 1;
  const cells = new Map<number, Extent>();
  let changedPixels = 0;
  for (let y = 0; y < height; y++) {
    const [start, end] = [y * width * 4, (y + 1) * width * 4];
    if (before.pixels.compare(after.pixels, start, end, start, end) === 0) continue;
    for (let x = 0; x < width; x++) {
      if (colourDistance(before.pixels, y * width + x, after.pixels, y * width + x) <= TOLERANCE) continue;
      changedPixels++;
      const key = Math.floor(y / CELL) * stride + Math.floor(x / CELL);
      const pixel = { left: x, top: y, right: x + 1, bottom: y + 1 };
      const cell = cells.get(key);
      if (cell) widen(cell, pixel);
      else cells.set(key, pixel);
    }
  }

  const around = [-stride - 1, -stride, -stride + 1, -1, 0, 1, stride - 1, stride, stride + 1];
  const regions: Box[] = [];
  for (const [first, region] of cells) {
    const pending = [first];
    for (const key of pending) {
      for (const step of around) {
        const neighbour = cells.get(key + step);
        if (!neighbour) continue;
        cells.delete(key + step);
        widen(region, neighbour);
        pending.push(key + step);
      }
    }
    regions.push({
      x: region.left,
      y: region.top,
      width: region.right - region.left,
      height: region.bottom - region.top,
    });
  }
  return { regions: regions.sort((a, b) => b.width * b.height - a.width * a.height), changedPixels };
}

/** Whether more has changed than a text cursor's blink. */
export function isRealChange({ regions }: Changes): boolean {
  return regions.length > 2 || regions.some(({ width, height }) => width > 2 || height > 48);
}
