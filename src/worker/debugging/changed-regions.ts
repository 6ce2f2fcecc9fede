import type { Box } from '../view/page-view.ts';

/** Four bytes a pixel. */
export interface Bitmap {
  width: number;
  height: number;
  data: Uint8Array;
}

export interface Region extends Box {
  /** How many of its pixels differ. */
  pixels: number;
}

/** Chromium's rounding can differ by this much in a channel when it draws the same thing again. */
const TOLERANCE = 2;
/** Changes in neighbouring cells of this size are one region, so that a sentence is not told word by word. */
const CELL = 12;

interface Cell {
  left: number;
  top: number;
  right: number;
  bottom: number;
  pixels: number;
}

function absorb(cell: Cell, other: Cell): void {
  cell.left = Math.min(cell.left, other.left);
  cell.top = Math.min(cell.top, other.top);
  cell.right = Math.max(cell.right, other.right);
  cell.bottom = Math.max(cell.bottom, other.bottom);
  cell.pixels += other.pixels;
}

function changedCells(before: Bitmap, now: Bitmap, cellSize: number, columns: number): Map<number, Cell> {
  const [width, height] = [Math.min(before.width, now.width), Math.min(before.height, now.height)];
  const rowOf = ({ data, width: stride }: Bitmap, y: number) => data.subarray(y * stride * 4, (y * stride + width) * 4);
  const cells = new Map<number, Cell>();
  for (let y = 0; y < height; y++) {
    const [one, other] = [rowOf(before, y), rowOf(now, y)];
    if (Buffer.compare(one, other) === 0) continue;
    const differs = (at: number) => Math.abs((one[at] ?? 0) - (other[at] ?? 0)) > TOLERANCE;
    for (let x = 0; x < width; x++) {
      if (!differs(x * 4) && !differs(x * 4 + 1) && !differs(x * 4 + 2) && !differs(x * 4 + 3)) continue;
      const key = Math.floor(y / cellSize) * columns + Math.floor(x / cellSize);
      const pixel = { left: x, top: y, right: x + 1, bottom: y + 1, pixels: 1 };
      const cell = cells.get(key);
      if (cell) absorb(cell, pixel);
      else cells.set(key, pixel);
    }
  }
  return cells;
}

/** Where two pictures differ within the area that both have, the most changed first. */
export function changedRegions(before: Bitmap, now: Bitmap, density = 1): Region[] {
  const cellSize = Math.round(CELL * density);
  // The spare column keeps the end of one row from touching the start of the next.
  const columns = Math.ceil(now.width / cellSize) + 1;
  const neighbours = [-columns, 0, columns].flatMap((row) => [row - 1, row, row + 1]);
  const cells = changedCells(before, now, cellSize, columns);
  const regions: Region[] = [];
  for (const [first, whole] of cells) {
    cells.delete(first);
    const reached = [first];
    for (const key of reached) {
      for (const step of neighbours) {
        const cell = cells.get(key + step);
        if (!cell) continue;
        cells.delete(key + step);
        absorb(whole, cell);
        reached.push(key + step);
      }
    }
    const { left, top, right, bottom, pixels } = whole;
    regions.push({ x: left, y: top, width: right - left, height: bottom - top, pixels });
  }
  return regions.sort((one, other) => other.pixels - one.pixels);
}
