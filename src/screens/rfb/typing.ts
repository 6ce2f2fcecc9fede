import { WheelhouseError } from '../../base/errors.ts';
import { pause } from '../../base/waiting.ts';
import type { RfbClient } from './client.ts';
import { keysymOfCharacter, parseChord, pressKeys } from './keysyms.ts';

const KEYS_AT_ONCE = 32;
const PASTE_WAIT_MS = 5000;
// A program may read the clipboard more than once for one paste, and nothing says when it has finished.
const PASTE_SETTLE_MS = 250;

async function pressEach(client: RfbClient, text: string): Promise<void> {
  const presses = [...text].map((character) => pressKeys([keysymOfCharacter(character)]));
  for (let start = 0; start < presses.length; start += KEYS_AT_ONCE) {
    client.send(...presses.slice(start, start + KEYS_AT_ONCE).flat());
    await client.flush();
  }
}

/** False if the server cannot do it. Shift+Insert pastes in terminals too, where Control+V does not. */
async function paste(client: RfbClient, text: string, signal: AbortSignal): Promise<boolean> {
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
 * An X server gives each character that its keyboard lacks a spare key, and once the few are used up it drops the rest
 * without a word. So such text is pasted wherever the server allows.
 */
export async function typeText(client: RfbClient, text: string, signal: AbortSignal): Promise<{ sure: boolean }> {
  let sure = true;
  for (const run of text.replace(/\r\n?/g, '\n').split(/([\n\t]+)/)) {
    const needsPasting = /\P{ASCII}/u.test(run);
    if (needsPasting && (await paste(client, run, signal))) continue;
    await pressEach(client, run);
    sure &&= !needsPasting;
  }
  return { sure };
}
