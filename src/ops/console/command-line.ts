import { WheelhouseError } from '../../base/errors.ts';
import { printable } from '../../base/text.ts';

// No shell ever sees a command. These are refused all the same, because a console may hand an argument to one.
const REFUSED = ';&|`$()\\x00-\\x1f\\x7f-\\x9f\u2028\u2029';

/** What a command must match, as a JSON Schema `pattern`. */
export const COMMAND_PATTERN = `^[^${REFUSED}]+$`;

const MAX_COMMAND_LENGTH = 4000;

export const COMMAND_HINT = 'The command and its arguments, such as `cache:clear --env=prod`. Quotes group; no shell';

/** Quotes group words. A backslash escapes only a quote, a space or itself, so that `App\Mailer` stays as written. */
export function splitWords(text: string): string[] {
  const words: string[] = [];
  let word: string | undefined;
  let quote: string | undefined;
  for (let index = 0; index < text.length; index++) {
    const character = text.charAt(index);
    const escapable = quote === undefined ? `"' \\` : quote === '"' ? '"\\' : '';
    if (character === '\\' && index + 1 < text.length && escapable.includes(text.charAt(index + 1))) {
      word = (word ?? '') + text.charAt(++index);
    } else if (character === quote) {
      quote = undefined;
    } else if (quote === undefined && (character === '"' || character === "'")) {
      quote = character;
      word ??= '';
    } else if (quote === undefined && character === ' ') {
      if (word !== undefined) words.push(word);
      word = undefined;
    } else {
      word = (word ?? '') + character;
    }
  }
  if (quote) throw invalid(`A ${quote} quote is never closed.`, 'Close it, or put a backslash before it.');
  return word === undefined ? words : [...words, word];
}

/** The argument vector of a caller's command; the first word is its name. */
export function parseCommand(command: string): [string, ...string[]] {
  if (command.length > MAX_COMMAND_LENGTH) {
    throw invalid(`The command is longer than ${MAX_COMMAND_LENGTH} characters.`, 'Shorten its arguments.');
  }
  const [refused] = new RegExp(`[${REFUSED}]`).exec(command) ?? [];
  if (refused) {
    throw invalid(
      `The command holds the character "${printable(refused)}", which is refused. Nothing ran.`,
      'Send one command, without ; & | ` $ ( ), line breaks or control characters.',
    );
  }
  const [name, ...args] = splitWords(command);
  if (!name) throw invalid('The command name is empty.', 'Start with a name, such as cache:clear.');
  return [name, ...args];
}

function invalid(message: string, next: string): WheelhouseError {
  return new WheelhouseError('invalid_argument', message, { next });
}
