import { runInNewContext } from 'node:vm';
import { systemCodeOf, WheelhouseError } from '../../base/errors.ts';
import { shorten } from '../../base/text.ts';
import { fenceEscaped, quote } from '../../base/untrusted.ts';
import { costOf } from './budget.ts';
import type { SeenNode } from './capture.ts';
import type { Locate } from './field-matches.ts';
import { type Line, withoutRefs, withRefs } from './lines.ts';
import type { Refs } from './refs.ts';
import { isHeaderRow } from './tables.ts';

export type Pattern = { text: string } | { source: string; flags: string };

const REGEX_MS = 1000;
const EXTRA_TOKENS = 8;

const fold = (text: string) => text.normalize('NFKC').replace(/\s+/g, ' ').trim().toLowerCase();

function testAll(pattern: Pattern, texts: string[]): boolean[] {
  if ('text' in pattern) {
    const needle = fold(pattern.text);
    return texts.map((text) => fold(text).includes(needle));
  }
  const regex = new RegExp(pattern.source, pattern.flags);
  return withRegexLimit(() => texts.map((text) => regex.test(text)));
}

/** In a field, ^ and $ are the ends of a line, as they are in the rest of the page. */
export function locatorOf(pattern: Pattern): Locate {
  const literal = (text: string) =>
    text
      .trim()
      .replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')
      .replace(/\s+/g, '\\s+');
  const { source, flags } = 'text' in pattern ? { source: literal(pattern.text), flags: 'i' } : pattern;
  const regex = new RegExp(source, [...new Set(`${flags}gm`)].join(''));
  return (text) =>
    withRegexLimit(() => Array.from(text.matchAll(regex), (match) => [match.index, match.index + match[0].length]));
}

export function withRegexLimit<T>(search: () => T): T {
  try {
    // The timeout is the only way to stop a regex that backtracks for ever; the pattern is data, never code.
    return runInNewContext('search()', { search }, { timeout: REGEX_MS });
  } catch (error) {
    if (systemCodeOf(error) !== 'ERR_SCRIPT_EXECUTION_TIMEOUT' && !String(error).includes('timed out')) throw error;
    throw new WheelhouseError('timeout', 'The regex takes too long on this page.', {
      next: 'Avoid nested repeats such as (a+)+, or pass text.',
    });
  }
}

const wordsOf = (node: SeenNode): string =>
  [node.name, node.value, ...(node.children ?? []).map(wordsOf)].filter(Boolean).join(' ');

/** A phrase can run on through a link, or from cell to cell. */
function phrasesAcrossLines(lines: Line[], text: string): Line[] {
  const squeeze = (words: string) => fold(words).replaceAll(' ', '');
  const pieces = lines.map((line, index) => squeeze(lines[index + 1]?.parent === line ? '' : wordsOf(line.node)));
  const [whole, needle] = [pieces.join(''), squeeze(text)];
  let [start, found] = [0, whole.indexOf(needle)];
  return lines.filter((_, index) => {
    const end = start + (pieces[index]?.length ?? 0);
    const begins = found >= start && found < end;
    if (begins) found = whole.indexOf(needle, end);
    start = end;
    return begins;
  });
}

/** Each matching line, with whatever matched that the line itself leaves out. */
function matchesOf(lines: Line[], pattern: Pattern, inFields: Map<SeenNode, string>): Map<Line, string> {
  const passing = <T>(items: T[], textOf: (item: T) => string) => {
    const passed = testAll(pattern, items.map(textOf));
    return items.filter((_, index) => passed[index]);
  };
  const unsaid = (label: string, of: (node: SeenNode) => (string | undefined)[]) =>
    passing(
      lines.flatMap((line) => line.targets.flatMap(of).flatMap((text) => (text ? [{ line, text }] : []))),
      ({ text }) => text,
    ).map(({ line, text }): [Line, string] => [line, ` [${label}=${quote(shorten(text, 200))}]`]);
  const plainly = (found: Line[]) => found.map((line): [Line, string] => [line, '']);

  const excerpts = lines
    .map((line): [Line, string] => [line, line.targets.map((node) => inFields.get(node) ?? '').join('')])
    .filter(([, words]) => words);
  const direct = new Map([
    ...unsaid('option', (node) => node.options ?? []),
    ...plainly(passing(lines, withoutRefs)),
    ...excerpts,
  ]);
  if (direct.size > 0) return direct;
  const phrases =
    'text' in pattern ? phrasesAcrossLines(lines, pattern.text) : passing(lines, (line) => wordsOf(line.node));
  return new Map(phrases.length > 0 ? plainly(phrases) : unsaid('url', (node) => [node.url]));
}

/** What makes a match understood: where it is, a table's header, and the lines next to it. */
function contextOf(lines: Line[], place: number, places: Map<Line, number>): Line[] {
  const line = lines[place] as Line;
  const context: Line[] = [];
  for (let outer = line.parent; outer; outer = outer.parent) {
    if (outer.node.name || /^(table|grid|iframe|dialog|scrollable)$/.test(outer.node.role)) context.push(outer);
    const first = lines[(places.get(outer) ?? 0) + 1];
    if (first?.node.role === 'row' && isHeaderRow(first.node)) context.push(first);
  }
  const standsAlone = ({ node }: Line) => node.role === 'row' || node.role === 'listitem';
  if (standsAlone(line) && lines[place + 1]?.parent !== line) return context;
  const near = [lines[place - 1], lines[place + 1], lines[place + 2]];
  return [
    ...context,
    ...near.filter((other): other is Line => !!other && !standsAlone(other) && other.text.length < 200),
  ];
}

export function find(
  lines: Line[],
  pattern: Pattern,
  limits: { results: number; tokens: number },
  refs: Refs,
  inFields: Map<SeenNode, string>,
): string {
  const matches = matchesOf(lines, pattern, inFields);
  if (matches.size === 0) return 'No matches.';
  const places = new Map(lines.map((line, place) => [line, place]));
  const chosen = new Set<Line>();
  let [told, spent] = [0, 0];
  for (const [place, line] of lines.entries()) {
    if (!matches.has(line)) continue;
    const added = [...new Set([line, ...contextOf(lines, place, places)])].filter((each) => !chosen.has(each));
    spent += added.reduce((sum, each) => sum + costOf(each), EXTRA_TOKENS + (matches.get(line)?.length ?? 0) / 3);
    if (told === limits.results || (told > 0 && spent > limits.tokens)) break;
    for (const each of added) chosen.add(each);
    told++;
  }

  const indentOf = (line?: Line): number => (line ? indentOf(line.parent) + Number(chosen.has(line)) : 0);
  const printed = lines.flatMap((line, place) => {
    if (!chosen.has(line)) return [];
    const before = lines[place - 1];
    const apart = before && !chosen.has(before) && line.node.role !== 'row' && line.node.role !== 'listitem';
    // A match gets a ref even if it is only text, so that it can be scrolled to or clicked.
    const kind = line.node.role === 'phrase' ? 'text' : line.node.role;
    const ownRef = matches.has(line) && line.targets.length === 0 ? `${kind} [ref=${refs.of(line.node)}]: ` : '';
    const blocked = matches.has(line) && line.node.blocked ? ' [inert]' : '';
    const text =
      ' '.repeat(indentOf(line.parent)) +
      ownRef +
      withRefs(line, refs) +
      blocked +
      (matches.get(line) ?? '').replaceAll('\n', `\n${' '.repeat(indentOf(line))}`);
    return apart ? ['…', text] : [text];
  });
  if (printed[0] === '…') printed.shift();
  const count = `${matches.size} ${matches.size === 1 ? 'match' : 'matches'}`;
  const heading =
    told < matches.size ? `${count}, cut to the first ${told}. Narrow the search, or pass filename.` : `${count}:`;
  return `${heading}\n${fenceEscaped(printed.join('\n'))}`;
}
