// Hit testing: what the mouse would activate at a point, and where an element can be clicked.

import { labelOf } from '../describe.ts';
import { closest, contains, elementAt, parentOf } from '../tree.ts';
import { isOnScreen } from '../visual-viewport.ts';

export interface Point {
  x: number;
  y: number;
}

const CONTROLS = `a[href], button, input, select, textarea, summary, [role=button], [role=link], [role=checkbox],
  [role=radio], [role=switch], [role=tab], [role=option], [role^=menuitem], [role=treeitem], [role=combobox]`;

export const isControl = (element: Element) => element.matches(CONTROLS);
export const controlAround = (element: Element | undefined) => closest(element, isControl);
const isToggle = (element: Element) => element.matches('input[type=checkbox], input[type=radio], input[type=file]');

/** What a person clicks to activate the element: itself, or the label or small wrapper that is shown in its place. */
export function surfacesOf(element: Element): Element[] {
  if (!(element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement)) return [element];
  const wrapper = isToggle(element) ? parentOf(element) : undefined;
  const standsIn = wrapper && wrapper.querySelectorAll(CONTROLS).length === 1 && wrapper.clientWidth <= 64;
  return [element, ...(element.labels ?? []), ...(standsIn ? [wrapper] : [])];
}

/** Drawing libraries stack canvases, and a person sees them as one. */
const isLayerOf = (element: Element, hit: Element) =>
  element instanceof HTMLCanvasElement && hit instanceof HTMLCanvasElement && hit.parentNode === element.parentNode;

/** Whether a mouse event on `hit` is one on the element. */
export function standsFor(element: Element, hit: Element | undefined): boolean {
  if (!hit) return false;
  if (contains(element, hit) || isLayerOf(element, hit)) return true;
  // An icon or a text inside a button often takes no pointer events itself.
  if (hit === controlAround(element)) return true;
  const control = controlAround(hit);
  if (!control && hit.closest('label')?.control === element) return true;
  return surfacesOf(element).some((surface) => contains(surface, hit) && !(control && contains(surface, control)));
}

export const reaches = (element: Element, { x, y }: Point) => isOnScreen(x, y) && standsFor(element, elementAt(x, y));

/** Whether a click at the point activates this very element, and no control inside or around it. */
export function isDirect(element: Element, { x, y }: Point): boolean {
  const control = controlAround(elementAt(x, y));
  return control === element || (control === undefined && isControl(element));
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
