import { distance } from 'fastest-levenshtein';
import { shorten } from '../../base/text.ts';
import { fenceEscaped } from '../../base/untrusted.ts';
import type { Query } from '../../protocol/selector.ts';
import { type Line, withoutRefs, withRefs } from './lines.ts';
import type { Refs } from './refs.ts';

const MAX_CANDIDATES = 8;
const MAX_LINE = 220;
const SYNTAX =
  /^(get|by|role|text|name|css|xpath|has|exact|true|div|span|class|id|type|data|testid|locator|page|e\d+)$/;
const ROLES_OF_TAGS = new Map(
  Object.entries({ a: 'link', input: 'textbox', textarea: 'textbox', select: 'combobox', btn: 'button' }),
);

const wordsOf = (text: string) =>
  text
    .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu) ?? [];

function likeness(wanted: string, word: string): number {
  if (word === wanted) return 1;
  if (Math.min(word.length, wanted.length) < 3) return 0;
  if (word.includes(wanted) || wanted.includes(word)) return 0.7;
  return Math.abs(word.length - wanted.length) <= 2 && distance(word, wanted) <= (wanted.length > 4 ? 2 : 1) ? 0.6 : 0;
}

/** The lines with refs that are most like a query; where none is, the first controls in view. */
export function nearestLines(lines: Line[], query: Query, refs: Refs): string {
  const asked = typeof query === 'string' ? query : Object.values(query).join(' ');
  const wanted = wordsOf(asked.slice(0, 300))
    .filter((word) => !SYNTAX.test(word))
    .map((word) => ROLES_OF_TAGS.get(word) ?? word);
  const scored = lines
    .filter((line) => line.targets.length > 0 && !line.node.blocked)
    .map((line) => {
      const words = wordsOf(withoutRefs(line).slice(0, MAX_LINE));
      const alike = wanted.reduce((sum, one) => sum + Math.max(0, ...words.map((word) => likeness(one, word))), 0);
      const isControl = line.targets.some(({ role }) => !/^(heading|main|table|region|img|iframe)$/.test(role));
      return { line, score: alike + (isControl ? 0.25 : 0) + (line.node.away ? 0 : 0.2) + (line.inRun ? 0 : 0.1) };
    });
  const best = scored.sort((one, other) => other.score - one.score).slice(0, MAX_CANDIDATES);
  if (best.length === 0) return 'The page has no controls.';
  return fenceEscaped(best.map(({ line }) => shortLine(line, refs)).join('\n'));
}

/** Cuts a long line in its middle, because a row's controls are mostly at its end. */
export function shortLine(line: Line, refs: Refs): string {
  const text = withRefs(line, refs);
  if (text.length <= MAX_LINE) return text;
  // Never through a ref: the start of one would be another.
  const start = shorten(text, MAX_LINE / 2).replace(/\[ref=e?\d*…$/, '…');
  return `${start} ${text.slice(-MAX_LINE / 2).replace(/^\S*\s/, '')}`;
}
