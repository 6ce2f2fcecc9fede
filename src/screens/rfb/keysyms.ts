import { WheelhouseError } from '../../base/errors.ts';
import { nearest, shorten } from '../../base/text.ts';
import type { ClientMessage } from './client-messages.ts';

const FUNCTION_KEYS = Array.from({ length: 24 }, (_, index): [string, number] => [`f${index + 1}`, 0xffbe + index]);

const NAMES: [names: string, keysym: number][] = [
  ['enter return', 0xff0d],
  ['tab', 0xff09],
  ['escape esc', 0xff1b],
  ['backspace', 0xff08],
  ['delete del', 0xffff],
  ['insert', 0xff63],
  ['home', 0xff50],
  ['end', 0xff57],
  ['pageup', 0xff55],
  ['pagedown', 0xff56],
  ['left arrowleft', 0xff51],
  ['up arrowup', 0xff52],
  ['right arrowright', 0xff53],
  ['down arrowdown', 0xff54],
  ['space', 0x20],
  ['plus', 0x2b],
  ['menu contextmenu', 0xff67],
  ['printscreen print', 0xff61],
  ['pause', 0xff13],
  ['capslock', 0xffe5],
  ['numlock', 0xff7f],
  ['scrolllock', 0xff14],
  ['shift', 0xffe1],
  ['control ctrl', 0xffe3],
  ['alt option', 0xffe9],
  ['altgr altgraph', 0xfe03],
  ['meta super win cmd', 0xffeb],
  ...FUNCTION_KEYS,
];

const KEYSYMS = new Map(NAMES.flatMap(([names, keysym]) => names.split(' ').map((name) => [name, keysym] as const)));

export function keysymOfCharacter(character: string): number {
  if (character === '\n') return 0xff0d;
  if (character === '\t') return 0xff09;
  const codePoint = character.codePointAt(0) ?? 0;
  return codePoint <= 0xff ? codePoint : 0x01000000 + codePoint;
}

/** Resolves once a screen has a key for the keysym. */
export type PrepareKey = (keysym: number) => Promise<void>;

const COMPOSE_KEY = 0xff20;
const ALT_GRAPH = 0xfe03;

/** True of ASCII, and of modifiers, arrows and the other keys that type nothing. */
export const isOnUsKeyboard = (keysym: number) =>
  keysym < 0x7f || keysym === ALT_GRAPH || (keysym >>> 8 === 0xff && keysym !== COMPOSE_KEY);

function keysymOfName(name: string): number {
  if ([...name].length === 1 && !/\p{Cc}/u.test(name)) return keysymOfCharacter(name);
  const keysym = KEYSYMS.get(name.toLowerCase().replace(/[\s_-]/g, ''));
  if (keysym !== undefined) return keysym;
  const guess = nearest(name, [...KEYSYMS.keys()]);
  throw new WheelhouseError('invalid_argument', `${JSON.stringify(shorten(name, 40))} is not a key.`, {
    next: `${guess ? `Did you mean "${guess}"? ` : ''}Name a key such as Enter, PageDown or F5, or a chord such as Control+s.`,
  });
}

/** A server takes a capital without Shift for a sign of Caps Lock, and presses that key. */
export const chordOfCharacter = (character: string): number[] => [
  ...(/[A-Z]/.test(character) ? [keysymOfName('shift')] : []),
  keysymOfCharacter(character),
];

/** `Control+Shift+t` as its keys, in the order in which they go down. */
export function parseChord(chord: string): number[] {
  const names = chord.split(/\+(?!$)/).map((name) => name.trim() || name);
  const keysyms = names.map(keysymOfName);
  const last = names.at(-1) ?? '';
  if (names.length === 1 || !/^[a-z]$/i.test(last)) return keysyms;
  // A server presses or lifts Shift to get the letter's case, and Control+S means the S key, not a capital.
  const shifted = keysyms.includes(keysymOfName('shift'));
  return [...keysyms.slice(0, -1), keysymOfCharacter(shifted ? last.toUpperCase() : last.toLowerCase())];
}

/** Holds the keys down around `during`, and lets them go in the opposite order. */
export function pressKeys(keysyms: number[], during: ClientMessage[] = []): ClientMessage[] {
  const down = keysyms.map((keysym) => ({ type: 'key', down: true, keysym }) as const);
  return [...down, ...during, ...down.toReversed().map((message) => ({ ...message, down: false }))];
}
