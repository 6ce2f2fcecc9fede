import { WheelhouseError } from '../../base/errors.ts';
import { nearest, shorten } from '../../base/text.ts';

const MODIFIER_KEYS = ['Shift', 'Control', 'Alt', 'Meta'].flatMap((key) => [key, `${key}Left`, `${key}Right`]);
const numbered = (prefix: string, from: number, to: number) =>
  Array.from({ length: to - from + 1 }, (_, index) => `${prefix}${from + index}`);

/** Keys that type a character, by their `code` on a US keyboard. */
const WRITING_KEYS = [
  ...'Space Backquote Minus Equal Backslash BracketLeft BracketRight Semicolon Quote Comma Period Slash'.split(' '),
  ...'NumpadAdd NumpadSubtract NumpadMultiply NumpadDivide NumpadDecimal Backspace Delete'.split(' '),
  ...[...'ABCDEFGHIJKLMNOPQRSTUVWXYZ'].map((letter) => `Key${letter}`),
  ...numbered('Digit', 0, 9),
  ...numbered('Numpad', 0, 9),
];

const NAMED_KEYS = [
  ...MODIFIER_KEYS,
  ...WRITING_KEYS,
  ...'Enter NumpadEnter Tab Escape Insert Home End PageUp PageDown ArrowUp ArrowDown ArrowLeft ArrowRight'.split(' '),
  ...'CapsLock NumLock ScrollLock Pause PrintScreen ContextMenu AltGraph'.split(' '),
  ...numbered('F', 1, 12),
];

const SPELLINGS = new Map([
  ...NAMED_KEYS.map((name) => [name.toLowerCase(), name] as const),
  ...Object.entries({
    ctrl: 'Control',
    controlormeta: 'Control',
    cmd: 'Meta',
    command: 'Meta',
    option: 'Alt',
    esc: 'Escape',
    return: 'Enter',
    del: 'Delete',
    spacebar: 'Space',
    up: 'ArrowUp',
    down: 'ArrowDown',
    left: 'ArrowLeft',
    right: 'ArrowRight',
    '\n': 'Enter',
    '\r': 'Enter',
    '\t': 'Tab',
    ' ': 'Space',
  }),
]);

export interface Chord {
  modifiers: string[];
  key: string;
  /** The key writes or erases, so its name may be a piece of a password. */
  writes: boolean;
}

export const charactersOf = (text: string) => Array.from(new Intl.Segmenter().segment(text), ({ segment }) => segment);

/** A keyboard of some language has a key for it. Tabs, line breaks and composed characters are sent as text. */
export const isOneKey = (character: string) => /^\P{C}$/u.test(character);

function keyNamed(name: string): string {
  const known = SPELLINGS.get(name.toLowerCase()) ?? (charactersOf(name).length === 1 ? name : undefined);
  if (known) return known;
  const guess = nearest(name, [...SPELLINGS.keys()]);
  throw new WheelhouseError('invalid_argument', `There is no key of that name (${name.length} characters).`, {
    next: `${guess ? `Did you mean ${shorten(SPELLINGS.get(guess) ?? '', 40)}? ` : ''}Give one character, a name such as Enter or ArrowDown, or a chord such as Control+A. For text, use browser_type.`,
  });
}

/** Every spelling of a key comes out as one name, so that a rule about Enter holds for all of them. */
export function parseChord(text: string): Chord {
  const names = text.split(/(?<=[^+])\+(?=.)/s).map(keyNamed);
  const key = names.pop() ?? '';
  if (names.some((name) => !MODIFIER_KEYS.includes(name))) {
    throw new WheelhouseError('invalid_argument', 'Only Shift, Control, Alt and Meta can be held with another key.', {
      next: 'Press the keys one at a time.',
    });
  }
  return { modifiers: names, key, writes: WRITING_KEYS.includes(key) || !NAMED_KEYS.includes(key) };
}
