// A code, a date or a telephone number is often typed into a row of small fields, with the focus moving along it.
import { parentOf } from '../tree.ts';

const PARTS = 'input:is(:not([type]), [type=text], [type=tel], [type=number], [type=password]), [role=spinbutton]';
const MAX_PART_PX = 100;
const LEVELS = 4;

function isPart(element: Element): boolean {
  const { width } = element.getBoundingClientRect();
  const isShort = element instanceof HTMLInputElement && element.maxLength > 0 && element.maxLength <= 4;
  return width > 0 && (isShort || width <= MAX_PART_PX) && element.ariaHidden !== 'true';
}

export const partsIn = (scope: ParentNode) => [...scope.querySelectorAll(PARTS)].filter(isPart);

/** The small fields on one line with this one, itself included. Empty if it stands alone. */
export function rowOf(field: Element): Element[] {
  if (!field.matches(PARTS) || !isPart(field)) return [];
  const { top, bottom } = field.getBoundingClientRect();
  const isLevel = (other: Element) =>
    other.getBoundingClientRect().top < bottom && other.getBoundingClientRect().bottom > top;
  let row: Element[] = [];
  // The row may come in groups, such as two of three boxes.
  for (let outer = parentOf(field), level = 0; outer && level < LEVELS; outer = parentOf(outer), level++) {
    const parts = partsIn(outer).filter(isLevel);
    if (row.length > 1 && !parts.every(isOneCharacterBox)) break;
    row = parts;
    if (outer.matches('[role=group], fieldset, td, li')) break;
  }
  return row.length > 1 ? row : [];
}

const isOneCharacterBox = (part: Element) => part instanceof HTMLInputElement && part.maxLength === 1;

/** The parts are surely one field: boxes for a character each, or the sections of a date that the page draws. */
export const isOneField = (row: Element[]) =>
  row.length > 1 && (row.every(isOneCharacterBox) || row.every((part) => !(part instanceof HTMLInputElement)));

/** What the row holds from this field on. */
export function rowValue(field: Element, row: Element[]): string {
  const values = row
    .slice(row.indexOf(field))
    .map((part) => (part instanceof HTMLInputElement ? part.value : (part.textContent ?? '')));
  return values.join(row.every(isOneCharacterBox) ? '' : ' ').trim();
}
