// One control is one line, however many nested elements the page builds it from.
import { findElement } from './identity.ts';
import type { PageNode } from './model.ts';
import { FIELD_ROLES, roleOf } from './roles.ts';
import { tidy, visibleText } from './text.ts';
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

/** A picker may call the box that shows its choice a textbox, although nothing can be typed there. */
function choiceShownBy(child: PageNode): PageNode | undefined {
  const box = child.role === 'textbox' && child.states?.includes('readonly') ? findElement(child.id) : undefined;
  if (
    !box ||
    child.value !== undefined ||
    box.matches('input, textarea') ||
    child.children?.some((part) => part.target)
  )
    return undefined;
  return { role: 'text', id: child.id, name: visibleText(box), away: child.away, blocked: child.blocked };
}

/** A caption that passes clicks on to the control that it names, as a `<label>` does. */
export function labelsAControl(element: Element): boolean {
  const parent = element.id ? element.parentElement : null;
  const named = parent?.querySelector(`[aria-labelledby~="${CSS.escape(element.id)}"]`);
  return Boolean(named && !element.contains(named) && FIELD_ROLES.has(roleOf(named)));
}

/** The children of a control, with its own parts dissolved into it. The control takes over their states and address. */
export function withoutOwnParts(control: PageNode, element: Element, children: PageNode[]): PageNode[] {
  if (control.role === 'combobox') return children.map((child) => choiceShownBy(child) ?? child);
  if (!HOLDS_NO_CONTROLS.test(control.role)) return children;
  return children.flatMap((child) => {
    if (!isOwnPart(child, control, element)) return child;
    if (child.url) control.url ??= child.url;
    if (child.focused) control.focused = true;
    if (child.states) control.states = [...new Set([...(control.states ?? []), ...child.states])];
    return withoutOwnParts(control, element, child.children ?? []);
  });
}
