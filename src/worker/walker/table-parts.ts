// Grids draw only some of their rows and columns, and may keep pinned columns apart. ARIA's indexes put them together.
import type { PageNode } from './model.ts';
import { CELL_ROLES, TABLE_ROLES } from './roles.ts';
import { textPieces } from './text.ts';

const CELLS = '[role=gridcell], [role=cell]';
/** A row whose cells fill less of it than this has left some undrawn. */
const FILLED = 0.7;

const positive = (text: string | null | undefined) => (Number(text) > 0 ? Number(text) : undefined);

function drawsOnlySomeColumns(table: Element): boolean {
  const row = table.querySelector(CELLS)?.closest<HTMLElement>('[role=row]');
  const width = Math.max(row?.offsetWidth ?? 0, row?.parentElement?.offsetWidth ?? 0);
  if (!row || width * FILLED < table.clientWidth) return false;
  const drawn = [...row.querySelectorAll<HTMLElement>(CELLS)].reduce((sum, cell) => sum + cell.offsetWidth, 0);
  return drawn < width * FILLED;
}

/** A row of filters has plain cells, and belongs to the header if it is grouped with it apart from the other rows. */
function isInHeaderGroup(row: Element): boolean {
  const group = row.parentElement;
  if (group?.localName === 'thead') return true;
  if (!group || !row.hasAttribute('role') || !row.previousElementSibling?.querySelector('[role=columnheader]'))
    return false;
  const rowsIn = (element: Element | null) => element?.querySelectorAll('[role=row]').length ?? 0;
  const isApart = rowsIn(group.closest('[role$=grid], [role=table]')) > rowsIn(group);
  return isApart && row.querySelector('input:not([type=checkbox]), select') !== null;
}

/** The text of a cell as it is written, where the page shows its spaces and blank lines. */
export function preformattedTextOf(cell: Element, children: PageNode[]): string | undefined {
  const text = cell.textContent ?? '';
  if (!/^\s|\s$|\s\s/.test(text) || !children.every((child) => child.role === 'text')) return undefined;
  const holder = textPieces(cell, 1)[0]?.parentElement;
  if (!holder || getComputedStyle(holder).whiteSpaceCollapse !== 'preserve' || holder.textContent !== text)
    return undefined;
  const squeezed = (words: string) => words.replace(/\s/g, '');
  // Otherwise a part of it is hidden.
  return squeezed(children.map((child) => child.name).join('')) === squeezed(text) ? text : undefined;
}

/** Adds what a table, a row or a cell says of its size and place. */
export function describeTablePart(element: Element, node: PageNode): void {
  if (CELL_ROLES.has(node.role)) {
    const native = element instanceof HTMLTableCellElement ? element : undefined;
    if (!element.hasAttributes()) return;
    const columns = positive(element.ariaColSpan) ?? native?.colSpan ?? 1;
    const rows = native?.rowSpan ?? 1;
    if (columns * rows > 1) node.span = [columns, rows];
    node.index = positive(element.ariaColIndex);
  } else if (node.role === 'row') {
    if (element.hasAttributes()) node.index = positive(element.ariaRowIndex ?? element.firstElementChild?.ariaRowIndex);
    if (isInHeaderGroup(element)) node.inHeader = true;
  } else if (TABLE_ROLES.has(node.role)) {
    node.count = positive(element.ariaRowCount);
    node.columns = positive(element.ariaColCount);
    if (!node.columns && element.hasAttribute('role') && drawsOnlySomeColumns(element)) node.sparseAcross = true;
  }
}

const holds = (node: PageNode, roles: (role: string) => boolean): boolean =>
  !TABLE_ROLES.has(node.role) && (node.children?.some((child) => roles(child.role) || holds(child, roles)) ?? false);

const isRow = (role: string) => role === 'row';
const isCell = (role: string) => CELL_ROLES.has(role);

/** Lifts the wanted nodes out of their wrappers. A wrapper that scrolls is still needed, and goes to `scrollers`. */
function unwrapped(nodes: PageNode[], wanted: (role: string) => boolean, scrollers: PageNode[]): PageNode[] {
  return nodes.flatMap((node) => {
    if (wanted(node.role) || !holds(node, wanted)) return node;
    if (node.states?.some((state) => state.startsWith('scrolled='))) scrollers.push({ ...node, children: undefined });
    return unwrapped(node.children ?? [], wanted, scrollers);
  });
}

/** What has no index stays behind the node before it. */
function inIndexOrder(nodes: PageNode[]): PageNode[] {
  let last = 0;
  const keyed = nodes.map((node) => {
    last = node.index ?? last;
    return { node, key: last };
  });
  return keyed.sort((one, other) => one.key - other.key).map(({ node }) => node);
}

/** The children of a table with one node for each row, in order, and each row's cells in order. */
export function assembleRows(children: PageNode[]): PageNode[] {
  const isPlain = (part: PageNode) =>
    !part.index && (part.children?.every((cell) => isCell(cell.role) && !cell.index) ?? true);
  if (children.every(isPlain)) return children;
  const scrollers: PageNode[] = [];
  const parts = unwrapped(children, isRow, scrollers);
  for (const row of parts) if (isRow(row.role) && row.children) row.children = unwrapped(row.children, isCell, []);
  if (!parts.some((part) => part.index ?? part.children?.[0]?.index)) return children;

  const rows = new Map<number, PageNode>();
  const joined = parts.filter((part) => {
    if (!isRow(part.role) || !part.index) return true;
    const first = rows.get(part.index);
    // Rows that only share a number, as those of two groups may, have cells in the same columns.
    const columns = new Set(first?.children?.map((cell) => cell.index));
    if (!first || part.children?.some((cell) => columns.has(cell.index))) return rows.set(part.index, part);
    first.children = [...(first.children ?? []), ...(part.children ?? [])];
    if (!part.away) first.away = undefined;
    return false;
  });
  for (const row of joined) if (isRow(row.role) && row.children) row.children = inIndexOrder(row.children);
  const isNumberedOnce = rows.size === joined.filter((part) => isRow(part.role) && part.index).length;
  // A grid may number the rows of its header and of its body apart.
  if (!isNumberedOnce) for (const row of joined) if (row.inHeader) row.index = undefined;
  const numbers = joined.flatMap((row) => row.index ?? []);
  if (new Set(numbers).size < numbers.length) for (const row of joined) row.index = undefined;
  return [...inIndexOrder(joined), ...scrollers];
}
