// Lists reuse a row's elements for other records. Here a record is told from the same record with new figures.
import { withoutClocks } from './clocks.ts';
import { textPieces, tidy } from './text.ts';
import { parentOf } from './tree.ts';

/** What a row said. `identity` is the part that editing the record leaves alone. */
export interface RowRecord {
  keys: string;
  identity: string[];
  all: string;
}

const ROW_ROLES = /^(row|listitem|option|treeitem|article)$/;
const KEY_ATTRIBUTE = /^(id|aria-rowindex|aria-posinset|data-(.+-)?(id|key|index|row|sku))$/;
const QUANTITY = /^[^\p{L}]*(\p{Lu}{3})?[^\p{L}]*$/u;
const LETTER = /\p{L}/u;
const MAX_PIECES = 40;
const MAX_LEVELS = 8;
const NEIGHBOURS_COMPARED = 15;

const keysOf = (row: Element) =>
  row
    .getAttributeNames()
    .filter((name) => KEY_ATTRIBUTE.test(name))
    .map((name) => `${name}=${row.getAttribute(name)}`)
    .join();

function haveOneShape(one: Element, other: Element | null): boolean {
  if (!other || one.localName !== other.localName || one.classList[0] !== other.classList[0]) return false;
  if (one.childElementCount !== other.childElementCount) return false;
  return [...one.children].every((child, index) => child.localName === other.children[index]?.localName);
}

const BUTTONS = 'button, a, [role=button], [onclick], input[type=button], input[type=checkbox]';

/** Two sections of a page can have one shape too; what marks rows is that a class or their controls repeat. */
function areTwins(one: Element, other: Element | null): boolean {
  if (!other || !haveOneShape(one, other)) return false;
  if (one.classList.length > 0 || one.localName.includes('-') || one.childElementCount === 0) return true;
  const lastControl = (row: Element) => [...row.querySelectorAll(BUTTONS)].at(-1)?.textContent;
  return lastControl(one) === lastControl(other);
}

const MAX_ROW_CHARACTERS = 600;

/** A `<div>` or custom element that repeats as the rows of a list do. */
export function isRepeated(element: Element): boolean {
  if (element.localName !== 'div' && !element.localName.includes('-')) return false;
  const repeats =
    element.hasAttribute('data-id') ||
    element.hasAttribute('data-key') ||
    element.hasAttribute('data-index') ||
    areTwins(element, element.nextElementSibling) ||
    areTwins(element, element.previousElementSibling);
  return repeats && (element.textContent?.length ?? 0) < MAX_ROW_CHARACTERS * 4;
}

const isStatedRow = (element: Element) =>
  element.localName === 'tr' ||
  element.localName === 'li' ||
  element.localName === 'article' ||
  ROW_ROLES.test(element.getAttribute('role') ?? '');

function recordOf(row: Element): RowRecord {
  const identity: string[] = [];
  const all: string[] = [];
  let named = false;
  for (const piece of textPieces(row, MAX_PIECES)) {
    const text = tidy(piece.data);
    const steady = withoutClocks(text);
    const onButton = piece.parentElement?.closest('button, [role=button], select');
    all.push(text);
    // Up to its first words all of a row identifies it. After them, figures and the labels of buttons come and go.
    if (!named || !(onButton || QUANTITY.test(steady))) identity.push(steady);
    named ||= LETTER.test(steady) && !onButton;
  }
  return { keys: keysOf(row), identity, all: all.join('\n') };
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

/** Reads rows, each only once: make a new one whenever the page may have changed. */
export function createRecordReader() {
  const records = new Map<Element, RowRecord>();
  const rowness = new Map<Element, 'stated' | 'repeated' | undefined>();

  function read(row: Element): RowRecord {
    const record = records.get(row) ?? recordOf(row);
    records.set(row, record);
    return record;
  }

  function rowOf(element: Element): Element | undefined {
    let found: Element | undefined;
    let outer: Element | undefined = element;
    for (let level = 0; outer && level < MAX_LEVELS; level++, outer = parentOf(outer)) {
      if (!rowness.has(outer)) {
        rowness.set(outer, isStatedRow(outer) ? 'stated' : isRepeated(outer) ? 'repeated' : undefined);
      }
      if (!rowness.get(outer)) continue;
      found = outer;
      // A row's own list of buttons says nothing of the record, so the search goes on past it.
      if (read(outer).all !== (outer === element ? read(element).all : tidy(element.textContent ?? ''))) return outer;
    }
    return found;
  }

  function holdsStill(row: Element, before: RowRecord): boolean {
    const now = read(row);
    if (now.keys !== before.keys) return false;
    if (now.all === before.all) return true;
    if (!oneBeginsOther(before.identity, now.identity)) return false;
    // Where rows differ only in their figures, the figures are the identity.
    const identity = now.identity.join('\n');
    return now.keys !== '' || !neighboursOf(row).some((other) => read(other).identity.join('\n') === identity);
  }

  return { read, rowOf, holdsStill };
}

export type RecordReader = ReturnType<typeof createRecordReader>;
