import { costOfText } from '../../base/paging.ts';
import { countOf, type Line, outermostOf, withoutRefs, withRefs } from './lines.ts';
import type { Refs } from './refs.ts';
import { isHeaderRow } from './tables.ts';

const OUTLINE_ROLES = new Set(
  'heading banner navigation main search form region complementary contentinfo table grid treegrid iframe scrollable'.split(
    ' ',
  ),
);
const FIELD_ROLES = new Set('textbox searchbox combobox listbox spinbutton slider checkbox radio switch'.split(' '));
const ONWARD = /^(next|older|more|(show|load|see) (more|all))\b|^[›»→]$/i;
const URGENT_ROLES = new Set(['dialog', 'alertdialog', 'alert', 'status']);
/** The share of the budget for what is in view; the rest is kept for the page's outline. */
const VIEW_SHARE = 0.82;
const OUTLINE_SHARE = 0.3;
const GAP_TOKENS = 6;
const ANY_REF = { of: () => 'e100' };

export const costOf = (line: Line) => costOfText(withRefs(line, ANY_REF)) + (line.depth > 0 ? 2 : 1) + line.depth / 5;

function fits(lines: Line[], tokens: number): boolean {
  let left = tokens;
  return lines.every((line) => {
    left -= costOf(line);
    return left >= 0;
  });
}

const isUrgent = (line: Line | undefined): boolean =>
  line !== undefined && (URGENT_ROLES.has(line.node.role) || isUrgent(line.parent));

const isOutline = ({ node, inRun, parent }: Line) =>
  (OUTLINE_ROLES.has(node.role) && !inRun) || (node.role === 'row' && !parent?.inRun && isHeaderRow(node));

/** A link that leads on through a list is as needed as a button. */
const isButton = ({ targets, inRun }: Line) =>
  !inRun &&
  targets.some(({ role, name = '' }) => (role === 'link' ? ONWARD.test(name) : name && !/^(img|heading)$/.test(role)));

const isField = ({ targets }: Line) => targets.some(({ role }) => FIELD_ROLES.has(role));

/** What an agent is likely to act on next, or must not miss. */
export const isInteractive = (line: Line) => isField(line) || isButton(line) || isUrgent(line);

/** A page can repeat one button, such as "Copy", under every paragraph. */
function firstOfItsKind(wanted: (line: Line) => boolean) {
  const met = new Set<string>();
  return (line: Line) => wanted(line) && met.size < met.add(withoutRefs(line)).size;
}

/**
 * The lines to show within a budget. All, if they fit; else dialogs, what is in view, the outline, other controls,
 * and then the rest of the page apart from its long lists.
 */
export function choose(lines: Line[], tokens: number): Set<Line> {
  if (fits(lines, tokens)) return new Set(lines);
  const eligible = new Set(lines);
  const chosen = new Set<Line>();
  let spent = 0;

  function take(wanted: (line: Line) => boolean, limit: number): void {
    for (const [index, line] of lines.entries()) {
      if (chosen.has(line) || line.node.role === 'gap' || !wanted(line)) continue;
      const chain: Line[] = [];
      for (let next: Line | undefined = line; next && eligible.has(next) && !chosen.has(next); next = next.parent) {
        chain.push(next);
      }
      const before = lines[index - 1];
      const gaps = before && !chosen.has(before) ? chain.length * GAP_TOKENS : 0;
      const cost = chain.reduce((sum, each) => sum + costOf(each), gaps);
      if (spent + cost > limit) return;
      spent += cost;
      for (const each of chain) chosen.add(each);
    }
  }

  const room = tokens - 2 * GAP_TOKENS;
  take((line) => !line.node.away && isUrgent(line), room * VIEW_SHARE);
  take((line) => !line.node.away, room * VIEW_SHARE);
  take((line) => !line.inRun && isUrgent(line), room);
  take(isOutline, Math.min(room, spent + room * OUTLINE_SHARE));
  take((line) => !line.inRun && isField(line), room);
  take(firstOfItsKind(isButton), room);
  take((line) => !line.node.away, room);
  const rest = lines.filter((line) => !chosen.has(line) && !line.inRun);
  if (fits(rest, room - spent)) take((line) => !line.inRun, room);
  // A gap is not worth its own line where it stands for one short one.
  const isSingleShortLine = (index: number) =>
    [lines[index - 1], lines[index + 1]].every((near) => !near || chosen.has(near));
  const lone = new Set(lines.filter((line, index) => isSingleShortLine(index) && costOf(line) < 3 * GAP_TOKENS));
  take((line) => lone.has(line), room);
  // A target, or a change, that lies wholly out of view.
  if (lines.every((line) => line.node.away || line.node.role === 'gap')) take(() => true, room);
  return chosen;
}

/** A second space of indent costs a token on each line, and most lines are in `main`. */
const indentOf = (line: Line) =>
  ' '.repeat(line.depth - Number(line.depth > 0 && outermostOf(line).node.role === 'main'));

/** The placeholder for omitted lines. It counts rows or items where it can. */
export function gapFor(skipped: Line[]): string {
  const depth = skipped.reduce((least, line) => Math.min(least, line.depth), Number.POSITIVE_INFINITY);
  const roleOf = ({ node }: Line) => (node.role === 'gap' ? (node.name ?? '') : node.role);
  const sizeOf = (some: Line[]) =>
    some.reduce((sum, { node }) => sum + (node.role === 'gap' ? (node.count ?? 0) : 1), 0);
  const outermost = skipped.filter((line) => line.depth === depth);
  const [role = '', ...otherRoles] = new Set(outermost.map(roleOf));
  const alike = otherRoles.length === 0 && (role === 'row' || role === 'listitem');
  return `${outermost[0] ? indentOf(outermost[0]) : ''}… ${alike ? countOf(sizeOf(outermost), role) : countOf(sizeOf(skipped), '')}`;
}

export function print(lines: Line[], chosen: Set<Line>, refs: Refs): string {
  const printed: string[] = [];
  let skipped: Line[] = [];
  const closeGap = () => {
    if (skipped.length > 0) printed.push(gapFor(skipped));
    skipped = [];
  };
  for (const line of lines) {
    if (chosen.has(line) && line.node.role !== 'gap') {
      closeGap();
      printed.push(indentOf(line) + withRefs(line, refs));
    } else {
      // The rest of a table is counted apart from what follows the table.
      if (line.depth < (skipped[0]?.depth ?? 0) && (skipped[0]?.inRun || skipped[0]?.node.role === 'gap')) closeGap();
      skipped.push(line);
    }
  }
  closeGap();
  return printed.join('\n');
}
