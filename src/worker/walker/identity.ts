import type { Staleness } from './model.ts';
import { createRecordReader, type RecordReader, type RowRecord } from './records.ts';

interface Known {
  element: WeakRef<Element>;
  row?: { element: WeakRef<Element>; record: RowRecord };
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

function meansTheSame({ row }: Known, reader: RecordReader): boolean {
  const element = row?.element.deref();
  // An element that has moved out of a discarded row is still itself.
  return !row || !element?.isConnected || reader.holdsStill(element, row.record);
}

/** An id names an element as part of one record. When its row shows another, the element gets a new id. */
export function idOf(element: Element, reader = createRecordReader()): number {
  const id = ids.get(element);
  const entry = id === undefined ? undefined : known.get(id);
  const kept = id !== undefined && entry !== undefined && meansTheSame(entry, reader);
  if (kept && entry.row) return id;
  const rowElement = reader.rowOf(element);
  const row = rowElement && { element: new WeakRef(rowElement), record: reader.read(rowElement) };
  if (kept) {
    entry.row = row;
    return id;
  }
  const fresh = { element: new WeakRef(element), row };
  if (id !== undefined) forget(id);
  known.set(++lastId, fresh);
  ids.set(element, lastId);
  collector.register(element, lastId);
  return lastId;
}

export function elementOf(id: number): Element {
  const entry = known.get(id);
  const element = entry?.element.deref();
  if (!entry || !element?.isConnected || element.ownerDocument !== document) throw new StaleError('removed');
  if (!meansTheSame(entry, createRecordReader())) throw new StaleError('reused');
  return element;
}

export function findElement(id: number): Element | undefined {
  try {
    return elementOf(id);
  } catch {
    return undefined;
  }
}

export const takeCollectedIds = () => collected.splice(0);
