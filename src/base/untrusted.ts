// Text from a page is shown to agents as data. It must not be able to pass for a part of the reply itself.

const OPEN = '<untrusted-page>';
const CLOSE = '</untrusted-page>';

// Controls, direction overrides, zero-width and tag characters. Joiners stay: emoji and several scripts need them.
const UNSEEN = /[^\P{Cc}\n\t]|[\u00ad\u200b\u2028\u2029\u202a-\u202e\u2060-\u2069\ufeff\u{e0000}-\u{e007f}]/gu;
const loosely = (word: string) => [...word].join('\\p{Cf}*');
const FENCE_TAG = new RegExp(`<(?=[\\s\\p{Cf}/]*${loosely('untrusted')})`, 'giu');
const REF_MARK = new RegExp(`\\[(?=[\\s\\p{Cf}]*${loosely('ref')}[\\s\\p{Cf}]*=)`, 'giu');

/** Escapes page text so that it cannot close the <untrusted-page> fence or imitate a ref. */
export const escapePageText = (text: string) => text.replace(UNSEEN, '').replace(FENCE_TAG, '‹').replace(REF_MARK, '(');

export const quote = (text: string) => JSON.stringify(escapePageText(text));

/** Fences lines that mix our own refs with page text that is already escaped. */
export const fenceEscaped = (text: string) => `${OPEN}\n${text.replace(FENCE_TAG, '‹')}\n${CLOSE}`;

export const fence = (text: string) => fenceEscaped(escapePageText(text));

/** The text of a reply without its fences, for a file or a program. */
export const withoutFences = (text: string) => text.replaceAll(`${OPEN}\n`, '').replaceAll(`\n${CLOSE}`, '');

/** The reply's own words. */
export const outsideFences = (text: string) =>
  text
    .split(OPEN)
    .map((part, index) => (index === 0 ? part : (part.split(CLOSE)[1] ?? '')))
    .join('');

/** A reply's lines, with each fence whole as one of them. */
export const linesAndFences = (text: string): string[] => text.match(new RegExp(`${OPEN}[^]*?${CLOSE}|.+`, 'g')) ?? [];

/** For a reply that was cut, perhaps inside a fence. Adds at most `FENCE_END_LENGTH` characters. */
export const closeFence = (text: string) =>
  text.lastIndexOf(OPEN) > text.lastIndexOf(CLOSE) ? `${text}\n${CLOSE}` : text;
export const FENCE_END_LENGTH = CLOSE.length + 1;
