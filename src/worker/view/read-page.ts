// What browser_read gives: a page or a part of it as Markdown, or one table as data.
import { counted } from '../../base/counted.ts';
import { WheelhouseError } from '../../base/errors.ts';
import { shorten } from '../../base/text.ts';
import { fence } from '../../base/untrusted.ts';
import type { TableData } from '../../protocol/commands/view.ts';
import type { Capture, SeenNode } from './capture.ts';
import { ask, orStale, type PageDocument, type PageElement } from './documents.ts';
import { completeEditors, type EditorReading } from './editors.ts';
import { toMarkdown } from './markdown.ts';
import type { PageView } from './page-view.ts';
import { toTableData } from './table-data.ts';
import { holdsTable, isHeaderRow, isTable, missingFrom, rowCountOf, rowsOf, tablesIn } from './tables.ts';
import { scrollThroughGrid } from './virtual-grid.ts';
import { SPARSE_NOTE, scrollThrough, type Timing } from './virtual-list.ts';

export interface ReadingOptions extends Timing, EditorReading {
  view: PageView;
  root?: PageElement;
  scroll: boolean;
}

export interface Reading {
  markdown: string;
  note?: string;
  /** Absent for a PDF, which the hub reads. */
  document?: PageDocument;
}

const OUT_OF_TIME = 'Time ran out before the end of the list. Read it again to go on from here.';
const MAX_LISTED = 10;

const sparseIn = (nodes: SeenNode[]): SeenNode[] =>
  nodes.flatMap((node) => (node.sparse ? [node] : sparseIn(node.children ?? [])));

/** A table that holds tables is there for layout. */
const dataTablesIn = (nodes: SeenNode[]) =>
  tablesIn(nodes).filter((table) => !holdsTable(table) && rowsOf(table).length > 0);

const isOnlyHeader = (table: SeenNode) => rowsOf(table).every(isHeaderRow);

const captureWhole = (view: PageView, root?: PageElement) => view.capture({ root, extent: 'whole', prose: true });

/** The table that an element is a part of, such as its scroller. */
async function captureTableAround(view: PageView, { document, id }: PageElement): Promise<SeenNode | undefined> {
  const tableId = await orStale(ask(document, 'tableAround', id));
  return tableId === undefined ? undefined : (await captureWhole(view, { document, id: tableId })).nodes.find(isTable);
}

/** Tells of the tables and lists among the nodes that hold more than they draw. */
export function noteOnUndrawn(
  view: PageView,
  { nodes, sparse }: Pick<Capture, 'nodes' | 'sparse'>,
): string | undefined {
  const how = (node: SeenNode) => `For all: browser_read target=${view.refs.of(node)} scroll=true.`;
  const partial = tablesIn(nodes).filter(missingFrom).slice(0, MAX_LISTED);
  if (partial.length > 0)
    return partial.map((table) => `A table here lacks ${missingFrom(table)}. ${how(table)}`).join('\n');
  const [list] = sparseIn(nodes);
  return sparse ? SPARSE_NOTE : list && `A list here draws only its rows in view. ${how(list)}`;
}

/** For a table that has all its columns and an unbroken run of its rows. */
function describePage(table: SeenNode): string | undefined {
  const all = rowsOf(table);
  const body = all.filter((row) => !isHeaderRow(row));
  const [first = 0, last = 0] = [body[0]?.index, body.at(-1)?.index];
  if (!first || last - first + 1 !== body.length || missingFrom({ ...table, count: undefined })) return undefined;
  const headers = all.filter((row) => isHeaderRow(row) && row.index).length;
  return `These are rows ${first - headers} to ${last - headers} of ${rowCountOf(table)}.`;
}

async function readWholeTable(options: ReadingOptions, start: SeenNode) {
  const { table, complete } = await scrollThroughGrid(options.view, start, options);
  const missing = missingFrom(table);
  const stillMissing =
    missing && `${describePage(table) ?? `This lacks ${missing}.`} The rest may be on other pages, folded or hidden.`;
  return { table, note: complete ? stillMissing : OUT_OF_TIME };
}

async function readByScrolling(
  options: ReadingOptions,
  { nodes, top, sparse }: Capture,
  pageUrl: string,
): Promise<Reading> {
  const { view, root } = options;
  const tables = dataTablesIn(nodes);
  const [list] = sparseIn(nodes);
  // A list that holds nothing but one table is read as that table.
  const isAllOf = (holder: SeenNode[]) => holder.length === 1 && tables.find((table) => table === holder[0]);
  const start =
    tables.find(missingFrom) ||
    isAllOf(nodes) ||
    isAllOf((root ? nodes[0] : list)?.children ?? []) ||
    (root &&
      tables.length === 0 &&
      nodes.some((node) => rowsOf(node).length > 0) &&
      (await captureTableAround(view, root)));
  if (start) {
    const { table, note } = await readWholeTable(options, start);
    return { markdown: toMarkdown([table], pageUrl), note, document: table.document };
  }
  const scrolled = root ?? (sparse || !list ? { document: top } : list);
  const { text, complete } = await scrollThrough(view, scrolled, options);
  return { markdown: text, note: complete ? undefined : OUT_OF_TIME, document: scrolled.document };
}

export async function readMarkdown(options: ReadingOptions, pageUrl: string): Promise<Reading> {
  const captured = await captureWhole(options.view, options.root);
  if (captured.contentType === 'application/pdf') return { markdown: '' };
  const hasEditor = await completeEditors(captured.nodes, options);
  // An editor that draws only some of its lines makes the page look sparse, and has now been read.
  const note = noteOnUndrawn(options.view, { ...captured, sparse: captured.sparse && !hasEditor });
  if (options.scroll && (note || !hasEditor)) return readByScrolling(options, captured, pageUrl);
  return { markdown: toMarkdown(captured.nodes, pageUrl), note, document: captured.top };
}

function severalTables(view: PageView, tables: SeenNode[]): WheelhouseError {
  const lines = tables.slice(0, MAX_LISTED).map((table) => {
    const { header, rows } = toTableData(table);
    const start = shorten((header ?? rows[0] ?? []).join(' | ').replace(/\s+/g, ' '), 100);
    return `${view.refs.of(table)}, ${counted(rowCountOf(table), 'row')}: ${start}`;
  });
  return new WheelhouseError('invalid_argument', `There are ${tables.length} tables here, and a file holds one.`, {
    next: 'Pass the ref of one as target.',
    details: { dom_snapshot: fence(lines.join('\n')) },
  });
}

async function chooseTable({ view, root }: ReadingOptions, nodes: SeenNode[]): Promise<SeenNode> {
  const target = root && nodes.find((node) => isTable(node) && node.id === root.id);
  const all = target ? [target] : dataTablesIn(nodes);
  const filled = all.filter((table) => !isOnlyHeader(table));
  const tables = filled.length > 0 ? filled : all;
  if (tables.length > 1) throw severalTables(view, tables);
  const table = tables[0] ?? (root && (await captureTableAround(view, root)));
  if (table) return table;
  throw new WheelhouseError('failed_precondition', `There is no table ${root ? 'in that target' : 'on this page'}.`, {
    next: 'A name that ends in .csv or .json saves a table. To save the text as Markdown, end it in .md.',
  });
}

/** To keep a header in place, pages often give it a table of its own, just before the body's. */
async function withDetachedHeader(
  { view, root }: ReadingOptions,
  table: SeenNode,
  nodes: SeenNode[],
): Promise<TableData> {
  const data = toTableData(table);
  if (data.header) return data;
  const tables = dataTablesIn(root ? (await captureWhole(view)).nodes : nodes);
  const before = tables[tables.findIndex(({ id, document }) => id === table.id && document === table.document) - 1];
  const header = before && isOnlyHeader(before) ? toTableData(before).header : undefined;
  const width = data.rows[0]?.length ?? 0;
  // It may end in a blank cell above the scrollbar.
  const fits = header && header.length >= width && header.slice(width).every((title) => !title);
  return fits ? { ...data, header: header.slice(0, width) } : data;
}

/** With `isAppended`, a table that scrolling would complete is refused: a second try would add the same rows again. */
export async function readTableData(
  options: ReadingOptions,
  isAppended: boolean,
): Promise<{ data: TableData; note?: string }> {
  const captured = await captureWhole(options.view, options.root);
  const start = await chooseTable(options, captured.nodes);
  if (options.scroll) {
    const { table, note } = await readWholeTable(options, start);
    return { data: await withDetachedHeader(options, table, captured.nodes), note };
  }
  const isInSparseList = sparseIn(captured.nodes).some((list) => tablesIn([list]).includes(start));
  const sparse =
    captured.sparse || isInSparseList || (await orStale(ask(start.document, 'isInSparseScroller', start.id)));
  const missing = missingFrom({ ...start, sparse: sparse || undefined });
  const isPaged = !sparse && sparseIn([start]).length === 0 && !missingFrom({ ...start, count: undefined });
  if (missing && isAppended && !isPaged) {
    throw new WheelhouseError('failed_precondition', `The table lacks ${missing}, so nothing was added.`, {
      next: 'Pass scroll=true to read all of it.',
    });
  }
  const rest = isPaged
    ? 'They may be on other pages of the table; scroll=true gets any that scrolling draws.'
    : 'For all, pass scroll=true.';
  return {
    data: await withDetachedHeader(options, start, captured.nodes),
    note: missing && `This lacks ${missing}. ${rest}`,
  };
}
