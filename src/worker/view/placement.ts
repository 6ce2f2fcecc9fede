import type { Matrix } from '../walker/frame-placement.ts';
import type { Box, Point } from './page-view.ts';

/** Where a document lies in the tab: the transform of each frame around it, innermost first. */
export type Placement = Matrix[];

export const outOfFrames = (point: Point, placement: Placement): Point =>
  placement.reduce(({ x, y }, [a, b, c, d, e, f]) => ({ x: a * x + c * y + e, y: b * x + d * y + f }), point);

export const intoFrames = (point: Point, placement: Placement): Point =>
  placement.reduceRight(({ x, y }, [a, b, c, d, e, f]) => {
    const determinant = a * d - b * c || 1;
    return { x: (d * (x - e) - c * (y - f)) / determinant, y: (a * (y - f) - b * (x - e)) / determinant };
  }, point);

/** The upright box around a box of the document. */
export function boxOutOfFrames(box: Box, placement: Placement): Box {
  if (placement.length === 0) return box;
  const corners = [box.x, box.x + box.width].flatMap((x) =>
    [box.y, box.y + box.height].map((y) => outOfFrames({ x, y }, placement)),
  );
  const [xs, ys] = [corners.map(({ x }) => x), corners.map(({ y }) => y)];
  const [x, y] = [Math.min(...xs), Math.min(...ys)];
  return { x, y, width: Math.max(...xs) - x, height: Math.max(...ys) - y };
}
