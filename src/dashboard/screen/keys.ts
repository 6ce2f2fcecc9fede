import type RFB from '@novnc/novnc';

type Keyboard = Pick<RFB, 'sendKey'>;

/** X11's numbers for keys that type nothing. */
export const KEYSYMS = { Backspace: 0xff08, Tab: 0xff09, Enter: 0xff0d, Escape: 0xff1b, Control: 0xffe3 };

const UNICODE_KEYSYMS = 0x0100_0000;

function keysymOf(character: string): number {
  if (character === '\n') return KEYSYMS.Enter;
  if (character === '\t') return KEYSYMS.Tab;
  const point = character.codePointAt(0) ?? 0;
  return point <= 0xff ? point : UNICODE_KEYSYMS + point;
}

export function typeText(keyboard: Keyboard, text: string): void {
  for (const character of text) keyboard.sendKey(keysymOf(character), null);
}

export function pressWithControl(keyboard: Keyboard, character: string): void {
  keyboard.sendKey(KEYSYMS.Control, null, true);
  typeText(keyboard, character);
  keyboard.sendKey(KEYSYMS.Control, null, false);
}
