import { expect, test } from 'vitest';
import { parseChord } from './keysyms.ts';

test.each([
  ['Enter', [0xff0d]],
  ['page_down', [0xff56]],
  ['F12', [0xffc9]],
  ['A', [0x41]],
  ['+', [0x2b]],
  ['ctrl + S', [0xffe3, 0x73]],
  ['Control+Shift+t', [0xffe3, 0xffe1, 0x54]],
  ['Control++', [0xffe3, 0x2b]],
  ['中', [0x01004e2d]],
])('%s is parsed into keysyms', (chord, keysyms) => {
  expect(parseChord(chord)).toEqual(keysyms);
});

test.each(['Entr', 'Control+', 'constructor', '\u001b'])('%j is not a valid key', (chord) => {
  expect(() => parseChord(chord)).toThrow('is not a key');
});
