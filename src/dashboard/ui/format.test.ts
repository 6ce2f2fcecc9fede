import { expect, test } from 'vitest';
import { formatDuration, formatRelative, unmask } from './format.ts';

test.each([
  [0, '0 ms'],
  [999.6, '1.0 s'],
  [59_960, '1 min 0 s'],
  [119_700, '2 min 0 s'],
])('%d ms read as %s', (ms, text) => expect(formatDuration(ms)).toBe(text));

test.each([
  [-44_000, 'just now'],
  [3000, 'just now'],
  [30_000, 'in under a minute'],
  [-45_000, '1 min ago'],
  [-3_590_000, '1 hour ago'],
  [86_000_000, 'in 1 day'],
  [-30 * 86_400_000, '30 days ago'],
])('%i ms from now reads as %s', (offset, text) => expect(formatRelative(1e12 + offset, 1e12)).toBe(text));

test('bidi overrides and escape characters are made visible, and line breaks and other scripts are kept', () => {
  expect(unmask('Pay \u202e001$\u001b[0m\nשלום')).toBe('Pay \ufffd001$\ufffd[0m\nשלום');
});
