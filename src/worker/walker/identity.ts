import { dialogGeneration } from './dialogs.ts';
import type { Staleness } from './model.ts';
import { createRecordReader, type RecordReader, type RowRecord } from './records.ts';

interface Known {
  element: WeakRef<Element>;
  showing: number;
  rows: { element: WeakRef<Element>; record: RowRecord }[];
}

export class StaleError extends Error {
  readonly why: Staleness;

  constructor(why: Staleness) {
    super(why);
    this.why = why;
  }
}

const known = new Map<number, Known>();
const ids = new WeakMap<Element, number>();
const collected: number[] = [];
const collector = new FinalizationRegistry(forget);
let lastId = 0;

function forget(id: number): void {
  if (known.delete(id)) collected.push(id);
}

// An element that has moved out of a discarded row is still itself.
const meansTheSame = (subject: Element, { rows, showing }: Known, reader: RecordReader) =>
  dialogGeneration(subject) === showing &&
  rows.every(({ element, record }) => {
    const row = element.deref();
    return !row?.isConnected || reader.holdsStill(row, record);
  });

/** An id names an element as part of one record. When its row shows another, the element gets a new id. */
export function idOf(element: Element, reader = createRecordReader()): number {
  const rowsNow = () => reader.rowsOf(element).map((row) => ({ element: new WeakRef(row), record: reader.read(row) }));
  const id = ids.get(element) ?? 0;
  const entry = known.get(id);
  if (entry && meansTheSame(element, entry, reader)) {
    // The only row of a list is not known for one until a second joins it.
    if (entry.rows.length === 0) entry.rows = rowsNow();
    return id;
  }
  forget(id);
  known.set(++lastId, { element: new WeakRef(element), showing: dialogGeneration(element), rows: rowsNow() });
  ids.set(element, lastId);
  collector.register(element, lastId);
  return lastId;
}

export function elementOf(id: number): Element {
  const entry = known.get(id);
  const element = entry?.element.deref();
  if (!entry || !element?.isConnected || element.ownerDocument !== document) throw new StaleError('removed');
  if (!meansTheSame(element, entry, createRecordReader())) throw new StaleError('reused');
  return element;
}

export function findElement(id: number): Element | undefined {
  try {
    return elementOf(id);
  } catch {
    return undefined;
  }
}

const numbers = new WeakMap<Element, number>();
let lastNumber = 0;

/** Tells elements apart, more cheaply than an id. It does not lead back to the element. */
export function numberOf(element: Element | null): number {
  if (!element) return 0;
  if (!numbers.has(element)) numbers.set(element, ++lastNumber);
  return numbers.get(element) ?? 0;
}

export const takeCollectedIds = () => collected.splice(0);
