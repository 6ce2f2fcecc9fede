// Sees to it that a click reaches its target whole, or not at all. The page can change at any moment of it:
//
// 1. Before the press. A press that would land on something else is swallowed with all that follows, and the worker
//    aims again.
// 2. Between press and release, most often because the press took the focus from a field, whose message then pushes
//    the target away. The release is swallowed. The worker clicks again where the target is now, and this time the
//    events that the page has already had are swallowed. So the page sees one press, one release and one click.
// 3. If the target is covered or gone by the release, no click can follow. That is as it should be when the target
//    answers the press itself, as a menu button does. It is a lost click when leaving a field was the cause.
// 4. Between the clicks of a double click, as in 1. But what took the target's place gets the second click unless it
//    is another control: a grid redraws its row, or lays a selection box over it.
import { labelOf } from '../describe.ts';
import { idOf } from '../identity.ts';
import { elementAt, focusedElement } from '../tree.ts';
import { isDisabled, rectsOf } from './aim.ts';
import { controlAround, type Point, reaches, standsFor } from './hit-target.ts';

/** How much of one click the page has had. */
export type Delivered = 'nothing' | 'press' | 'release';

export interface GuardOptions {
  /** Of the click that is about to be sent again. */
  delivered: Delivered;
  /** How long the button will be held, in all. */
  holdMs: number;
  /** Given if it is sent as so many taps, which tap-guard.ts guards. */
  taps?: number;
}

export type ClickOutcome =
  /** `answered`: the target was covered or gone by the release, because of its own reaction to the press. */
  | { fate: 'landed' | 'answered' | 'unheard' }
  /** `clicks` of those that were sent have landed. The next is to be sent again. */
  | { fate: 'interrupted'; clicks: number; delivered: Delivered }
  /** `copy` is the id of the element that the page drew in the target's place before it could act on the press. */
  | { fate: 'lost'; because: 'disabled' | 'covered' | 'removed'; copy?: number };

interface Guard {
  element: Element;
  label: string;
  expiresAt: number;
  heard: boolean;
  clicks: number;
  delivered: Delivered;
  /** The events of this much of a click are a repeat. */
  repeated: Delivered;
  /** Set once the click cannot land as it was sent. */
  swallowing: boolean;
  press?: { event: MouseEvent; hit: Element; offset: Point; state: string };
  /** Set if the press took the focus from elsewhere while the target was still in place. */
  blurred?: { root: ParentNode; wasUnique: boolean };
  outcome?: ClickOutcome;
}

const REPEATS = { nothing: /^$/, press: /(move|down)$/, release: /(move|down|up)$/ };
const MOUSE_EVENTS = [
  ...['move', 'down', 'up'].flatMap((phase) => [`pointer${phase}`, `mouse${phase}`]),
  ...['click', 'auxclick', 'dblclick', 'contextmenu'],
];
const STATES = ['aria-expanded', 'aria-selected', 'aria-checked', 'aria-pressed'];
export const TAKES_TEXT = ':read-write, input[readonly], [role=combobox]';
/** A guard that the worker never came back for must not swallow a person's click. */
export const LIFETIME_MS = 3000;

let guard: Guard | undefined;

const hitBy = ({ clientX, clientY }: MouseEvent) => elementAt(clientX, clientY);
export const stateOf = (element: Element) =>
  STATES.map((name) => (controlAround(element) ?? element).getAttribute(name)).join();

function offsetIn(element: Element, { clientX, clientY }: MouseEvent): Point {
  const { x, y } = element.getBoundingClientRect();
  return { x: clientX - x, y: clientY - y };
}

function hasMovedAway({ element, press }: Guard, event: MouseEvent): boolean {
  const [rect] = rectsOf(element);
  if (!press || !rect) return false;
  const { x, y } = offsetIn(element, event);
  const { width, height } = element.getBoundingClientRect();
  const isBeside = x < 0 || y < 0 || x >= width || y >= height;
  return isBeside || Math.hypot(x - press.offset.x, y - press.offset.y) > Math.min(rect.width, rect.height) / 2;
}

/** A menu button may shift a little and be covered at once. There is no use in following that. */
function isWorthFollowing({ element, press, blurred }: Guard): boolean {
  if (!press) return false;
  const { x, y } = element.getBoundingClientRect();
  const isReachable = reaches(element, { x: x + press.offset.x, y: y + press.offset.y });
  return isReachable || (blurred !== undefined && stateOf(element) === press.state);
}

function onlyEqualOf(element: Element, root: ParentNode): Element | undefined {
  const equals = [...root.querySelectorAll(CSS.escape(element.localName))].filter((other) =>
    other.isEqualNode(element),
  );
  return equals.length === 1 ? equals[0] : undefined;
}

function onPress(own: Guard, event: MouseEvent): void {
  const { element, press } = own;
  const hit = hitBy(event);
  const control = controlAround(hit);
  const tookItsPlace = press && !hasMovedAway(own, event) && (!control || labelOf(control) === own.label);
  if (hit && standsFor(element, hit)) {
    own.press = { event, hit, offset: offsetIn(element, event), state: stateOf(element) };
    if (own.delivered === 'nothing') own.delivered = 'press';
  } else if (tookItsPlace) own.outcome ??= { fate: 'landed' };
  else own.swallowing = true;
}

function fateWithoutRelease({ element, press, blurred }: Guard, hit: Element | undefined): ClickOutcome {
  if (press && stateOf(element) !== press.state) return { fate: 'landed' };
  if (element.isConnected) return blurred ? { fate: 'lost', because: 'covered' } : { fate: 'answered' };
  const copy = blurred?.wasUnique ? onlyEqualOf(element, blurred.root) : undefined;
  if (blurred) return { fate: 'lost', because: 'removed', copy: copy && idOf(copy) };
  // A re-render alone is not a reaction to the press.
  const wasRedrawn = [hit, controlAround(hit)].some((present) => present?.isEqualNode(element));
  return wasRedrawn ? { fate: 'lost', because: 'removed' } : { fate: 'answered' };
}

function onRelease(own: Guard, event: MouseEvent): void {
  const { element } = own;
  const hit = hitBy(event);
  if (standsFor(element, hit) || element.hasPointerCapture((event as PointerEvent).pointerId)) {
    own.delivered = 'release';
    if (isDisabled(element) && own.blurred) own.outcome = { fate: 'lost', because: 'disabled' };
  } else if (event.button !== 2 && hasMovedAway(own, event) && isWorthFollowing(own)) own.swallowing = true;
  else own.outcome = event.button === 2 ? { fate: 'landed' } : fateWithoutRelease(own, hit);
}

function onMouseEvent(event: Event): void {
  const own = guard;
  if (!own || !event.isTrusted || !(event instanceof MouseEvent) || performance.now() > own.expiresAt) return;
  const { type } = event;
  if (type === 'pointerdown') own.heard = true;
  if (!own.swallowing) {
    if (type === 'pointerdown') onPress(own, event);
    else if (type === 'pointerup' && !own.outcome) onRelease(own, event);
    else if (/^(aux)?click$/.test(type) && own.delivered === 'release') {
      Object.assign(own, { clicks: own.clicks + 1, delivered: 'nothing', repeated: 'nothing', blurred: undefined });
    }
  }
  if (own.swallowing) event.preventDefault();
  if (own.swallowing || REPEATS[own.repeated].test(type)) event.stopImmediatePropagation();
}

/** The browser moves the focus after the handlers of the press have run, which tells its effects from theirs. */
function onFocusEvent({ type, target }: Event): void {
  const own = guard;
  if (!own?.press || own.delivered !== 'press' || !(target instanceof Element)) return;
  const { element, press } = own;
  if (press.event.eventPhase !== Event.NONE || !standsFor(element, hitBy(press.event))) return;
  if (type !== 'focus') {
    // Among several alike, a copy could be that of another row.
    const root = element.getRootNode() as ParentNode;
    own.blurred ??= { root, wasUnique: onlyEqualOf(element, root) !== undefined };
  } else if (focusedElement()?.matches(TAKES_TEXT)) {
    // What a field opens when it gets the focus is its answer to the press.
    own.blurred = undefined;
  }
}

/** Called before the page's own scripts, so that none of their listeners receives a swallowed event. */
export function listenForClicks(): void {
  for (const type of MOUSE_EVENTS) addEventListener(type, onMouseEvent, true);
  for (const type of ['change', 'blur', 'focus']) addEventListener(type, onFocusEvent, true);
}

/** With `heard`, missing events do not fail the click: a frame or a plug-in keeps its events to itself. */
export function guardClick(element: Element, { delivered, holdMs }: GuardOptions, heard: boolean): void {
  guard = {
    element,
    label: labelOf(controlAround(element) ?? element),
    expiresAt: performance.now() + LIFETIME_MS + holdMs,
    heard,
    clicks: 0,
    delivered,
    repeated: delivered,
    swallowing: false,
  };
}

/** For a drag: if the press has landed, the guard ends here. If not, it stays to swallow the release. */
export function pressLanded(): boolean {
  if (guard && (guard.swallowing || !guard.heard)) return false;
  guard = undefined;
  return true;
}

/** Letting go where a drag began would be a click. The page gets the release alone. */
export function swallowNextClick(): void {
  const swallow = (event: Event) => {
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  const listening = new AbortController();
  const options = { capture: true, signal: listening.signal };
  addEventListener('click', swallow, options);
  addEventListener('pointerdown', () => listening.abort(), options);
  addEventListener('pointerup', () => setTimeout(() => listening.abort()), options);
  setTimeout(() => listening.abort(), LIFETIME_MS);
}

/** Ends the guard. */
export function clickOutcome(): ClickOutcome {
  const ended = guard;
  guard = undefined;
  if (!ended) return { fate: 'landed' };
  const { clicks, delivered, press, element } = ended;
  if (!ended.heard) return { fate: 'unheard' };
  // The browser sends no click when the very node that was pressed, such as a button's icon, has been replaced.
  const lacksClick =
    delivered === 'release' && press?.event.button === 0 && !press.hit.isConnected && element.isConnected;
  if (ended.swallowing || (lacksClick && !ended.outcome)) return { fate: 'interrupted', clicks, delivered };
  return ended.outcome ?? { fate: 'landed' };
}
