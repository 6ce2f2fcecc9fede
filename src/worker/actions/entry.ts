// Prepares text for a field, and verifies afterwards that the field holds it.
import type { WheelhouseError } from '../../base/errors.ts';
import { shorten } from '../../base/text.ts';
import { quote } from '../../base/untrusted.ts';
import type { ActionFact, HeldText } from '../../protocol/action-facts.ts';
import { fillInSecrets, rememberFieldValue } from '../secrets/typing-secrets.ts';
import type { Target } from '../view/page-view.ts';
import type { FieldState } from '../walker/acting/fields.ts';
import type { ActionContext } from './action-context.ts';
import { readBack } from './pointer.ts';
import { notInteractable, retryUntilReady } from './targets.ts';

export interface Entry {
  target: Target;
  before: FieldState;
  /** As the caller gave it, with the names of secrets in place of their values. */
  written: string;
  text: string;
  /** What the field should hold afterwards. */
  expected: string;
  /** It is a password or holds a stored secret, and no reply may show it. */
  hidden: boolean;
  /** The other fields that the keys went to, because the page moved the focus there. */
  followed: Target[];
  /** Where a part of a text of several lines was replaced. */
  line?: number;
  /** What an editor's own model held after the input. Null if it could not be read. */
  editorText?: string | null;
}

const TYPABLE = /^(line|lines|rich|editor|terminal|picker)$/;
const MAX_SHOWN = 300;
const BEFORE_DIFFERENCE = 60;

const OBSTACLES = {
  disabled: ['is disabled', 'Do first what enables it.'],
  readonly: ['is read-only', 'If it opens a picker, click it and choose there.'],
  hidden: ['is not visible', 'Open the section that holds it first.'],
} as const;

export function obstacleError(target: Target, obstacle: keyof typeof OBSTACLES): WheelhouseError {
  const [what, next] = OBSTACLES[obstacle];
  return notInteractable(`${target.label} ${what}; its value is unchanged.`, next);
}

export function takesNoText({ label }: Target, { kind }: FieldState): WheelhouseError {
  const next = kind === 'select' ? 'Use browser_select_option.' : 'Click it, or type into the field that it opens.';
  return notInteractable(`${label} takes no text.`, next);
}

export function awaitTypable(context: ActionContext, target: Target): Promise<FieldState> {
  return retryUntilReady(context, async () => {
    const state = await target.call('fieldState');
    if (state.obstacle) return obstacleError(target, state.obstacle);
    if (TYPABLE.test(state.kind)) return state;
    throw takesNoText(target, state);
  });
}

/** Puts stored secrets in the place of their names. `around` is the text that stays before and after the new. */
export async function prepareEntry(
  context: ActionContext,
  target: Target,
  before: FieldState,
  written: string,
  around: [string, string] = ['', ''],
): Promise<Entry> {
  const filled = await fillInSecrets(context, target, written);
  const full = filled.text.replace(/\r\n?/g, '\n');
  // A line break in a one-line field would send its form.
  const text = before.kind === 'line' ? full.replace(/\n/g, ' ') : full;
  const expected = around.join(text);
  if (before.secret) {
    rememberFieldValue(context, target, expected);
    context.steps.notePassword(written);
  }
  return { target, before, written, text, expected, hidden: before.secret || filled.hasSecret, followed: [] };
}

/** Rich-text editors normalize blank lines and runs of spaces. */
const asProse = (text: string) =>
  text
    .replace(/[^\S\n]+/g, ' ')
    .replace(/\s*\n\s*/g, '\n')
    .trim();

const lettersAndDigits = (text: string) => text.replace(/[^\p{L}\p{N}]/gu, '').toLowerCase();

const sameCharacters = (one: string, other: string) => lettersAndDigits(one) === lettersAndDigits(other);

export function holds({ expected, before }: Entry, { value, row }: Pick<FieldState, 'value' | 'row'>): boolean {
  if (before.kind === 'picker') return value.toLowerCase() === expected.trim().toLowerCase();
  if (before.kind === 'rich' && !before.code ? asProse(value) === asProse(expected) : value === expected) return true;
  return !!row && !sameCharacters(row.value, value) && sameCharacters(row.value, expected);
}

/** A long text is shown from a little before the first place where it is not as expected. */
function shownPart(context: ActionContext, value: string, expected: string): string {
  const masked = context.session.host.masker.mask(value);
  if (masked.length <= MAX_SHOWN) return masked;
  let same = 0;
  while (same < masked.length && masked[same] === expected[same]) same++;
  const from = Math.max(0, same - BEFORE_DIFFERENCE);
  return `${from > 0 ? '…' : ''}${shorten(masked.slice(from), MAX_SHOWN)}`;
}

function heldText(context: ActionContext, { target, hidden, expected }: Entry, value: string): HeldText {
  if (!hidden) return shownPart(context, value, expected);
  rememberFieldValue(context, target, value);
  return { characters: value.length };
}

/** For an error's message. */
export function describeValue(context: ActionContext, entry: Entry, value: string): string {
  const held = heldText(context, entry, value);
  return typeof held === 'string' ? quote(held) : `${held.characters} characters`;
}

async function verifyAcrossFields(context: ActionContext, entry: Entry, last: Target): Promise<ActionFact> {
  const states = await Promise.all([entry.target, ...entry.followed].map((field) => readBack(context, field)));
  const values = states.flatMap((state) => state?.value || []);
  const moved = { kind: 'focus_moved', to: last.shown } as const;
  if (!states.at(-1) || sameCharacters(values.join(''), entry.expected) || values.at(-1) === entry.expected)
    return moved;
  const hidden = entry.hidden || states.some((state) => state?.secret);
  return { ...moved, together: heldText(context, { ...entry, hidden }, values.join(' ')) };
}

/** Reads the field back. Throws if it took nothing; says what it holds if that is not what was typed. */
export async function verifyEntry(context: ActionContext, entry: Entry): Promise<ActionFact[]> {
  const { target, before, followed, editorText } = entry;
  if (before.kind === 'terminal') return [];
  if (editorText === null) return [{ kind: 'not_read_back', because: 'unreadable' }];
  const last = followed.at(-1);
  if (last) return [await verifyAcrossFields(context, entry, last)];
  const state = await readBack(context, target);
  if (!state)
    return target.element.document.gone || context.tab.loading.destination
      ? []
      : [{ kind: 'not_read_back', because: 'gone' }];
  const after = { ...state, value: editorText ?? state.value };
  // A hidden input that empties itself has forwarded the keys.
  if (holds(entry, after) || (before.kind === 'line' && before.concealed && after.value === '')) return [];
  const [was, value] =
    before.row?.oneField && after.row ? [before.row.value, after.row.value] : [before.value, after.value];
  const held = heldText(context, entry, value);
  if (value !== was) return [{ kind: 'text_changed', target: target.shown, held }];
  // A tag input empties itself at each separator, and a field that reformats may end with its old value.
  const madeChips = value === '' && /[,; ]$/.test(entry.text);
  if (after.inputs > before.inputs && (madeChips || sameCharacters(value, entry.expected))) {
    return [{ kind: 'value_reset', target: target.shown, held }];
  }
  throw notInteractable(
    `${target.label} did not take the text; it still holds ${describeValue(context, entry, value)}.`,
    'It may be read-only, accept only some characters, or want a choice from a list.',
  );
}
