import type { Point } from '../view/page-view.ts';

export const GLIDE_STEP_MS = 12;

const between = (low: number, high: number) => low + Math.random() * (high - low);

/** A human-like mouse path: a slight arc, slow at both ends, with more steps for a longer distance. */
export function glidePath(from: Point, to: Point): Point[] {
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const steps = Math.round(6 + 2 * Math.log2(1 + Math.hypot(dx, dy)));
  const bend = between(0.05, 0.2) * (Math.random() < 0.5 ? -1 : 1);
  const path = Array.from({ length: steps - 1 }, (_, index) => {
    const progress = (1 - Math.cos((Math.PI * (index + 1)) / steps)) / 2;
    const aside = bend * Math.sin(Math.PI * progress);
    return { x: Math.max(0, from.x + dx * progress - dy * aside), y: Math.max(0, from.y + dy * progress + dx * aside) };
  });
  return [...path, to];
}

export const pressMs = () => between(50, 120);

/** The gap after a key, shortened where the whole text would otherwise outlast `budgetMs`. */
export function keyGapMs(character: string, keys: number, budgetMs: number): number {
  const gap = /[\s.,;:!?]/.test(character) ? between(90, 200) : between(40, 130);
  return Math.min(gap, budgetMs / keys);
}
