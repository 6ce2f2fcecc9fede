import { reaches } from './aim.ts';
import { ownsPoint } from './mouse-probe.ts';

const CLICK_EVENTS = [
  'pointerdown',
  'mousedown',
  'pointerup',
  'mouseup',
  'click',
  'auxclick',
  'dblclick',
  'contextmenu',
];
const LIFETIME_MS = 3000;

let guard: { heard: boolean; missed: boolean; listening: AbortController } | undefined;

/** The page can change between the aim and the press. A press that would land on something else is swallowed. */
export function guardClick(element: Element, point: { x: number; y: number }): void {
  guard?.listening.abort();
  // A press on a frame is heard only inside it, so silence here means nothing.
  const own = { heard: !ownsPoint(point), missed: false, listening: new AbortController() };
  guard = own;
  const inspect = (event: Event) => {
    if (!event.isTrusted || !(event instanceof MouseEvent)) return;
    own.heard = true;
    if (!own.missed && reaches(element, { x: event.clientX, y: event.clientY })) return own.listening.abort();
    own.missed = true;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  for (const type of CLICK_EVENTS) addEventListener(type, inspect, { capture: true, signal: own.listening.signal });
  setTimeout(() => own.listening.abort(), LIFETIME_MS);
}

export function clickFate(): 'landed' | 'missed' | 'unheard' {
  const ended = guard;
  guard = undefined;
  ended?.listening.abort();
  if (ended && !ended.heard) return 'unheard';
  return ended?.missed ? 'missed' : 'landed';
}
