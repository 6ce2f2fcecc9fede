// Tells a label that was reworded from one that means something else. Only the changes listed here count as harmless.

/**
 * - `same`: they differ at most in letter case, spacing, or a mark at the end such as a colon.
 * - `reworded`: they differ in punctuation, a count, filler words, a plural or a known synonym.
 * - `extended`: one has further words, which may change its meaning.
 */
export type Likeness = 'same' | 'reworded' | 'extended' | 'different';

const FILLERS = new Set('the an your my our this now please here changes'.split(' '));
const NEGATIONS = new Set('no not never don without undo'.split(' '));
const SYNONYMS = [
  ['login', 'log in', 'sign in', 'signin', 'log on'],
  ['logout', 'log out', 'sign out', 'log off'],
  ['register', 'sign up', 'signup'],
  ['email', 'e mail address', 'email address', 'e mail'],
  ['phone', 'phone number', 'telephone number', 'telephone'],
  ['cart', 'basket', 'bag'],
  ['next', 'continue', 'proceed'],
  ['submit', 'send'],
  ['delete', 'remove'],
  ['edit', 'modify'],
  ['search', 'find'],
  ['view', 'show'],
  ['ok', 'okay'],
];
const USUAL_WORD = new Map(SYNONYMS.flatMap(([usual = '', ...others]) => others.map((other) => [other, usual])));
const SYNONYM = new RegExp(`(?<!\\S)(?:${[...USUAL_WORD.keys()].join('|')})(?!\\S)`, 'g');
/** A word, a number with its sign and separators, or a symbol that is read aloud. */
const TOKEN = /(?:(?<!\S)[-−])?\p{N}+(?:[.,:/-]\p{N}+)*|[\p{L}\p{M}]+|[\p{Sc}%]|(?<=\S)\+|\+(?=\S)/gu;

/** The form in which two texts are `same`. */
export function foldText(text: string): string {
  // On a keyboard or in a list of symbols, "a" is not "A".
  if (text.trim().length === 1) return text.trim();
  const folded = text.normalize('NFKC').toLowerCase().replace(/\s+/g, ' ').trim();
  return folded.replace(/^\* ?|(?: ?[:*.!]){1,4}$/g, '') || folded;
}

const singular = (word: string) => (word.length > 3 ? word.replace(/(?<!s)s$/, '') : word);

function wordsOf(text: string): string[] {
  const tokens = foldText(text)
    .replace(/ \((?:\d{1,4}|required|optional)\)$/, '')
    .match(TOKEN);
  const words = (tokens ?? [])
    .join(' ')
    .replace(SYNONYM, (phrase) => USUAL_WORD.get(phrase) ?? phrase)
    .split(' ');
  // The "A" of "Plan A" is a name.
  const isFiller = (word: string, index: number) => FILLERS.has(word) || (word === 'a' && index < words.length - 1);
  const telling = words.filter((word, index) => word && !isFiller(word, index));
  return (telling.length > 0 ? telling : words.filter(Boolean)).map(singular);
}

/** The words that `longer` has besides those of `shorter`, if it has all of those in the same order. */
function extraWords(shorter: string[], longer: string[]): string[] | undefined {
  const extra: string[] = [];
  let matched = 0;
  for (const word of longer) {
    if (word === shorter[matched]) matched++;
    else extra.push(word);
  }
  return matched === shorter.length ? extra : undefined;
}

/** Words of `heading` add no meaning: under "New issue", "Create" and "Create issue" are one. */
export function compareWording(one: string, other: string, heading = ''): Likeness {
  if (foldText(one) === foldText(other)) return 'same';
  if (one.trim().length === 1 && other.trim().length === 1) return 'different';
  const [first, second] = [wordsOf(one), wordsOf(other)];
  if (first.length === 0 || second.length === 0) return 'different';
  const extra = first.length < second.length ? extraWords(first, second) : extraWords(second, first);
  if (extra?.length === 0 || (!/\d/.test(one) && first.join('') === second.join(''))) return 'reworded';
  if (!extra || extra.some((word) => NEGATIONS.has(word) || /\d/.test(word))) return 'different';
  const implied = wordsOf(heading);
  return extra.every((word) => implied.includes(word)) ? 'reworded' : 'extended';
}

export const isAlike = (one: string, other: string) => /^(same|reworded)$/.test(compareWording(one, other));

const escapeRegExp = (text: string) => text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');

/** A quick test that every text passes which is not `different` from this one. */
export function wordingFilter(text: string): RegExp {
  const words = wordsOf(text);
  const spellings = [...words, ...SYNONYMS.filter(([usual = '']) => words.includes(usual)).flat()];
  const starts = spellings.map((spelling) => escapeRegExp(spelling.replace(/ .*/, '').slice(0, 3)));
  return /^[ -~]+$/.test(text) ? new RegExp(starts.join('|'), 'i') : /(?:)/;
}

/** Whether `text` holds `part` as whole words, so that "104" is not found in "1042". */
export function showsWords(text: string, part: string): boolean {
  const escaped = escapeRegExp(part.trim());
  return escaped !== '' && new RegExp(`(?<![\\p{L}\\p{N}])${escaped}(?![\\p{L}\\p{N}])`, 'iu').test(text);
}
