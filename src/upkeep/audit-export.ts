import { setImmediate } from 'node:timers/promises';
import { printable } from '../base/text.ts';
import type { Journal } from '../journal/journal.ts';
import { type JournalEntry, type JournalFilter, journalEntrySchema } from '../protocol/api/journal.ts';
import type { AuditFormat } from '../protocol/api/upkeep.ts';

const PAGE_SIZE = 500;
const COLUMNS = journalEntrySchema.keyof().options;

function csvCell(value: unknown): string {
  if (value === null) return '';
  if (typeof value === 'number') return String(value);
  const text = printable(typeof value === 'string' ? value : JSON.stringify(value));
  // A spreadsheet runs a cell that starts like a formula, quoted or not. One that splits at `;` finds more cells.
  const inert = text.replace(/(^|;)(?=[\s"]*[=+\-@＝＋－＠])/g, "$1'");
  return `"${inert.replaceAll('"', '""')}"`;
}

const FORMATS = {
  jsonl: { head: '', line: (entry: JournalEntry) => `${printable(JSON.stringify(entry))}\n` },
  csv: {
    // Without the byte-order mark, Excel reads UTF-8 as the local code page.
    head: `\ufeff${COLUMNS.join(',')}\r\n`,
    line(entry: JournalEntry) {
      const row = { ...entry, at: new Date(entry.at).toISOString() };
      return `${COLUMNS.map((column) => csvCell(row[column])).join(',')}\r\n`;
    },
  },
};

/** The matching entries, newest first, a page at a time, so that a journal of any size takes little memory. */
export async function* exportAuditLog(
  journal: Journal,
  filter: JournalFilter,
  format: AuditFormat,
  limit = Number.POSITIVE_INFINITY,
): AsyncGenerator<string> {
  const { head, line } = FORMATS[format];
  if (head) yield head;
  let cursor: string | undefined;
  for (let left = limit; left > 0; left -= PAGE_SIZE) {
    const page = await journal.list(filter, { limit: Math.min(left, PAGE_SIZE), cursor });
    if (page.items.length > 0) yield page.items.map(line).join('');
    if (page.next_cursor === null) return;
    cursor = page.next_cursor;
    // SQLite queries are synchronous, so yield to the event loop between pages.
    await setImmediate();
  }
}
