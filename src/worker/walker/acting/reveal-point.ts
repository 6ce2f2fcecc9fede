import { parentOf } from '../tree.ts';
import { scrollAllTheWay, shownRect } from '../visual-viewport.ts';
import type { Point } from './hit-target.ts';

/** The page's own scroller comes last. */
export function scrollersAround(element: Element): Element[] {
  const page = document.scrollingElement ?? document.documentElement;
  const found: Element[] = [];
  for (let outer = parentOf(element); outer; outer = parentOf(outer)) {
    const overflows = outer.scrollHeight > outer.clientHeight || outer.scrollWidth > outer.clientWidth;
    if (outer !== page && overflows && /auto|scroll/.test(getComputedStyle(outer).overflow)) found.push(outer);
  }
  return [...found, page];
}

function viewOf(scroller: Element): DOMRect {
  const isPage = scroller === (document.scrollingElement ?? document.documentElement);
  const { x, y } = isPage ? shownRect() : scroller.getBoundingClientRect();
  return new DOMRect(x, y, scroller.clientWidth, scroller.clientHeight);
}

/**
 * Scrolls a point of the element to the middle of each scroller in which it is out of view, or nearer to an edge than
 * `margin`, a share of that scroller's size. `scrollIntoView` cannot do this for an element larger than the view.
 */
export function revealPoint(element: Element, pointNow: () => Point, margin = 0): boolean {
  const before = pointNow();
  const distance = (at: number, start: number, size: number) =>
    at < start + size * margin || at >= start + size * (1 - margin) ? at - start - size / 2 : 0;
  for (const scroller of scrollersAround(element)) {
    const [{ x, y }, view] = [pointNow(), viewOf(scroller)];
    const [left, top] = [distance(x, view.x, view.width), distance(y, view.y, view.height)];
    if (left || top) scrollAllTheWay(scroller, left, top);
  }
  const after = pointNow();
  return after.x !== before.x || after.y !== before.y;
}
