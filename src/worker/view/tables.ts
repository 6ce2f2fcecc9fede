import type { SeenNode } from './capture.ts';

export const isTable = (node: SeenNode) => node.role === 'table' || node.role === 'grid' || node.role === 'treegrid';

export const isHeaderRow = (row: SeenNode) =>
  row.inHeader ?? row.children?.some((cell) => cell.role === 'columnheader') ?? false;

export const holdsTable = (node: SeenNode): boolean =>
  node.children?.some((child) => isTable(child) || holdsTable(child)) ?? false;

/** A table's rows and whatever else it holds, also where its body scrolls by itself. */
export const partsOf = (table: SeenNode): SeenNode[] =>
  (table.children ?? []).flatMap((child) => (/^(scrollable|rowgroup)$/.test(child.role) ? partsOf(child) : [child]));

export const rowsOf = (table: SeenNode) => partsOf(table).filter((part) => part.role === 'row');

/** Every table among the nodes, and those inside them. */
export const tablesIn = (nodes: SeenNode[]): SeenNode[] =>
  nodes.flatMap((node) => [...(isTable(node) ? [node] : []), ...tablesIn(node.children ?? [])]);

const MAX_SPAN = 200;

const widthOf = (cell: SeenNode) => Math.min(cell.span?.[0] ?? 1, MAX_SPAN);

/** The `aria-colindex` of each column that has a cell in one of the rows, in order. */
function columnsOf(rows: SeenNode[]): number[] {
  const columns = new Set<number>();
  for (const { role, children = [] } of rows) {
    for (const { index } of role === 'row' ? children : []) if (index) columns.add(index);
  }
  return [...columns].sort((one, other) => one - other);
}

/** A place in a row. It is `covered` by its cell if that begins in an earlier column or row. */
export interface Slot {
  cell?: SeenNode;
  covered?: 'across' | 'down';
}

/** Lays out these rows of one table, which must be asked for in turn, so that their columns are in line. */
export function createLayout(rows: SeenNode[]) {
  const columns = columnsOf(rows);
  const places = new Map(columns.map((index, place) => [index, place]));
  const spanning: { cell: SeenNode; rowsLeft: number }[] = [];
  return (row: SeenNode): Slot[] => {
    const slots: Slot[] = [];
    const skipCovered = () => {
      for (let above = spanning[slots.length]; above?.rowsLeft; above = spanning[slots.length]) {
        slots.push({ cell: above.cell, covered: 'down' });
      }
    };
    for (const cell of row.children ?? []) {
      skipCovered();
      const { index = 0 } = cell;
      while (slots.length < (places.get(index) ?? 0)) slots.push({});
      const spansDrawn = () => columns.filter((other) => other >= index && other < index + widthOf(cell)).length;
      const width = index && cell.span ? spansDrawn() : widthOf(cell);
      for (let column = 0; column < width; column++) {
        spanning[slots.length] = { cell, rowsLeft: cell.span?.[1] ?? 1 };
        slots.push(column === 0 ? { cell } : { cell, covered: 'across' });
      }
    }
    skipCovered();
    for (const above of spanning) if (above?.rowsLeft) above.rowsLeft--;
    return slots;
  };
}

/** For showing a row: a place that a span covers is empty. */
export const cellsShown = (slots: Slot[]) => slots.map(({ cell, covered }) => (covered ? undefined : cell));

/** How many rows a table has below its header, drawn or not. */
export function rowCountOf(table: SeenNode): number {
  const parts = partsOf(table);
  const headers = parts.filter((part) => part.role === 'row' && isHeaderRow(part)).length;
  const drawn = parts.reduce((sum, { role, count = 0 }) => sum + (role === 'gap' ? count : Number(role === 'row')), 0);
  // `aria-rowcount` should count the header, but many grids leave it out.
  const countsHeader = parts.some((part) => part.role === 'row' && isHeaderRow(part) && part.index) || !table.count;
  return Math.max(drawn - headers, (table.count ?? 0) - (countsHeader ? headers : 0));
}

/** How many columns are drawn, and how many the table says that it has. Nothing unless some are missing. */
export function missingColumnsOf(table: SeenNode): { drawn: number; all: number } | undefined {
  if (!table.columns) return undefined;
  const rows = rowsOf(table);
  const widths = rows.map(({ children = [] }) => children.reduce((sum, cell) => sum + widthOf(cell), 0));
  const drawn = widths.reduce((widest, width) => Math.max(widest, width), columnsOf(rows).length);
  return drawn > 0 && drawn < table.columns ? { drawn, all: table.columns } : undefined;
}

const isSparse = (node: SeenNode): boolean => node.sparse ?? node.children?.some(isSparse) ?? false;

/** What the table has beyond the rows and columns that it holds here, such as `15 of its 20 columns`. */
export function missingFrom(table: SeenNode): string | undefined {
  const all = rowCountOf(table);
  const rows = all - rowCountOf({ ...table, count: undefined });
  const columns = missingColumnsOf(table);
  const missing = [
    rows > 0 ? `${rows} of its ${all} rows` : !table.count && isSparse(table) && 'the rows that are out of view',
    columns && `${columns.all - columns.drawn} of its ${columns.all} columns`,
    table.sparseAcross && 'the columns that are out of view',
  ];
  return missing.filter(Boolean).join(' and ') || undefined;
}
