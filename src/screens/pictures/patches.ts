import { colourDistance, type Frame } from '../../base/frame.ts';
import type { Box } from '../rfb/wire.ts';

/** A rectangle of one colour, or of a soft gradient, with whatever is drawn on it: a window, a panel, a control. */
export interface Patch extends Box {
  /** The number of one of its own pixels, which gives its colour. */
  sample: number;
  /** Nothing is drawn on it. */
  empty: boolean;
}

const MIN_SIDE = 7;
/** What the rounded corners of a small box leave out. */
const CORNER_PIXELS = 12;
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

type Owns = (x: number, y: number) => boolean;

/** How much of each side of a box the area runs along. */
function sidesOf({ x, y, width, height }: Box, owns: Owns) {
  const share = (length: number, owned: (step: number) => boolean) =>
    Array.from({ length }, (_, step) => owned(step)).filter(Boolean).length / length;
  const row = (at: number) => share(width, (step) => owns(x + step, at));
  const column = (at: number) => share(height, (step) => owns(at, y + step));
  return { top: row(y), bottom: row(y + height - 1), left: column(x), right: column(x + width - 1) };
}

/** The light edge of a sunken control joins its inside, and sticks out by a pixel or two at the top and the left. */
function withoutBevel(box: Box, owns: Owns): Box {
  const { top, left } = sidesOf(box, owns);
  const isTip = (share: number, length: number) => Number(share * length <= 2);
  const [down, across] = [isTip(top, box.width), isTip(left, box.height)];
  return { x: box.x + across, y: box.y + down, width: box.width - across, height: box.height - down };
}

/** Rounded corners leave gaps, so the area need not run along its sides throughout. */
function isRectangular(box: Box, owns: Owns): boolean {
  const isWide = box.width > 2 * box.height;
  // The round end of a wide button may be a single pixel.
  const { top, bottom, left, right } = sidesOf(isWide ? { ...box, x: box.x + 1, width: box.width - 2 } : box, owns);
  return Math.min(top, bottom) >= 0.45 && Math.min(left, right) >= (isWide ? 0.1 : 0.35);
}

/** Largest first, so that a patch comes after the one that it lies on. */
export function findPatches(frame: Frame): Patch[] {
  const labels = new Int32Array(frame.width * frame.height);
  const queue = new Int32Array(labels.length);
  const patches: Patch[] = [];
  for (let seed = 0, label = 0; seed < labels.length; seed++) {
    if (labels[seed] !== 0) continue;
    const own = ++label;
    const owns: Owns = (x, y) => labels[y * frame.width + x] === own;
    const { area, sample, ...extent } = flood(frame, labels, queue, seed, own);
    if (Math.min(extent.width, extent.height) < MIN_SIDE) continue;
    const box = withoutBevel(extent, owns);
    const share = area / (box.width * box.height);
    const isBackdrop = Math.min(box.width, box.height) > 100 && share > 0.2;
    if (isBackdrop || (share > 0.5 && isRectangular(box, owns)))
      patches.push({ ...box, sample, empty: box.width * box.height - area <= CORNER_PIXELS });
  }
  return patches.sort((a, b) => b.width * b.height - a.width * a.height);
}
