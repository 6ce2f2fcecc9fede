// Many editors and terminals draw their text themselves. The focused element is a hidden input that only receives keys.
// What a person sees is the surface around it.

import { isShown } from '../shown.ts';
import { keepsLineBreaks, stylesOf } from '../styles.ts';
import { closest, parentOf } from '../tree.ts';

const TINY_PX = 3;
const MIN_SURFACE = { width: 40, height: 10 };
const MONOSPACE = /mono|courier|consolas|menlo/i;

export const editContextOf = (element: Element) => (element as { editContext?: { text: string } | null }).editContext;

export const isMonospaced = (element: Element) => MONOSPACE.test(getComputedStyle(element).fontFamily);

/** The element can take the focus, but a person does not see it. */
export function isConcealed(element: Element): boolean {
  if (!element.checkVisibility()) return false;
  const { width, height, right } = element.getBoundingClientRect();
  const { opacity, zIndex } = getComputedStyle(element);
  if (opacity === '0' || Number(zIndex) < 0 || Math.min(width, height) <= TINY_PX || right + scrollX < 0) return true;
  const parent = parentOf(element);
  return !!parent && Math.min(parent.clientWidth, parent.clientHeight) <= TINY_PX && !!stylesOf(parent)?.clips;
}

/** A terminal takes a stream of keys. It has no text to select or replace, and Control+A is a command to it. */
export const isTerminal = (element: Element) =>
  element instanceof HTMLTextAreaElement &&
  (element.ariaMultiLine === 'false' || /\b(terminal|console|shell)\b/i.test(element.ariaLabel ?? '')) &&
  isConcealed(element);

export function isHiddenInput(element: Element): boolean {
  if (editContextOf(element)) return true;
  return element instanceof HTMLTextAreaElement && element.ariaHidden !== 'true' && isConcealed(element);
}

/** Text that is laid out for editing, unlike a label or a message beside a hidden field. */
export function looksEditable(element: Element): boolean {
  const look = stylesOf(element);
  return !!look?.visible && (keepsLineBreaks(look) || isMonospaced(element) || look.style.cursor === 'text');
}

export function surfaceOf(collector: Element): Element | undefined {
  if (!isConcealed(collector)) return collector;
  const around = closest(parentOf(collector), (outer) => {
    const { width, height } = outer.getBoundingClientRect();
    return width >= MIN_SURFACE.width && height >= MIN_SURFACE.height;
  });
  // A rich-text editor may keep a hidden textarea for its form.
  if (around && !around.matches('html, body, form, main')) {
    return around.querySelector('[contenteditable]:not([contenteditable=false])') ? undefined : around;
  }
  const beside = [collector.nextElementSibling, collector.previousElementSibling];
  return beside.find((other) => other && !other.matches('input, textarea') && looksEditable(other)) ?? undefined;
}

/** The visible box of the editor or terminal that a hidden input belongs to, if there is one. */
export function shownSurfaceOf(element: Element): Element | undefined {
  const surface = isHiddenInput(element) ? surfaceOf(element) : undefined;
  return surface && surface !== element && isShown(surface) ? surface : undefined;
}

/** The hidden inputs in or under `scope`. An element with an EditContext is found by its role or its `tabindex`. */
export const hiddenInputsIn = (scope: ParentNode) =>
  [...scope.querySelectorAll('textarea, [role=textbox], div[tabindex], canvas')].filter(isHiddenInput);
