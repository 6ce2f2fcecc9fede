import { expect, test } from 'vitest';
import { parseChord } from './key-names.ts';

test.each([
  ['Enter', [], 'Enter', false],
  ['\r', [], 'Enter', false],
  ['shift+RETURN', ['Shift'], 'Enter', false],
  [' ', [], 'Space', true],
  ['+', [], '+', true],
  ['Ctrl++', ['Control'], '+', true],
  ['ControlOrMeta+Shift+a', ['Control', 'Shift'], 'a', true],
  ['KeyA', [], 'KeyA', true],
  ['👩‍👩‍👧', [], '👩‍👩‍👧', true],
])('%j is parsed into modifiers and a key', (text, modifiers, key, writes) =>
  expect(parseChord(text)).toEqual({ modifiers, key, writes }),
);

test.each(['Enter+a', 'Control+', 'hunter2-hunter2'])('%j is refused, and the error does not repeat it', (text) => {
  expect(() => parseChord(text)).toThrow(
    expect.objectContaining({ code: 'invalid_argument', message: expect.not.stringContaining(text) }),
  );
});
