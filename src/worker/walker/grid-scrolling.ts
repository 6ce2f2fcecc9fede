// Moves a grid that draws only what is in view, one screenful of rows or columns at a time.
import { isEmpty } from './geometry.ts';
import { idOf } from './identity.ts';
import { roleOf, TABLE_ROLES } from './roles.ts';
import { nextFrame, pageScroller, resumePoint } from './scrollers.ts';
import { allRoots, closest, contains, parentOf } from './tree.ts';

const CELLS = 'td, [role=gridcell], [role=cell]';
/** Steps overlap, so that nothing falls between two. Pinned columns cover a part of the view, so those across are shorter. */
const STEP = { down: 0.85, across: 0.6 };
/** In pixels. A wider space between cells is room for rows that are not drawn. */
const MAX_ROW_GAP = 16;
const DRAWING_MS = 1500;
const MORE_ROWS_MS = 1000;

const cellsOf = (grid: Element) => allRoots(grid).flatMap((root) => [...root.querySelectorAll(CELLS)]);

const rangeOf = (box: Element, down: boolean) =>
  down ? box.scrollHeight - box.clientHeight : box.scrollWidth - box.clientWidth;

function scrollerAround(cells: Element[], down: boolean): Element | undefined {
  const scrolls = (overflow: RegExp) => (box: Element) =>
    box !== document.body &&
    box !== document.documentElement &&
    rangeOf(box, down) > 2 &&
    overflow.test(getComputedStyle(box)[down ? 'overflowY' : 'overflowX']);
  // The first and last cells may be pinned outside the scroller.
  const starts = [0.5, 0.75, 0.25, 0.99].map((share) => cells[Math.floor(cells.length * share)]);
  const around = (overflow: RegExp) =>
    starts.map((cell) => cell && closest(parentOf(cell), scrolls(overflow))).find(Boolean);
  return around(/auto|scroll/) ?? around(/hidden/);
}

/** The table around an element, or the element if it is one. */
export function tableAround(element: Element): number | undefined {
  const table = closest(element, (outer) => TABLE_ROLES.has(roleOf(outer)));
  return table && idOf(table);
}

export interface GridScrollers {
  down?: number;
  across?: number;
}

export interface GridPosition {
  top: number;
  left: number;
}

/** The ids of what scrolls a grid, where they stand, and where a reading is to begin. */
export function scrollersOfGrid(grid: Element): GridScrollers & { position: GridPosition; resumeAt: number } {
  const cells = cellsOf(grid);
  const down = scrollerAround(cells, true) ?? pageScroller();
  const across = scrollerAround(cells, false);
  return {
    down: down && idOf(down),
    across: across && idOf(across),
    position: { top: down?.scrollTop ?? 0, left: Math.abs(across?.scrollLeft ?? 0) },
    resumeAt: down ? resumePoint(down) : 0,
  };
}

function viewOf(scroller: Element): { top: number; bottom: number } {
  return scroller === document.scrollingElement ? { top: 0, bottom: innerHeight } : scroller.getBoundingClientRect();
}

/** The boxes of the cells that have their words, from the top down. */
const filledCells = (grid: Element) =>
  cellsOf(grid)
    .filter((cell) => cell.textContent?.trim() && !cell.closest('[aria-busy=true]'))
    .map((cell) => cell.getBoundingClientRect())
    .filter((rect) => !isEmpty(rect))
    .sort((one, other) => one.top - other.top);

/** Whether rows fill the part of the grid that is in view. At its end, they may stop short. */
function showsRows(grid: Element, scroller: Element): boolean {
  const [view, own, cells] = [viewOf(scroller), grid.getBoundingClientRect(), filledCells(grid)];
  const [top, bottom] = [Math.max(view.top, own.top), Math.min(view.bottom, own.bottom)];
  const reaches = (from: number, to: number) =>
    cells.some((rect) => rect.bottom > top + (bottom - top) * from && rect.top < top + (bottom - top) * to);
  const isAtEnd =
    scroller.scrollTop >= rangeOf(scroller, true) - 1 || (own.bottom < view.bottom && !contains(grid, scroller));
  return bottom - top < MAX_ROW_GAP || (isAtEnd ? reaches(0, 1) : reaches(0, 0.5) && reaches(0.8, 1));
}

/** Grids draw some rows beyond the view, and a step may pass those too. Once past the grid, it goes to the end. */
function stepDown(grid: Element, scroller: Element): number {
  const view = viewOf(scroller);
  if (!contains(grid, scroller) && grid.getBoundingClientRect().bottom < view.bottom) {
    return rangeOf(scroller, true) - scroller.scrollTop;
  }
  let drawnTo = view.bottom;
  for (const { top, bottom } of filledCells(grid)) if (top < drawnTo + MAX_ROW_GAP) drawnTo = Math.max(drawnTo, bottom);
  return scroller.clientHeight * STEP.down + drawnTo - view.bottom;
}

/** Resolves once the grid has stopped changing and has rows in view. */
async function drawn(grid: Element, scroller: Element | undefined): Promise<void> {
  let quietFrames = 0;
  const observer = new MutationObserver(() => {
    quietFrames = 0;
  });
  observer.observe(grid, { subtree: true, childList: true, characterData: true });
  const end = performance.now() + DRAWING_MS;
  do await nextFrame();
  while ((++quietFrames < 2 || (scroller && !showsRows(grid, scroller))) && performance.now() < end);
  observer.disconnect();
}

/** Scrolls, waits for the drawing, and says where the next steps go. With `awaitsMore`, the end may load further rows. */
export async function moveGrid(
  grid: Element,
  { down, across }: { down?: Element; across?: Element },
  { top, left }: GridPosition,
  awaitsMore: boolean,
): Promise<Partial<GridPosition>> {
  const sign = across && getComputedStyle(across).direction === 'rtl' ? -1 : 1;
  down?.scrollTo({ top, behavior: 'instant' });
  across?.scrollTo({ left: left * sign, behavior: 'instant' });
  await drawn(grid, down);
  const goesOn = (box: Element, offset: number, asked: number, isDown: boolean) =>
    offset < rangeOf(box, isDown) - 1 && offset > asked - box[isDown ? 'clientHeight' : 'clientWidth'] * STEP.across;
  const offsetAcross = Math.abs(across?.scrollLeft ?? 0);
  const next: Partial<GridPosition> = {};
  if (across && goesOn(across, offsetAcross, left, false)) next.left = offsetAcross + across.clientWidth * STEP.across;
  if (!down) return next;
  const end = performance.now() + (awaitsMore && next.left === undefined ? MORE_ROWS_MS : 0);
  while (!goesOn(down, down.scrollTop, top, true) && performance.now() < end) await nextFrame();
  if (goesOn(down, down.scrollTop, top, true))
    next.top = Math.min(down.scrollTop + stepDown(grid, down), rangeOf(down, true));
  return next;
}
