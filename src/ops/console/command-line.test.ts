import { expect, test } from 'vitest';
import { COMMAND_PATTERN, parseCommand } from './command-line.ts';

test.each([
  ['cache:clear', ['cache:clear']],
  ['  app:greet   Ada  ', ['app:greet', 'Ada']],
  [`app:greet "Ada Lovelace" --title='the first'`, ['app:greet', 'Ada Lovelace', '--title=the first']],
  [`app:greet "it's" 'a "b"' ""`, ['app:greet', "it's", 'a "b"', '']],
  [String.raw`app:greet "a \"b\"" c\ d`, ['app:greet', 'a "b"', 'c d']],
  [
    String.raw`debug:container App\Mailer App\\Mailer 'a\\b'`,
    ['debug:container', 'App\\Mailer', 'App\\Mailer', 'a\\\\b'],
  ],
  ['app:greet * > out ~ #x 世界 👩‍💻', ['app:greet', '*', '>', 'out', '~', '#x', '世界', '👩‍💻']],
])('%s', (command, words) => {
  expect(parseCommand(command)).toEqual(words);
  expect(command).toMatch(new RegExp(COMMAND_PATTERN, 'u'));
});

test.each([...';&|`$()\n\r\t\0\x1b\x7f\x85\u2028'])('%j is refused, inside quotes too', (character) => {
  const command = `app:greet "a${character}b"`;
  expect(() => parseCommand(command)).toThrow(expect.objectContaining({ code: 'invalid_argument' }));
  expect(command).not.toMatch(new RegExp(COMMAND_PATTERN, 'u'));
});

test.each([
  ['', /empty/],
  ['   ', /empty/],
  ['"" cache:clear', /empty/],
  ['app:greet "Ada', /never closed/],
  ['a'.repeat(5000), /longer than/],
])('a malformed command is refused (%#)', (command, message) => {
  expect(() => parseCommand(command)).toThrow(message);
});
