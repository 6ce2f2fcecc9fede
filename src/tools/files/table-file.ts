// A table as a CSV or JSON file, alone or after the rows that the file already has.
import { isDeepStrictEqual } from 'node:util';
import Papa from 'papaparse';
import { z } from 'zod';
import { counted } from '../../base/counted.ts';
import { decodeText } from '../../base/decode-text.ts';
import { WheelhouseError } from '../../base/errors.ts';
import { asSpreadsheetText, FORMULA } from '../../base/spreadsheet-text.ts';
import { shorten } from '../../base/text.ts';
import { fence } from '../../base/untrusted.ts';
import type { TableData } from '../../protocol/commands/view.ts';

export type TableFormat = 'csv' | 'json';

export interface TableFile {
  text: string;
  /** All its rows below the header. */
  rows: number;
  /** The new rows are the same as those that the file ended with. */
  repeats: boolean;
  /** How many of the new cells got an apostrophe. */
  escaped: number;
}

export const tableFormatOf = (filename = '') =>
  /\.(csv|json)$/i.exec(filename.trim())?.[1]?.toLowerCase() as TableFormat | undefined;

const BOM = '\ufeff';
const recordsSchema = z.array(z.record(z.string(), z.unknown()));

function cannotAppend(reason: string, details?: Record<string, unknown>): WheelhouseError {
  return new WheelhouseError('failed_precondition', `Nothing was added: ${reason}.`, {
    next: 'Save to another name, or leave append out to replace the file.',
    details,
  });
}

function otherColumns(inFile: string[], inTable: string[]): WheelhouseError {
  const list = (titles: string[]) => shorten(titles.join(' | '), 500);
  return cannotAppend("the table's columns are not those of the file", {
    dom_snapshot: fence(`File: ${list(inFile)}\nTable: ${list(inTable)}`),
  });
}

const endsWith = (all: unknown[], last: unknown[]) =>
  last.length > 0 && isDeepStrictEqual(all.slice(-last.length), last);

/** Rows as they were typed stay as they are, and the new ones take the file's delimiter. */
function toCsv({ header, rows }: TableData, earlier: string): TableFile {
  const titles = header?.map(asSpreadsheetText);
  const cells = rows.map((row) => row.map(asSpreadsheetText));
  const escaped = [header ?? [], ...rows].flat().filter((cell) => FORMULA.test(cell)).length;
  // A blank line would be no row at all.
  const quotes = (titles ?? cells[0])?.length === 1 && ((cell: string) => cell === '');
  const write = (lines: string[][], delimiter = ',') =>
    lines.length > 0 ? `${Papa.unparse(lines, { delimiter, quotes })}\r\n` : '';
  if (!earlier) return { text: write(titles ? [titles, ...cells] : cells), rows: rows.length, repeats: false, escaped };

  const fits = (first: string[] = []) =>
    titles
      ? isDeepStrictEqual(
          first.map((title) => title.trim()),
          titles,
        )
      : first.length === (cells[0] ?? first).length;
  const firstRow = (delimiter: string) => Papa.parse<string[]>(earlier, { delimiter, preview: 1 }).data[0];
  const delimiter = [',', ';', '\t'].find((each) => fits(firstRow(each)));
  if (!delimiter) throw otherColumns(firstRow(',') ?? [], titles ?? cells[0] ?? []);
  const body = earlier.replace(/\n+$/, '');
  const { data, errors } = Papa.parse<string[]>(body, { delimiter, newline: '\n' });
  if (errors[0]) throw cannotAppend(`row ${(errors[0].row ?? 0) + 1} of the file has a quote that is not closed`);
  return {
    text: write(data, delimiter) + write(cells, delimiter),
    rows: data.length - (titles ? 1 : 0) + rows.length,
    repeats: endsWith(data, cells),
    escaped,
  };
}

/** A key for each column, although titles may be blank or the same. */
function keysOf({ header, rows }: TableData): string[] {
  const keys = new Set<string>();
  for (const [column, title] of (header ?? rows[0]?.map(() => '') ?? []).entries()) {
    const stem = title || `Column ${column + 1}`;
    let key = stem;
    for (let number = 2; keys.has(key); number++) key = `${stem} ${number}`;
    keys.add(key);
  }
  return [...keys];
}

function parseRecords(text: string) {
  try {
    return recordsSchema.parse(JSON.parse(text));
  } catch {
    throw cannotAppend('the file is not a JSON array of objects');
  }
}

function toJson(table: TableData, earlier: string): TableFile {
  const keys = keysOf(table);
  const added = table.rows.map((row) => Object.fromEntries(keys.map((key, column) => [key, row[column] ?? ''])));
  const before = earlier ? parseRecords(earlier) : [];
  const known = before[0] ? Object.keys(before[0]) : keys;
  if (!isDeepStrictEqual(known.toSorted(), keys.toSorted())) throw otherColumns(known, keys);
  // The earlier records keep their spelling, so that no long number is rounded.
  const start = before.length > 0 ? earlier.trimEnd().slice(0, -1).trimEnd() : '[';
  const lines = added.map((record, index) => `${index + before.length > 0 ? ',' : ''}\n${JSON.stringify(record)}`);
  return {
    text: `${start}${lines.join('')}\n]\n`,
    rows: before.length + added.length,
    repeats: endsWith(before, added),
    escaped: 0,
  };
}

/** `earlier` is the file to add to. One that has a byte-order mark keeps one, because spreadsheets go by it. */
export function toTableFile(format: TableFormat, table: TableData, earlier: Uint8Array = new Uint8Array()): TableFile {
  const text = decodeText(earlier);
  if (text === undefined) throw cannotAppend('the file is not UTF-8 text');
  const start = text.trim() ? text : '';
  if (format === 'json') return toJson(table, start);
  const file = toCsv(table, start);
  const hasMark = /^(efbbbf|fffe|feff)/.test(Buffer.from(earlier.subarray(0, 3)).toString('hex'));
  return hasMark ? { ...file, text: BOM + file.text } : file;
}

export function describeTableFile({ header, rows }: TableData, file: TableFile): string[] {
  const size = `${counted(rows.length, 'row')} of ${counted((header ?? rows[0] ?? []).length, 'column')}`;
  return [
    file.rows > rows.length
      ? `Added ${size}; the file now has ${file.rows}.`
      : `${size}${header ? `:\n${fence(shorten(header.join(' | '), 300))}` : ', with no header.'}`,
    ...(file.repeats ? ['They are the same as the rows that the file ended with. Has the next page loaded?'] : []),
    ...(file.escaped > 0
      ? [`An apostrophe keeps ${counted(file.escaped, 'cell')} from running as a formula in a spreadsheet.`]
      : []),
  ];
}
