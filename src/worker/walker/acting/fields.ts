import { editableText } from '../editors/editable-text.ts';
import { editorValue, holdsCode } from '../editors/editor.ts';
import { hiddenInputsIn, isConcealed, isHiddenInput, isTerminal, surfaceOf } from '../editors/hidden-inputs.ts';
import { isSecretField } from '../secrets.ts';
import { closest, contains, focusedElement, parentOf, shadowRootOf } from '../tree.ts';
import { isDisabled } from './aim.ts';
import { isOneField, partsIn, rowOf, rowValue } from './field-rows.ts';

export type FieldKind =
  | 'line'
  | 'lines'
  /** A contenteditable element. */
  | 'rich'
  /** It draws its text itself, and takes input through a hidden textarea or an EditContext. */
  | 'editor'
  /** It takes keys, and has no text that could be replaced or read back. */
  | 'terminal'
  /** An input whose value is chosen and not typed, such as a date or a range. */
  | 'picker'
  | 'toggle'
  | 'select'
  | 'slider'
  | 'other';

export interface FieldState {
  kind: FieldKind;
  value: string;
  /** `value` is only what an editor has drawn of its text. */
  partial?: boolean;
  /** An editor in which every space counts. */
  code?: boolean;
  /** A person does not see the field itself. */
  concealed?: boolean;
  /** For one of a row of small fields: what the row holds from here on, and whether it is surely one field. */
  row?: { value: string; oneField: boolean };
  checked?: boolean;
  secret: boolean;
  focused: boolean;
  /** How many input events it has had while an action had focused it. */
  inputs: number;
  obstacle?: 'hidden' | 'disabled' | 'readonly';
}

const PICKERS = /^(date|time|datetime-local|month|week|color|range)$/;
const NOT_TYPED = /^(button|submit|reset|image|file|hidden)$/;
const EDITABLE = '[contenteditable]:not([contenteditable=false])';
const FIELDS = `input:not([type=hidden]), textarea, select, ${EDITABLE}`;
const MAX_SURFACE_DEPTH = 10;

const inputCounts = new WeakMap<EventTarget, number>();

function countInput({ currentTarget }: Event) {
  if (currentTarget) inputCounts.set(currentTarget, (inputCounts.get(currentTarget) ?? 0) + 1);
}

export const countInputs = (field: Element) => field.addEventListener('input', countInput, true);

const onlyOf = (elements: Element[]) => (elements.length === 1 ? elements[0] : undefined);

const editorIn = (scope: ParentNode) =>
  onlyOf([...new Set([...hiddenInputsIn(scope), ...scope.querySelectorAll(EDITABLE)])]);

/** The editor of which this element is a drawn line, or another part. */
function editorAround(element: Element): Element | undefined {
  let levels = 0;
  const outer = closest(
    parentOf(element),
    (around) => ++levels > MAX_SURFACE_DEPTH || around.querySelector('textarea') !== null,
  );
  return (outer ? hiddenInputsIn(outer) : []).find((collector) => {
    const surface = surfaceOf(collector);
    return surface && contains(surface, element);
  });
}

/** A label stands for its control, a wrapper for the one field inside it, and any part of an editor for the editor. */
export function fieldOf(element: Element): Element {
  if (element instanceof HTMLLabelElement && element.control) return fieldOf(element.control);
  if (element instanceof HTMLTextAreaElement && element.nextElementSibling && !element.checkVisibility()) {
    // An editor that enhances a textarea hides it, and is drawn in its place.
    return (!element.nextElementSibling.querySelector('label') && editorIn(element.nextElementSibling)) || element;
  }
  if (element.matches(`${FIELDS}, body, [aria-checked], [role=slider]`) || isHiddenInput(element)) return element;
  const scope = shadowRootOf(element) ?? element;
  const fields = [...scope.querySelectorAll(FIELDS)];
  const usable = fields.filter((field) => field.ariaHidden !== 'true' && field.checkVisibility());
  const parts = partsIn(scope);
  const isRow = parts[0] && parts.length === usable.length && rowOf(parts[0]).length === parts.length;
  const inner = usable.every(isHiddenInput) ? onlyOf(hiddenInputsIn(scope)) : isRow ? parts[0] : undefined;
  if (inner) return inner;
  if (fields.length > 0) return onlyOf(fields) ?? onlyOf(usable) ?? element;
  return (!element.matches('button, a, [role=button], [role=option]') && editorAround(element)) || element;
}

export function kindOf(field: Element): FieldKind {
  if (field instanceof HTMLInputElement) {
    if (field.type === 'checkbox' || field.type === 'radio') return 'toggle';
    if (PICKERS.test(field.type)) return 'picker';
    return NOT_TYPED.test(field.type) ? 'other' : 'line';
  }
  if (isTerminal(field)) return 'terminal';
  if (isHiddenInput(field)) return 'editor';
  if (field instanceof HTMLTextAreaElement) return 'lines';
  if (field instanceof HTMLSelectElement) return 'select';
  if (field instanceof HTMLElement && field.isContentEditable) return 'rich';
  if (field.hasAttribute('aria-checked')) return 'toggle';
  if (field.matches('[role=slider]')) return 'slider';
  if (field.matches('[role=textbox], [role=searchbox]')) return 'rich';
  const mayTakeKeys = field.matches(':is(div, pre, canvas)[tabindex]:is(:not([role]), [role=application], [role=log])');
  return mayTakeKeys && !field.querySelector(FIELDS) ? 'terminal' : 'other';
}

function contentOf(field: Element, kind: FieldKind): Pick<FieldState, 'value' | 'partial' | 'code'> {
  if (kind === 'editor' || kind === 'rich') {
    const edited = editorValue(field);
    const own = () => (field instanceof HTMLTextAreaElement ? field.value : editableText(field));
    return { value: edited?.text ?? own(), partial: edited?.partial ?? kind === 'editor', code: holdsCode(field) };
  }
  if (field instanceof HTMLSelectElement)
    return { value: [...field.selectedOptions].map(({ label }) => label).join(', ') };
  if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) return { value: field.value };
  return { value: kind === 'slider' ? (field.getAttribute('aria-valuenow') ?? '') : editableText(field) };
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
  const row = kind === 'line' || kind === 'rich' ? rowOf(field) : [];
  return {
    kind,
    ...contentOf(field, kind),
    checked: kind === 'toggle' ? field.matches(':checked, [aria-checked=true]') : undefined,
    concealed: field.matches('input, textarea') && isConcealed(field),
    row: row.length > 0 ? { value: rowValue(field, row), oneField: isOneField(row) } : undefined,
    secret: isSecretField(field),
    obstacle: obstacleOf(field),
    focused: hasFocus(field),
    inputs: inputCounts.get(field) ?? 0,
  };
}

export function hasFocus(field: Element): boolean {
  const focused = focusedElement();
  if (!focused) return false;
  const withinEditor = focused instanceof HTMLElement && focused.isContentEditable && contains(focused, field);
  return withinEditor || contains(field, focused);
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
