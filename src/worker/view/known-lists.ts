// An agent goes from a list to one of its items and back, again and again. It need not read the list each time.
import { costOf, gapFor, isInteractive } from './budget.ts';
import { type Line, withoutRefs } from './lines.ts';

/** For each row that a seat was told, the row that followed it the last time. Both are without their refs. */
export type KnownLists = Map<string, string | undefined>;

const MAX_ROWS = 1000;
/** A smaller saving is not worth the search that it may cost. */
const LEAST_SAVED_TOKENS = 150;

/** Unbroken stretches of rows. */
function runsIn(lines: Line[], isIncluded: (line: Line) => boolean): Line[][] {
  const runs: Line[][] = [[]];
  for (const line of lines) {
    if (line.inRun && line.node.role !== 'gap' && isIncluded(line)) runs.at(-1)?.push(line);
    else if (runs.at(-1)?.length) runs.push([]);
  }
  return runs.filter((run) => run.length > 2);
}

export function rememberLists(lines: Line[], shown: Set<Line>, lists: KnownLists): void {
  const met = new Set<string>();
  for (const run of runsIn(lines, (line) => shown.has(line))) {
    const texts = run.map(withoutRefs);
    for (const [place, text] of texts.entries()) {
      lists.delete(text);
      // Of two rows that read alike, an agent could not tell which is meant.
      lists.set(text, met.has(text) ? undefined : texts[place + 1]);
      met.add(text);
    }
  }
  for (const oldest of lists.keys()) if (lists.size > MAX_ROWS) lists.delete(oldest);
}

/** A folded row has no refs, so each of its controls must be a link that `text=` finds without a further call. */
function reachableByText(lines: Line[]): (line: Line) => boolean {
  const counts = new Map<string | undefined, number>();
  for (const { name } of lines.flatMap(({ targets }) => targets)) counts.set(name, (counts.get(name) ?? 0) + 1);
  return (line) =>
    !isInteractive(line) && line.targets.every(({ role, name }) => role === 'link' && name && counts.get(name) === 1);
}

/**
 * For each line that need not be printed, what to print in its place. A known stretch keeps its first and last row,
 * so whatever is new, changed or missing stands between two rows that are spelt out.
 */
export function foldKnownLists(lines: Line[], isPrinted: (line: Line) => boolean, lists: KnownLists) {
  const folds = new Map<Line, Line[]>();
  if (lists.size === 0) return folds;
  const isReachable = reachableByText(lines);
  for (const run of runsIn(lines, (line) => isPrinted(line) && isReachable(line))) {
    const texts = run.map(withoutRefs);
    for (let start = 0; start < run.length; ) {
      let end = start + 1;
      while (end < run.length && lists.get(texts[end - 1] ?? '') === texts[end]) end++;
      const middle = run.slice(start + 1, end - 1);
      start = end;
      const [first] = middle;
      if (!first || middle.reduce((sum, line) => sum + costOf(line), 0) < LEAST_SAVED_TOKENS) continue;
      for (const line of middle) folds.set(line, []);
      folds.set(first, [{ ...first, text: `${gapFor(middle).trim().slice(2)} as before`, targets: [] }]);
    }
  }
  return folds;
}
