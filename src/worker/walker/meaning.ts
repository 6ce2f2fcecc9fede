import { isClock, withoutClocks } from './clocks.ts';
import { fieldsOf, formOf } from './forms.ts';
import { createRecordReader } from './records.ts';
import { isEditingHost } from './roles.ts';
import { textPieces, tidy } from './text.ts';
import { allRoots, closest, matches, parentOf } from './tree.ts';

const MAX_PIECES = 300;
const FIELDS = 'input, select, textarea, [contenteditable], [aria-checked], [aria-valuenow]';
const MONEY =
  /(?:\p{Sc}|\b(?:USD|EUR|GBP|CHF|JPY))\s?\d[\d.,]*|\d[\d.,]*\s?(?:\p{Sc}|(?:USD|EUR|GBP|CHF|JPY)\b)(?!\s?\d)/gu;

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

/** With no form, row or dialog around it, an element is identified by the nearest fields or words. */
function surroundingsOf(element: Element): Element {
  const own = textPieces(element, MAX_PIECES).length;
  const parent = parentOf(element);
  const withWords = closest(parent, (outer) => textPieces(outer, own + 1).length > own) ?? element;
  const withFields = closest(parent, (outer) => outer.querySelector(FIELDS) !== null);
  return withFields && textPieces(withFields, MAX_PIECES).length < MAX_PIECES ? withFields : withWords;
}

/** Everything that determines what a click on this element does. It is hashed into the element's fingerprint. */
export function meaningOf(element: Element): unknown[] {
  const form = formOf(element);
  const row = createRecordReader().rowsOf(element).at(-1);
  const dialog = closest(element, (outer) => matches(outer, 'dialog, [role=dialog], [role=alertdialog]'));
  const scopes = [form, row, dialog].filter((scope) => scope !== undefined);
  // A bar of buttons repeats as rows do, but says no more than the buttons themselves.
  const near = form || dialog || row?.matches('tr, li, [role=row]') ? [] : [surroundingsOf(element)];
  const fields = new Set([...(form ? fieldsOf(form) : []), ...[...scopes, ...near].flatMap(fieldsIn)]);
  // What is merely near can be a stream or a counter, so of its words only sums of money count.
  const sums = near.map((scope) => wordsIn(scope).match(MONEY));
  const destination = ['href', 'formaction'].map((name) => element.getAttribute(name));
  return [destination, form?.getAttribute('action'), [...fields].map(heldBy), scopes.map(wordsIn), sums];
}
