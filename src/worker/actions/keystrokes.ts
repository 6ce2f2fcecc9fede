import { pause } from '../../base/waiting.ts';
import { fillInSecrets } from '../secrets/typing-secrets.ts';
import type { ActionContext } from './action-context.ts';
import type { Entry } from './entry.ts';
import { keyGapMs } from './human-motion.ts';
import { charactersOf, isOneKey } from './key-names.ts';
import { keyDidNotArrive, sendKey, sendKeyAndConfirm } from './keys.ts';
import { askAfterInput } from './pointer.ts';
import { authorizeStep, entering, notInteractable, TYPE } from './targets.ts';

/** Keys go to the focused field, so when the page moves the focus, the new field must be authorized too. */
async function follow(context: ActionContext, entry: Entry, id: number): Promise<void> {
  const field = await context.ask(entry.target.related(id));
  await authorizeStep(context, entering(TYPE, entry.written, { secret: field.secret || entry.before.secret }), field);
  if (field.secret) context.steps.notePassword(entry.written);
  await fillInSecrets(context, field, entry.written);
  if (![entry.target, ...entry.followed].some(({ ref }) => ref === field.ref)) entry.followed.push(field);
}

/** Before the key for the character at `index`: the last key must have arrived, and a text field must have the focus. */
async function checkPlace(
  context: ActionContext,
  entry: Entry,
  { characters, index, sentAt }: { characters: string[]; index: number; sentAt?: number },
) {
  const { target } = entry;
  const place = await askAfterInput(context, target.callInFrame('placeForKey', characters[index] ?? '', sentAt));
  const progress = `${target.label} got ${index} of ${characters.length} characters`;
  if (!place) throw notInteractable(`${progress}, and then the page went elsewhere.`, 'See where it is now.');
  if ('unheard' in place) throw keyDidNotArrive(target);
  if ('focusOn' in place) {
    throw notInteractable(
      `${progress}, and then the focus went to ${place.focusOn}.`,
      'See what took it, and type again.',
    );
  }
  if (place.movedTo !== undefined && !place.sameField) await follow(context, entry, place.movedTo);
  return place;
}

/** Types key by key, and makes sure that each key arrives in a text field. */
export async function typeKeys(context: ActionContext, entry: Entry, { humanLike = false } = {}): Promise<void> {
  const { target, before } = entry;
  const characters = charactersOf(entry.text);
  const budgetMs = (context.call.deadline - Date.now()) / 2;
  let sentAt: number | undefined;
  for (const [index, character] of characters.entries()) {
    if (index > 0 && (await checkPlace(context, entry, { characters, index, sentAt })).skipped) continue;
    // Tabs and line breaks go in as text: as keys they would leave the field or send it.
    const key = character === '\n' && before.kind === 'terminal' ? 'Enter' : character;
    const isKey = key === 'Enter' || isOneKey(key);
    sentAt = isKey ? Date.now() : undefined;
    // The first key may meet a prompt of the browser's own, and no later check would cover the last.
    if (isKey && (index === 0 || index === characters.length - 1)) await sendKeyAndConfirm(context, key, target);
    else await sendKey(context, key, target.frame);
    if (humanLike) await pause(keyGapMs(character, characters.length, budgetMs), context.signal);
  }
}

/** Puts the text in at once, as a phone's keyboard does. */
export async function insertText(context: ActionContext, { target, text }: Entry): Promise<void> {
  const { cdp } = context.tab;
  // Many filters and suggestion lists listen for the `keyup` of a letter or a digit.
  const last = /[\p{L}\p{N}]$/u.exec(text)?.[0] ?? 'Unidentified';
  const windowsVirtualKeyCode = /^[a-z\d]$/i.test(last) ? last.toUpperCase().charCodeAt(0) : 0;
  const keyUp = { type: 'keyUp', key: last, windowsVirtualKeyCode } as const;
  const send = () => Promise.all([cdp.send('Input.insertText', { text }), cdp.send('Input.dispatchKeyEvent', keyUp)]);
  await context.input(send, target.frame);
}

/** For a field that counts, saves or suggests at each key: it then does so once, for the whole text. */
export async function insertAndEndWithKey(context: ActionContext, entry: Entry): Promise<void> {
  const { target, text } = entry;
  const characters = charactersOf(text);
  const last = characters.at(-1) ?? '';
  if (!isOneKey(last)) return insertText(context, entry);
  const start = text.slice(0, -last.length);
  if (start) {
    await context.input(() => context.tab.cdp.send('Input.insertText', { text: start }), target.frame);
    await checkPlace(context, entry, { characters, index: characters.length - 1 });
  }
  await sendKeyAndConfirm(context, last, target);
}
