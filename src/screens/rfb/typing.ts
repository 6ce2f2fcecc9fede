import { WheelhouseError } from '../../base/errors.ts';
import { pause } from '../../base/waiting.ts';
import type { RfbClient } from './client.ts';
import { chordOfCharacter, isOnUsKeyboard, type PrepareKey, parseChord, pressKeys } from './keysyms.ts';

const KEYS_AT_ONCE = 16;
const MAX_PREPARED_KEYS = 200;
const PASTE_WAIT_MS = 5000;
// A program may read the clipboard more than once for one paste, and nothing says when it has finished.
const PASTE_SETTLE_MS = 250;

export interface Keyboard {
  client: RfbClient;
  /** Undefined if the screen's keymap is not ours to change. */
  prepareKey: PrepareKey | undefined;
  signal: AbortSignal;
}

/** Presses each chord, which is its keys in the order in which they go down. */
export async function pressChords({ client, prepareKey, signal }: Keyboard, chords: number[][]): Promise<void> {
  for (const [index, chord] of chords.entries()) {
    for (const keysym of chord) if (!isOnUsKeyboard(keysym)) await prepareKey?.(keysym);
    signal.throwIfAborted();
    client.send(...pressKeys(chord));
    if ((index + 1) % KEYS_AT_ONCE === 0) await client.flush();
  }
  await client.flush();
}

/** False if the server cannot do it. Shift+Insert pastes in terminals too, where Control+V does not. */
async function paste({ client, signal }: Keyboard, text: string): Promise<boolean> {
  const fetched = await client.offerText(text);
  if (!fetched) return false;
  client.send(...pressKeys(parseChord('Shift+Insert')));
  for (const giveUpAt = Date.now() + PASTE_WAIT_MS; !fetched(); await client.flush()) {
    if (Date.now() < giveUpAt) continue;
    throw new WheelhouseError('failed_precondition', 'Nothing on the screen took the text, which had to be pasted.', {
      next: 'Click a text field first. Any lines before the first with more than ASCII have been typed.',
    });
  }
  await pause(PASTE_SETTLE_MS, signal);
  return true;
}

/**
 * On an outside desktop, a character that the keyboard lacks may be dropped without a word, so such text is pasted
 * wherever the server allows. So is much of it on a browser's screen, where it would be slow.
 * `sure` is false if it had to be typed all the same.
 */
export async function typeText(keyboard: Keyboard, text: string): Promise<{ sure: boolean }> {
  const prefersPasting = !keyboard.prepareKey || text.replace(/\p{ASCII}/gu, '').length > MAX_PREPARED_KEYS;
  let sure = true;
  for (const run of text.replace(/\r\n?/g, '\n').split(/([\n\t]+)/)) {
    const needsPasting = prefersPasting && /\P{ASCII}/u.test(run);
    if (needsPasting && (await paste(keyboard, run))) continue;
    await pressChords(keyboard, [...run].map(chordOfCharacter));
    sure &&= !needsPasting;
  }
  return { sure };
}
