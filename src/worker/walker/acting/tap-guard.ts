// The click guard's counterpart for a finger. A tap is touch events, and after them the mouse events and the click
// that the browser makes of it. The browser aims those anew, and moves a tap that is near a control onto that control.
//
// 1. A touch that lands on something else is swallowed with all that follows, and the worker aims again.
// 2. So are the mouse events, from the first that would land on something else. If the target has only moved, as when
//    the field that lost the focus shows a message, it is tapped again, and the page is spared what it has had.
// 3. A page that cancels the touch has taken the tap itself, and no click follows.
import { contains, elementAt, focusedElement, shadowRootOf } from '../tree.ts';
import { isDisabled } from './aim.ts';
import { type ClickOutcome, type GuardOptions, LIFETIME_MS, stateOf, TAKES_TEXT } from './click-guard.ts';
import { controlAround, standsFor } from './hit-target.ts';

interface TapGuard {
  element: Element;
  expiresAt: number;
  heard: boolean;
  /** The taps that are still to end, with a click or without. */
  awaited: number;
  clicks: number;
  /** The events that the page had from an earlier try. */
  had: Set<string>;
  repeats: Set<string>;
  touch?: { control: Element | undefined; box: DOMRect; state: string; events: Event[]; blurred: boolean };
  /** Set once the tap cannot land as it was sent. */
  missed?: ClickOutcome;
  onEnded?(): void;
}

const TOUCH_EVENTS = ['touchstart', 'touchend'];
const AIMED_EVENTS = ['mousedown', 'mouseup', 'click'];
const OTHER_EVENTS = ['pointerdown', 'pointerup', 'mousemove', 'dblclick', 'contextmenu', 'blur'];
/** The click follows the touch at once. This is for when none does, as on a disabled control. */
const CLICK_WAIT_MS = 1000;

let guard: TapGuard | undefined;
let lastHad = new Set<string>();

function landsOn({ element, touch }: TapGuard, event: MouseEvent): boolean {
  const [first] = event.composedPath();
  if (!(first instanceof Element)) return false;
  // An event from a closed root names only the root's host.
  const target = shadowRootOf(first)?.mode === 'closed' ? elementAt(event.clientX, event.clientY) : first;
  const control = controlAround(target);
  // A label and its field are one control.
  if (control && control === element.closest('label')?.control) return true;
  const isNeighbour =
    control && control !== touch?.control && !contains(control, element) && touch?.control?.isConnected !== false;
  return standsFor(element, target) && !isNeighbour;
}

function fateOfMiss({ element, touch, clicks }: TapGuard): ClickOutcome {
  if (!touch || stateOf(element) !== touch.state) return { fate: 'landed' };
  const { x, y, width } = element.getBoundingClientRect();
  const hasMoved = width > 0 && Math.hypot(x - touch.box.x, y - touch.box.y) > 1;
  if (hasMoved) return { fate: 'interrupted', clicks, delivered: 'press' };
  const leftAField = touch.blurred && !focusedElement()?.matches(TAKES_TEXT);
  return leftAField ? { fate: 'lost', because: element.isConnected ? 'covered' : 'removed' } : { fate: 'answered' };
}

function onTouch(own: TapGuard, event: MouseEvent): void {
  const { element, clicks } = own;
  const control = controlAround(elementAt(event.clientX, event.clientY));
  own.heard = true;
  own.touch = { control, box: element.getBoundingClientRect(), state: stateOf(element), events: [], blurred: false };
  if (!landsOn(own, event))
    own.missed ??= { fate: 'interrupted', clicks, delivered: own.repeats.size > 0 ? 'press' : 'nothing' };
}

function onEvent(event: Event): void {
  const own = guard;
  const { type } = event;
  if (!own || !event.isTrusted || performance.now() > own.expiresAt) return;
  if (type === 'pointerdown' && own.awaited > 0) onTouch(own, event as MouseEvent);
  const { touch } = own;
  // Between taps, a label passes its click on to its field.
  if (!touch) return;
  if (type === 'blur') return void Object.assign(touch, { blurred: touch.blurred || event.target instanceof Element });
  if (TOUCH_EVENTS.includes(type)) touch.events.push(event);
  if (AIMED_EVENTS.includes(type) && !own.missed && !landsOn(own, event as MouseEvent)) own.missed = fateOfMiss(own);

  if (own.missed && !TOUCH_EVENTS.includes(type)) event.preventDefault();
  if (own.missed || own.repeats.has(type)) event.stopImmediatePropagation();
  else own.had.add(type);

  if (type !== 'click') return;
  if (!own.missed) Object.assign(own, { clicks: own.clicks + 1, touch: undefined, had: new Set(), repeats: new Set() });
  if (--own.awaited <= 0) own.onEnded?.();
}

/** Called before the page's own scripts. Passive, so that no page scrolls any slower for it. */
export function listenForTaps(): void {
  for (const type of TOUCH_EVENTS) addEventListener(type, onEvent, { capture: true, passive: true });
  for (const type of [...AIMED_EVENTS, ...OTHER_EVENTS]) addEventListener(type, onEvent, true);
}

export function guardTap(element: Element, { delivered, holdMs, taps = 1 }: GuardOptions, heard: boolean): void {
  const repeats = new Set(delivered === 'nothing' ? [] : lastHad);
  const expiresAt = performance.now() + LIFETIME_MS + holdMs;
  guard = { element, expiresAt, heard, awaited: taps, clicks: 0, had: new Set(repeats), repeats };
}

/** Ends the guard, once the browser has made of the touch what it will. */
export async function tapOutcome(): Promise<ClickOutcome> {
  const own = guard;
  if (!own) return { fate: 'landed' };
  const isCancelled = own.touch?.events.some(({ defaultPrevented }) => defaultPrevented);
  if (own.awaited > 0 && (own.touch || own.clicks > 0) && !isCancelled) {
    await new Promise<void>((resolve) => {
      own.onEnded = resolve;
      setTimeout(resolve, CLICK_WAIT_MS);
    });
  }
  if (guard === own) guard = undefined;
  lastHad = own.had;
  if (!own.heard) return { fate: 'unheard' };
  if (own.missed) return own.missed;
  return own.touch?.blurred && isDisabled(own.element) ? { fate: 'lost', because: 'disabled' } : { fate: 'landed' };
}
