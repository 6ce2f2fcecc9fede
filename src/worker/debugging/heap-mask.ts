import type { KnownSecret } from '../secrets/known-secrets.ts';
import { MASK } from '../walker/occurrences.ts';

/** V8 cuts a string at 1,024 characters, perhaps in the middle of a secret. */
const CUT_LENGTH = 1000;
/** Anything shorter would match the names of a page's own code. */
const MIN_PART = 4;
const MIN_SKELETON = 6;

/** The name by which the walker and Playwright meet, which no script may learn. */
const WALKER_CHANNEL = /\bw[\da-f]{32}\b/;
const ELEMENT_WITH_ATTRIBUTES = /^((?:Detached )?<[^\s>]+)\s.*/s;
const WEAK_MAP_PAIR = /(part of key \().*( @\d+\) -> value \().*( @\d+\) pair in WeakMap)/s;

/** V8 respells white space and some other characters, and a page may change the case. */
const skeletonOf = (text: string) => text.toLowerCase().replace(/[^a-z\d]+/g, '');

/**
 * Returns the function that masks one string of a heap snapshot. Word boundaries mean nothing there, so a string that
 * has a secret anywhere in it goes whole. With `strict`, so do the names that V8 makes out of other text.
 */
export function heapMaskFor(secrets: readonly KnownSecret[], strict: boolean): (text: string) => string {
  const searches = secrets.map(({ value, find }) => ({ value, find, skeleton: skeletonOf(value) }));

  function holdsSecret(text: string): boolean {
    const skeleton = searches.length > 0 ? skeletonOf(text) : '';
    return searches.some(
      (secret) =>
        text === secret.value ||
        (text.length >= MIN_PART && secret.value.startsWith(text)) ||
        (secret.value.length >= MIN_PART && text.includes(secret.value)) ||
        (secret.skeleton.length >= MIN_SKELETON && skeleton.includes(secret.skeleton)) ||
        secret.find(text).length > 0,
    );
  }

  return (text) => {
    const isCut = text.length >= CUT_LENGTH;
    if (strict && isCut) return MASK;
    const name = strict ? text.replace(ELEMENT_WITH_ATTRIBUTES, '$1>').replace(WEAK_MAP_PAIR, '$1$2$3') : text;
    if (WALKER_CHANNEL.test(name) || holdsSecret(name)) return MASK;
    return isCut && searches.length > 0 ? `${name.slice(0, CUT_LENGTH / 2)}…` : name;
  };
}
