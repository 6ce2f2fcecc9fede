import { type Area, boxOf, isEmpty, scrollsTheViewport } from '../geometry.ts';
import { findElement } from '../identity.ts';
import type { Box } from '../model.ts';
import { contains, elementAt, parentOf } from '../tree.ts';

export interface DrawnBox {
  /** What the boxes around the element leave of it. */
  box: Box;
  /** It moves with the scroller that the picture has unrolled. */
  unrolled: boolean;
}

const SAMPLES = [
  [0.5, 0.5],
  [0.1, 0.2],
  [0.9, 0.8],
] as const;

const holdsFixed = ({ transform, filter, contain }: CSSStyleDeclaration) =>
  transform !== 'none' || filter !== 'none' || /paint|layout|strict|content/.test(contain);

/** An element that is positioned escapes the overflow of the ancestors up to its containing block. */
function clippingParentOf(element: Element): Element | undefined {
  const { position } = getComputedStyle(element);
  if (position !== 'fixed' && position !== 'absolute') return parentOf(element);
  if (Element.prototype.matches.call(element, ':modal, :popover-open')) return undefined;
  for (let outer = parentOf(element); outer; outer = parentOf(outer)) {
    const style = getComputedStyle(outer);
    if (holdsFixed(style) || (position === 'absolute' && style.position !== 'static')) return outer;
  }
  return undefined;
}

/** What a sibling covers still counts as shown, since that is how styled checkboxes and floating labels are made. */
function isCovered(element: Element, { left, top, right, bottom }: Area): boolean {
  const parent = parentOf(element);
  const around = parent?.getBoundingClientRect();
  const isCompact = parent && around && around.bottom > top && around.height <= 3 * (bottom - top) + 20;
  return SAMPLES.every(([across, down]) => {
    const hit = elementAt(left + (right - left) * across, top + (bottom - top) * down);
    return hit !== undefined && !contains(isCompact ? parent : element, hit) && !contains(hit, element);
  });
}

/** Where each element can be seen, in this document's viewport; null if nowhere. `unrolledId` clips nothing. */
export function drawnBoxes(ids: number[], unrolledId: number | null): (DrawnBox | null)[] {
  const unrolledScroller = unrolledId === null ? undefined : findElement(unrolledId);
  const whole = { left: -Infinity, top: -Infinity, right: Infinity, bottom: Infinity, unrolled: false };
  const insides = new Map<Element | undefined, typeof whole>([[undefined, whole]]);

  function cut(outer: typeof whole, { left, top, right, bottom }: Area, across: boolean, down: boolean) {
    return {
      ...outer,
      ...(across && { left: Math.max(outer.left, left), right: Math.min(outer.right, right) }),
      ...(down && { top: Math.max(outer.top, top), bottom: Math.min(outer.bottom, bottom) }),
    };
  }

  function measureInside(element: Element): typeof whole {
    const isUnrolled = element === unrolledScroller;
    if (scrollsTheViewport(element)) return { ...insideOf(parentOf(element)), ...(isUnrolled && { unrolled: true }) };
    const outer = insideOf(clippingParentOf(element));
    const rect = element.getBoundingClientRect();
    if (isUnrolled) return { ...cut(whole, rect, true, false), unrolled: true };
    const { overflowX, overflowY, display } = getComputedStyle(element);
    if (display === 'contents' || display === 'inline') return outer;
    return cut(outer, rect, overflowX !== 'visible', overflowY !== 'visible');
  }

  function insideOf(element: Element | undefined): typeof whole {
    const inside = insides.get(element) ?? (element ? measureInside(element) : whole);
    insides.set(element, inside);
    return inside;
  }

  return ids.map((id) => {
    const element = findElement(id);
    if (!element) return null;
    const { x, y, width, height } = boxOf(element);
    const own = { left: x, top: y, right: x + width, bottom: y + height };
    const area = cut(insideOf(clippingParentOf(element)), own, true, true);
    const { left, top, right, bottom, unrolled } = area;
    if (isEmpty(area) || (!unrolled && isCovered(element, area))) return null;
    return { box: { x: left, y: top, width: right - left, height: bottom - top }, unrolled };
  });
}
