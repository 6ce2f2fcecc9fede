import { WheelhouseError } from '../../base/errors.ts';
import { shorten } from '../../base/text.ts';
import { quote } from '../../base/untrusted.ts';
import { pause } from '../../base/waiting.ts';
import { PLACEHOLDER } from '../../protocol/secret-placeholder.ts';
import type { Target } from '../view/page-view.ts';
import type { FieldState } from '../walker/acting/fields.ts';
import type { Acting } from './acting.ts';
import { keyGapMs } from './human-motion.ts';
import { charactersOf } from './key-names.ts';
import { focusOn, PRESS_ENTER, strike } from './keys.ts';
import { readBack } from './pointer.ts';
import { CLICK, clearDeed, type Deed, entering, notInteractable, persist, recheck, TYPE } from './targets.ts';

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

export function awaitTypable(acting: Acting, target: Target): Promise<FieldState> {
  return persist(acting, async () => {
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
  { call, session }: Acting,
  target: Target,
  before: FieldState,
  written: string,
  append = false,
): Promise<Entry> {
  const { masker } = session.host;
  const origin = URL.canParse(target.url) ? new URL(target.url).origin : 'null';
  const secrets = new Map<string, string>();
  for (const [whole, form, name = ''] of written.matchAll(PLACEHOLDER)) {
    if (!secrets.has(whole)) secrets.set(whole, await call.secret(form as 'secret' | 'totp', name.trim(), origin));
  }
  for (const secret of secrets.values()) masker.remember(secret);
  const full = written.replace(PLACEHOLDER, (whole) => secrets.get(whole) ?? whole).replace(/\r\n?/g, '\n');
  // A line break in a one-line field would send its form.
  const text = before.kind === 'line' ? full.replace(/\n/g, ' ') : full;
  const expected = append && before.kind !== 'picker' ? before.value + text : text;
  if (before.secret) masker.remember(expected);
  return { target, before, text, expected, hidden: before.secret || secrets.size > 0 };
}

async function typeKeys(acting: Acting, { target, text }: Entry, humanLike?: boolean): Promise<void> {
  const characters = charactersOf(text);
  const budgetMs = (acting.call.deadline - Date.now()) / 2;
  for (const character of characters) {
    // Tabs and line breaks go in as text: as keys they would leave the field or send it.
    // A space would press a button that the page has moved the focus to.
    const strayed = character === ' ' && !(await readBack(acting, target))?.focused;
    if (strayed) await acting.input(() => acting.tab.page.keyboard.insertText(character));
    else await strike(acting, character, target.frame);
    if (humanLike) await pause(keyGapMs(character, characters.length, budgetMs), acting.signal);
  }
}

async function insert(acting: Acting, { target, text }: Entry): Promise<void> {
  const { cdp } = acting.tab;
  // Many filters listen for `keyup` alone, so the text ends with one, as it does from a phone's keyboard.
  const keyUp = { type: 'keyUp', key: 'Unidentified' } as const;
  const send = () => Promise.all([cdp.send('Input.insertText', { text }), cdp.send('Input.dispatchKeyEvent', keyUp)]);
  await acting.input(send, target.frame);
}

async function write(acting: Acting, entry: Entry, { append, keyByKey, humanLike }: TypingOptions): Promise<void> {
  const { target, before, text } = entry;
  await focusOn(acting, target, append ? 'end' : 'all');
  // An editor with a model of its own learns of a new selection only in a later task.
  if (before.kind === 'rich') await acting.ask(target.callInFrame('drawn'));
  if (!append && before.value !== '' && text === '') await strike(acting, 'Backspace', target.frame);
  if (keyByKey || humanLike) await typeKeys(acting, entry, humanLike);
  else if (text !== '') await insert(acting, entry);
}

const spaced = (text: string) => text.replace(/[\s\u200b\ufeff]+/g, ' ').trim();

function holds({ expected, before }: Entry, value: string): boolean {
  if (before.kind === 'picker') return value.toLowerCase() === expected.trim().toLowerCase();
  return before.kind === 'rich' ? spaced(value) === spaced(expected) : value === expected;
}

/** Puts the text in the field. Its deed must be cleared. */
export async function enter(acting: Acting, entry: Entry, options: TypingOptions = {}): Promise<void> {
  const { target, before } = entry;
  if (before.kind === 'picker') {
    const wrong = await acting.input(() => target.call('pick', entry.text), target.frame);
    if (!wrong) return;
    throw new WheelhouseError('invalid_argument', `${target.label} does not take a value in that form.`, {
      next: `Write it like ${wrong.example}.`,
    });
  }
  await write(acting, entry, options);
  const atOnce = await readBack(acting, target);
  if (!atOnce || holds(entry, atOnce.value) || options.keyByKey || options.humanLike) return;
  await acting.settle();
  // Some fields take only real keys. One that took anything at all is not typed into again.
  const settled = await readBack(acting, target);
  const unheard = before.kind === 'rich' || settled?.inputs === before.inputs;
  if (settled?.value === before.value && unheard) await write(acting, entry, { ...options, keyByKey: true });
}

/** Reads the field back. Throws if it took nothing; says what it holds if that is not what was typed. */
export async function verifyEntry(acting: Acting, entry: Entry): Promise<string> {
  const { target, before, hidden } = entry;
  const after = await readBack(acting, target);
  if (!after || holds(entry, after.value)) return '';
  if (hidden) acting.session.host.masker.remember(after.value);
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

async function clearSubmit(
  acting: Acting,
  target: Target,
  { content }: Deed,
  cleared?: Target,
): Promise<Target | undefined> {
  const button = await acting.ask(target.pressedByEnter());
  if (cleared && (!button || (button.ref === cleared.ref && button.name === cleared.name))) return cleared;
  if (button)
    await clearDeed(acting, { ...CLICK, verb: `Type into ${target.label} and press Enter for`, content }, button);
  else await clearDeed(acting, { ...PRESS_ENTER, verb: 'Type and press Enter in', content }, target);
  return button ?? target;
}

export async function typeInto(
  acting: Acting,
  target: Target,
  written: string,
  options: TypingOptions & { submit?: boolean },
): Promise<void> {
  const before = await awaitTypable(acting, target);
  const endsInEnter = before.kind === 'line' && /[\r\n]$/.test(written);
  const submits = options.submit || endsInEnter;
  // All is cleared before the first key, so that an approval finds the form as it was.
  const deed = entering(TYPE, written, before);
  await clearDeed(acting, deed, target);
  const cleared = submits ? await clearSubmit(acting, target, deed) : undefined;
  const text = endsInEnter ? written.replace(/[\r\n]+$/, '') : written;
  const entry = await prepareEntry(acting, target, before, text, options.append);
  await recheck(acting, deed, target);

  acting.done = `Began to type into ${target.label}; check what it holds.`;
  await enter(acting, entry, options);
  acting.done = `Typed into ${target.label}.`;
  if (!submits) await acting.settle();
  const remark = await verifyEntry(acting, entry);
  acting.done += remark;
  if (!submits) return;

  // The text may have sent the form by itself, or the page may have moved the focus on.
  const typedIn = await readBack(acting, target);
  if (!typedIn) {
    acting.done += ' The field was then gone, so Enter was not pressed.';
    return;
  }
  if (!typedIn.focused) await focusOn(acting, target);
  await clearSubmit(acting, (await acting.ask(acting.view.focused())) ?? target, deed, cleared);
  acting.done = `Typed into ${target.label} and pressed Enter.${remark}`;
  await strike(acting, 'Enter', target.frame);
}
