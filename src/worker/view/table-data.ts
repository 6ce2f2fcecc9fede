// A table as plain text in rows and columns.
import type { TableData } from '../../protocol/commands/view.ts';
import type { SeenNode } from './capture.ts';
import { createLayout, isHeaderRow, rowsOf, type Slot } from './tables.ts';

const TOGGLES = /^(checkbox|radio|switch)$/;

function wordsOf(node: SeenNode): string {
  if (node.role === 'text') return node.name ?? '';
  if (!node.children) return node.value ?? '';
  return node.children.map((child) => (child.inline ? '' : '\n') + wordsOf(child)).join('');
}

/** For a cell with no words: the state of its checkbox, or the name of its picture or button. */
function meaningOf(node: SeenNode): string {
  if (TOGGLES.test(node.role)) return String(node.states?.includes('checked') ?? false);
  return node.children?.map(meaningOf).filter(Boolean).join(' ') || node.name?.trim() || '';
}

export function textOfCell(cell: SeenNode): string {
  if (cell.preformatted) return cell.preformatted;
  const lines = wordsOf(cell)
    .split('\n')
    .map((line) => line.replace(/ {2,}/g, ' ').trim());
  return lines.filter(Boolean).join('\n') || meaningOf(cell);
}

const holdsToggle = (node: SeenNode): boolean => TOGGLES.test(node.role) || (node.children?.some(holdsToggle) ?? false);

/** The titles of one column, from the top row of the header down: `2031 / Sales`. */
function titleOf(slots: (Slot | undefined)[]): string {
  const cells = [...new Set(slots.flatMap((slot) => slot?.cell ?? []))];
  // Filters and "select all" are no part of a title, and change from page to page.
  const withoutFields = (node: SeenNode): SeenNode => ({
    ...node,
    value: undefined,
    children: node.children?.map(withoutFields),
  });
  const titles = cells.map((cell) => wordsOf(withoutFields(cell)).replace(/\s+/g, ' ').trim()).filter(Boolean);
  const named = cells.find((cell) => cell.role === 'columnheader' && !holdsToggle(cell));
  return titles.join(' / ') || (named ? meaningOf(named) : '');
}

const levelOf = (row: SeenNode) => row.states?.find((state) => state.startsWith('level='))?.slice('level='.length);

/** A cell that spans rows is repeated in each, so that every row stands alone. A tree's rows get a column for their level. */
export function toTableData(table: SeenNode): TableData {
  const all = rowsOf(table);
  const layOut = createLayout(all);
  const laidOut = all.map((row) => ({ row, slots: layOut(row) }));
  const width = laidOut.reduce((widest, { slots }) => Math.max(widest, slots.length), 0);
  const across = <T>(make: (column: number) => T) => Array.from({ length: width }, (_, column) => make(column));
  const firstOfBody = all.findIndex((row) => !isHeaderRow(row));
  const head = firstOfBody < 0 ? laidOut : laidOut.slice(0, firstOfBody);
  // A row of one cell across the whole table is its title.
  const titled = head.filter(({ row }, place) => place === head.length - 1 || row.children?.length !== 1);
  const header = head.length > 0 ? across((column) => titleOf(titled.map(({ slots }) => slots[column]))) : undefined;

  const hasLevels = all.some(levelOf);
  const rows = laidOut.slice(head.length).flatMap(({ row, slots }) => {
    const cells = across((column) => {
      const { cell, covered } = slots[column] ?? {};
      return cell && covered !== 'across' ? textOfCell(cell) : '';
    });
    const repeatsHeader = isHeaderRow(row) && cells.every((text, column) => text === header?.[column]);
    return repeatsHeader ? [] : [hasLevels ? [...cells, levelOf(row) ?? ''] : cells];
  });
  return { header: header && hasLevels ? [...header, 'Level'] : header, rows };
}
