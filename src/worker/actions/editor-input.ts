import type { ActionContext } from './action-context.ts';
import { awaitExpectedPrompts } from './browser-prompt.ts';
import { exactText } from './editor-selection.ts';
import { describeValue, type Entry, holds } from './entry.ts';
import { sendKey } from './keys.ts';
import { insertText, typeKeys } from './keystrokes.ts';
import { readBack } from './pointer.ts';
import { notInteractable } from './targets.ts';

type Way = (context: ActionContext, entry: Entry) => Promise<void>;

export interface Placement {
  /** Selects what the text replaces, or puts the caret where it goes. */
  select(): Promise<void>;
  /** If true, the text replaces everything, so a wrong result can safely be retried. */
  replacesAll: boolean;
}

export const pasteText: Way = async (context, entry) => {
  const pastedAt = Date.now();
  const earlierPrompt = context.tab.prompts.open;
  const taken = await context.input(() => entry.target.callInFrame('pasteText', entry.text), entry.target.frame);
  if (!taken) return insertText(context, entry);
  // An editor may look in the real clipboard too, and hold the paste back until that is allowed or refused.
  await context.settle();
  await awaitExpectedPrompts(context, pastedAt);
  const { open } = context.tab.prompts;
  if (open === earlierPrompt || open?.type !== 'permission') return;
  await context.input(() => open.answer({ accept: false }, context.call));
};

/**
 * Chromium keeps the format of replaced text only if the new text has no spaces; otherwise it uses that of the
 * preceding text.
 */
const insertInSameFormat: Way = async (context, entry) => {
  const [, firstWord = '', rest = ''] = /^(\S*)(.*)$/s.exec(entry.text) ?? [];
  for (const text of [firstWord, rest]) if (text !== '') await insertText(context, { ...entry, text });
};

const erase: Way = (context, { target }) => sendKey(context, 'Backspace', target.frame);

function waysFor({ before, text }: Entry, { replacesAll }: Placement, keys?: Way): Way[] {
  if (text === '') return [erase];
  if (keys) return [keys];
  // A code editor indents and closes brackets in what is typed, and a chat box makes a file of what is pasted.
  if (before.code || before.kind === 'lines') return [pasteText, insertText, typeKeys];
  return [before.kind === 'rich' && !replacesAll ? insertInSameFormat : insertText, pasteText, typeKeys];
}

/**
 * Puts text into an editor, verbatim and once.
 *
 * 1. The text goes in by the way that suits the editor, and the page is given time to react.
 * 2. The editor is read back: from what it draws, or where that cannot settle the matter, by a copy.
 * 3. If it took nothing, the next way is tried. So it is, short of keys, if it changed a text that replaces all.
 * 4. If what it holds cannot be learnt, or the old text stayed, nothing more is tried: that could enter the text twice.
 */
export async function enterInEditor(context: ActionContext, entry: Entry, placement: Placement, keys?: Way) {
  const { target, before, text, expected } = entry;
  let untouched = true;
  for (const way of waysFor(entry, placement, keys)) {
    if (!untouched && (!placement.replacesAll || way === typeKeys)) return;
    await placement.select();
    await way(context, entry);
    await context.settle();
    entry.editorText = undefined;
    const state = await readBack(context, target);
    if (!state || entry.followed.length > 0 || (!state.partial && holds(entry, state))) return;
    const value = await exactText(context, target, state);
    entry.editorText = value ?? null;
    if (value === undefined || holds(entry, { value })) return;
    untouched = value === before.value || (state.value === before.value && !state.partial);
    const old = before.value.trim();
    if (
      !untouched &&
      placement.replacesAll &&
      old &&
      value.includes(text) &&
      value.includes(old) &&
      !expected.includes(old)
    ) {
      throw notInteractable(
        `${target.label} took the text but kept the old; it holds ${describeValue(context, entry, value)}.`,
        'It does not select all on Control+A. Empty it by its own means, then type again.',
      );
    }
  }
}
