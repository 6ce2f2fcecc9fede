import { isClock, withoutClocks } from './clocks.ts';
import { boxOf, isVisible } from './geometry.ts';
import { idOf } from './identity.ts';
import type { Description } from './model.ts';
import { nameOf } from './names.ts';
import { hasClickHandler } from './probe.ts';
import { createRecordReader } from './records.ts';
import { CONTROL_ROLES, isEditingHost, roleOf } from './roles.ts';
import { isSecretField } from './secrets.ts';
import { textPieces, tidy } from './text.ts';
import { allRoots, closest, matches, parentOf } from './tree.ts';

const MAX_NAME = 200;
const MAX_PIECES = 300;
const FIELDS = 'input, select, textarea, [contenteditable], [aria-checked], [aria-valuenow]';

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
export function controlWorkedBy(element: Element): Element {
  const around = controlAround(element);
  if (CONTROL_ROLES.has(roleOf(around)) || hiddenControlOf(around)) return around;
  const label = closest(element, (outer) => outer instanceof HTMLLabelElement) as HTMLLabelElement | undefined;
  return label?.control ?? around;
}

function formOf(element: Element): HTMLFormElement | undefined {
  const { form } = element as Partial<HTMLInputElement>;
  if (form instanceof HTMLFormElement) return form;
  return closest(element, (outer) => outer instanceof HTMLFormElement) as HTMLFormElement | undefined;
}

/** By `form` of each field, because a field named "elements" hides the form's own list. */
function fieldsOf(form: HTMLFormElement): Element[] {
  const root = form.getRootNode() as Document | ShadowRoot;
  return [...root.querySelectorAll<HTMLInputElement>('button, input, select, textarea')].filter((f) => f.form === form);
}

const isSubmitButton = (element: Element) =>
  (element instanceof HTMLButtonElement || element instanceof HTMLInputElement) &&
  /^(submit|image)$/.test(element.type);

export function pressedByEnter(element: Element): Element | undefined {
  if (/^(button|link|clickable|menuitem.*|tab|option)$/.test(roleAndName(element).role)) return element;
  return element instanceof HTMLInputElement && element.form ? fieldsOf(element.form).find(isSubmitButton) : undefined;
}

function heldBy(field: Element): unknown {
  if (field instanceof HTMLSelectElement) return [...field.selectedOptions].map((option) => option.value);
  if (field instanceof HTMLInputElement) {
    if (field.files) return [...field.files].map(({ name, size }) => [name, size]);
    return [field.type === 'hidden' ? withoutClocks(field.value) : field.value, field.checked];
  }
  if (field instanceof HTMLTextAreaElement) return field.value;
  return isEditingHost(field) ? field.textContent : [field.ariaChecked, field.ariaValueNow];
}

const fieldsIn = (scope: Element) => allRoots(scope).flatMap((root) => [...root.querySelectorAll(FIELDS)]);

const wordsIn = (scope: Element) =>
  withoutClocks(
    textPieces(scope, MAX_PIECES)
      .filter(({ parentElement: parent }) => !parent || ![parent, parent.parentElement ?? parent].some(isClock))
      .map((piece) => tidy(piece.data))
      .join(' '),
  );

/** With no form, row or dialog around it, an element takes its meaning from the nearest fields or words. */
function surroundingsOf(element: Element): Element {
  const own = textPieces(element, MAX_PIECES).length;
  const parent = parentOf(element);
  const withWords = closest(parent, (outer) => textPieces(outer, own + 1).length > own) ?? element;
  const withFields = closest(parent, (outer) => outer.querySelector(FIELDS) !== null);
  return withFields && textPieces(withFields, MAX_PIECES).length < MAX_PIECES ? withFields : withWords;
}

function meaningOf(element: Element): unknown[] {
  const form = formOf(element);
  const row = createRecordReader().rowsOf(element).at(-1);
  const dialog = closest(element, (outer) => matches(outer, 'dialog, [role=dialog], [role=alertdialog]'));
  const scopes = [form, row, dialog].filter((scope) => scope !== undefined);
  // A bar of buttons repeats as rows do, but says no more than the buttons themselves.
  if (!form && !dialog && !row?.matches('tr, li, [role=row]')) scopes.push(surroundingsOf(element));
  const fields = new Set([...(form ? fieldsOf(form) : []), ...scopes.flatMap(fieldsIn)]);
  const destination = ['href', 'formaction'].map((name) => element.getAttribute(name));
  return [destination, form?.getAttribute('action'), [...fields].map(heldBy), scopes.map(wordsIn)];
}

/** Where the document inside a frame element begins, and how much it is scaled. */
export function viewportOf(frame: HTMLElement): { x: number; y: number; scale: number } {
  const { x, y, width } = frame.getBoundingClientRect();
  const style = getComputedStyle(frame);
  const scale = frame.offsetWidth > 0 ? width / frame.offsetWidth : 1;
  return {
    x: x + (frame.clientLeft + Number.parseFloat(style.paddingLeft)) * scale,
    y: y + (frame.clientTop + Number.parseFloat(style.paddingTop)) * scale,
    scale,
  };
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
