import { isEmpty, scrollPosition } from './geometry.ts';
import { textPieces } from './text.ts';
import { closest } from './tree.ts';

/** Each step leaves a little of the last in view, so that no row falls between two. */
const STEP = 0.85;
const FRAME_MS = 50;
const ROWS_WAIT_MS = 1000;
const SAMPLED_PIECES = 3000;

const pausedAt = new WeakMap<Element, number>();

const scrollsDown = (element: Element) => /%$/.test(scrollPosition(element, getComputedStyle(element)) ?? '');

/** From the top of the highest text in a scroller to the bottom of the lowest. */
function drawnExtent(scroller: Element): { top: number; bottom: number } | undefined {
  const pieces = textPieces(scroller, SAMPLED_PIECES);
  if (pieces.length === SAMPLED_PIECES) return { top: Number.NEGATIVE_INFINITY, bottom: Number.POSITIVE_INFINITY };
  const rects = pieces
    .flatMap((piece) => piece.parentElement?.getBoundingClientRect() ?? [])
    .filter((r) => !isEmpty(r));
  if (rects.length === 0) return undefined;
  return { top: Math.min(...rects.map(({ top }) => top)), bottom: Math.max(...rects.map(({ bottom }) => bottom)) };
}

/** Most of what it scrolls through is blank: the mark of a list that draws only its rows in view. */
export function isSparse(scroller: Element): boolean {
  if (scroller.scrollHeight < scroller.clientHeight * 3) return false;
  const extent = drawnExtent(scroller);
  return extent !== undefined && extent.bottom - extent.top < scroller.scrollHeight / 2;
}

export function scrollerOf(element: Element): Element | undefined {
  if (scrollsDown(element)) return element;
  return [...element.querySelectorAll('*')].find(scrollsDown) ?? closest(element, scrollsDown);
}

/** A reading that ran out of time goes on from where it stopped, if the list has stayed there. */
export const resumePoint = (scroller: Element) =>
  pausedAt.get(scroller) === scroller.scrollTop ? scroller.scrollTop : 0;

export function pauseScrolling(scroller: Element): void {
  pausedAt.set(scroller, scroller.scrollTop);
}

// A tab in the background may draw no frames.
const nextFrame = () =>
  new Promise((resolve) => {
    requestAnimationFrame(() => setTimeout(resolve));
    setTimeout(resolve, FRAME_MS);
  });

/** Scrolls, waits until rows fill the view, and says where the next step goes. */
export async function scrollAndSettle(scroller: Element, top: number): Promise<{ next?: number }> {
  scroller.scrollTo({ top, behavior: 'instant' });
  const giveUpAt = performance.now() + ROWS_WAIT_MS;
  const isFilled = () => {
    const view = scroller.getBoundingClientRect();
    const extent = drawnExtent(scroller);
    const slack = Math.min(view.height * (1 - STEP), 40);
    return extent !== undefined && extent.top <= view.top + slack && extent.bottom >= view.bottom - slack;
  };
  do await nextFrame();
  while (!isFilled() && performance.now() < giveUpAt);
  const atEnd = scroller.scrollTop + scroller.clientHeight >= scroller.scrollHeight - 1 || scroller.scrollTop < top - 1;
  return atEnd ? {} : { next: scroller.scrollTop + Math.max(1, scroller.clientHeight * STEP) };
}
