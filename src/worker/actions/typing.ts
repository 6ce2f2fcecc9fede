import { WheelhouseError } from '../../base/errors.ts';
import { shorten } from '../../base/text.ts';
import { quote } from '../../base/untrusted.ts';
import { pause } from '../../base/waiting.ts';
import { fillInSecrets, rememberFieldValue } from '../secrets/typing-secrets.ts';
import type { Target } from '../view/page-view.ts';
import type { FieldState } from '../walker/acting/fields.ts';
import type { ActionContext } from './action-context.ts';
import { keyGapMs } from './human-motion.ts';
import { charactersOf } from './key-names.ts';
import { focusOn, PRESS_ENTER, strike } from './keys.ts';
import { readBack } from './pointer.ts';
import {
  authorizeStep,
  CLICK,
  entering,
  notInteractable,
  type PlannedStep,
  recheck,
  retryUntilReady,
  TYPE,
} from './targets.ts';

export interface TypingOptions {
  append?: boolean;
  keyByKey?: boolean;
  humanLike?: boolean;
}

/** Text on its way into one field. */
export interface Entry {
  target: Target;
  before: FieldState;
  text: string;
  /** What the field should hold afterwards. */
  expected: string;
  /** It is a password or holds a stored secret, and no reply may show it. */
  hidden: boolean;
}

const OBSTACLES = {
  disabled: ['is disabled', 'Do first what enables it.'],
  readonly: ['is read-only', 'If it opens a picker, click it and choose there.'],
  hidden: ['is not visible', 'Open the section that holds it first.'],
} as const;

export function obstacleError(target: Target, obstacle: keyof typeof OBSTACLES): WheelhouseError {
  const [what, next] = OBSTACLES[obstacle];
  return notInteractable(`${target.label} ${what}; its value is unchanged.`, next);
}

export function awaitTypable(context: ActionContext, target: Target): Promise<FieldState> {
  return retryUntilReady(context, async () => {
    const state = await target.call('fieldState');
    if (state.obstacle) return obstacleError(target, state.obstacle);
    if (['line', 'lines', 'rich', 'picker'].includes(state.kind)) return state;
    const tool =
      state.kind === 'select' ? 'Use browser_select_option.' : 'Click it, or type into the field that it opens.';
    throw notInteractable(`${target.label} takes no text.`, tool);
  });
}

/** Puts stored secrets in the place of their names. They are given only for the origin of the field's own frame. */
export async function prepareEntry(
  context: ActionContext,
  target: Target,
  before: FieldState,
  written: string,
  append = false,
): Promise<Entry> {
  const filled = await fillInSecrets(context, target, written);
  const full = filled.text.replace(/\r\n?/g, '\n');
  // A line break in a one-line field would send its form.
  const text = before.kind === 'line' ? full.replace(/\n/g, ' ') : full;
  const expected = append && before.kind !== 'picker' ? before.value + text : text;
  if (before.secret) rememberFieldValue(context, target, expected);
  return { target, before, text, expected, hidden: before.secret || filled.hasSecret };
}

async function typeKeys(context: ActionContext, { target, text }: Entry, humanLike?: boolean): Promise<void> {
  const characters = charactersOf(text);
  const budgetMs = (context.call.deadline - Date.now()) / 2;
  for (const character of characters) {
    // Tabs and line breaks go in as text: as keys they would leave the field or send it.
    // A space would press a button that the page has moved the focus to.
    const strayed = character === ' ' && !(await readBack(context, target))?.focused;
    if (strayed) await context.input(() => context.tab.page.keyboard.insertText(character));
    else await strike(context, character, target.frame);
    if (humanLike) await pause(keyGapMs(character, characters.length, budgetMs), context.signal);
  }
}

async function insert(context: ActionContext, { target, text }: Entry): Promise<void> {
  const { cdp } = context.tab;
  // Many filters listen for `keyup` alone, so the text ends with one, as it does from a phone's keyboard.
  const keyUp = { type: 'keyUp', key: 'Unidentified' } as const;
  const send = () => Promise.all([cdp.send('Input.insertText', { text }), cdp.send('Input.dispatchKeyEvent', keyUp)]);
  await context.input(send, target.frame);
}

async function write(
  context: ActionContext,
  entry: Entry,
  { append, keyByKey, humanLike }: TypingOptions,
): Promise<void> {
  const { target, before, text } = entry;
  await focusOn(context, target, append ? 'end' : 'all');
  // An editor with a model of its own learns of a new selection only in a later task.
  if (before.kind === 'rich') await context.ask(target.callInFrame('drawn'));
  if (!append && before.value !== '' && text === '') await strike(context, 'Backspace', target.frame);
  if (keyByKey || humanLike) await typeKeys(context, entry, humanLike);
  else if (text !== '') await insert(context, entry);
}

const spaced = (text: string) => text.replace(/[\s\u200b\ufeff]+/g, ' ').trim();

function holds({ expected, before }: Entry, value: string): boolean {
  if (before.kind === 'picker') return value.toLowerCase() === expected.trim().toLowerCase();
  return before.kind === 'rich' ? spaced(value) === spaced(expected) : value === expected;
}

/** Puts the text in the field. Its step must be authorized. */
export async function enter(context: ActionContext, entry: Entry, options: TypingOptions = {}): Promise<void> {
  const { target, before } = entry;
  if (before.kind === 'picker') {
    const wrong = await context.input(() => target.call('pick', entry.text), target.frame);
    if (!wrong) return;
    throw new WheelhouseError('invalid_argument', `${target.label} does not take a value in that form.`, {
      next: `Write it like ${wrong.example}.`,
    });
  }
  await write(context, entry, options);
  const atOnce = await readBack(context, target);
  if (!atOnce || holds(entry, atOnce.value) || options.keyByKey || options.humanLike) return;
  await context.settle();
  // Some fields take only real keys. One that took anything at all is not typed into again.
  const settled = await readBack(context, target);
  const unheard = before.kind === 'rich' || settled?.inputs === before.inputs;
  if (settled?.value === before.value && unheard) await write(context, entry, { ...options, keyByKey: true });
}

/** Reads the field back. Throws if it took nothing; says what it holds if that is not what was typed. */
export async function verifyEntry(context: ActionContext, entry: Entry): Promise<string> {
  const { target, before, hidden } = entry;
  const after = await readBack(context, target);
  if (!after || holds(entry, after.value)) return '';
  if (hidden) rememberFieldValue(context, target, after.value);
  const held = hidden ? `${after.value.length} characters` : quote(shorten(after.value, 300));
  if (after.value !== before.value) return ` The page changed the text: ${target.label} holds ${held}.`;
  // A field that makes a chip at each separator empties itself, and one that reformats may arrive where it was.
  const madeChips = after.value === '' && /[,; ]$/.test(entry.text);
  if (after.inputs > before.inputs && (madeChips || sameCharacters(after.value, entry.expected))) {
    return ` The page then set ${target.label} to ${held}.`;
  }
  throw notInteractable(
    `${target.label} did not take the text; it still holds ${held}.`,
    'It may accept only some characters, or want a choice from a list.',
  );
}

function sameCharacters(one: string, other: string): boolean {
  const bare = (text: string) => text.replace(/[^\p{L}\p{N}]/gu, '').toLowerCase();
  return bare(one) === bare(other);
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

export async function typeInto(
  context: ActionContext,
  target: Target,
  written: string,
  options: TypingOptions & { submit?: boolean },
): Promise<void> {
  const before = await awaitTypable(context, target);
  const endsInEnter = before.kind === 'line' && /[\r\n]$/.test(written);
  const submits = options.submit || endsInEnter;
  // All is authorized before the first key, so that an approval finds the form as it was.
  const step = entering(TYPE, written, before);
  await authorizeStep(context, step, target);
  const authorized = submits ? await authorizeSubmit(context, target, step) : undefined;
  const text = endsInEnter ? written.replace(/[\r\n]+$/, '') : written;
  const entry = await prepareEntry(context, target, before, text, options.append);
  await recheck(context, step, target);

  context.done = `Began to type into ${target.label}; check what it holds.`;
  await enter(context, entry, options);
  context.done = `Typed into ${target.label}.`;
  if (!submits) await context.settle();
  const remark = await verifyEntry(context, entry);
  context.done += remark;
  if (!submits) return;

  // The text may have sent the form by itself, or the page may have moved the focus on.
  const typedIn = await readBack(context, target);
  if (!typedIn) {
    context.done += ' The field was then gone, so Enter was not pressed.';
    return;
  }
  if (!typedIn.focused) await focusOn(context, target);
  await authorizeSubmit(context, (await context.ask(context.view.focused())) ?? target, step, authorized);
  context.done = `Typed into ${target.label} and pressed Enter.${remark}`;
  await strike(context, 'Enter', target.frame);
}
