import { type Area, isEmpty, rectOf, scrollPosition } from './geometry.ts';
import { idOf } from './identity.ts';
import { textPieces } from './text.ts';
import { closest } from './tree.ts';

/** Each step leaves a little of the last in view, so that no row falls between two. */
const STEP = 0.85;
const FRAME_MS = 50;
const ROWS_WAIT_MS = 1000;
const SAMPLED_PIECES = 3000;
const MIN_DRAWN_ROWS = 4;
const MAX_DRAWN_ROWS = 300;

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

export function isInSparseScroller(element: Element): boolean {
  const scroller = closest(element, scrollsDown);
  return scroller !== undefined && isSparse(scroller);
}

const isSpacer = (child: Element) => !child.firstChild || (child.localName === 'tr' && !child.textContent);

/** A tall box that is mostly blank, with rows that a script places or pads into view. */
export function isSparseInWindow(list: Element, { top, bottom }: Area): boolean {
  const height = bottom - top;
  if (height < innerHeight * 3 || !(list instanceof HTMLElement) || list.childElementCount > MAX_DRAWN_ROWS)
    return false;
  if (/^(html|body|form)$/.test(list.localName)) return false;
  const children = [...list.children];
  const drawn = children.filter((child) => !isSpacer(child));
  const styles = [list, ...children].map((each) => each.getAttribute('style')).join();
  const rows = drawn.length === 1 ? (drawn[0]?.childElementCount ?? 0) : drawn.length;
  if (rows < MIN_DRAWN_ROWS || !/top:|translate|padding|height:/.test(styles)) return false;
  const rects = drawn.map((child) => child.getBoundingClientRect()).filter((rect) => !isEmpty(rect));
  return (
    rects.length > 0 && Math.max(...rects.map((r) => r.bottom)) - Math.min(...rects.map((r) => r.top)) < height / 2
  );
}

const isPage = (scroller: Element) => scroller === document.scrollingElement;

export function pageScroller(): Element | undefined {
  const page = document.scrollingElement;
  return page && page.scrollHeight > page.clientHeight + 2 ? page : undefined;
}

export function scrollerOf(element: Element): Element | undefined {
  if (isPage(element)) return pageScroller();
  if (scrollsDown(element)) return element;
  return [...element.querySelectorAll('*')].find(scrollsDown) ?? closest(element, scrollsDown) ?? pageScroller();
}

/** A reading that ran out of time goes on from where it stopped, if the list has stayed there. */
export const resumePoint = (scroller: Element) =>
  pausedAt.get(scroller) === scroller.scrollTop ? scroller.scrollTop : 0;

export function pauseScrolling(scroller: Element): void {
  pausedAt.set(scroller, scroller.scrollTop);
}

// A tab in the background may draw no frames.
export const nextFrame = () =>
  new Promise((resolve) => {
    requestAnimationFrame(() => setTimeout(resolve));
    setTimeout(resolve, FRAME_MS);
  });

/** The inside of an element that scrolls down, or of the page if none is given. */
export function measureScroller(given: Element | undefined) {
  const scroller = given ?? pageScroller();
  if (!scroller) return undefined;
  const { clientWidth: width, clientHeight: height, scrollTop: top, scrollHeight } = scroller;
  return {
    id: idOf(scroller),
    width,
    height,
    top,
    range: scrollHeight - height,
    border: given && { x: given.clientLeft, y: given.clientTop },
  };
}

/** Resolves with where it came to rest, once what is there has been drawn. */
export async function scrollAndDraw(scroller: Element, top: number): Promise<number> {
  scroller.scrollTo({ top, behavior: 'instant' });
  await nextFrame();
  await nextFrame();
  return scroller.scrollTop;
}

/** A page has its header and footer wherever its rows are, so what counts is text near the middle of the view. */
function showsTextInView(page: Element): boolean {
  const pieces = textPieces(page, SAMPLED_PIECES);
  const isNearMiddle = ({ top, bottom }: Area) => bottom > innerHeight * 0.25 && top < innerHeight * 0.75;
  return pieces.length === SAMPLED_PIECES || pieces.some((piece) => isNearMiddle(rectOf(piece)));
}

/** Scrolls, waits until rows fill the view, and says where the next step goes. */
export async function scrollAndSettle(scroller: Element, top: number): Promise<{ next?: number }> {
  const heightBefore = scroller.scrollHeight;
  scroller.scrollTo({ top, behavior: 'instant' });
  const giveUpAt = performance.now() + ROWS_WAIT_MS;
  const isFilled = () => {
    if (isPage(scroller)) return showsTextInView(scroller);
    const view = scroller.getBoundingClientRect();
    const extent = drawnExtent(scroller);
    const slack = Math.min(view.height * (1 - STEP), 40);
    return extent !== undefined && extent.top <= view.top + slack && extent.bottom >= view.bottom - slack;
  };
  do await nextFrame();
  while (!isFilled() && performance.now() < giveUpAt);
  const isAtEnd = () => scroller.scrollTop + scroller.clientHeight >= scroller.scrollHeight - 1;
  const stuck = !isAtEnd() && scroller.scrollTop < Math.min(top, heightBefore - scroller.clientHeight) - 1;
  // A feed loads more once its end is in view.
  while (isAtEnd() && performance.now() < giveUpAt) await nextFrame();
  const atEnd = isAtEnd() || stuck;
  return atEnd ? {} : { next: scroller.scrollTop + Math.max(1, scroller.clientHeight * STEP) };
}
