import { allRoots, closest } from '../tree.ts';
import { scrollAllTheWay, scrollPosition } from '../visual-viewport.ts';

export type Direction = 'down' | 'up' | 'left' | 'right' | 'top' | 'bottom';

export interface Scrolled {
  moved: number;
  position: number;
  /** The furthest position; 0 if nothing there scrolls. */
  end: number;
}

/** Less than a whole view, so that a sticky header hides no row from a reader who pages through. */
const PAGE_SHARE = 0.85;

const isSideways = (direction: Direction) => direction === 'left' || direction === 'right';
const pageScroller = () => document.scrollingElement ?? document.documentElement;

function rangeOf(element: Element, sideways: boolean): number {
  return sideways ? element.scrollWidth - element.clientWidth : element.scrollHeight - element.clientHeight;
}

function scrolls(element: Element, sideways: boolean): boolean {
  if (rangeOf(element, sideways) <= 1) return false;
  if (element === pageScroller()) return true;
  // The body's overflow is the page's, unless the root has one of its own.
  if (element === document.body && getComputedStyle(document.documentElement).overflow === 'visible') return false;
  return /auto|scroll/.test(getComputedStyle(element)[sideways ? 'overflowX' : 'overflowY']);
}

function areaInView(element: Element): number {
  const { left, right, top, bottom } = element.getBoundingClientRect();
  const width = Math.min(right, innerWidth) - Math.max(left, 0);
  return Math.max(0, width) * Math.max(0, Math.min(bottom, innerHeight) - Math.max(top, 0));
}

function largestScroller(roots: ParentNode[], sideways: boolean): Element | undefined {
  const scrollers = roots.flatMap((root) => [...root.querySelectorAll('*')].filter((one) => scrolls(one, sideways)));
  return scrollers.sort((a, b) => areaInView(b) - areaInView(a))[0];
}

function move(scroller: Element, direction: Direction, pixels: number | undefined): Scrolled {
  const sideways = isSideways(direction);
  const positionNow = () => Math.round(scrollPosition(scroller)[sideways ? 'left' : 'top']);
  const before = positionNow();
  const end = rangeOf(scroller, sideways);
  const view = sideways ? Math.min(scroller.clientWidth, innerWidth) : Math.min(scroller.clientHeight, innerHeight);
  const distance = direction === 'top' || direction === 'bottom' ? end : (pixels ?? Math.round(view * PAGE_SHARE));
  const by = ['up', 'left', 'top'].includes(direction) ? -distance : distance;
  scrollAllTheWay(scroller, sideways ? by : 0, sideways ? 0 : by);
  return { moved: Math.abs(positionNow() - before), position: Math.abs(positionNow()), end };
}

/** Many applications fix the page and scroll one large pane, which is then the page to a reader. */
export function scrollPage(direction: Direction, pixels?: number | null): Scrolled {
  const sideways = isSideways(direction);
  const pane = scrolls(pageScroller(), sideways) ? undefined : largestScroller(allRoots(), sideways);
  return move(pane ?? pageScroller(), direction, pixels ?? undefined);
}

/** Without a direction, an element that does not scroll is brought into view, and nothing is returned. */
export function scrollElement(element: Element, direction?: Direction | null, pixels?: number | null): Scrolled | null {
  const sideways = isSideways(direction ?? 'down');
  const own = scrolls(element, sideways) ? element : largestScroller([element], sideways);
  if (!own && !direction && !pixels) {
    element.scrollIntoView({ block: 'center', inline: 'nearest', behavior: 'instant' });
    return null;
  }
  const scroller = own ?? closest(element, (around) => scrolls(around, sideways)) ?? pageScroller();
  if (scroller !== pageScroller()) scroller.scrollIntoView({ block: 'nearest', behavior: 'instant' });
  return move(scroller, direction ?? 'down', pixels ?? undefined);
}
