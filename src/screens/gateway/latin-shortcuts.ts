import type { ClientMessage } from '../rfb/client-messages.ts';
import { isOnUsKeyboard } from '../rfb/keysyms.ts';

const CONTROL_KEYSYMS = [0xffe3, 0xffe4];
const SHIFT_KEYSYMS = [0xffe1, 0xffe2];
/** The rows of a US keyboard, by the scancode of each row's first letter. */
const ROWS = [
  [0x10, 'qwertyuiop'],
  [0x1e, 'asdfghjkl'],
  [0x2c, 'zxcvbnm'],
] as const;
const LETTERS = new Map(ROWS.flatMap(([first, row]) => [...row].map((letter, index) => [first + index, letter])));

/** With Control held, turns a letter of another alphabet into the US letter in its place, so that Control+C copies. */
export function createShortcutTranslator() {
  /** The keysym that each scancode went down as. Its release must name the same. */
  const held = new Map<number, number>();
  const isHeld = (keysyms: number[]) => [...held.values()].some((keysym) => keysyms.includes(keysym));

  return (message: ClientMessage): ClientMessage => {
    if (message.type !== 'key' || !message.scancode || message.scancode > 0xff) return message;
    const { scancode, down } = message;
    let keysym = held.get(scancode) ?? message.keysym;
    const letter = LETTERS.get(scancode);
    if (letter && !held.has(scancode) && !isOnUsKeyboard(keysym) && isHeld(CONTROL_KEYSYMS)) {
      keysym = (isHeld(SHIFT_KEYSYMS) ? letter.toUpperCase() : letter).charCodeAt(0);
    }
    if (down) held.set(scancode, keysym);
    else held.delete(scancode);
    return { type: 'key', down, keysym };
  };
}
