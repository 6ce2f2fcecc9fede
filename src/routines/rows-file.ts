// A CSV or JSON file of rows, as people save it. Cells stay text: no date or number is reinterpreted.
import { type Node, type ParseError, parseTree } from 'jsonc-parser';
import Papa from 'papaparse';
import { WheelhouseError } from '../base/errors.ts';
import { shorten } from '../base/text.ts';
import { MAX_ROWS } from '../protocol/routine.ts';
import { foldName } from './check-routine.ts';
import type { Values } from './values.ts';

export const MAX_ROWS_BYTES = 16 * 1024 ** 2;

const DELIMITERS = [',', ';', '\t', '|'];
/** A title, a date and a note may stand above the header. */
const MAX_ROWS_ABOVE_HEADER = 20;
const MAX_FAULTS = 5;

export interface FileRow {
  /** Where a person finds it, such as `row 7`. */
  place: string;
  values: Values;
}

interface Columns {
  /** The parameters that the file must give. */
  needed: readonly string[];
  /** Those that are given for all rows, and so must not be in it. */
  shared: readonly string[];
}

export function badRows(faults: string[], next = 'Put the file right, and run it again.'): WheelhouseError {
  const more = faults.length > MAX_FAULTS ? `; and ${faults.length - MAX_FAULTS} more` : '';
  return new WheelhouseError('invalid_argument', `No row was run: ${faults.slice(0, MAX_FAULTS).join('; ')}${more}.`, {
    next,
  });
}

const tooMany = () =>
  new WheelhouseError('resource_exhausted', `No row was run: a run takes at most ${MAX_ROWS} rows.`, {
    next: 'Split the file.',
    details: { limit: 'rows', max: MAX_ROWS },
  });

const listed = (titles: string[]) => shorten(titles.map((title) => JSON.stringify(title.trim())).join(', '), 300);

/** The column of each parameter. */
function matchHeader(titles: string[], { needed, shared }: Columns, where: string): [param: string, column: number][] {
  const folded = titles.map(foldName);
  const columnsOf = (param: string) => folded.flatMap((title, column) => (title === foldName(param) ? column : []));
  const missing = needed.filter((param) => columnsOf(param).length === 0);
  if (missing.length > 0) {
    throw badRows(
      [`${where} has nothing named ${missing.join(', ')}. It has ${listed(titles.filter(Boolean))}`],
      'Name a column after each parameter, or give its value for all rows in `params`.',
    );
  }
  const twice = needed.filter((param) => columnsOf(param).length > 1);
  if (twice.length > 0) throw badRows([`${where} has ${twice.join(', ')} twice`]);
  const both = shared.filter((param) => columnsOf(param).length > 0);
  if (both.length > 0) throw badRows([`${both.join(', ')} is both in the file and in \`params\``], 'Leave one out.');
  return needed.map((param) => [param, columnsOf(param)[0] ?? 0]);
}

/** The delimiter and the row with which most parameters are found; of equals, the first with most columns. */
function findHeader(text: string, { needed }: Columns) {
  const names = needed.map(foldName);
  const [, declared] = /^"?sep=(.)"?\n/i.exec(text) ?? [];
  const candidates = (declared ? [declared] : DELIMITERS).flatMap((delimiter) =>
    Papa.parse<string[]>(text, { delimiter, newline: '\n', preview: MAX_ROWS_ABOVE_HEADER + 1 }).data.map(
      (titles, index) => {
        const folded = titles.map(foldName);
        const found = names.filter((name) => folded.includes(name)).length;
        return { delimiter, index, titles, found, width: folded.filter(Boolean).length };
      },
    ),
  );
  // A data row may have more cells than the header, so width counts only where nothing else tells.
  const [best] = candidates.sort(
    (one, other) => other.found - one.found || (one.found > 0 && one.index - other.index) || other.width - one.width,
  );
  return best;
}

/** Drops the spaces that a person types before a quoted cell, which would make its quotes part of the text. */
function withoutPadding(text: string, delimiter: string): string {
  const mark = `[${delimiter.replace(/[\\\]^]/, '\\$&')}\\n]`;
  return text.replace(new RegExp(`(?<=^|${mark}) *("[^"]*"(?:"[^"]*")*)`, 'g'), '$1');
}

const TOTAL = /^(grand |sub-?)?(totals?|totale|totaal|sum|summe|somme|suma|gesamt|итого|合計|合计):?$/i;

/** A spreadsheet's row of units or of totals would be sent to the site like any other. */
function oddRows(lines: { place: string; cells: string[] }[]): string[] {
  const [first, ...others] = lines;
  const last = others.at(-1);
  if (!first || !last) return [];
  const isUnit = (cell: string, column: number) =>
    /^\D{1,10}$/.test(cell) && others.every(({ cells }) => /^-?\d/.test(cells[column] ?? ''));
  return [
    ...(!first.cells[0] && first.cells.some(isUnit) ? [`${first.place} seems to give units: remove it`] : []),
    ...(TOTAL.test(last.cells.find(Boolean) ?? '')
      ? [`${last.place} seems to be a total: remove it, or move it up if it is data`]
      : []),
  ];
}

function csvRows(text: string, columns: Columns): FileRow[] {
  const header = findHeader(text, columns);
  if (!header) return [];
  const { delimiter, index: headerIndex, titles } = header;
  const matched = matchHeader(titles, columns, 'the header');
  const width = titles.findLastIndex((title) => title.trim()) + 1;
  const lines: { place: string; cells: string[] }[] = [];
  const faults: string[] = [];
  let index = -1;
  Papa.parse<string[]>(withoutPadding(text, delimiter), {
    delimiter,
    newline: '\n',
    step({ data, errors }) {
      const place = `row ${++index + 1} of the file`;
      const cells = data.map((cell) => cell.trim());
      if (errors.length > 0) throw badRows([`${place} has a quote that is not closed`]);
      const repeatsHeader = width > 1 && titles.every((title, column) => title.trim() === cells[column]);
      if (index <= headerIndex || repeatsHeader || !cells.some(Boolean)) return;
      if (lines.length + faults.length >= MAX_ROWS) throw tooMany();
      if (cells.slice(width).some(Boolean)) {
        faults.push(
          `${place} has more cells than the header: put a cell that holds ${JSON.stringify(delimiter)} in quotes`,
        );
      } else if (cells.length < width) faults.push(`${place} has ${cells.length} of the header's ${width} cells`);
      else lines.push({ place, cells });
    },
  });
  faults.push(...oddRows(lines));
  if (faults.length > 0) throw badRows(faults);
  return lines.map(({ place, cells }) => ({
    place,
    values: Object.fromEntries(matched.map(([param, column]) => [param, cells[column] ?? ''])),
  }));
}

function parseJson(text: string): Node | undefined {
  const errors: ParseError[] = [];
  try {
    const tree = parseTree(text, errors, { allowTrailingComma: true });
    if (!errors[0]) return tree;
  } catch {
    throw badRows(['the JSON is nested too deeply']);
  }
  throw badRows([`the file is not valid JSON at line ${text.slice(0, errors[0].offset).split('\n').length}`]);
}

/** The records of an array, of an object that wraps one array, or of one object alone. */
function recordsIn(root: Node | undefined): Node[] {
  if (root?.type !== 'object') return root?.children ?? [];
  const lists = (root.children ?? []).flatMap(({ children: [, value] = [] }) =>
    value?.type === 'array' && value.children?.[0]?.type === 'object' ? [value] : [],
  );
  return lists.length === 1 ? (lists[0]?.children ?? []) : [root];
}

function jsonRows(written: string, columns: Columns): FileRow[] {
  const isJsonLines = /^\s*\{.*\}\s*\n\s*\{/.test(written);
  const text = isJsonLines ? `[${written.trim().replace(/\}\s*\n(?=\s*\{)/g, '},\n')}]` : written;
  const records = recordsIn(parseJson(text));
  if (records.length > MAX_ROWS) throw tooMany();
  return records.map((record, index) => {
    const place = `record ${index + 1}`;
    if (record.type !== 'object') throw badRows([`${place} is not an object`], 'Give an array of objects.');
    const pairs = (record.children ?? []).map(({ children = [] }) => children);
    const titles = pairs.map(([key]) => String(key?.value));
    const values = matchHeader(titles, columns, place).map(([param, column]) => {
      const node = pairs[column]?.[1];
      if (!node || node.children) throw badRows([`${param} in ${place} is a list or an object, and must be text`]);
      // A number keeps its spelling, so that 1.10 and a long id are typed as they were written.
      const cell = node.type === 'number' ? text.slice(node.offset, node.offset + node.length) : (node.value ?? '');
      return [param, String(cell)];
    });
    return { place, values: Object.fromEntries(values) };
  });
}

export const isJsonName = (name: string) => /\.(json|jsonl|ndjson)$/i.test(name);

/** Throws unless every row has a value for each parameter. `text` has `\n` for its line ends. */
export function readRows(name: string, text: string, columns: Columns): FileRow[] {
  const isJson = isJsonName(name) || (!/\.[ct]sv$/i.test(name) && /^\s*[[{]/.test(text));
  const rows = text.trim() ? (isJson ? jsonRows : csvRows)(text, columns) : [];
  if (rows.length === 0) throw badRows(['the file has no rows']);
  return rows;
}
