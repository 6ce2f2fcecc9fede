import type { EditorValue } from '../walker/editors/editor.ts';
import { PARTIAL } from '../walker/editors/partial.ts';
import { MASK } from '../walker/occurrences.ts';
import type { SeenNode } from './capture.ts';
import { ask, orStale } from './documents.ts';

/** Time reserved for scrolling back and replying. */
const SPARE_MS = 4000;
const MAX_READING_MS = 20_000;
const STILL_PARTIAL = 'partial: folded, or too long to scroll through';
const IN_USE = 'partial: a person has the wheel';

export interface EditorReading {
  deadline: number;
  /** Scrolling is undone afterwards, but it would disturb a person who has the wheel. */
  personHasWheel: boolean;
}

async function readWhole(editor: SeenNode, { deadline, personHasWheel }: EditorReading): Promise<void> {
  const others = editor.states?.filter((state) => state !== PARTIAL) ?? [];
  if (personHasWheel) {
    editor.states = [...others, IN_USE];
    return;
  }
  const budgetMs = Math.min(MAX_READING_MS, deadline - SPARE_MS - Date.now());
  const whole = (await orStale(ask(editor.document, 'onElement', 'wholeText', editor.id, [budgetMs]))) as
    | EditorValue
    | undefined;
  editor.value = whole?.text ?? editor.value;
  editor.states = whole?.partial === false ? others : [...others, STILL_PARTIAL];
}

/** Gives each editor that draws only some of its lines its whole text. Returns whether there was one. */
export async function completeEditors(nodes: SeenNode[], reading: EditorReading): Promise<boolean> {
  let found = false;
  for (const node of nodes) {
    const isPartial = node.value !== MASK && (node.states?.includes(PARTIAL) ?? false);
    if (isPartial) await readWhole(node, reading);
    if (!isPartial && !(node.children && (await completeEditors(node.children, reading)))) continue;
    // What made the scroller around it look like a virtual list has been read.
    node.sparse = undefined;
    found = true;
  }
  // An editor with a hidden input has its scrollers beside it, and they hold nothing of their own.
  if (found) for (const node of nodes) if (!node.children?.length) node.sparse = undefined;
  return found;
}

const holdsUnreadEditor = ({ states = [], children = [] }: SeenNode): boolean =>
  states.includes(STILL_PARTIAL) || states.includes(IN_USE) || children.some(holdsUnreadEditor);

/** For a search, whose reply shows only the lines that match and so not the editor's own mark. */
export const noteOnUnreadEditors = (nodes: SeenNode[]): string | undefined =>
  nodes.some(holdsUnreadEditor) ? 'An editor here was searched only in part. browser_read says why.' : undefined;
