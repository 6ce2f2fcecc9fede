import type { SeenNode } from './capture.ts';

export const isTable = (node: SeenNode) => node.role === 'table' || node.role === 'grid' || node.role === 'treegrid';

export const isHeaderRow = (row: SeenNode) => row.children?.some((cell) => cell.role === 'columnheader') ?? false;

/** A table's rows, also where its body scrolls by itself. */
export const partsOf = (table: SeenNode): SeenNode[] =>
  (table.children ?? []).flatMap((child) => (/^(scrollable|rowgroup)$/.test(child.role) ? partsOf(child) : [child]));

const MAX_SPAN = 30;

/** Lays the rows of one table out in turn. A place that a spanning cell covers is empty, so columns stay in line. */
export function createGrid() {
  const coveredFor: number[] = [];
  return (row: SeenNode): (SeenNode | undefined)[] => {
    const places: (SeenNode | undefined)[] = [];
    for (const cell of row.children ?? []) {
      while (coveredFor[places.length]) places.push(undefined);
      const [columns, rows] = cell.span ?? [1, 1];
      for (let column = 0; column < Math.min(columns, MAX_SPAN); column++) {
        coveredFor[places.length] = rows;
        places.push(column === 0 ? cell : undefined);
      }
    }
    coveredFor.forEach((rows, column) => {
      coveredFor[column] = Math.max(0, rows - 1);
    });
    return places;
  };
}
