import { quote } from '../../base/untrusted.ts';
import type { SeenNode } from './capture.ts';

/** A value up to this length, in one line, is shown whole. */
const SHORT_VALUE = 200;
const AROUND = 70;
const MAX_EXCERPTS = 10;

/** The start and end of each match in a text. */
export type Locate = (text: string) => [number, number][];

function excerptOf(value: string, start: number, end: number): string {
  const lineStart = start === 0 ? 0 : value.lastIndexOf('\n', start - 1) + 1;
  const lineEnd = `${value}\n`.indexOf('\n', end);
  const from = Math.max(lineStart, start - AROUND);
  const to = Math.min(lineEnd, Math.min(end, start + SHORT_VALUE) + AROUND);
  const words = `${from > lineStart ? '…' : ''}${value.slice(from, to)}${to < lineEnd ? '…' : ''}`;
  return `line ${value.slice(0, start).split('\n').length}: ${quote(words)}`;
}

function excerptsOf(value: string, matches: [number, number][]): string {
  const excerpts = new Set(matches.slice(0, MAX_EXCERPTS).map(([start, end]) => excerptOf(value, start, end)));
  const more = matches.length > MAX_EXCERPTS ? [`and ${matches.length - MAX_EXCERPTS} more in this field`] : [];
  return [...excerpts, ...more].map((excerpt) => `\n${excerpt}`).join('');
}

/**
 * For each long field that holds a match, the words around its matches. The field's value is taken off its node, since
 * its beginning would only be in the way. Values are masked before they are cut, so that no part of a secret is left.
 */
export function takeFieldMatches(
  nodes: SeenNode[],
  locate: Locate,
  mask: (text: string) => string,
  found = new Map<SeenNode, string>(),
): Map<SeenNode, string> {
  for (const node of nodes) {
    if (node.children) takeFieldMatches(node.children, locate, mask, found);
    if (!node.value || (node.value.length <= SHORT_VALUE && !node.value.includes('\n'))) continue;
    const value = mask(node.value);
    const matches = locate(value);
    if (matches.length === 0) continue;
    found.set(node, excerptsOf(value, matches));
    node.value = undefined;
  }
  return found;
}
