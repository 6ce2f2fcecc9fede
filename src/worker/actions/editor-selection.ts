// Editors that keep their text and selection in their own model are driven by keys, and read by copying.
import type { Target } from '../view/page-view.ts';
import type { FieldState } from '../walker/acting/fields.ts';
import type { ActionContext } from './action-context.ts';
import { charactersOf, parseChord } from './key-names.ts';
import { focusOn, holding, sendKeyAndConfirm } from './keys.ts';
import { askAfterInput } from './pointer.ts';

const SCROLLING_MS = 15_000;
const MAX_ARROW_KEYS = 600;
const PAGING_FROM_LINES = 60;
const MAX_APPROACHES = 8;

export const scrollingBudget = ({ call }: ActionContext) => Math.min(SCROLLING_MS, (call.deadline - Date.now()) / 3);

/** An editor learns of a new selection only in a later task. */
export const awaitDrawn = (context: ActionContext, target: Target) =>
  askAfterInput(context, target.callInFrame('drawn'));

/** Holds the key down until it has repeated. The repeats are sent together, so the editor need not draw after each. */
async function press(context: ActionContext, target: Target, chord: string, times = 1): Promise<void> {
  if (times === 0) return;
  const { modifiers, key } = parseChord(chord);
  const repeat = () => Promise.all(Array.from({ length: times - 1 }, () => context.tab.page.keyboard.down(key)));
  await holding(context, [...modifiers, key], () => context.input(repeat, target.frame));
}

/** Gives the editor the focus, and selects all of its text or puts the caret at the end. */
export async function selectInEditor(context: ActionContext, target: Target, state: FieldState, what: 'all' | 'end') {
  const byKeys = state.kind === 'editor' || state.partial;
  await focusOn(context, target, byKeys ? undefined : what);
  if (byKeys) await sendKeyAndConfirm(context, what === 'all' ? 'Control+a' : 'Control+End', target);
  await awaitDrawn(context, target);
}

/**
 * A field's whole text, including tabs and folded or off-screen lines. Undefined if it cannot be read. In a code editor
 * this counts as input: it takes the focus, and leaves the caret at the end.
 */
export async function exactText(
  context: ActionContext,
  target: Target,
  state: FieldState,
): Promise<string | undefined> {
  if (!state.code && !state.partial) return state.value;
  await selectInEditor(context, target, state, 'all');
  const copied = await context.ask(target.callInFrame('copiedText'));
  if (copied !== undefined) await press(context, target, 'ArrowRight');
  else await selectInEditor(context, target, state, 'end');
  // With nothing to select, an editor copies its empty line.
  if (copied !== undefined) return copied === '\n' && state.value === '' ? '' : copied;
  if (!state.partial) return state.value;
  const whole = await context.ask(target.call('wholeText', scrollingBudget(context)));
  return whole && !whole.partial ? whole.text : undefined;
}

const linesIn = (text: string) => text.split('\n').length - 1;

/**
 * Selects `whole.slice(start, end)` with the arrow keys. False if that would take too many, or did not come out right.
 *
 * 1. A selection is stretched from the top towards the part's line. Copying it tells how far it has come, since wrapped
 *    and folded lines make the number of keys uncertain.
 * 2. From its end the caret walks to the part, and across it with Shift held.
 * 3. A last copy proves that exactly the part is selected.
 */
export async function selectByKeys(context: ActionContext, target: Target, whole: string, start: number, end: number) {
  const copy = async () => (await context.ask(target.callInFrame('copiedText'))) ?? '';
  const line = linesIn(whole.slice(0, start));
  await press(context, target, 'Control+Home');
  let reached = '';
  let linesInPage = 0;
  for (let approach = 0; approach < MAX_APPROACHES && linesIn(reached) !== line; approach++) {
    const left = line - linesIn(reached);
    const pages =
      approach === 0 ? Number(left > PAGING_FROM_LINES) : Math.floor(left / (linesInPage || Number.POSITIVE_INFINITY));
    if (pages > MAX_ARROW_KEYS || (pages <= 0 && Math.abs(left) > MAX_ARROW_KEYS)) return false;
    if (pages > 0) await press(context, target, 'Shift+PageDown', pages);
    else await press(context, target, left > 0 ? 'Shift+ArrowDown' : 'Shift+ArrowUp', Math.abs(left));
    reached = await copy();
    if (reached === '' || !whole.startsWith(reached)) return false;
    if (approach === 0 && pages > 0) linesInPage = linesIn(reached);
  }
  const walk = charactersOf(whole.slice(Math.min(reached.length, start), Math.max(reached.length, start))).length;
  const across = charactersOf(whole.slice(start, end)).length;
  if (walk + across > MAX_ARROW_KEYS) return false;
  if (reached !== '') await press(context, target, 'ArrowRight');
  await press(context, target, start >= reached.length ? 'ArrowRight' : 'ArrowLeft', walk);
  await press(context, target, 'Shift+ArrowRight', across);
  return (await copy()) === whole.slice(start, end);
}
