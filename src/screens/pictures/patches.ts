import type { Box } from '../rfb/wire.ts';
import { colourDistance, type Frame } from './frame.ts';

/** A rectangle of one colour, or of a soft gradient, with whatever is drawn on it: a window, a panel, a control. */
export interface Patch extends Box {
  /** The number of one of its own pixels, which gives its colour. */
  sample: number;
  /** Nothing is drawn on it. */
  empty: boolean;
}

const MIN_SIDE = 7;
/** Neighbours that differ by no more than this belong together. */
const SOFT_STEP = 3;

/** Fills the area around `seed`, marking it with `label`. `queue` is scratch space. */
function flood({ width, height, pixels }: Frame, labels: Int32Array, queue: Int32Array, seed: number, label: number) {
  let [left, right, bottom] = [width, 0, 0];
  let length = 0;
  const join = (from: number, to: number) => {
    if (labels[to] !== 0 || colourDistance(pixels, from, pixels, to) > SOFT_STEP) return;
    labels[to] = label;
    queue[length++] = to;
  };
  join(seed, seed);
  for (let next = 0; next < length; next++) {
    const pixel = queue[next] ?? 0;
    const x = pixel % width;
    const y = (pixel - x) / width;
    if (x < left) left = x;
    if (x > right) right = x;
    if (y > bottom) bottom = y;
    if (x > 0) join(pixel, pixel - 1);
    if (x < width - 1) join(pixel, pixel + 1);
    if (y > 0) join(pixel, pixel - width);
    if (y < height - 1) join(pixel, pixel + width);
  }
  const y = Math.floor(seed / width);
  return {
    x: left,
    y,
    width: right - left + 1,
    height: bottom - y + 1,
    area: length,
    sample: queue[length >> 1] ?? seed,
  };
}

/** Whether the area runs along all four sides of its box. Rounded corners leave gaps, so it need not do so throughout. */
function isRectangular(box: Box, owns: (x: number, y: number) => boolean): boolean {
  const share = (length: number, owned: (step: number) => boolean) =>
    Array.from({ length }, (_, step) => owned(step)).filter(Boolean).length / length;
  const rows = [box.y, box.y + box.height - 1].map((y) => share(box.width, (step) => owns(box.x + step, y)));
  const columns = [box.x, box.x + box.width - 1].map((x) => share(box.height, (step) => owns(x, box.y + step)));
  return Math.min(...rows) >= 0.45 && Math.min(...columns) >= (box.width > 2 * box.height ? 0.1 : 0.35);
}

/** Largest first, so that a patch comes after the one that it lies on. */
export function findPatches(frame: Frame): Patch[] {
  const labels = new Int32Array(frame.width * frame.height);
  const queue = new Int32Array(labels.length);
  const patches: Patch[] = [];
  for (let seed = 0, label = 0; seed < labels.length; seed++) {
    if (labels[seed] !== 0) continue;
    const own = ++label;
    const { area, ...patch } = flood(frame, labels, queue, seed, own);
    if (Math.min(patch.width, patch.height) < MIN_SIDE) continue;
    const share = area / (patch.width * patch.height);
    const isBackdrop = patch.height > 100 && patch.width > 100 && share > 0.2;
    if (isBackdrop || (share > 0.5 && isRectangular(patch, (x, y) => labels[y * frame.width + x] === own)))
      patches.push({ ...patch, empty: share > 0.97 });
  }
  return patches.sort((a, b) => b.width * b.height - a.width * a.height);
}
