import { boxOf } from './geometry.ts';
import { closest } from './tree.ts';

/** Its text does not simply run on in its parent's line. */
export const hasBox = (element: Element) => !/^(inline|contents)$/.test(getComputedStyle(element).display);

const isShut = (element: Element) =>
  element.clientHeight <= 1 &&
  !element.matches('html, body') &&
  hasBox(element) &&
  getComputedStyle(element).overflowY !== 'visible';

/** For one element, outside a walk. What is closed may be laid out all the same: transparent, folded, or off the page. */
export function isShown(element: Element): boolean {
  if (!element.checkVisibility({ opacityProperty: true, visibilityProperty: true })) return false;
  const { x, width, height } = boxOf(element);
  return Math.min(width, height) >= 2 && x + width + scrollX > 0 && !closest(element, isShut);
}
