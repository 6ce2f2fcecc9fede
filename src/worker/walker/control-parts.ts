// One control is one line, however many nested elements the page builds it from.
import { findElement } from './identity.ts';
import type { PageNode } from './model.ts';
import { tidy } from './text.ts';
import { shadowRootOf } from './tree.ts';

const PRESSED_ROLES = /^(button|link|clickable)$/;
const HOLDS_NO_CONTROLS = /^(button|link|checkbox|radio|switch|tab|option|menuitem.*)$/;

/** A click on the middle of the outer element lands on the inner one. */
function coversMiddle(inner: Element, outer: Element): boolean {
  const { x, y, width, height } = outer.getBoundingClientRect();
  const { left, top, right, bottom } = inner.getBoundingClientRect();
  return left <= x + width / 2 && x + width / 2 <= right && top <= y + height / 2 && y + height / 2 <= bottom;
}

function isBlank(element: Element): boolean {
  if (element.firstChild || element instanceof SVGElement || shadowRootOf(element)) return false;
  const { backgroundImage, maskImage } = getComputedStyle(element);
  const hasContent = (pseudo: string) => getComputedStyle(element, pseudo).content !== 'none';
  return backgroundImage === 'none' && maskImage === 'none' && !hasContent('::before') && !hasContent('::after');
}

function isOwnPart(child: PageNode, control: PageNode, element: Element): boolean {
  const isInner = PRESSED_ROLES.test(child.role) || child.role === control.role;
  const inner = isInner ? findElement(child.id) : undefined;
  if (!inner) return false;
  const saysNoMore = !child.name || child.name === control.name;
  if (saysNoMore && coversMiddle(inner, element)) return true;
  if (child.role !== 'clickable') return false;
  // A close icon in a tab or a chip is a control of its own; padding and the caption are not.
  if (child.name) return tidy(inner.textContent ?? '') !== '' && saysNoMore;
  return isBlank(inner) || (control.role === 'button' && inner.getRootNode() === shadowRootOf(element));
}

/** The children of a control, with its own parts dissolved into it. The control takes over their states and address. */
export function withoutOwnParts(control: PageNode, element: Element, children: PageNode[]): PageNode[] {
  if (!HOLDS_NO_CONTROLS.test(control.role)) return children;
  return children.flatMap((child) => {
    if (!isOwnPart(child, control, element)) return child;
    if (child.url) control.url ??= child.url;
    if (child.focused) control.focused = true;
    if (child.states) control.states = [...new Set([...(control.states ?? []), ...child.states])];
    return withoutOwnParts(control, element, child.children ?? []);
  });
}
