// Pairs the lines of a page with those that it had before.
import { elementKey } from './documents.ts';
import { type Line, withoutRefs } from './lines.ts';
import { matchInOrder } from './match-lines.ts';

export interface Comparison {
  /** Each unchanged line, with its earlier version. */
  same: Map<Line, Line>;
  /** Lines whose text or position changed, each with its earlier version. */
  changed: Map<Line, Line>;
  /** Lines that stand elsewhere. One that was drawn anew there is among them, although it has new refs. */
  moved: Set<Line>;
  /** Each removed line, with its position among the new lines. */
  removed: { line: Line; place: number }[];
}

const keyOf = (line: Line) => line.text + line.targets.map(elementKey).join();

export const identityOf = ({ node }: Line) => `${node.role} ${elementKey(node)}`;

export const isGap = (line: Line) => line.node.role === 'gap';

/**
 * Lines whose element has gone into another container. By their order alone, a card that passes the heading of the next
 * column could not be told from a heading that passes the card.
 */
function movedToOtherContainer(before: Line[], after: Line[]): Set<Line> {
  const holders = new Map(before.filter(({ node }) => node.holder).map((line) => [identityOf(line), line.node.holder]));
  const isRehoused = (line: Line) => (holders.get(identityOf(line)) ?? line.node.holder) !== line.node.holder;
  return new Set(after.filter((line) => line.node.holder && isRehoused(line)));
}

/** The lines of the same text, where there is only one of it. */
function byUniqueText(lines: Line[]): Map<string, Line | undefined> {
  const found = new Map<string, Line | undefined>();
  for (const line of lines) found.set(withoutRefs(line), found.has(withoutRefs(line)) ? undefined : line);
  return found;
}

export function compare(before: Line[], after: Line[]): Comparison {
  const elsewhere = movedToOtherContainer(before, after);
  const matches = matchInOrder(
    before.map(keyOf),
    after.map((line) => (elsewhere.has(line) ? `\0${keyOf(line)}` : keyOf(line))),
  );
  const same = new Map<Line, Line>();
  const placeOfOld = new Map<number, number>();
  /** For each new line that is not the same as before, the place just after the last line before it that is. */
  const stretches = new Map<Line, number>();
  let stretch = 0;
  for (const [place, line] of after.entries()) {
    const old = matches[place];
    const earlier = before[old ?? -1];
    if (old === undefined || !earlier) stretches.set(line, stretch);
    else {
      same.set(line, earlier);
      placeOfOld.set(old, place);
      stretch = place + 1;
    }
  }
  const unmatched = new Map([...stretches.keys()].toReversed().map((line) => [identityOf(line), line]));

  const changed = new Map<Line, Line>();
  const moved = new Set<Line>();
  const removed: Comparison['removed'] = [];
  let place = 0;
  for (const [old, line] of before.entries()) {
    const kept = placeOfOld.get(old);
    if (kept !== undefined) place = kept + 1;
    if (kept !== undefined || isGap(line)) continue;
    const successor = unmatched.get(identityOf(line));
    if (successor && !changed.has(successor)) {
      changed.set(successor, line);
      // The lines of text in one element share its identity, so only their words show that they are the same.
      const isItself = !/^(text|phrase)$/.test(line.node.role) || line.text === successor.text;
      const passedOthers = isItself && stretches.get(successor) !== place;
      if (passedOthers || elsewhere.has(successor)) moved.add(successor);
    } else removed.push({ line, place });
  }

  const added = byUniqueText([...stretches.keys()].filter((line) => !changed.has(line) && !isGap(line)));
  const gone = byUniqueText(removed.map(({ line }) => line));
  for (const { line, place: from } of removed) {
    const twin = gone.get(withoutRefs(line)) && added.get(withoutRefs(line));
    if (twin && stretches.get(twin) !== from) moved.add(twin);
  }
  return { same, changed, moved, removed };
}
