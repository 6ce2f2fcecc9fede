import type { Page } from 'playwright-core';

export interface PageLog<Entry> {
  /** Returns the entry's number, which never names another. */
  add(entry: Entry): number;
  /** Counts entries that were dropped before they got here. All that are kept are older, and go too. */
  skip(count: number): void;
  /** The present document's entries start at this number; by default, with the next one. */
  markDocument(number?: number): void;
  get(number: number): Entry | undefined;
  /** `dropped` counts those of the asked span that are no longer kept. */
  list(all: boolean): { entries: [number, Entry][]; dropped: number };
}

function createPageLog<Entry>(capacity: number, onDropped?: (entry: Entry) => void): PageLog<Entry> {
  const entries = new Map<number, Entry>();
  let next = 1;
  let documentStart = 1;
  return {
    add(entry) {
      entries.set(next, entry);
      const dropped = entries.get(next - capacity);
      entries.delete(next - capacity);
      if (dropped) onDropped?.(dropped);
      return next++;
    },
    skip(count) {
      for (const entry of entries.values()) onDropped?.(entry);
      entries.clear();
      next += count;
    },
    markDocument(number = next) {
      documentStart = number;
    },
    get: (number) => entries.get(number),
    list(all) {
      const first = all ? 1 : documentStart;
      const kept = [...entries].filter(([number]) => number >= first);
      return { entries: kept, dropped: next - first - kept.length };
    },
  };
}

/** By page and not by tab, because a popup logs before it is a tab. */
export function logPerPage<Entry>(
  capacity: number,
  onDropped?: (entry: Entry) => void,
): (page: Page) => PageLog<Entry> {
  const logs = new WeakMap<Page, PageLog<Entry>>();
  return (page) => {
    const log = logs.get(page) ?? createPageLog(capacity, onDropped);
    logs.set(page, log);
    return log;
  };
}
