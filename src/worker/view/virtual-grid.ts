import type { SeenNode } from './capture.ts';
import { ask, orStale } from './documents.ts';
import type { PageView } from './page-view.ts';
import { textOfCell } from './table-data.ts';
import { isHeaderRow, isTable, missingColumnsOf, rowsOf } from './tables.ts';
import { addedItems, SPARE_MS, type Timing } from './virtual-list.ts';

const byIndex = (one: SeenNode, other: SeenNode) => (one.index ?? 0) - (other.index ?? 0);

/** A row that stayed blank has not loaded, and counts as missing. */
const isFilled = (row: SeenNode) => isHeaderRow(row) || textOfCell(row) !== '';

/** Merges two captures of one row. A cell that was still blank is replaced. */
function mergeRow(known: SeenNode | undefined, row: SeenNode): SeenNode {
  if (!known) return row;
  const all = [...(known.children ?? []), ...(row.children ?? [])];
  if (!all.every((cell) => cell.index)) return textOfCell(row) ? row : known;
  const cells = new Map<number | undefined, SeenNode>();
  for (const cell of all) if (!cells.has(cell.index) || textOfCell(cell)) cells.set(cell.index, cell);
  return { ...known, children: [...cells.values()].sort(byIndex) };
}

/** Gathers the rows of one screenful after another. Rows without a number are known by their words. */
function createRowCollector() {
  const numbered = new Map<number, SeenNode>();
  const headers: SeenNode[] = [];
  const others: SeenNode[] = [];
  let before: SeenNode[] = [];
  return {
    /** `sights` are of the same rows, from left to right. */
    add(sights: SeenNode[][]): void {
      const now: SeenNode[] = [];
      for (const rows of sights) {
        let [header, other] = [0, 0];
        for (const row of rows) {
          if (row.index) numbered.set(row.index, mergeRow(numbered.get(row.index), row));
          else if (other === 0 && isHeaderRow(row)) headers[header] = mergeRow(headers[header++], row);
          else if (textOfCell(row)) now[other] = mergeRow(now[other++], row);
        }
      }
      for (const row of addedItems(before, now, textOfCell)) others.push(row);
      before = now;
    },
    rows: () => [...headers, ...[...numbered.values()].filter(isFilled).sort(byIndex), ...others],
  };
}

/** Reads a table by scrolling through its rows and columns, and gives it whole. Unless time runs out, it is put back. */
export async function scrollThroughGrid(
  view: PageView,
  table: SeenNode,
  { signal, deadline }: Timing,
): Promise<{ table: SeenNode; complete: boolean }> {
  const { document, id } = table;
  const { position, resumeAt, ...found } = await orStale(ask(document, 'scrollersOfGrid', id));
  const hasAllColumns = !missingColumnsOf(table);
  const scrollers = hasAllColumns ? { down: found.down } : found;
  const collector = createRowCollector();
  let latest = table;
  let top: number | undefined = resumeAt;

  const moveTo = (to: typeof position, awaitsMore: boolean) =>
    orStale(ask(document, 'moveGrid', id, scrollers, to, awaitsMore));

  do {
    const sights: SeenNode[][] = [];
    let next: Partial<typeof position> = { left: 0 };
    while (next.left !== undefined) {
      signal.throwIfAborted();
      next = await moveTo({ top, left: next.left }, !latest.count);
      const { nodes } = await view.capture({ root: table, extent: 'whole', prose: true, withoutHandlers: true });
      latest = nodes.find(isTable) ?? latest;
      sights.push(rowsOf(latest));
    }
    collector.add(sights);
    top = next.top;
  } while (top !== undefined && Date.now() < deadline - SPARE_MS);

  if (top === undefined) await moveTo(position, false);
  else if (found.down) await ask(document, 'pauseScrolling', found.down);
  return { table: { ...latest, sparse: undefined, children: collector.rows() }, complete: top === undefined };
}
