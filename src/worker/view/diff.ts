import { shorten } from '../../base/text.ts';
import { choose, gapFor } from './budget.ts';
import { type Comparison, identityOf, isGap } from './compare.ts';
import { type Filled, isEcho } from './echoes.ts';
import { foldKnownLists, type KnownLists } from './known-lists.ts';
import { type Line, withoutRefs, withRefs } from './lines.ts';
import { placesOfMoved } from './moves.ts';
import type { Refs } from './refs.ts';

/** A page as one caller last saw it. */
export interface Known {
  lines: Line[];
  /** The lines that the seat has been told, in this reply or an earlier one. */
  shown: Set<Line>;
  /** Lines that changed behind a dialog, to be reported when it closes. */
  owed: Set<Line>;
}

export interface DiffOptions {
  tokens: number;
  scrolled: boolean;
  refs: Refs;
  filled: Filled;
  lists: KnownLists;
}

const MAX_REMOVALS = 6;
const REMOVAL_TOKENS = 30;
const MAX_SURVIVORS = 15;
/** Of a very long list, only so many changed rows are told while they are out of view. */
const MAX_FAR_ROWS = 10;
const SHORT_TEXT = 16;

/** Removed lines: named if few, counted if many. Their descendants are not listed. */
function removalsByPlace(removed: Comparison['removed'], known: Known, brief: boolean): Map<number, string[]> {
  const gone = new Set(removed.map(({ line }) => line));
  const groups = new Map<number, Line[]>();
  for (const { line, place } of removed) {
    if (line.node.blocked || (line.parent && gone.has(line.parent))) continue;
    groups.set(place, groups.get(place) ?? []);
    groups.get(place)?.push(line);
  }
  const [first] = groups.keys();
  const scattered = groups.size > MAX_REMOVALS / 2 || [...groups.values()].flat().length > MAX_REMOVALS;
  const oneList = new Set([...groups.values()].flat().map((line) => line.parent)).size === 1;
  const merged = first !== undefined && scattered && (oneList || groups.size > MAX_REMOVALS / 2);
  const told = merged ? new Map([[first, [...groups.values()].flat()]]) : groups;
  const describe = (lines: Line[]) => {
    // Of a long list only a part was known, so a count would mislead.
    if (lines.length > 1 && lines.every(({ node }) => node.sampled)) return ['- the rest of this list'];
    const few = !brief && lines.length <= MAX_REMOVALS / told.size && lines.some((line) => known.shown.has(line));
    return few ? lines.map((line) => `- ${shorten(withoutRefs(line), 80)}`) : [`- ${gapFor(lines).trim().slice(2)}`];
  };
  return new Map([...told].map(([place, lines]) => [place, describe(lines)]));
}

function thinnedLists(removed: Comparison['removed']): string[] {
  const losses = new Map<string, number>();
  for (const { line } of removed) {
    if (line.parent && line.inRun) losses.set(identityOf(line.parent), (losses.get(identityOf(line.parent)) ?? 0) + 1);
  }
  return [...losses].filter(([, count]) => count > MAX_REMOVALS).map(([list]) => list);
}

/** The text of a diff, and what the seat knows once it has read it. */
export function diff(known: Known, lines: Line[], { same, changed, moved, removed }: Comparison, options: DiffOptions) {
  const next: Known = { lines, shown: new Set(), owed: new Set() };
  const removals = removalsByPlace(removed, known, options.scrolled);
  const signs = new Map<Line, string>();
  for (const line of lines) {
    const { away, blocked, sampled, touched } = line.node;
    const earlier = same.get(line);
    // A sampled line can be new to this walk without being new to the page.
    const isNews = earlier ? known.owed.has(earlier) : !sampled || !away || touched || changed.has(line);
    if (earlier && known.shown.has(earlier)) next.shown.add(line);
    if (isGap(line)) continue;
    if (blocked) {
      if (isNews) next.owed.add(line);
    } else if (!moved.has(line) && isEcho(line, changed.get(line), options.filled)) {
      next.shown.add(line);
    } else if (isNews) {
      const onlyScrolledIn = sampled && options.scrolled && !touched;
      signs.set(line, changed.has(line) ? '~' : onlyScrolledIn ? ' ' : '+');
    } else if (earlier && !away) {
      // When rows go, others move up into view.
      const unseen = !next.shown.has(line) && (options.scrolled || removals.size > 0);
      if (unseen || (options.scrolled && earlier.node.away)) signs.set(line, ' ');
    }
  }

  // After a filter, the few rows that are left say more than the many that went.
  for (const list of thinnedLists(removed)) {
    const left = lines.filter((line) => line.parent && identityOf(line.parent) === list && !line.node.blocked);
    if (left.length > MAX_SURVIVORS || options.scrolled) continue;
    for (const line of left) if (!signs.has(line) && !isGap(line)) signs.set(line, ' ');
  }

  // A changed line is placed by what holds it, and a bare figure by the line before it.
  for (const [place, line] of lines.entries()) {
    if (!signs.has(line) || signs.get(line) === '') continue;
    const { parent, node, text } = line;
    const tells =
      parent &&
      (parent.node.name ||
        parent.node.role === 'table' ||
        parent.node.role === 'status' ||
        parent.node.role === 'alert');
    if (tells && !signs.has(parent)) signs.set(parent, '');
    const before = lines[place - 1];
    const bare = node.role === 'text' && text.length < SHORT_TEXT && !/\p{L}{4}/u.test(text);
    if (bare && before && !signs.has(before) && !before.node.blocked && before.text.length < 80) signs.set(before, '');
  }

  const wanted = lines.filter((line) => signs.has(line));
  const far = wanted.filter(({ node, inRun }) => inRun && node.sampled && node.away);
  const tooFar = new Set(far.length > MAX_FAR_ROWS ? far : []);
  const near = wanted.filter((line) => !tooFar.has(line));
  const chosen = choose(near, (options.tokens - removals.size * REMOVAL_TOKENS) * 0.95);
  const printed: string[] = [];
  const pending: string[] = [];
  let skipped: Line[] = [];
  const closeGap = () => {
    const uncounted = skipped.some((line) => tooFar.has(line));
    if (skipped.length > 0) printed.push(`+ ${uncounted ? '… more out of view' : gapFor(skipped).trim()}`);
    skipped = [];
  };
  // Rows that scrolling recycles have not moved in their list.
  const places = placesOfMoved(lines, options.scrolled ? new Set() : moved, chosen);
  const indentOf = (line: Line): number => (line.parent && chosen.has(line.parent) ? indentOf(line.parent) + 1 : 0);
  const isAdded = (line: Line) => chosen.has(line) && signs.get(line) === '+' && !moved.has(line);
  const folds = foldKnownLists(lines, isAdded, options.lists);
  for (const [place, line] of lines.entries()) {
    // Print removals after adjacent changes, and before the lines that replaced them.
    pending.push(...(removals.get(place) ?? []));
    if (signs.get(line) !== '~') printed.push(...pending.splice(0));
    if (chosen.has(line)) {
      closeGap();
      const start = `${signs.get(line) || ' '} ${' '.repeat(indentOf(line))}`;
      for (const told of folds.get(line) ?? [line]) {
        printed.push(`${start}${withRefs(told, options.refs)}${places.get(line) ?? ''}`);
      }
      next.shown.add(line);
    } else if (signs.has(line)) skipped.push(line);
  }
  closeGap();
  printed.push(...pending, ...(removals.get(lines.length) ?? []));
  return { text: printed.join('\n'), cut: chosen.size < wanted.length, folds: folds.size > 0, next };
}
