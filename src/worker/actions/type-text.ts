import { WheelhouseError } from '../../base/errors.ts';
import { watchSubmit } from '../guard/submit-watch.ts';
import type { SeenNode } from '../view/capture.ts';
import type { Target } from '../view/page-view.ts';
import type { FieldState } from '../walker/acting/fields.ts';
import type { ActionContext } from './action-context.ts';
import { enterInEditor, pasteText } from './editor-input.ts';
import { exactText, selectInEditor } from './editor-selection.ts';
import { awaitTypable, type Entry, holds, prepareEntry, takesNoText, verifyEntry } from './entry.ts';
import { type Listening, listeningAt } from './key-listeners.ts';
import { focusOn, PRESS_ENTER, sendKey, sendKeyAndConfirm } from './keys.ts';
import { insertAndEndWithKey, insertText, typeKeys } from './keystrokes.ts';
import { readBack } from './pointer.ts';
import { authorizeStep, CLICK, entering, notInteractable, type PlannedStep, recheck, TYPE } from './targets.ts';
import { checkReplaceable, replacePart } from './text-replacement.ts';

export interface TypingOptions {
  append?: boolean;
  keyByKey?: boolean;
  humanLike?: boolean;
}

/** A longer text goes in at once, unless nothing but keys can work. */
const MAX_KEYED = 200;

async function setPicker(context: ActionContext, { target, text }: Entry): Promise<void> {
  const wrong = await context.input(() => target.call('pick', text), target.frame);
  if (!wrong) return;
  throw new WheelhouseError('invalid_argument', `${target.label} does not take a value in that form.`, {
    next: `Write it like ${wrong.example}.`,
  });
}

async function focusAndAsk(context: ActionContext, target: Target, selection?: 'all' | 'end'): Promise<Listening> {
  const [, listening] = await Promise.all([focusOn(context, target, selection), listeningAt(context, target)]);
  return listening;
}

function wantsKeys({ before, text }: Entry, listening: Listening): boolean {
  if (before.concealed || before.row?.oneField) return true;
  const mayNeedEachKey = listening === 'unknown' || (listening === 'keys' && before.kind !== 'lines');
  return mayNeedEachKey && text.length <= MAX_KEYED && !text.includes('\n');
}

const withoutSpace = (text: string) => text.replace(/\s/g, '');

/**
 * Puts text into an input or a textarea.
 *
 * 1. It goes in at once, unless the field listens for keys and not for input, is hidden, or is a row of boxes.
 *    A textarea has no mask to feed, so one that listens for keys gets only the last character as a key.
 * 2. A field that took nothing then gets keys. So does one that kept the beginning and passed the focus on.
 * 3. A textarea that added indentation or brackets gets the text again, as a paste.
 */
async function enterInField(context: ActionContext, entry: Entry, options: TypingOptions): Promise<void> {
  const { target, before, text } = entry;
  const { append, keyByKey, humanLike } = options;
  const selection = append ? 'end' : 'all';
  const listening = await focusAndAsk(context, target, selection);
  if (text === '') {
    if (!append && before.value !== '') await sendKey(context, 'Backspace', target.frame);
    return;
  }
  if (keyByKey || humanLike || wantsKeys(entry, listening)) return typeKeys(context, entry, { humanLike });
  await (listening === 'keys' && before.kind === 'lines' ? insertAndEndWithKey : insertText)(context, entry);
  const atOnce = await readBack(context, target);
  if (!atOnce || holds(entry, atOnce)) return;
  await context.settle();
  const after = await readBack(context, target);
  if (!after || holds(entry, after)) return;
  const tookNothing = after.value === before.value && after.inputs === before.inputs;
  const keptOneCharacter = after.row && after.value.length === 1;
  const passedOn = !after.focused && after.value !== '' && (text.startsWith(after.value) || keptOneCharacter);
  const added =
    before.kind === 'lines' &&
    after.value.length > text.length &&
    withoutSpace(after.value).includes(withoutSpace(text));
  if (!tookNothing && (append || !(passedOn || added))) return;
  await focusOn(context, target, selection);
  await (added && !tookNothing ? pasteText(context, entry) : typeKeys(context, entry));
}

async function enterInTerminal(context: ActionContext, entry: Entry, { humanLike }: TypingOptions): Promise<void> {
  const listening = await focusAndAsk(context, entry.target);
  // Keys on an element that merely takes the focus would set off the page's shortcuts.
  const hearsKeys = entry.before.concealed || listening === 'keys' || entry.target.role === 'application';
  if (!hearsKeys) throw takesNoText(entry.target, entry.before);
  await typeKeys(context, entry, { humanLike });
}

/** Puts the text in the field. Its step must be authorized. */
export async function enter(context: ActionContext, entry: Entry, options: TypingOptions = {}): Promise<void> {
  const { target, before } = entry;
  const { append, keyByKey, humanLike } = options;
  if (before.kind === 'picker') return setPicker(context, entry);
  if (before.kind === 'terminal') return enterInTerminal(context, entry, options);
  if (before.kind === 'line' || before.kind === 'lines' || before.row) return enterInField(context, entry, options);
  if (append && entry.text === '') return focusOn(context, target);
  const select = () => selectInEditor(context, target, before, append ? 'end' : 'all');
  const keys = keyByKey || humanLike ? () => typeKeys(context, entry, { humanLike }) : undefined;
  await enterInEditor(context, entry, { select, replacesAll: !append }, keys);
}

/** A hidden textarea that listens for keys and not for input is a terminal, whatever it calls itself. */
async function detectTerminal(context: ActionContext, target: Target, state: FieldState): Promise<FieldState> {
  if (state.kind !== 'editor' || !state.concealed) return state;
  return (await focusAndAsk(context, target)) === 'keys' ? { ...state, kind: 'terminal' } : state;
}

/** Some editors are a frame whose whole document is editable. */
async function editorInFrame({ view, ask, signal }: ActionContext, frame: Target): Promise<Target> {
  const fieldsIn = (nodes: SeenNode[]): SeenNode[] =>
    nodes.flatMap((node) => (node.role === 'textbox' ? node : fieldsIn(node.children ?? [])));
  const [only, another] = fieldsIn((await ask(view.capture({ root: frame.element, internal: true }))).nodes);
  return only && !another ? ask(view.resolve(view.refs.of(only), { signal })) : frame;
}

async function authorizeSubmit(
  context: ActionContext,
  target: Target,
  { content }: PlannedStep,
  authorized?: Target,
): Promise<Target | undefined> {
  const button = await context.ask(target.pressedByEnter());
  if (authorized && (!button || (button.ref === authorized.ref && button.name === authorized.name))) return authorized;
  if (button)
    await authorizeStep(context, { ...CLICK, verb: `Type into ${target.label} and press Enter for`, content }, button);
  else await authorizeStep(context, { ...PRESS_ENTER, verb: 'Type and press Enter in', content }, target);
  return button ?? target;
}

async function typeText(
  context: ActionContext,
  target: Target,
  state: FieldState,
  written: string,
  options: TypingOptions,
) {
  const appends = options.append && state.kind !== 'picker' && state.kind !== 'terminal' && !state.row?.oneField;
  const kept = appends ? await exactText(context, target, state) : undefined;
  const entry = await prepareEntry(context, target, { ...state, value: kept ?? state.value }, written, [
    kept ?? '',
    '',
  ]);
  await enter(context, entry, { ...options, append: appends });
  return entry;
}

export async function typeInto(
  context: ActionContext,
  named: Target,
  written: string,
  options: TypingOptions & { submit?: boolean; replace?: string },
): Promise<void> {
  const target = named.role === 'iframe' ? await editorInFrame(context, named) : named;
  const { replace, append, keyByKey, submit } = options;
  const seen = await awaitTypable(context, target);
  if (replace !== undefined) checkReplaceable(target, seen);
  const isOneLine = seen.kind === 'line' || seen.kind === 'terminal';
  const endsInEnter = isOneLine && replace === undefined && /[\r\n]$/.test(written);
  const submits = submit || endsInEnter;
  const text = endsInEnter ? written.replace(/[\r\n]+$/, '') : written;
  context.steps.begin({ action: 'type', value: text, options: { replace, append, keyByKey, submit: submits } }, named);
  // All is authorized before the first key, so that an approval finds the form as it was.
  const step = entering(TYPE, written, seen);
  await authorizeStep(context, step, target);
  const mayPressEnter = submits || (seen.kind === 'terminal' && /[\r\n]/.test(written));
  const authorized = mayPressEnter ? await authorizeSubmit(context, target, step) : undefined;
  const isGuarded = submits && context.session.host.policy.restrictsCalls;
  const changedSince = isGuarded ? await context.ask(watchSubmit(context.view, target)) : undefined;
  await recheck(context, step, target);

  context.facts = [{ kind: 'began', action: 'type', target: target.shown }];
  const state = replace === undefined ? await detectTerminal(context, target, seen) : seen;
  if (state !== seen && !authorized && /[\r\n]/.test(written)) await authorizeSubmit(context, target, step);
  const entry = await (replace === undefined
    ? typeText(context, target, state, text, options)
    : replacePart(context, target, state, { part: replace, written: text }, (whole) => enter(context, whole)));
  const replaced = replace === undefined ? undefined : { line: entry.line };
  const typed = { kind: 'typed', target: target.shown, replaced } as const;
  context.facts = [typed];
  if (!submits) await context.settle();
  const remarks = await verifyEntry(context, entry);
  if (state !== seen && seen.value !== '') remarks.unshift({ kind: 'takes_only_keys' });
  context.facts.push(...remarks);
  if (!submits) return;

  // The text may have sent the form by itself, or the page may have moved the focus on.
  const last = entry.followed.at(-1) ?? target;
  const typedIn = await readBack(context, last);
  if (!typedIn) {
    context.facts = [{ ...typed, enter: 'field_gone' }];
    return;
  }
  if (!typedIn.focused) await focusOn(context, last);
  const focused = (await context.ask(context.view.focused())) ?? last;
  const changed = changedSince && (await context.ask(changedSince(focused)));
  if (changed?.sumsChanged && context.call.approved) {
    throw notInteractable(
      `Typed into ${target.label}. That changed a sum on the page since the approval, so Enter was not pressed.`,
      'Check the page. Then press Enter with browser_press_key.',
    );
  }
  await authorizeSubmit(context, focused, step, changed?.hasNewButtons ? undefined : authorized);
  context.facts = [{ ...typed, enter: 'pressed' }, ...remarks];
  await sendKeyAndConfirm(context, 'Enter', last, `Typed into ${target.label}, but Enter`);
}
