import { readFileSync, statSync } from 'node:fs';
import { parse } from 'dotenv';
import { WheelhouseError } from '../base/errors.ts';
import { settingsError } from './settings-error.ts';
import { readSettingsText } from './settings-text.ts';
import type { Mistake } from './values.ts';
import { isOurs, type Variable } from './variables.ts';

const OUR_NAME = /^[^=#]*\bWHEELHOUSE[_-]\w/i;
const ASSIGNMENT = /^\s*(?:export\s+)?(WHEELHOUSE_\w+)\s*=(.*)$/i;

/** Values that the parser would read in another way than their writer meant. Each is tried on all that follows `=`. */
const VALUE_MISTAKES: Mistake[] = [
  [/^[^\s"'`#]+#/, 'A `#` would start a comment here. Put the value in single quotes.'],
  [/^\s*".*\\["\\nr]/, 'Backslashes in double quotes are ambiguous. Put the value in single quotes.'],
  [/^(?!\s*')[^#]*\$[{(]/, 'Variables and commands are not expanded here. Write the value itself.'],
];

// `.env` is also a common name for a Python environment's folder, and the working folder may be closed to us.
function isFile(path: string): boolean {
  try {
    return !statSync(path).isDirectory();
  } catch {
    return false;
  }
}

/** The file may be another program's, in any encoding. That matters only when it names one of our variables. */
function readIfOurs(path: string): string {
  try {
    return readSettingsText(path) ?? '';
  } catch (error) {
    if (!(error instanceof WheelhouseError) || error.code !== 'invalid_argument') throw error;
    if (/WHEELHOUSE_/i.test(readFileSync(path, 'latin1').replaceAll('\0', ''))) throw error;
    return '';
  }
}

/** Why a line would not set the variable that it names. The parser skips what it does not understand. */
function problemOf(line: string): string | undefined {
  // `echo >> .env` does this to a file that has no last newline.
  if (/^[^=#]*=[^"'`#]*WHEELHOUSE_\w+=/i.test(line)) return 'Put each variable on a line of its own.';
  if (!OUR_NAME.test(line)) return undefined;
  const [, , value] = ASSIGNMENT.exec(line) ?? [];
  if (value === undefined) return 'Write NAME=value, with nothing such as `set` or `$env:` before the name.';
  return VALUE_MISTAKES.find(([looksLike]) => looksLike.test(value))?.[1];
}

/** Our variables in a `.env` file. Every line that names one either sets it or stops start-up. */
export function fileVariables(path: string): Variable[] {
  const text = isFile(path) ? readIfOurs(path) : '';
  const values = Object.entries(parse(text));
  // The further lines of a quoted value are not statements.
  const continued = values.flatMap(([, value]) => value.split('\n').slice(1));
  const lines = text.split('\n').map((line) => (continued.includes(line.replace(/["'`]\s*$/, '')) ? '' : line));
  const placeAt = (index: number) => `${path}, line ${index + 1}`;

  const problems = lines.flatMap((line, index) => {
    const problem = problemOf(line);
    return problem ? `${placeAt(index)}: ${problem}` : [];
  });
  if (problems.length > 0) throw settingsError(problems);

  return values.flatMap(([written, value]) => {
    const index = lines.findLastIndex((line) => ASSIGNMENT.exec(line)?.[1] === written);
    const variable = { name: written.toUpperCase(), value, place: placeAt(index) };
    if (!isOurs(variable)) return [];
    const quote = /^\s*(["'])/.exec(ASSIGNMENT.exec(lines[index] ?? '')?.[2] ?? '')?.[1];
    if (quote && (value.startsWith(quote) || /^\s*[\w.]+=/m.test(value.split('\n').slice(1).join('\n')))) {
      throw settingsError([`${variable.place}: The quotes around ${variable.name}'s value do not match.`]);
    }
    return [variable];
  });
}
