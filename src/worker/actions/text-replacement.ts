import { WheelhouseError } from '../../base/errors.ts';
import type { Target } from '../view/page-view.ts';
import type { FieldState } from '../walker/acting/fields.ts';
import type { ActionContext } from './action-context.ts';
import { enterInEditor } from './editor-input.ts';
import { awaitDrawn, exactText, scrollingBudget, selectByKeys } from './editor-selection.ts';
import { type Entry, prepareEntry } from './entry.ts';
import { focusOn } from './keys.ts';
import { notInteractable } from './targets.ts';

const MAX_LINES_NAMED = 8;
const TYPE_ALL = 'Leave `replace` out, and type all of its text.';

const asPattern = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

/** Overlapping matches count, since each is a place that could be meant. */
const spansOf = (pattern: string, whole: string) =>
  Array.from(whole.matchAll(new RegExp(`(?=(${pattern}))`, 'g')), ({ index, 1: found = '' }) => ({
    start: index,
    end: index + found.length,
  }));

function findOnce({ label }: Target, whole: string, given: string): { start: number; end: number } {
  const part = given.replace(/\r\n?/g, '\n');
  const exact = spansOf(asPattern(part), whole);
  // An editor draws a tab as spaces, and that is how the caller has read it.
  const loose = () => asPattern(part).replace(/[ \t\u00a0]+/g, '(?<![ \\t\\u00a0])[ \\t\\u00a0]+');
  const [span, ...others] = exact.length > 0 || !/[\t\u00a0]/.test(whole) ? exact : spansOf(loose(), whole);
  if (span && others.length === 0) return span;
  if (!span) {
    throw new WheelhouseError('not_found', `The text of \`replace\` is not in ${label}, which is unchanged.`, {
      next: 'Copy it exactly, with its case and spaces, from browser_find or browser_read.',
    });
  }
  const lines = [span, ...others]
    .slice(0, MAX_LINES_NAMED)
    .map(({ start }) => whole.slice(0, start).split('\n').length);
  const where = whole.includes('\n')
    ? ` (lines ${lines.join(', ')}${others.length >= MAX_LINES_NAMED ? ', …' : ''})`
    : '';
  throw new WheelhouseError(
    'invalid_argument',
    `The text of \`replace\` occurs ${others.length + 1} times in ${label}${where}, which is unchanged.`,
    { next: 'Add the words before or after it, so that it occurs once.' },
  );
}

/** Throws for a field in which `replace` cannot work. It sends no input. */
export function checkReplaceable({ label }: Target, { kind, secret }: FieldState): void {
  // Searching a password for a guess would reveal it.
  if (!secret && kind !== 'terminal' && kind !== 'picker') return;
  throw new WheelhouseError('invalid_argument', `A part of ${label} cannot be replaced.`, { next: TYPE_ALL });
}

/**
 * Puts `written` in the place of `part`. Where the part cannot be selected in a field of plain text, `enterWhole` gets
 * the whole new text, which comes to the same.
 */
export async function replacePart(
  context: ActionContext,
  target: Target,
  state: FieldState,
  { part, written }: { part: string; written: string },
  enterWhole: (entry: Entry) => Promise<void>,
): Promise<Entry> {
  const whole = await exactText(context, target, state);
  if (whole === undefined) throw notInteractable(`The text of ${target.label} cannot be read whole.`, TYPE_ALL);
  const found = findOnce(target, whole, part);
  // A space that both begin with stays, so that the new words take the format of the old and not of the text before.
  const kept = Number(/^ \S/.test(written) && /^ \S/.test(whole.slice(found.start, found.end)));
  const [start, end] = [found.start + kept, found.end];
  const around: [string, string] = [whole.slice(0, start), whole.slice(end)];
  const entry = await prepareEntry(context, target, { ...state, value: whole }, written.slice(kept), around);

  if (whole.includes('\n')) entry.line = around[0].split('\n').length;

  async function trySelecting(text: string): Promise<boolean> {
    await focusOn(context, target);
    if (state.kind === 'editor') return selectByKeys(context, target, text, start, end);
    // An editor restores its own selection when it gets the focus.
    if (state.kind === 'rich') await awaitDrawn(context, target);
    const selected = await context.input(() =>
      target.call('selectPart', text.slice(start, end), scrollingBudget(context)),
    );
    if (state.kind === 'rich') await awaitDrawn(context, target);
    return selected;
  }

  const unselectable = () =>
    notInteractable(
      `That part of ${target.label} cannot be selected.`,
      'Give a `replace` that begins and ends within a line.',
    );
  if (!(await trySelecting(whole))) {
    if (state.kind === 'rich' && !state.code) throw unselectable();
    entry.text = entry.expected;
    await enterWhole(entry);
    return entry;
  }
  let tries = 0;
  async function select(): Promise<void> {
    if (tries++ > 0 && !(await trySelecting(whole ?? ''))) throw unselectable();
  }
  if (entry.expected !== whole) await enterInEditor(context, entry, { select, replacesAll: false });
  else entry.editorText = whole;
  return entry;
}
