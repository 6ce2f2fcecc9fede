import { closest, distance } from 'fastest-levenshtein';

/** The candidate that `word` is probably a typo of, if any is close enough. */
export function nearest(word: string, candidates: readonly string[]): string | undefined {
  if (candidates.length === 0) return undefined;
  const typed = word.slice(0, 100).toLowerCase();
  const best = closest(typed, candidates);
  return distance(typed, best) <= Math.max(2, Math.floor(best.length / 2)) ? best : undefined;
}

/** Cuts to at most `max` UTF-16 units, never through a surrogate pair. */
export function shorten(text: string, max: number): string {
  if (text.length <= max) return text;
  return `${text.slice(0, max - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

/** Writes control and direction-changing characters as escapes, so that outside text cannot drive a terminal. */
export function printable(text: string): string {
  return text.replace(
    /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** Drops invisible characters, and replaces look-alikes such as full-width letters with the plain ones. */
export const foldCharacters = (text: string) =>
  text.normalize('NFKC').replace(/\p{Default_Ignorable_Code_Point}/gu, '');

/** A label as a person reads it, so that a zero-width space or a full-width letter gets past no rule. */
export const normalizeLabel = (label: string) => foldCharacters(label).replace(/\s+/g, ' ').trim();
