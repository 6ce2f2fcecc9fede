import { contains, elementAt, matches, shadowRootOf } from '../tree.ts';
import { type Point, standsFor } from './hit-target.ts';

let heard = false;
let lastMove: { target: WeakRef<Element>; at: number } | undefined;

function hear(): void {
  heard = true;
}

export function listenForMouse(): void {
  heard = false;
  for (const type of ['pointermove', 'mousemove', 'drag']) addEventListener(type, hear, { capture: true, once: true });
}

export const receivedMouse = () => heard;

/** Whether mouse events over this element reach this document, and not only a frame or a plug-in. */
export const receivesMouseOver = (element: Element | undefined) =>
  element !== undefined && !matches(element, 'iframe, frame, embed, object') && !/pdf/.test(document.contentType);

/** Whether mouse events at this point go to this document, and not to a frame or a scroll bar. */
export const ownsPoint = ({ x, y }: Point) => receivesMouseOver(elementAt(x, y));

function noteMove(event: Event): void {
  const [target] = event.composedPath();
  if (event.isTrusted && target instanceof Element) lastMove = { target: new WeakRef(target), at: Date.now() };
}

export function listenForMoves(): void {
  for (const type of ['pointermove', 'dragover']) addEventListener(type, noteMove, true);
}

/** Where the last move since `since` went. The element may have answered it by moving or by covering itself. */
export function hoverOutcome(element: Element, point: Point, since: number): 'landed' | 'missed' | 'unheard' {
  if (!lastMove || lastMove.at < since) return ownsPoint(point) ? 'unheard' : 'landed';
  const target = lastMove.target.deref();
  // An event from a closed root names only the root's host.
  const isItsHost = target && shadowRootOf(target)?.mode === 'closed' && contains(target, element);
  return isItsHost || standsFor(element, target) || element.matches(':hover') ? 'landed' : 'missed';
}
