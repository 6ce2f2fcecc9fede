import { PLACEHOLDER } from '../protocol/secret-placeholder.ts';
import { percentEncoded, type TextKind } from './step-texts.ts';

/** A parameter, and the value that it had. */
export type Example = [param: string, value: string];

interface Spelling {
  text: string;
  placeholder: string;
}

const escaped = (text: string) => text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');

/** So that "104" is not found in "1042" or "2.104", nor "High" in "Highlight". Scripts without spaces have no edges. */
function asWholeWords(text: string): string {
  const before = /^\d/.test(text)
    ? '(?<!\\d[.,]?|%\\d?)'
    : /^\p{Cased}/u.test(text)
      ? '(?:(?<=%\\w\\w)|(?<!\\p{Cased}))'
      : '';
  const after = /\d$/.test(text) ? '(?![.,]?\\d)' : /\p{Cased}$/u.test(text) ? '(?!\\p{Cased})' : '';
  return before + escaped(text) + after;
}

/** The ways in which a value can stand in an address. One that holds a `/` as it is means a part of the address. */
function spellingsInAddress([param, value]: Example): Spelling[] {
  const percent = percentEncoded(value);
  const form = new URLSearchParams({ v: value }).toString().slice(2);
  const asTyped = /[/?#&=]/.test(value) ? `{{${param}}}` : `{{${param}|url}}`;
  const encoded = [percent, form].map((text) => ({ text, placeholder: `{{${param}|url}}` }));
  return [{ text: value, placeholder: asTyped }, ...encoded];
}

const ORIGIN = /^[a-z][\w+.-]*:\/\/[^/?#]*/i;

/** Replaces the examples' values in a text with their placeholders. Where two overlap, the longer wins. */
export function withPlaceholders(text: string, kind: TextKind, examples: readonly Example[]): string {
  const isAddress = kind === 'address' || kind === 'expected_address';
  const plain = ([param, value]: Example) => ({ text: value, placeholder: `{{${param}}}` });
  const whole = examples.find(([, value]) => value === text);
  if (whole) return plain(whole).placeholder;

  const spellings = examples
    .flatMap((example) => (isAddress ? spellingsInAddress(example) : plain(example)))
    .filter((spelling) => spelling.text.length <= text.length)
    .sort((one, other) => other.text.length - one.text.length);
  if (spellings.length === 0) return text;
  // A page may show a value in other letter case. What is typed or opened must come out as it was.
  const flags = kind === 'typed' || isAddress ? 'gu' : 'giu';
  const alternatives = spellings.map((spelling) => `(${asWholeWords(spelling.text)})`);
  const secrets = [...text.matchAll(PLACEHOLDER)].map(({ 0: found, index }) => [index, index + found.length] as const);
  const origin = (isAddress && ORIGIN.exec(text)?.[0]) || '';

  let result = '';
  let end = 0;
  for (const match of text.matchAll(new RegExp(alternatives.join('|'), flags))) {
    const [found, ...groups] = match;
    const { index } = match;
    const spelling = spellings[groups.findIndex((group) => group !== undefined)];
    const inSecret = secrets.some(([start, stop]) => index < stop && index + found.length > start);
    // A word that happens to be in the site's name must not let a run be sent to another site.
    const inOrigin = index < origin.length && !found.includes(URL.parse(origin)?.host ?? origin);
    if (!spelling || inSecret || inOrigin) continue;
    result +=
      text.slice(end, index) +
      (index < origin.length ? spelling.placeholder.replace('|url', '') : spelling.placeholder);
    end = index + found.length;
  }
  return result + text.slice(end);
}
