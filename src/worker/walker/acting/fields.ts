import { labelOf } from '../describe.ts';
import { isSecretField } from '../secrets.ts';
import { contains, focusedElement, shadowRootOf } from '../tree.ts';
import { isDisabled } from './aim.ts';

/** `picker` is an input whose value is chosen and not typed, such as a date or a range. */
export type FieldKind = 'line' | 'lines' | 'rich' | 'picker' | 'toggle' | 'select' | 'slider' | 'other';

export interface FieldState {
  kind: FieldKind;
  value: string;
  checked?: boolean;
  secret: boolean;
  focused: boolean;
  /** How often text has gone into it while an action had given it the focus. */
  inputs: number;
  obstacle?: 'hidden' | 'disabled' | 'readonly';
}

const PICKERS = /^(date|time|datetime-local|month|week|color|range)$/;
const NOT_TYPED = /^(button|submit|reset|image|file|hidden)$/;
const FIELDS = 'input:not([type=hidden]), textarea, select, [contenteditable]:not([contenteditable=false])';

const inputCounts = new WeakMap<EventTarget, number>();

function countInput({ currentTarget }: Event) {
  if (currentTarget) inputCounts.set(currentTarget, (inputCounts.get(currentTarget) ?? 0) + 1);
}

/** A label stands for its control, and a wrapper or a web component for the one field inside it. */
export function fieldOf(element: Element): Element {
  if (element instanceof HTMLLabelElement && element.control) return element.control;
  if (element.matches(`${FIELDS}, body, [aria-checked], [role=slider]`)) return element;
  const [only, another] = (shadowRootOf(element) ?? element).querySelectorAll(FIELDS);
  return only && !another ? only : element;
}

function kindOf(field: Element): FieldKind {
  if (field instanceof HTMLInputElement) {
    if (field.type === 'checkbox' || field.type === 'radio') return 'toggle';
    if (PICKERS.test(field.type)) return 'picker';
    return NOT_TYPED.test(field.type) ? 'other' : 'line';
  }
  if (field instanceof HTMLTextAreaElement) return 'lines';
  if (field instanceof HTMLSelectElement) return 'select';
  if (field instanceof HTMLElement && field.isContentEditable) return 'rich';
  if (field.hasAttribute('aria-checked')) return 'toggle';
  if (field.matches('[role=slider]')) return 'slider';
  return field.matches('[role=textbox], [role=searchbox]') ? 'rich' : 'other';
}

function valueIn(field: Element, kind: FieldKind): string {
  if (field instanceof HTMLSelectElement) return [...field.selectedOptions].map((option) => option.label).join(', ');
  if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) return field.value;
  if (kind === 'slider') return field.getAttribute('aria-valuenow') ?? '';
  // biome-ignore lint/performance/useDomNodeTextContent: an editor's line breaks are in its layout alone
  return field instanceof HTMLElement ? field.innerText.replace(/\u00a0/g, ' ').replace(/\n+$/, '') : '';
}

function obstacleOf(field: Element): FieldState['obstacle'] {
  if (isDisabled(field)) return 'disabled';
  if (field.matches('input[readonly], textarea[readonly], [aria-readonly=true], [contenteditable=false]')) {
    return 'readonly';
  }
  return field.checkVisibility({ visibilityProperty: true }) ? undefined : 'hidden';
}

export function fieldState(element: Element): FieldState {
  const field = fieldOf(element);
  const kind = kindOf(field);
  const checked = kind === 'toggle' ? field.matches(':checked, [aria-checked=true]') : undefined;
  return {
    kind,
    checked,
    value: valueIn(field, kind),
    secret: isSecretField(field),
    obstacle: obstacleOf(field),
    focused: hasFocus(element),
    inputs: inputCounts.get(field) ?? 0,
  };
}

function hasFocus(element: Element): boolean {
  const field = fieldOf(element);
  const focused = focusedElement();
  if (!focused) return false;
  const withinEditor = focused instanceof HTMLElement && focused.isContentEditable && contains(focused, field);
  return withinEditor || contains(field, focused);
}

/** Returns what has the focus instead, if the element did not get it. */
export function focus(element: Element, selection?: 'all' | 'end'): { focusOn: string } | undefined {
  const field = fieldOf(element);
  field.addEventListener('input', countInput, true);
  if (field instanceof HTMLElement || field instanceof SVGElement) field.focus();
  if (selection && kindOf(field) === 'rich') {
    getSelection()?.selectAllChildren(field);
    if (selection === 'end') getSelection()?.collapseToEnd();
  } else if (selection && (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement)) {
    field.select();
    // Unlike `setSelectionRange`, this also works in email and number fields.
    if (selection === 'end') getSelection()?.modify('move', 'forward', 'documentboundary');
  }
  if (hasFocus(element)) return undefined;
  const focused = focusedElement();
  return { focusOn: focused && focused !== document.body ? labelOf(focused) : 'nothing' };
}

export function announceChange(field: Element): void {
  field.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  field.dispatchEvent(new Event('change', { bubbles: true }));
}

const PICKER_FORMS: Record<string, string> = {
  date: '2030-12-31',
  time: '13:45',
  'datetime-local': '2030-12-31T13:45',
  month: '2030-12',
  week: '2030-W52',
  color: '#336699',
  range: '50',
};

/** Returns an example of the right form if the value is not in it; the field is then untouched. */
export function pick(element: Element, text: string): { example: string } | undefined {
  const field = fieldOf(element) as HTMLInputElement;
  const value = text.trim();
  const trial = Object.assign(document.createElement('input'), { type: field.type, value });
  const fits =
    field.type === 'range'
      ? value !== '' && Number.isFinite(Number(value))
      : field.type === 'color'
        ? /^#[\da-f]{6}$/i.test(value)
        : value === '' || trial.value !== '';
  if (!fits) return { example: PICKER_FORMS[field.type] ?? '' };
  field.focus();
  field.value = value;
  announceChange(field);
  return undefined;
}
