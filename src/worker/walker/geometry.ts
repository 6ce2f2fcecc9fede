import type { Box } from './model.ts';
import type { Look } from './styles.ts';

export interface Area {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

/** What of an element's inside can be seen: nothing at all when it is `shut`, as a folded accordion is. */
export type Clip = Area & { shut?: boolean };

export const viewportArea = (): Area => ({ left: 0, top: 0, right: innerWidth, bottom: innerHeight });

export const overlaps = (one: Area, other: Area) =>
  one.bottom >= other.top && one.top < other.bottom && one.right >= other.left && one.left < other.right;

export const isEmpty = (area: Area) => area.right <= area.left || area.bottom <= area.top;

/** The root's and the body's overflow belong to the viewport, unless both set one. */
export const scrollsTheViewport = (element: Element) =>
  element === document.documentElement ||
  (element === document.body && getComputedStyle(document.documentElement).overflow === 'visible');

export function clipInside(element: Element, look: Look, rect: Area, outer: Clip): Clip {
  if (!look.clips || scrollsTheViewport(element) || look.style.overflowY === 'visible') return outer;
  return {
    left: Math.max(outer.left, rect.left),
    top: Math.max(outer.top, rect.top),
    right: Math.min(outer.right, rect.right),
    bottom: Math.min(outer.bottom, rect.bottom),
    shut: outer.shut || isEmpty(rect),
  };
}

const MAX_RECYCLED_ROWS = 300;
const SCROLLS = /auto|scroll/;

/** How far an inner scroller has gone, such as `40%`; nothing for an element that does not scroll. */
export function scrollPosition(element: Element, style: CSSStyleDeclaration): string | undefined {
  if (!SCROLLS.test(style.overflow) || scrollsTheViewport(element)) return undefined;
  const down = SCROLLS.test(style.overflowY) ? element.scrollHeight - element.clientHeight : 0;
  const across = SCROLLS.test(style.overflowX) ? element.scrollWidth - element.clientWidth : 0;
  if (down > 2) return percent(element.scrollTop, down);
  return across > 2 ? `${percent(element.scrollLeft, across)} across` : undefined;
}

/** 0% and 100% mean the very ends. */
function percent(offset: number, range: number): string {
  const gone = Math.abs(offset);
  if (gone < 1) return '0%';
  return gone > range - 1 ? '100%' : `${Math.min(99, Math.max(1, Math.round((100 * gone) / range)))}%`;
}

export function rectOf(node: Node, start?: number, end?: number): DOMRect {
  const range = new Range();
  range.selectNodeContents(node);
  if (start !== undefined && end !== undefined) {
    range.setStart(node, start);
    range.setEnd(node, end);
  }
  return range.getBoundingClientRect();
}

export function boxOf(element: Element): Box {
  const own = element.getBoundingClientRect();
  const boxless = isEmpty(own) && getComputedStyle(element).display === 'contents';
  const { x, y, width, height } = boxless ? rectOf(element) : own;
  return { x, y, width, height };
}

export function isVisible(element: Element): boolean {
  const { width, height } = boxOf(element);
  if (width === 0 || height === 0) return false;
  return getComputedStyle(element).display === 'contents' || element.checkVisibility({ visibilityProperty: true });
}

const isPlaced = (node: Node) =>
  node instanceof HTMLElement &&
  node.localName !== 'form' &&
  (node.style.top !== '' || node.style.transform.includes('translate'));

/** A virtual list recycles its rows and places each by hand, so their order in the document means nothing. */
export function inDrawnOrder(children: Node[]): Node[] {
  if (children.length < 3 || children.length > MAX_RECYCLED_ROWS) return children;
  const rows = children.filter((child) => child instanceof Element);
  const placed = rows.length >= 3 && rows.every((row) => row.hasAttribute('style') && isPlaced(row));
  if (!placed || children.some((child) => child instanceof Text && child.data.trim())) return children;
  const tops = new Map(rows.map((row) => [row, row.getBoundingClientRect().top]));
  return rows.sort((one, other) => (tops.get(one) ?? 0) - (tops.get(other) ?? 0));
}
