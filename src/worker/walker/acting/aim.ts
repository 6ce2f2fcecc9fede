import { closest, contains } from '../tree.ts';
import { shownRect } from '../visual-viewport.ts';
import { controlAround, coverAt, isControl, isDirect, type Point, reaches, surfacesOf } from './hit-target.ts';
import { revealPoint } from './reveal-point.ts';

export type Obstacle =
  | { obstacle: 'hidden' | 'disabled' | 'moving' | 'outside' | 'option' }
  | { obstacle: 'covered'; cover: string }
  | { obstacle: 'position'; width: number; height: number };

export interface Aim {
  point: Point;
  box: Point & { width: number; height: number };
  scrolled: boolean;
  /** A click at `point` activates this very element, and no control inside or around it. */
  direct: boolean;
  /** No mouse can reach it, but a screen reader can activate it. */
  screenReaderOnly?: boolean;
}

export interface AimOptions {
  needsEnabled: boolean;
  /** From the element's top left corner. Without it, any point that reaches the element will do. */
  position?: Point;
  /** If true, a control that is there only for screen readers is no obstacle. */
  allowScreenReaderOnly?: boolean;
  /** Scrolls even if the element is within its own frame's view, which an outer frame may hide. */
  align?: ScrollLogicalPosition;
}

const GEOMETRY = /^(transform|translate|scale|top|left|right|bottom|inset|margin|width|height|maxHeight)/;
const SPOTS = [0.5, 0.2, 0.8].flatMap((y) => [0.5, 0.2, 0.8, 0.04, 0.96].map((x) => ({ x, y })));
const SHARES_OF_AN_OUTLINE = [0.5, 0.3, 0.7, 0.1, 0.9];
const MIN_SIDE = 2;

export function isDisabled(element: Element): boolean {
  const control =
    element instanceof HTMLLabelElement ? (element.control ?? element) : (controlAround(element) ?? element);
  if (control.matches(':disabled')) return true;
  return closest(control, (around) => around.hasAttribute('aria-disabled'))?.getAttribute('aria-disabled') === 'true';
}

export function rectsOf(element: Element): DOMRect[] {
  if (getComputedStyle(element).visibility !== 'visible') return [];
  const own = element.checkVisibility() ? [...element.getClientRects()] : [];
  // The box of a straight line in a drawing leaves out its stroke.
  const sideOf = element instanceof SVGElement ? Math.max : Math.min;
  const drawn = own.filter((rect) => sideOf(rect.width, rect.height) >= MIN_SIDE);
  if (drawn.length > 0) return drawn;
  // A link around a floated image, or an element with `display: contents`, has no box of its own.
  if (own.length === 0 && getComputedStyle(element).display !== 'contents') return [];
  return [...element.children].slice(0, 10).flatMap(rectsOf);
}

/** A wire or a ring in a drawing fills little of its box. */
function pointsOnOutline(surface: Element): Point[] {
  if (!(surface instanceof SVGElement)) return [];
  const shape = [surface, ...surface.children].find((part) => part instanceof SVGGeometryElement);
  const toViewport = shape?.checkVisibility() ? shape.getScreenCTM() : null;
  const length = shape && toViewport ? shape.getTotalLength() : 0;
  if (!shape || !toViewport || length === 0) return [];
  return SHARES_OF_AN_OUTLINE.map((share) => {
    const { x, y } = shape.getPointAtLength(length * share).matrixTransform(toViewport);
    return { x, y };
  });
}

function pointsOn(surface: Element): Point[] {
  const shown = shownRect();
  const inBoxes = rectsOf(surface).flatMap((rect) => {
    const left = Math.max(rect.left, shown.left);
    const top = Math.max(rect.top, shown.top);
    const width = Math.min(rect.right, shown.right) - left;
    const height = Math.min(rect.bottom, shown.bottom) - top;
    if (width < MIN_SIDE || height < MIN_SIDE) return [];
    return SPOTS.map((spot) => ({ x: left + width * spot.x, y: top + height * spot.y }));
  });
  return [...inBoxes, ...pointsOnOutline(surface)];
}

function boxOf(surface: Element): Aim['box'] {
  const { x, y, width, height } = surface.getBoundingClientRect();
  return { x, y, width, height };
}

function findPoint(element: Element, surface: Element): Omit<Aim, 'scrolled'> | undefined {
  let fallback: Point | undefined;
  const box = boxOf(surface);
  for (const point of pointsOn(surface)) {
    if (!reaches(element, point)) continue;
    if (isDirect(element, point)) return { point, box, direct: true };
    fallback ??= point;
    // Only a control is worth a search for a spot that is its own; anything else is clicked in the middle.
    if (!isControl(element)) break;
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

/** A control of one pixel, or one inside a canvas, is how a page that draws itself speaks to screen readers. */
function isScreenReaderOnly(element: Element): boolean {
  if (!(element instanceof HTMLElement) || !isControl(element)) return false;
  if (closest(element, (outer) => outer.matches('[inert], [hidden], [aria-hidden=true]'))) return false;
  const modal = document.querySelector(':modal');
  if (modal && !contains(modal, element)) return false;
  const canvas = element.closest('canvas');
  const isDrawn = (canvas ?? element).checkVisibility({ visibilityProperty: true });
  return isDrawn && (canvas !== null || (element.offsetWidth === 1 && element.offsetHeight === 1));
}

function obstacleAt(element: Element, point: Point | undefined): Obstacle {
  const cover = point && coverAt(element, point);
  return cover ? { obstacle: 'covered', cover } : { obstacle: 'outside' };
}

function aimAtPosition(element: Element, surface: Element, position: Point, options: AimOptions): Aim | Obstacle {
  const { width, height } = boxOf(surface);
  if (position.x < 0 || position.y < 0 || position.x > Math.ceil(width) || position.y > Math.ceil(height)) {
    return { obstacle: 'position', width: Math.round(width), height: Math.round(height) };
  }
  // The right and bottom edges themselves belong to the neighbours.
  const inside = (offset: number, size: number) => Math.max(0, Math.min(offset, size - 1));
  const pointNow = () => {
    const { x, y } = boxOf(surface);
    return { x: x + inside(position.x, width), y: y + inside(position.y, height) };
  };
  const scrolled = options.align !== undefined || !reaches(element, pointNow());
  if (scrolled) {
    surface.scrollIntoView({ block: options.align ?? 'nearest', inline: 'nearest', behavior: 'instant' });
    if (!reaches(element, pointNow())) revealPoint(surface, pointNow, 0.25);
  }
  const point = pointNow();
  if (!reaches(element, point)) return obstacleAt(element, point);
  return { point, box: boxOf(surface), scrolled, direct: isDirect(element, point) };
}

/** Finds a point at which the mouse reaches the element, scrolling only if there is none. */
export function aim(element: Element, options: AimOptions): Aim | Obstacle {
  if (element instanceof HTMLOptionElement && rectsOf(element).length === 0) return { obstacle: 'option' };
  const surfaces = surfacesOf(element).filter((surface) => rectsOf(surface).length > 0);
  const [first] = surfaces;
  if (!first && !(options.allowScreenReaderOnly && isScreenReaderOnly(element))) return { obstacle: 'hidden' };
  if (options.needsEnabled && isDisabled(element)) return { obstacle: 'disabled' };
  if (!first)
    return { point: { x: 0, y: 0 }, box: boxOf(element), scrolled: false, direct: true, screenReaderOnly: true };
  if (isMoving(first)) return { obstacle: 'moving' };
  if (options.position) return aimAtPosition(element, first, options.position, options);

  let found: Obstacle = { obstacle: 'outside' };
  // A sticky header or footer covers one alignment and not another.
  for (const block of [options.align, 'center', 'end', 'start'] as const) {
    for (const surface of surfaces) {
      if (block) surface.scrollIntoView({ block, inline: 'nearest', behavior: 'instant' });
      const aimed = findPoint(element, surface);
      if (aimed) return { ...aimed, scrolled: block !== undefined };
      if (block && found.obstacle === 'outside') found = obstacleAt(element, pointsOn(surface)[0]);
    }
  }
  first.scrollIntoView({ block: 'center', inline: 'nearest', behavior: 'instant' });
  return found;
}

/** For a frame's owner: what keeps the mouse from reaching the frame at this point, if anything. */
export const obstacleOverFrame = (frame: Element, point: Point) =>
  reaches(frame, point) ? null : obstacleAt(frame, point);
