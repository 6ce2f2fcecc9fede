import { expect, test } from 'vitest';
import { oddText } from '../../../test/harness/generated.ts';
import { fc } from '../../../test/harness/seeded.ts';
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
])('splits %s into words', (command, words) => {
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

test('any words are parsed back unchanged, however each is quoted', () => {
  const word = fc.string({ unit: fc.constantFrom(...`ab -=*#"'\\é😀`) });
  const QUOTINGS = [
    (text) => `"${text.replace(/["\\]/g, '\\$&')}"`,
    (text) => `'${text.replaceAll("'", `'"'"'`)}'`,
    (text) => text.replace(/["' \\]/g, '\\$&') || '""',
  ];
  fc.assert(
    fc.property(fc.array(fc.tuple(word, fc.constantFrom(...QUOTINGS), fc.constantFrom(' ', '   '))), (args) => {
      const command = `app:run${args.map(([text, quote, gap]) => gap + quote(text)).join('')}`;
      expect(parseCommand(command)).toEqual(['app:run', ...args.map(([text]) => text)]);
    }),
  );
});

test('any text is either refused, or parsed into a name and words with no shell syntax', () =>
  fc.assert(
    fc.property(fc.array(oddText, { maxLength: 4 }), (parts) => {
      let words;
      try {
        words = parseCommand(parts.join(' '));
      } catch (error) {
        return void expect(error).toMatchObject({ code: 'invalid_argument', next: expect.any(String) });
      }
      expect(words[0]).not.toBe('');
      expect(words.join(' ')).not.toMatch(/[;&|`$()\p{Cc}]/u);
    }),
    { numRuns: 500 },
  ));
