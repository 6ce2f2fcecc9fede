// A site repeats its header, menus and footer on every page. An agent that has read them is told only what differs.
import { shorten } from '../../base/text.ts';
import { costOf, isInteractive } from './budget.ts';
import type { Known } from './diff.ts';
import { type Line, outermostOf, withoutRefs } from './lines.ts';
import { matchInOrder } from './match-lines.ts';

/** The lines of each surrounding landmark that a seat has been told, without their refs. */
export type Surroundings = Map<string, string[]>;

export const FOLD_NOTE = 'What is "as before" has new refs: use browser_find, or a selector such as text=Home.';

const SURROUNDING_ROLES = new Set(['banner', 'navigation', 'complementary', 'contentinfo']);
/** A smaller saving is not worth the search that it may cost. */
const LEAST_SAVED_TOKENS = 45;

function landmarksIn(lines: Line[]): { key: string; head: Line; inner: Line[] }[] {
  const insides = new Map<Line, Line[]>();
  for (const line of lines) {
    if (line.parent) insides.get(outermostOf(line))?.push(line);
    else if (SURROUNDING_ROLES.has(line.node.role)) insides.set(line, []);
  }
  const counts = new Map<string, number>();
  return [...insides].map(([head, inner]) => {
    counts.set(head.text, (counts.get(head.text) ?? 0) + 1);
    return { key: `${head.text} ${counts.get(head.text)}`, head, inner };
  });
}

export const surroundingsOf = ({ lines, shown }: Known): Surroundings =>
  new Map(landmarksIn(lines).map(({ key, inner }) => [key, inner.filter((line) => shown.has(line)).map(withoutRefs)]));

/** The landmark as a diff against what was told of it, unless that saves too little. */
function foldOne(head: Line, inner: Line[], shown: Set<Line>, told: string[]): Line[] | undefined {
  const matches = matchInOrder(told, inner.map(withoutRefs));
  const matched = new Set(matches);
  const signed = (line: Line, sign: string): Line => ({ ...line, text: sign + line.text, parent: head, depth: 1 });
  const gone = told
    .filter((_, place) => !matched.has(place))
    .map((text) => signed({ ...head, text: shorten(text, 80), targets: [] }, '- '));
  const kept = inner.flatMap((line, place) => {
    if (!shown.has(line) || line.node.role === 'gap') return [];
    if (matches[place] === undefined) return [signed(line, '+ ')];
    return isInteractive(line) ? [signed(line, '')] : [];
  });
  const differences = [...gone, ...kept];
  const folded = [
    { ...head, text: `${head.text}: as before${differences.length > 0 ? ', with' : ''}` },
    ...differences,
  ];
  const cost = (lines: Line[]) => lines.reduce((sum, line) => sum + costOf(line), 0);
  return cost([head, ...inner.filter((line) => shown.has(line))]) - cost(folded) >= LEAST_SAVED_TOKENS
    ? folded
    : undefined;
}

/** The lines to print in place of `lines`, and those of them that are shown. */
export function foldSurroundings(lines: Line[], shown: Set<Line>, before: Surroundings) {
  const replacements = new Map<Line, Line[]>();
  const added: Line[] = [];
  for (const { key, head, inner } of landmarksIn(lines)) {
    const told = before.get(key);
    const folded = told && foldOne(head, inner, shown, told);
    if (!folded) continue;
    added.push(...folded);
    replacements.set(head, folded);
    // What the budget leaves out stays, to be counted in a gap.
    for (const line of inner) if (shown.has(line) && line.node.role !== 'gap') replacements.set(line, []);
  }
  return {
    lines: lines.flatMap((line) => replacements.get(line) ?? line),
    shown: new Set([...shown, ...added]),
    folds: added.length > 0,
  };
}
