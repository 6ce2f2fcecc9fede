import { MASK } from './occurrences.ts';
import { isSecretField } from './secrets.ts';
import { tidy } from './text.ts';
import { matches } from './tree.ts';

const VALUELESS_INPUTS = new Set(['button', 'submit', 'reset', 'image', 'checkbox', 'radio']);
const FORMATTED_INPUTS = new Set(['password', 'date', 'time', 'datetime-local', 'month', 'week', 'color', 'file']);
const RANGE_ROLES = new Set(['slider', 'spinbutton', 'progressbar', 'meter', 'scrollbar']);

/** What a field holds, or nothing for an editor and for an element that is no field. */
export function fieldValue(element: Element, role: string): string | undefined {
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) {
    if (VALUELESS_INPUTS.has(element.type)) return undefined;
    if (element instanceof HTMLInputElement && element.files) return [...element.files].map((f) => f.name).join(', ');
    return isSecretField(element) && element.value ? MASK : element.value;
  }
  if (element instanceof HTMLSelectElement && element.value && isSecretField(element)) return MASK;
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map((o) => tidy(o.label)).join(', ');
  if (element instanceof HTMLProgressElement || element instanceof HTMLMeterElement) {
    return element.hasAttribute('value') ? `${element.value} of ${element.max}` : '';
  }
  if (RANGE_ROLES.has(role)) return element.ariaValueText ?? element.ariaValueNow ?? undefined;
  return undefined;
}

export function optionsOf(element: Element): string[] | undefined {
  const list = element instanceof HTMLInputElement ? element.list : element;
  if (!(list instanceof HTMLSelectElement || list instanceof HTMLDataListElement)) return undefined;
  return [...list.options]
    .filter((option) => !option.hidden)
    .map((option) => tidy(option.label || option.value) + (option.disabled ? ' (disabled)' : ''))
    .filter(Boolean);
}

function inputStates(input: HTMLInputElement): string[] {
  if (input.type === 'checkbox' && input.indeterminate) return ['checked=mixed'];
  if (input.type === 'checkbox' || input.type === 'radio') return input.checked ? ['checked'] : [];
  if (input.type === 'range') return [`range=${input.min || 0}..${input.max || 100}`];
  return FORMATTED_INPUTS.has(input.type) ? [`type=${input.type}`] : [];
}

const ARIA_FLAGS = ['checked', 'pressed', 'selected', 'current', 'busy', 'sort'];

export function statesOf(element: Element, role: string): string[] {
  const states = element instanceof HTMLInputElement ? inputStates(element) : [];
  if (role === 'heading')
    states.push(`level=${Number(element.ariaLevel) || /^h(\d)$/.exec(element.localName)?.[1] || 2}`);
  else if ((role === 'row' || role === 'treeitem') && Number(element.ariaLevel) > 0)
    states.push(`level=${element.ariaLevel}`);
  const field = element as Partial<HTMLInputElement>;
  if (element.localName === 'summary') {
    states.push(element.parentElement?.hasAttribute('open') ? 'expanded' : 'collapsed');
  } else if (element.ariaExpanded) states.push(element.ariaExpanded === 'true' ? 'expanded' : 'collapsed');
  if (element.hasAttributes()) {
    for (const flag of ARIA_FLAGS) {
      const value = element.getAttribute(`aria-${flag}`);
      if (!value || value === 'false' || value === 'none') continue;
      if (flag === 'checked' && element instanceof HTMLInputElement) continue;
      states.push(/^(mixed|ascending|descending)$/.test(value) ? `${flag}=${value}` : flag);
    }
  }
  if (matches(element, ':disabled') || element.ariaDisabled === 'true') states.push('disabled');
  if (field.readOnly === true || element.ariaReadOnly === 'true') states.push('readonly');
  if (field.required === true || element.ariaRequired === 'true') states.push('required');
  if (field.multiple === true) states.push('multiple');
  // The browser's own bubble is no part of the page, so this is the only sign of why a form was not sent.
  if (field.validationMessage && matches(element, ':user-invalid')) {
    states.push(isSecretField(element) ? 'invalid' : `invalid=${field.validationMessage}`);
  } else if (element.ariaInvalid && element.ariaInvalid !== 'false') states.push('invalid');
  if (element.getAttribute('draggable') === 'true') states.push('draggable');
  return states;
}
