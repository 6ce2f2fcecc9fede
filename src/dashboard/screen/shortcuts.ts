// What a key on the person's keyboard means on the screen, which follows the conventions of Linux.

export type Modifier = 'Shift' | 'Control' | 'Alt' | 'Meta';

type ModifierFlags = Pick<KeyboardEvent, 'shiftKey' | 'ctrlKey' | 'altKey' | 'metaKey'>;
export type LocalKey = ModifierFlags & Pick<KeyboardEvent, 'key' | 'code' | 'getModifierState'>;

/** `key` is a value of `KeyboardEvent.key`. */
export interface Stroke {
  key: string;
  modifiers: Modifier[];
}

const MAC_COMMAND_KEYS: Record<string, Stroke[]> = {
  ArrowLeft: [{ key: 'Home', modifiers: [] }],
  ArrowRight: [{ key: 'End', modifiers: [] }],
  ArrowUp: [{ key: 'Home', modifiers: ['Control'] }],
  ArrowDown: [{ key: 'End', modifiers: ['Control'] }],
  Backspace: [
    { key: 'Home', modifiers: ['Shift'] },
    { key: 'Backspace', modifiers: [] },
  ],
  '[': [{ key: 'ArrowLeft', modifiers: ['Alt'] }],
  ']': [{ key: 'ArrowRight', modifiers: ['Alt'] }],
};

/** With Option, these move or delete by words. Alt+Left would leave the page. */
const MAC_WORD_KEYS = ['ArrowLeft', 'ArrowRight', 'Backspace', 'Delete'];

export const isCharacter = (key: string) => [...key].length === 1;

export function modifiersOf({ shiftKey, ctrlKey, altKey, metaKey }: ModifierFlags, isMac: boolean): Modifier[] {
  const held = { Shift: shiftKey, Control: ctrlKey || (isMac && metaKey), Alt: altKey, Meta: metaKey && !isMac };
  return (Object.keys(held) as Modifier[]).filter((modifier) => held[modifier]);
}

/** Whether AltGr or Option chose the character, so that it is text and no shortcut. */
function isThirdLevel(event: LocalKey, isMac: boolean): boolean {
  if (!isCharacter(event.key) || event.metaKey) return false;
  if (isMac) return event.altKey && !event.ctrlKey;
  // Windows takes Control and Alt together for AltGr.
  return event.getModifierState('AltGraph') || (event.ctrlKey && event.altKey && !/[a-z\d]/i.test(event.key));
}

/** On a Russian or Greek layout, Control+C is the key in the place of C. */
function shortcutKey({ key, code, shiftKey }: LocalKey): string {
  const letter = /^[a-z]$/i.test(key) ? key : /^\P{ASCII}$/u.test(key) && /^Key([A-Z])$/.exec(code)?.[1];
  if (!letter) return key;
  // The screen presses Shift to get a capital, so Caps Lock would turn Control+T into Control+Shift+T.
  return shiftKey ? letter.toUpperCase() : letter.toLowerCase();
}

/** A VNC server takes a capital without Shift for a sign of Caps Lock, and presses that key. */
export const strokeOfCharacter = (key: string): Stroke => ({ key, modifiers: /^[A-Z]$/.test(key) ? ['Shift'] : [] });

export function strokesFor(event: LocalKey, isMac: boolean): Stroke[] {
  const { key } = event;
  const shift: Modifier[] = event.shiftKey ? ['Shift'] : [];
  if (isThirdLevel(event, isMac)) return [{ key, modifiers: shift }];
  const command = isMac && event.metaKey && MAC_COMMAND_KEYS[key];
  if (command) return command.map((stroke) => ({ ...stroke, modifiers: [...shift, ...stroke.modifiers] }));
  if (isMac && event.altKey && MAC_WORD_KEYS.includes(key)) return [{ key, modifiers: [...shift, 'Control'] }];
  const isShortcut = event.ctrlKey || event.altKey || event.metaKey;
  if (!isShortcut && /^[a-z]$/i.test(key)) return [strokeOfCharacter(key)];
  return [{ key: isShortcut ? shortcutKey(event) : key, modifiers: modifiersOf(event, isMac) }];
}
