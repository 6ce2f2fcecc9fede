// How a character that the display's US keyboard lacks reaches Chromium.
//
// Left to itself, Xtigervnc adds it to the keymap and presses the key in the same instant. Chromium gets the key on one
// X connection and GTK, which turns keys into text, gets the new keymap on another. The key usually wins, and types
// nothing. So the two steps are taken apart:
//
// 1. The hub holds the key, and all input behind it, and sends `mapKeysym`.
// 2. The worker puts the keysym on the spare key that was used longest ago.
// 3. The worker waits until Chromium's main loop has read the change.
// 4. The hub sends the key, which Xtigervnc now finds in the keymap.
import { Mutex } from 'async-mutex';
import type { CDPSession } from 'playwright-core';
import type { X11Connection } from './x11.ts';

/** Keycodes to which Chromium gives no meaning, so that none acts as a media key or shows in `getLayoutMap()`. */
const SPARE_KEYCODES = [219, 220, 221, 222, 223, 224, 226, 227, 228, 229, 230, 231, 244, 245, 246, 247, 248, 249, 250];
const CAPS_LOCK_KEYCODE = 66;
const VOID_SYMBOL = 0xffffff;

export interface Keymap {
  /** Resolves once a press of `keysym` will be understood. `cdp` is Chromium's browser session. */
  add(keysym: number, cdp: CDPSession): Promise<void>;
}

/** Chromium answers on its main thread, and polls its X connections between the first answer and the second. */
async function waitForMainLoop(cdp: CDPSession): Promise<void> {
  await cdp.send('Browser.getVersion');
  await cdp.send('Browser.getVersion');
}

export async function createKeymap(x11: X11Connection): Promise<Keymap> {
  // A keysym already says its case. Xtigervnc turns Caps Lock on by guesswork, which would change the case again.
  await x11.setKeysym(CAPS_LOCK_KEYCODE, VOID_SYMBOL);
  const mutex = new Mutex();
  /** Least recently used first. */
  let keys: { keycode: number; keysym?: number }[] = SPARE_KEYCODES.map((keycode) => ({ keycode }));

  return {
    add: (keysym, cdp) =>
      mutex.runExclusive(async () => {
        const key = keys.find((candidate) => candidate.keysym === keysym) ?? keys[0];
        if (!key) throw new Error('There are no spare keys.');
        if (key.keysym !== keysym) {
          key.keysym = undefined;
          await x11.setKeysym(key.keycode, keysym);
          await waitForMainLoop(cdp);
          key.keysym = keysym;
        }
        keys = [...keys.filter((other) => other !== key), key];
      }),
  };
}
