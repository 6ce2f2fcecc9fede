import { labelOf } from '../describe.ts';
import { closest, contains, elementAt, parentOf } from '../tree.ts';

interface Point {
  x: number;
  y: number;
}

export type Obstacle =
  { obstacle: 'hidden' | 'disabled' | 'moving' | 'outside' | 'option' } | { obstacle: 'covered'; cover: string };

export interface Aim {
  point: Point;
  box: Point & { width: number; height: number };
  scrolled: boolean;
  /** A click at `point` works this very element, and no control inside or around it. */
  direct: boolean;
}

export interface AimOptions {
  needsEnabled: boolean;
  /** Scrolls even if the element is within its own frame's view, which an outer frame may hide. */
  align?: ScrollLogicalPosition;
}

const CONTROLS = `a[href], button, input, select, textarea, summary, [role=button], [role=link], [role=checkbox],
  [role=radio], [role=switch], [role=tab], [role=option], [role^=menuitem], [role=treeitem], [role=combobox]`;
const GEOMETRY = /^(transform|translate|scale|top|left|right|bottom|inset|margin|width|height|maxHeight)/;
const SPOTS = [0.5, 0.2, 0.8].flatMap((y) => [0.5, 0.2, 0.8, 0.04, 0.96].map((x) => ({ x, y })));
const MIN_SIDE = 2;

const controlAround = (element: Element) => closest(element, (candidate) => candidate.matches(CONTROLS));
const isToggle = (element: Element) => element.matches('input[type=checkbox], input[type=radio], input[type=file]');

export function isDisabled(element: Element): boolean {
  const control =
    element instanceof HTMLLabelElement ? (element.control ?? element) : (controlAround(element) ?? element);
  if (control.matches(':disabled')) return true;
  return closest(control, (around) => around.hasAttribute('aria-disabled'))?.getAttribute('aria-disabled') === 'true';
}

export function rectsOf(element: Element): DOMRect[] {
  if (getComputedStyle(element).visibility !== 'visible') return [];
  const own = element.checkVisibility() ? [...element.getClientRects()] : [];
  const drawn = own.filter((rect) => rect.width >= MIN_SIDE && rect.height >= MIN_SIDE);
  if (drawn.length > 0) return drawn;
  // A link around a floated image, or an element with `display: contents`, has no box of its own.
  if (own.length === 0 && getComputedStyle(element).display !== 'contents') return [];
  return [...element.children].slice(0, 10).flatMap(rectsOf);
}

/** What a person clicks to work the element: itself, or the label or small wrapper that is drawn in its place. */
function surfacesOf(element: Element): Element[] {
  if (!(element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement)) return [element];
  const wrapper = isToggle(element) ? parentOf(element) : undefined;
  const standsIn = wrapper && wrapper.querySelectorAll(CONTROLS).length === 1 && wrapper.clientWidth <= 64;
  return [element, ...(element.labels ?? []), ...(standsIn ? [wrapper] : [])];
}

export function reaches(element: Element, { x, y }: Point): boolean {
  const hit = elementAt(x, y);
  if (!hit) return false;
  if (contains(element, hit)) return true;
  // An icon or a text inside a button often takes no pointer events itself.
  if (hit === controlAround(element)) return true;
  const control = controlAround(hit);
  return surfacesOf(element).some((surface) => contains(surface, hit) && !(control && contains(surface, control)));
}

function pointsOn(surface: Element): Point[] {
  return rectsOf(surface).flatMap((rect) => {
    const left = Math.max(rect.left, 0);
    const top = Math.max(rect.top, 0);
    const width = Math.min(rect.right, innerWidth) - left;
    const height = Math.min(rect.bottom, innerHeight) - top;
    if (width < MIN_SIDE || height < MIN_SIDE) return [];
    return SPOTS.map((spot) => ({ x: left + width * spot.x, y: top + height * spot.y }));
  });
}

function isDirect(element: Element, { x, y }: Point): boolean {
  const hit = elementAt(x, y);
  const control = hit && controlAround(hit);
  return control === element || (control === undefined && element.matches(CONTROLS));
}

function findPoint(element: Element, surface: Element): Omit<Aim, 'scrolled'> | undefined {
  let fallback: Point | undefined;
  const { x, y, width, height } = surface.getBoundingClientRect();
  const box = { x, y, width, height };
  for (const point of pointsOn(surface)) {
    if (!reaches(element, point)) continue;
    if (isDirect(element, point)) return { point, box, direct: true };
    fallback ??= point;
    // Only a control is worth a search for a spot that is its own; anything else is clicked in the middle.
    if (!element.matches(CONTROLS)) break;
  }
  return fallback && { point: fallback, box, direct: false };
}

function isMoving(element: Element): boolean {
  return document.getAnimations().some(({ effect, playState }) => {
    if (playState !== 'running' || !(effect instanceof KeyframeEffect) || effect.pseudoElement) return false;
    if (!effect.target || !contains(effect.target, element)) return false;
    if (Number(effect.getComputedTiming().endTime) > 2000) return false;
    return effect.getKeyframes().some((frame) => Object.keys(frame).some((property) => GEOMETRY.test(property)));
  });
}

/** Names the layer that is in the way, such as a banner, and not the word in it that happens to be at the point. */
export function coverAt(element: Element, { x, y }: Point): string | undefined {
  const hit = elementAt(x, y);
  if (!hit) return undefined;
  const modal = hit.matches('html') ? document.querySelector(':modal') : null;
  const layer = closest(hit, (around) => /fixed|sticky/.test(getComputedStyle(around).position));
  const cover = modal ?? (layer && !contains(layer, element) ? layer : hit);
  if (contains(cover, element)) return undefined;
  return `${labelOf(cover)}${cover.id ? ` (#${CSS.escape(cover.id).slice(0, 60)})` : ''}`;
}

/** Finds a point at which the mouse reaches the element, scrolling only if there is none. */
export function aim(element: Element, options: AimOptions): Aim | Obstacle {
  if (element instanceof HTMLOptionElement && rectsOf(element).length === 0) return { obstacle: 'option' };
  const surfaces = surfacesOf(element).filter((surface) => rectsOf(surface).length > 0);
  const [first] = surfaces;
  if (!first) return { obstacle: 'hidden' };
  if (options.needsEnabled && isDisabled(element)) return { obstacle: 'disabled' };
  if (isMoving(first)) return { obstacle: 'moving' };

  let cover: string | undefined;
  // A sticky header or footer covers one alignment and not another.
  for (const block of [options.align, 'center', 'end', 'start'] as const) {
    for (const surface of surfaces) {
      if (block) surface.scrollIntoView({ block, inline: 'nearest', behavior: 'instant' });
      const found = findPoint(element, surface);
      if (found) return { ...found, scrolled: block !== undefined };
      const [middle] = pointsOn(surface);
      if (block) cover ??= middle && coverAt(element, middle);
    }
  }
  first.scrollIntoView({ block: 'center', inline: 'nearest', behavior: 'instant' });
  return cover ? { obstacle: 'covered', cover } : { obstacle: 'outside' };
}
