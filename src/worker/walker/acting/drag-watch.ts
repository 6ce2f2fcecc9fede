import { closest, elementAt, matches } from '../tree.ts';
import { scrollersAround } from './reveal-point.ts';

const TAKES_DROPS_ITSELF = 'input[type=file]:enabled, :read-write';

let listening: AbortController | undefined;
let lastOver: { event: DragEvent; native: boolean } | undefined;
/** Set if it was on something that is marked draggable. */
let press: MouseEvent | undefined;
let started: DragEvent | undefined;
let endedWith: string | undefined;
let hasMoved: (() => boolean) | undefined;
let scrollPositions: { scroller: Element; left: number; top: number }[] = [];

const takesDropsItself = (event: Event) => {
  const [target] = event.composedPath();
  return target instanceof Element && matches(target, TAKES_DROPS_ITSELF);
};

const isMarkedDraggable = (element: Element) => matches(element, '[draggable=true]');

/** With `fromOutside`, a drop that the page leaves unhandled does not make the browser open the file or link. */
export function watchDrag(fromOutside: boolean): void {
  listening?.abort();
  listening = new AbortController();
  press = undefined;
  started = undefined;
  lastOver = undefined;
  endedWith = undefined;
  hasMoved = undefined;
  const { signal } = listening;
  const notePress = (event: MouseEvent) => {
    press = closest(elementAt(event.clientX, event.clientY), isMarkedDraggable) && event;
  };
  const noteStart = (event: DragEvent) => {
    started = event;
    const [item] = event.composedPath();
    if (!(item instanceof Element)) return;
    const { parentNode, previousElementSibling } = item;
    hasMoved = () => item.parentNode !== parentNode || item.previousElementSibling !== previousElementSibling;
  };
  const noteOver = (event: DragEvent) => {
    lastOver = { event, native: takesDropsItself(event) };
  };
  const noteEnd = (event: DragEvent) => {
    endedWith = event.dataTransfer?.dropEffect;
  };
  addEventListener('mousedown', notePress, { capture: true, signal });
  addEventListener('dragstart', noteStart, { capture: true, signal });
  addEventListener('dragover', noteOver, { capture: true, signal });
  addEventListener('dragend', noteEnd, { capture: true, signal });
  if (fromOutside) {
    addEventListener('drop', (event) => takesDropsItself(event) || event.preventDefault(), { once: true, signal });
  }
}

/** Whether letting go at the place last dragged over would be a drop. */
export function wouldTakeDrop(): boolean {
  if (!lastOver) return false;
  const { event, native } = lastOver;
  return event.defaultPrevented ? event.dataTransfer?.dropEffect !== 'none' : native;
}

/** Undefined if all went well, and for a drag that the page makes of pointer events, of which the browser knows nothing. */
export function dragFault(): 'not_begun' | 'refused' | undefined {
  listening?.abort();
  // Chromium forgets a press at times, as when touch emulation is set.
  if (press?.defaultPrevented === false && !started) return 'not_begun';
  // Some lists reorder as an item passes over them, and never accept the drop itself.
  return endedWith === 'none' && !hasMoved?.() ? 'refused' : undefined;
}

export function noteScrollPositions(element: Element): void {
  scrollPositions = scrollersAround(element).map((scroller) => ({
    scroller,
    left: scroller.scrollLeft,
    top: scroller.scrollTop,
  }));
}

/** Readies the page for a drag to return to its start. Says whether the browser itself is doing the dragging. */
export function prepareToUndoDrag(): boolean {
  for (const { scroller, left, top } of scrollPositions) scroller.scrollTo({ left, top, behavior: 'instant' });
  return started?.defaultPrevented === false;
}
