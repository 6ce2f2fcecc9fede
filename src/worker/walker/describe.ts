import { withoutClocks } from './clocks.ts';
import { fieldsOf } from './forms.ts';
import { boxOf, isVisible } from './geometry.ts';
import { idOf } from './identity.ts';
import { meaningOf } from './meaning.ts';
import type { Description } from './model.ts';
import { nameOf } from './names.ts';
import { hasClickHandler } from './probe.ts';
import { CONTROL_ROLES, roleOf } from './roles.ts';
import { isSecretField } from './secrets.ts';
import { textPieces } from './text.ts';
import { closest, parentOf } from './tree.ts';

const MAX_NAME = 200;

/** A styled checkbox or file input is often not drawn at all, and its label is what people use. */
export function hiddenControlOf(element: Element): HTMLInputElement | undefined {
  const control = element instanceof HTMLLabelElement ? element.control : null;
  if (!(control instanceof HTMLInputElement) || !/^(checkbox|radio|file)$/.test(control.type)) return undefined;
  return control.checkVisibility({ visibilityProperty: true }) ? undefined : control;
}

function looksClickable(element: Element): boolean {
  const parent = parentOf(element);
  if (!parent || element === document.body) return false;
  if (hasClickHandler(element)) return true;
  return getComputedStyle(element).cursor === 'pointer' && getComputedStyle(parent).cursor !== 'pointer';
}

export function roleAndName(element: Element): { role: string; name: string } {
  const subject = hiddenControlOf(element) ?? element;
  const role = roleOf(subject) || (looksClickable(subject) ? 'clickable' : 'generic');
  const isSmall = !CONTROL_ROLES.has(role) && role !== 'iframe' && textPieces(subject, 12).length < 12;
  const name = nameOf(subject, role) || (isSmall ? nameOf(subject, 'clickable') : '');
  return { role, name: name.slice(0, MAX_NAME) };
}

/** Such as `dialog "Cookies"`. */
export function labelOf(element: Element): string {
  const { role, name } = roleAndName(element);
  const kind = role === 'generic' ? element.localName : role;
  return name ? `${kind} ${JSON.stringify(name.slice(0, 80))}` : kind;
}

/** The control that this element is a part of, or else the element. */
export function controlAround(element: Element): Element {
  const control = closest(element, (outer) => CONTROL_ROLES.has(roleOf(outer)) || !!hiddenControlOf(outer));
  return control ?? closest(element, looksClickable) ?? element;
}

/** As `controlAround`, but a label stands for the control that it passes its clicks on to. */
export function controlActivatedBy(element: Element): Element {
  const around = controlAround(element);
  if (CONTROL_ROLES.has(roleOf(around)) || hiddenControlOf(around)) return around;
  const label = closest(element, (outer) => outer instanceof HTMLLabelElement) as HTMLLabelElement | undefined;
  return label?.control ?? around;
}

const isSubmitButton = (element: Element) =>
  (element instanceof HTMLButtonElement || element instanceof HTMLInputElement) &&
  /^(submit|image)$/.test(element.type);

export function pressedByEnter(element: Element): Element | undefined {
  if (/^(button|link|clickable|menuitem.*|tab|option)$/.test(roleAndName(element).role)) return element;
  return element instanceof HTMLInputElement && element.form ? fieldsOf(element.form).find(isSubmitButton) : undefined;
}

export function describe(element: Element): Description {
  const { role, name } = roleAndName(element);
  return {
    id: idOf(element),
    role,
    name,
    secret: isSecretField(element),
    visible: isVisible(element),
    box: boxOf(element),
    url: location.href,
    meaning: JSON.stringify([origin, role, withoutClocks(name), meaningOf(element)]),
  };
}
