import { keepsLineBreaks, type Look, stylesOf } from '../styles.ts';
import { UNDRAWN_TAGS } from '../text.ts';
import { childrenOf, isElement, isText } from '../tree.ts';

/** A stretch of a text node, and where it lies in the text that was read. */
interface Run {
  node: Text;
  offset: number;
  start: number;
  length: number;
}

// Editors put zero-width characters into empty lines to give the caret a place.
const KEPT_RUNS = /[^\u200b\ufeff]+/g;
const WORDS_AND_GAPS = /[ \t\r\n]+|[^ \t\r\n\u200b\ufeff]+/g;

/** Placeholders, cursors and hints, which an editor draws among its text. */
const isDecoration = (element: Element, { style }: Look) =>
  element.ariaHidden === 'true' ||
  (element.getAttribute('contenteditable') === 'false' && style.pointerEvents === 'none');

function read(root: Element): { text: string; runs: Run[] } {
  const runs: Run[] = [];
  let text = '';
  let lineIsOpen = false;
  let gap: { node: Text; offset: number } | undefined;

  function add(node: Text, offset: number, piece: string): void {
    runs.push({ node, offset, start: text.length, length: piece.length });
    text += piece;
    lineIsOpen = !piece.endsWith('\n');
  }

  function endLine(): void {
    text += '\n';
    lineIsOpen = false;
    gap = undefined;
  }

  function visitText(node: Text, look: Look): void {
    const kept = keepsLineBreaks(look);
    for (const { 0: piece, index } of node.data.matchAll(kept ? KEPT_RUNS : WORDS_AND_GAPS)) {
      if (!kept && /^[ \t\r\n]/.test(piece)) {
        if (lineIsOpen) gap ??= { node, offset: index };
        continue;
      }
      if (gap) add(gap.node, gap.offset, ' ');
      gap = undefined;
      add(node, index, piece);
    }
  }

  function visit(element: Element): void {
    const look = UNDRAWN_TAGS.has(element.localName) ? undefined : stylesOf(element);
    if (!look || (element !== root && isDecoration(element, look))) return;
    if (element.localName === 'br') {
      endLine();
      return;
    }
    const isBlock = !look.inline && !look.display.startsWith('inline');
    if (isBlock && lineIsOpen) endLine();
    for (const child of childrenOf(element)) {
      if (isElement(child)) visit(child);
      else if (isText(child) && look.visible) visitText(child, look);
    }
    if (isBlock && lineIsOpen) endLine();
  }

  visit(root);
  return { text: text.replaceAll('\u00a0', ' ').replace(/\n$/, ''), runs };
}

/** The text as a person would count its lines and spaces: a line for each block, blank ones included. */
export const editableText = (root: Element) => read(root).text;

/** Where `part` first occurs in `editableText(root)`. */
export function rangeOfText(root: Element, part: string): Range | undefined {
  const { text, runs } = read(root);
  const start = text.indexOf(part);
  const end = start + part.length;
  // A line break between two blocks is in no run, so a range that begins or ends with one reaches to the next run.
  const first =
    runs.find((run) => run.start <= start && start < run.start + run.length) ??
    runs.find((run) => run.start + run.length === start);
  const last =
    runs.find((run) => run.start < end && end <= run.start + run.length) ?? runs.find((run) => run.start === end);
  if (start < 0 || !first || !last) return undefined;
  const range = new Range();
  range.setStart(first.node, first.offset + start - first.start);
  range.setEnd(last.node, last.offset + end - last.start);
  return range;
}
