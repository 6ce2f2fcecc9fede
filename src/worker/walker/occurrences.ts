// Finds a secret in text. The worker masks replies with it and the walker covers the page with it, so it uses no DOM.

export const MASK = '•••';

export type Span = [start: number, end: number];

// These scripts put no spaces between words, so a secret may stand right next to one of their letters.
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}ー`;
const WORD_CHARACTER = new RegExp(String.raw`(?![${UNSPACED}])[\p{L}\p{N}\p{M}]`, 'u');
/** The last character of `%20`, `\n` or `\u0022` is no part of the word that follows. */
const ESCAPE_AT_END = /(%(25)?[\da-f]{2}|\\[nrt]|\\u[\da-f]{4})$/i;

/** False if the span is only a part of a longer word, or of a number such as `9123.00` or `1,123`. */
export function standsAlone(text: string, [start, end]: Span): boolean {
  const found = text.slice(start, end);
  const before = text.slice(Math.max(0, start - 6), start);
  const after = text.slice(end, end + 5);
  const joins = (left: string, right: string) =>
    WORD_CHARACTER.test(left.slice(-1)) && WORD_CHARACTER.test(right.slice(0, 1));
  if ((joins(before, found) && !ESCAPE_AT_END.test(before)) || joins(found, after)) return false;
  if (!/^\d{1,11}$/.test(found)) return true;
  // A comma joins only short groups of digits. Between longer ones it separates the items of a list.
  const isGroup = found.length <= 3 && (/(?<!\d)\d{1,3},$/.test(before) || /^,\d{3}(?!\d)/.test(after));
  return !(isGroup || /\d\.$/.test(before) || /^(\.\d|,\d\d(?![\d,]))/.test(after));
}

export function spansOf(needle: string, text: string, accept = standsAlone): Span[] {
  const spans: Span[] = [];
  for (let at = needle ? text.indexOf(needle) : -1; at >= 0; at = text.indexOf(needle, at + 1)) {
    const span: Span = [at, at + needle.length];
    if (accept(text, span)) spans.push(span);
  }
  return spans;
}

/** Spans that overlap become one mask, so no end of a longer secret is left. */
export function withMasks(text: string, spans: Span[]): string {
  let masked = '';
  let copied = 0;
  for (const [start, end] of spans.toSorted(([one], [other]) => one - other)) {
    if (start >= copied) masked += text.slice(copied, start) + MASK;
    copied = Math.max(copied, end);
  }
  return masked + text.slice(copied);
}

/** The ways in which a page may show a value: as it is, a line at a time, or a card's number in groups. */
export function shownForms(value: string): string[] {
  const forms = [value, value.replace(/\s+/g, ' ').trim()];
  if (value.includes('\n')) forms.push(...value.split('\n').flatMap((line) => line.trim().match(/.{3,}/) ?? []));
  const digits = value.replace(/[ -]/g, '');
  if (/^\d{12,19}$/.test(digits)) {
    const groupings = [digits.match(/.{1,4}/g) ?? [], [digits.slice(0, 4), digits.slice(4, 10), digits.slice(10)]];
    forms.push(digits, ...groupings.flatMap((groups) => [' ', '-', '\u00a0'].map((gap) => groups.join(gap))));
  }
  return [...new Set(forms)].filter(Boolean);
}
