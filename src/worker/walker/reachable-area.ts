// The area in which a person can see content, now or by scrolling. What lies outside it is clipped away or parked.
import { type Area, scrollsTheViewport, viewportArea } from './geometry.ts';
import { hasWheelHandler } from './probe.ts';
import type { Look } from './styles.ts';

type Span = [start: number, end: number];

const ENDLESS: Span = [Number.NEGATIVE_INFINITY, Number.POSITIVE_INFINITY];
const CUTS_OFF = /hidden|clip/;
/** A box this much of the window's height is the page to a person, even if a script does its scrolling. */
const PAGE_LIKE = 0.9;

const areaOf = ([left, right]: Span, [top, bottom]: Span): Area => ({ left, top, right, bottom });

export const EVERYWHERE = areaOf(ENDLESS, ENDLESS);
const NOWHERE = areaOf([ENDLESS[1], ENDLESS[0]], [ENDLESS[1], ENDLESS[0]]);

/** A sliver of one pixel shows nothing. A box with no size only has to lie inside. */
function meets([start, end]: Span, [from, to]: Span): boolean {
  const shared = Math.min(end, to) - Math.max(start, from);
  return shared > 1 || (shared >= 0 && shared >= end - start);
}

export const isWithinReach = (rect: Area, reach: Area) =>
  meets([rect.left, rect.right], [reach.left, reach.right]) &&
  meets([rect.top, rect.bottom], [reach.top, reach.bottom]);

export const isWhollyInside = (rect: Area, area: Area) =>
  rect.left >= area.left && rect.top >= area.top && rect.right <= area.right && rect.bottom <= area.bottom;

/** For content in the flow of the page, and for absolutely positioned content. */
export interface Reach {
  flow: Area;
  positioned: Area;
}

export function pageReach(): Reach {
  const root = document.documentElement;
  const page = document.scrollingElement ?? root;
  const { overflowX, overflowY } = getComputedStyle(
    document.body && scrollsTheViewport(document.body) ? document.body : root,
  );
  const { direction, writingMode } = getComputedStyle(document.body ?? root);
  const overhang = direction === 'rtl' || writingMode.endsWith('rl') ? page.scrollWidth - page.clientWidth : 0;
  const view = viewportArea();
  const across: Span = CUTS_OFF.test(overflowX) ? [0, view.right] : [-scrollX - overhang, ENDLESS[1]];
  const flow = areaOf(across, [-scrollY, ENDLESS[1]]);
  // Pages lock their scrolling while a dialog is open, and what is in the flow is still theirs.
  return { flow, positioned: CUTS_OFF.test(overflowY) ? { ...flow, bottom: view.bottom } : flow };
}

function spanInside(overflow: string, box: Span, outer: Span, scrollRange: () => number): Span {
  if (overflow === 'visible') return outer;
  if (CUTS_OFF.test(overflow)) return [Math.max(box[0], outer[0]), Math.min(box[1], outer[1])];
  return [box[0] - scrollRange(), ENDLESS[1]];
}

/** The reach inside an element that cuts off or scrolls its overflow. */
export function reachInside(element: Element, { style }: Look, rect: Area, outer: Area): Reach {
  if (scrollsTheViewport(element)) return { flow: outer, positioned: outer };
  if (!isWithinReach(rect, outer)) return { flow: NOWHERE, positioned: NOWHERE };
  // It draws its own scrollbars, or is a surface that can be panned.
  if (hasWheelHandler(element)) return { flow: EVERYWHERE, positioned: EVERYWHERE };
  const rangeAcross = () => element.scrollWidth - element.clientWidth;
  const rangeDown = () => element.scrollHeight - element.clientHeight;
  const across = spanInside(style.overflowX, [rect.left, rect.right], [outer.left, outer.right], rangeAcross);
  const down = spanInside(style.overflowY, [rect.top, rect.bottom], [outer.top, outer.bottom], rangeDown);
  // An ellipsis tells a person that the text goes on, so the rest of it is kept.
  const goesOnAcross = style.textOverflow === 'ellipsis';
  const goesOnDown = style.webkitLineClamp !== 'none' || rect.bottom - rect.top >= innerHeight * PAGE_LIKE;
  return {
    flow: areaOf(goesOnAcross ? [across[0], ENDLESS[1]] : across, goesOnDown ? ENDLESS : down),
    positioned: areaOf(across, down),
  };
}
