import { closest, contains, elementAt, focusedElement, matches } from './tree.ts';

const CONTROLS = 'a[href], button, input, select, textarea, [tabindex], [contenteditable]';
const FULL_WIDTH = 0.95;

/** The modal `<dialog>` on top, which makes all else inert. */
export function topModal(): Element | undefined {
  const focused = closest(focusedElement(), (element) => matches(element, 'dialog:modal'));
  return focused ?? [...document.querySelectorAll('dialog:modal')].at(-1);
}

function takesClicks(element: Element): boolean {
  const { x, y, width, height } = element.getBoundingClientRect();
  const hit = width > 0 ? elementAt(x + width / 2, y + height / 2) : undefined;
  return hit !== undefined && contains(element, hit);
}

function isBehindOverlay(element: Element): boolean {
  const isOverlay = (outer: Element) => getComputedStyle(outer).position === 'fixed' && !contains(outer, element);
  const overlay = closest(elementAt(1, innerHeight / 2), isOverlay);
  return overlay !== undefined && overlay.getBoundingClientRect().width >= innerWidth * FULL_WIDTH;
}

/**
 * `aria-hidden` marks decoration, or the page behind a dialog. Pages also leave it on by mistake, so controls that
 * a person could click are believed over it.
 */
export function readAriaHidden(element: Element): 'decoration' | 'blocked' | undefined {
  if (element.getAttribute('aria-hidden') !== 'true') return undefined;
  const controls = [...element.querySelectorAll(CONTROLS)].slice(0, 4);
  if (controls.length === 0) return element.textContent?.trim() && isBehindOverlay(element) ? 'blocked' : 'decoration';
  return controls.some(takesClicks) ? undefined : 'blocked';
}
