// Reads what has been entered into a document's fields, and enters it again after a reload.
import { labelOf } from './describe.ts';
import type { SavedField } from './model.ts';
import { isSecretField } from './secrets.ts';
import { textPieces, tidy } from './text.ts';
import { allRoots } from './tree.ts';

const CONTROLS = 'input:not([type=hidden], [type=submit], [type=button], [type=reset], [type=image]), textarea, select';
const FIELDS = `${CONTROLS}, [contenteditable]:not([contenteditable=false])`;
/** Other markup belongs to an editor with a model of its own, which may draw only a part of its text. */
const PLAIN_MARKUP = /^(p|div|br|b|i|u|s|em|strong|ul|ol|li|h[1-6]|blockquote)$/;
const MAX_VALUE_LENGTH = 200_000;
/** Code editors and terminals take keys through a field smaller than this. Its value is not their text. */
const MIN_FIELD_PIXELS = 5;

const edited = new WeakSet<EventTarget>();
/** Finding every shadow root takes a walk of the whole page, so a save looks only in those that were typed in. */
const editedRoots = new Set<ShadowRoot>();

export function noteEdit(event: Event): void {
  const [target] = event.composedPath();
  if (!(target instanceof Element)) return;
  edited.add(target);
  const root = target.getRootNode();
  if (root instanceof ShadowRoot) editedRoots.add(root);
}

const isToggle = (field: Element): field is HTMLInputElement =>
  field instanceof HTMLInputElement && (field.type === 'checkbox' || field.type === 'radio');

const holdsText = (field: Element): field is HTMLInputElement | HTMLTextAreaElement =>
  (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) && !isToggle(field);

function isChanged(field: HTMLElement): boolean {
  // A radio button is unchecked by checking another.
  if (isToggle(field) && field.type === 'radio' && !field.checked) return false;
  if (edited.has(field)) return true;
  if (isToggle(field)) return field.checked !== field.defaultChecked;
  if (field instanceof HTMLSelectElement) {
    return [...field.selectedOptions].some((option) => !option.defaultSelected && (field.multiple || option.index > 0));
  }
  // A slider or a color has a value although its markup gives none.
  return holdsText(field) && !/range|color/.test(field.type) && field.value !== field.defaultValue && isSeen(field);
}

function isSeen(field: Element): boolean {
  const { width, height } = field.getBoundingClientRect();
  return Math.min(width, height) >= MIN_FIELD_PIXELS && field.checkVisibility({ opacityProperty: true });
}

function contentOf(field: HTMLElement): string {
  if (isToggle(field)) return String(field.checked);
  if (field instanceof HTMLSelectElement) return JSON.stringify([...field.selectedOptions].map(({ value }) => value));
  return holdsText(field) ? field.value : field.innerHTML;
}

function canBeKept(field: HTMLElement): boolean {
  if (isSecretField(field) || contentOf(field).length > MAX_VALUE_LENGTH) return false;
  // A field with no box at all is in a folded part of the form.
  if (holdsText(field)) return field.type !== 'file' && (isSeen(field) || !field.checkVisibility());
  if (field.matches(CONTROLS)) return true;
  const isPlain = (inner: Element) =>
    PLAIN_MARKUP.test(inner.localName) && (inner.localName === 'br' || !inner.hasAttributes());
  return [...field.querySelectorAll('*')].every(isPlain);
}

/** Leaves out `id`, which frameworks make anew at each load. */
function kindOf(field: HTMLElement): string {
  const names = ['type', 'name', 'aria-label', 'placeholder', ...(isToggle(field) ? ['value'] : [])];
  // A "show password" button changes the type.
  return JSON.stringify([
    field.localName,
    ...names.map((name) => field.getAttribute(name)?.replace('password', 'text')),
  ]);
}

/** With no label of its own, an editor would be named after what it holds. */
const nameOf = (field: HTMLElement) =>
  field.matches(`${CONTROLS}, [aria-label], [aria-labelledby]`) ? labelOf(field) : 'an editor';

/** Tells apart fields of one kind, such as the quantity in each row of a table. */
function placeOf(field: HTMLElement): string {
  const row = field.closest('tr, li, [role=row]');
  const words = row ? textPieces(row, 2).filter((piece) => !field.contains(piece)) : [];
  return [nameOf(field), ...words.map(({ data }) => tidy(data).slice(0, 80))].join(' ');
}

function fieldsByKind(roots: ParentNode[]): Map<string, HTMLElement[]> {
  const kinds = new Map<string, HTMLElement[]>();
  for (const field of roots.flatMap((root) => [...root.querySelectorAll<HTMLElement>(FIELDS)])) {
    const kind = kindOf(field);
    const alike = kinds.get(kind) ?? [];
    kinds.set(kind, alike);
    alike.push(field);
  }
  return kinds;
}

export function changedFields(): SavedField[] {
  for (const root of editedRoots) if (!root.isConnected) editedRoots.delete(root);
  return [...fieldsByKind([document, ...editedRoots])].flatMap(([kind, alike]) =>
    alike.flatMap((field, index) => {
      if (!isChanged(field) || (contentOf(field) === '' && isSecretField(field))) return [];
      const content = canBeKept(field) ? contentOf(field) : undefined;
      return { name: nameOf(field), kind, place: placeOf(field), index, alike: alike.length, content };
    }),
  );
}

/** Nothing when in doubt: a value in the wrong field is worse than a lost one. */
function find(saved: SavedField, alike: HTMLElement[] = []): HTMLElement | undefined {
  const [only] = alike;
  if (only?.hasAttribute('name') && alike.length === 1 && saved.alike === 1) return only;
  const atIndex = alike.length === saved.alike ? alike[saved.index] : undefined;
  if (atIndex && placeOf(atIndex) === saved.place) return atIndex;
  const inPlace = alike.filter((field) => placeOf(field) === saved.place);
  return inPlace.length === 1 ? inPlace[0] : undefined;
}

function enter(field: HTMLElement, content: string): void {
  // Frameworks learn of a changed checkbox from the click.
  if (isToggle(field)) {
    field.click();
    return;
  }
  if (field instanceof HTMLSelectElement) {
    const chosen: string[] = JSON.parse(content);
    const options = [...field.options];
    if (!chosen.every((value) => options.some((option) => option.value === value))) return;
    for (const option of options) option.selected = chosen.includes(option.value);
  } else if (holdsText(field)) field.value = content;
  else field.innerHTML = content;
  for (const type of ['input', 'change']) field.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
}

/** Returns the fields that did not hold their content when it was called. With `fill`, it enters that content. */
export function compareFields(fields: SavedField[], fill: boolean): SavedField[] {
  const kinds = fieldsByKind(allRoots());
  return fields.filter((saved) => {
    const field = find(saved, kinds.get(saved.kind));
    if (!field || saved.content === undefined) return true;
    if (contentOf(field) === saved.content) return false;
    if (fill && canBeKept(field) && !field.matches(':disabled')) enter(field, saved.content);
    return true;
  });
}
