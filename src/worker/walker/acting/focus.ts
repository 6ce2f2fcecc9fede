import { labelOf } from '../describe.ts';
import { afterNextFrame } from '../editors/viewport.ts';
import { revealText } from '../editors/whole-text.ts';
import { idOf } from '../identity.ts';
import { focusedElement } from '../tree.ts';
import { isOneField, rowOf } from './field-rows.ts';
import { countInputs, fieldOf, hasFocus, kindOf } from './fields.ts';
import { receivedKey } from './key-watch.ts';

export type KeyPlace =
  /** `movedTo` is another field, which now has the focus. A separator between two parts of a row is `skipped`. */
  { movedTo?: number; sameField?: boolean; skipped?: boolean } | { focusOn: string } | { unheard: true };

/** The field that is being typed into, and whether it has had a key yet. */
let typing: { field: Element; begun: boolean } | undefined;

const isTextField = (field: Element) => field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement;

function whatHasFocus(): { focusOn: string } {
  const focused = focusedElement();
  return { focusOn: focused && focused !== document.body ? labelOf(focused) : 'nothing' };
}

/** Returns what has the focus instead, if the element did not get it. */
export function focus(element: Element, selection?: 'all' | 'end'): { focusOn: string } | undefined {
  const field = fieldOf(element);
  countInputs(field);
  typing = { field, begun: true };
  if (field instanceof HTMLElement || field instanceof SVGElement) field.focus();
  if (selection && kindOf(field) === 'rich') {
    getSelection()?.selectAllChildren(field);
    if (selection === 'end') getSelection()?.collapseToEnd();
  } else if (selection && isTextField(field)) {
    field.select();
    // Unlike `setSelectionRange`, this also works in email and number fields.
    if (selection === 'end') getSelection()?.modify('move', 'forward', 'documentboundary');
  }
  return hasFocus(field) ? undefined : whatHasFocus();
}

/** Leaves a field as a person does who goes on to the next. That is when a text field reports its change. */
export function leave(element: Element): void {
  const focused = focusedElement();
  if (hasFocus(fieldOf(element)) && focused instanceof HTMLElement) focused.blur();
}

/** Selects a part of the focused field's text. False if that cannot be done from here. */
export async function selectPart(element: Element, part: string, budgetMs: number): Promise<boolean> {
  const field = fieldOf(element);
  if (isTextField(field)) {
    const start = field.value.indexOf(part);
    if (field.selectionStart === null || start < 0) return false;
    field.setSelectionRange(start, start + part.length);
    return true;
  }
  const range = await revealText(field, part, budgetMs);
  if (!range) return false;
  getSelection()?.setBaseAndExtent(range.startContainer, range.startOffset, range.endContainer, range.endOffset);
  return true;
}

const isFull = (field: Element) => isTextField(field) && field.maxLength > 0 && field.value.length >= field.maxLength;

/**
 * Between two keys: whether the last one, sent at `sentAt`, arrived, and where the next will go.
 *
 * 1. A page that moves the focus along a row, or into a field that it has drawn anew, may do so a moment late.
 * 2. In a row that is one field, the focus is moved on from a full part and at a separator, if the page has not done it.
 * 3. The keys follow the focus to another text field, as a person's would, but to nothing else.
 */
export async function placeForKey(character: string, sentAt?: number): Promise<KeyPlace> {
  if (sentAt !== undefined && !receivedKey(sentAt)) return { unheard: true };
  if (!typing) return whatHasFocus();
  const { field, begun } = typing;
  const row = rowOf(field);
  if (row.length > 0 === hasFocus(field)) await afterNextFrame();
  const isSeparator = row.length > 0 && /[^\p{L}\p{N}]/u.test(character);
  const next = row[row.indexOf(field) + 1];
  if (hasFocus(field) && isOneField(row) && next instanceof HTMLElement && begun && (isSeparator || isFull(field)))
    next.focus();
  if (hasFocus(field)) {
    const skipped = isSeparator && !begun;
    typing.begun = !skipped;
    return { skipped };
  }
  const focused = focusedElement();
  if (!focused || !/^(line|lines|rich|editor)$/.test(kindOf(focused))) return whatHasFocus();
  const inRow = row.includes(focused);
  if (inRow && isTextField(focused)) focused.select();
  const skipped = inRow && isSeparator;
  typing = { field: focused, begun: !skipped };
  return { movedTo: idOf(focused), sameField: inRow && isOneField(row), skipped };
}
