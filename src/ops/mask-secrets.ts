import { basename } from 'node:path';

const MASK = '***';

// A name that ends in one of these holds a secret; `--password-file` holds only a path.
const SECRET = '(?:pass(?:word|wd|phrase)?|pwd|secret|token|credentials?|auth(?:orization)?|cookie|api_?key|[_.-]key)';
const VALUE = `(?:"[^"]*"|'[^']*'|(?:(?:Bearer|Basic) )?[^\\s&;,]+)`;

const SECRET_FLAG = new RegExp(`^--?(?!-|no-|skip-|ask-)[\\w.-]{0,60}${SECRET}$`, 'i');
const WHOLE_ASSIGNMENT = new RegExp(`^([\\w.-]{0,60}${SECRET}=).+`, 'is');
const ASSIGNMENT = new RegExp(`(${SECRET}(?:=|["']: ?|: ))${VALUE}`, 'gi');
const URL_PASSWORD = /(:\/\/[^\s:/@]{0,200}:)[^\s/]{1,500}@/g;

/** Short flags that mean a password to one program and something else to the rest. */
const SHORT_FLAGS: [program: RegExp, flag: string][] = [
  [/^(mysql|mariadb|mongo|sshpass)/, '-p'],
  [/^(redis|valkey)-cli$/, '-a'],
];

const maskInside = (text: string) => text.replace(URL_PASSWORD, `$1${MASK}@`).replace(ASSIGNMENT, `$1${MASK}`);

/** Masks the words that are secrets by their place: after a flag that names one. */
function maskByFlag(words: readonly string[]): string[] {
  const programs = words.map((word) => basename(word));
  const short = SHORT_FLAGS.find(([program]) => programs.some((name) => program.test(name)))?.[1];
  return words.map((word, index) => {
    const previous = words[index - 1] ?? '';
    if (!word.startsWith('--') && (previous === short || SECRET_FLAG.test(previous))) return MASK;
    if (previous === '-u' || previous === '--user') return word.replace(/^([^:]+:)(?!\d+$).+/s, `$1${MASK}`);
    return short && word !== short && word.startsWith(short) ? short + MASK : word;
  });
}

/** Hides what looks like a secret in a log line or a command. It goes by names and shapes, so it misses a bare value. */
export function maskText(text: string): string {
  const word = /"[^"]*"|'[^']*'|\S+/g;
  const masked = maskByFlag(text.match(word) ?? []).map((each) =>
    each.replace(/^(["'])(.+)\1$/s, (_, quote, inner) => quote + maskText(inner) + quote),
  );
  let index = 0;
  return maskInside(text.replace(word, () => masked[index++] ?? ''));
}

/** As `maskText`, for an argument vector, where a value may hold spaces. */
export function maskArguments(args: readonly string[]): string[] {
  return maskByFlag(args).map((argument) => maskText(argument.replace(WHOLE_ASSIGNMENT, `$1${MASK}`)));
}
