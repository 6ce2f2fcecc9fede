// Lists reuse a row's elements for other records. This tells a different record from the same one with new figures.
import { withoutClocks } from './clocks.ts';
import { fieldTextTest } from './field-text.ts';
import { textPieces, tidy } from './text.ts';
import { parentOf } from './tree.ts';

/** What a row said. `identity` is the part that editing the record leaves alone. */
export interface RowRecord {
  keys: string;
  identity: string[];
  all: string;
  /** It has words outside its buttons and links. */
  worded: boolean;
  /** What the first field holds, in a row that has nothing else to go by. */
  entry?: string;
}

const ROW_ROLES = /^(row|listitem|option|treeitem|article)$/;
const KEY_ATTRIBUTE = /^(id|aria-rowindex|aria-posinset|data-(.+-)?(id|key|index|row|sku))$/;
/** A count, a price or a share; not a date, nor a number long enough to be an order's. */
export const QUANTITY =
  /^(?:[^\p{L}\d#]*(?:\d{0,2}|\d[\d,]*[.,]\d{1,4})[^\p{L}\d]*|[-+]?\p{Sc}[\d\s.,]+|[\d\s.,]+(?:\p{Sc}|%|\p{Lu}{3}))$/u;
const LETTER = /\p{L}/u;
const BUTTONS = 'button, a, [role=button], [onclick], input[type=button], input[type=checkbox]';
const TEXT_FIELDS = 'textarea, select, input:not([type=checkbox], [type=radio], [type=hidden], [type=button])';
const MAX_PIECES = 40;
const MAX_LEVELS = 8;
const MAX_ROW_CHARACTERS = 2400;
const NEIGHBOURS_COMPARED = 15;

const typed = new WeakMap<EventTarget, string>();

const gistOf = (value: string) => value.toLowerCase().replace(/[^\p{L}\d]/gu, '');

/** Typing into a row edits its record; a value that a script sets replaces the record. */
export function noteTyping(event: Event): void {
  const [field] = event.composedPath();
  if (field instanceof HTMLInputElement) typed.set(field, gistOf(field.value));
}

function haveOneShape(one: Element, other: Element | null | undefined): other is Element {
  if (!other || one.localName !== other.localName || one.classList[0] !== other.classList[0]) return false;
  if (one.childElementCount !== other.childElementCount) return false;
  return [...one.children].every((child, index) => child.localName === other.children[index]?.localName);
}

const lastButtonOf = (row: Element) => [...row.querySelectorAll(BUTTONS)].at(-1)?.textContent;

/** Two sections of a page can have one shape too. Rows have the same buttons, or come three at a time. */
function hasSimilarSiblings(element: Element): boolean {
  const { nextElementSibling: next, previousElementSibling: previous } = element;
  const near = [next, previous].filter((other) => haveOneShape(element, other));
  if (near.length === 0) return false;
  const ownButton = lastButtonOf(element);
  if (near.some((other) => lastButtonOf(other) === ownButton)) return true;
  const far = near[0] === next ? next?.nextElementSibling : previous?.previousElementSibling;
  return (near.length === 2 || haveOneShape(element, far)) && element.classList.length > 0;
}

/** A `<div>` or custom element that repeats as the rows of a list do. */
export function isRepeated(element: Element): boolean {
  if (element.localName !== 'div' && !element.localName.includes('-')) return false;
  const keyed =
    element.hasAttribute('data-id') || element.hasAttribute('data-key') || element.hasAttribute('data-index');
  if (!keyed && !hasSimilarSiblings(element)) return false;
  if (!keyed && (element.hasAttribute('contenteditable') || element.querySelector('[contenteditable]'))) return false;
  // The labelled fields of a form repeat too, and their messages change.
  if (
    !keyed &&
    element.querySelector(TEXT_FIELDS) &&
    (element.querySelector('label') || !element.querySelector(BUTTONS))
  ) {
    return false;
  }
  return (element.textContent?.length ?? 0) < MAX_ROW_CHARACTERS;
}

const isStatedRow = (element: Element) =>
  element.localName === 'tr' || element.localName === 'li' || ROW_ROLES.test(element.getAttribute('role') ?? '');

const firstFieldOf = (row: Element) => row.querySelector<HTMLInputElement>(`input:is(${TEXT_FIELDS})`);

function recordOf(row: Element): RowRecord {
  const identity: string[] = [];
  const all: string[] = [];
  let named = false;
  let worded = false;
  const isFieldText = fieldTextTest(row);
  for (const piece of textPieces(row, MAX_PIECES)) {
    if (piece.parentElement?.isContentEditable || isFieldText?.(piece)) continue;
    const text = tidy(piece.data);
    const steady = withoutClocks(text);
    const button = piece.parentElement?.closest('button, [role=button], select');
    const onButton = !!button && !button.contains(row);
    all.push(text);
    // Up to its first words all of a row identifies it. After them, figures and the labels of buttons come and go.
    if (!named || !(onButton || QUANTITY.test(steady))) identity.push(steady);
    named ||= LETTER.test(steady) && !onButton;
    worded ||= named && !onButton && !piece.parentElement?.closest('a, [onclick]');
  }
  const names = row.hasAttributes() ? row.getAttributeNames().filter((name) => KEY_ATTRIBUTE.test(name)) : [];
  const keys = names.map((name) => row.getAttribute(name));
  if (named) return { keys: keys.join(), identity, all: all.join('\n'), worded };
  keys.push(row.querySelector('img')?.alt ?? null, row.querySelector('a')?.getAttribute('href') ?? null);
  const field = row.querySelector(BUTTONS) && firstFieldOf(row);
  return { keys: keys.join(), identity, all: all.join('\n'), worded, entry: field ? gistOf(field.value) : undefined };
}

function neighboursOf(row: Element): Element[] {
  const neighbours: Element[] = [];
  for (const direction of ['previousElementSibling', 'nextElementSibling'] as const) {
    let other = row[direction];
    for (let count = 0; other && count < NEIGHBOURS_COMPARED; count++, other = other[direction]) neighbours.push(other);
  }
  return neighbours;
}

/** A row that opens or closes a menu or its details gains or loses text at its end. */
function oneBeginsOther(one: string[], other: string[]): boolean {
  const shared = Math.min(one.length, other.length);
  return (shared > 0 || one.length === other.length) && one.slice(0, shared).every((text, i) => text === other[i]);
}

/** A column or card that holds a whole list is no row of it. */
const holdsManyOf = (outer: Element, inner: Element | undefined) =>
  inner !== undefined &&
  (inner.parentElement?.childElementCount ?? 0) > 1 &&
  inner.parentElement !== outer &&
  !isStatedRow(inner);

/** Reads rows, each only once: make a new one whenever the page may have changed. */
export function createRecordReader() {
  const records = new Map<Element, RowRecord>();
  const kinds = new Map<Element, 'stated' | 'repeated' | 'none'>();

  function read(row: Element): RowRecord {
    const record = records.get(row) ?? recordOf(row);
    records.set(row, record);
    return record;
  }

  function kindOf(element: Element) {
    let kind = kinds.get(element);
    if (kind) return kind;
    const isCard = () => element.localName === 'article' && neighboursOf(element)[0]?.localName === 'article';
    kind = isStatedRow(element) || isCard() ? 'stated' : isRepeated(element) ? 'repeated' : 'none';
    kinds.set(element, kind);
    return kind;
  }

  /** The rows around an element, from the inside out, up to the one that says which record this is. */
  function rowsOf(element: Element): Element[] {
    const rows: Element[] = [];
    let found = false;
    let outer: Element | undefined = element;
    for (let level = 0; outer && level < MAX_LEVELS; level++, outer = parentOf(outer)) {
      const kind = kindOf(outer);
      // Cells and bars of buttons repeat as rows do, so a row that says that it is one counts even beyond them.
      if (kind === 'none' || (kind === 'repeated' && (found || holdsManyOf(outer, rows.at(-1))))) continue;
      rows.push(outer);
      const { all, worded } = read(outer);
      if (kind === 'stated' && (worded || outer === element || all.includes('\n'))) break;
      found ||= worded;
    }
    return rows;
  }

  function holdsStill(row: Element, before: RowRecord): boolean {
    const now = read(row);
    if (now.keys !== before.keys) return false;
    if (now.entry && now.entry !== before.entry) {
      const field = firstFieldOf(row);
      if (!field || typed.get(field) !== now.entry) return false;
    }
    if (now.all === before.all) return true;
    if (!oneBeginsOther(before.identity, now.identity)) return false;
    // Where rows differ only in their figures, the figures are the identity.
    const identity = now.identity.join('\n');
    return !neighboursOf(row).some((other) => read(other).identity.join('\n') === identity);
  }

  return { read, rowsOf, holdsStill };
}

export type RecordReader = ReturnType<typeof createRecordReader>;
