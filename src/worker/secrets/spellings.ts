import type { SecretKind } from '../walker/model.ts';
import { type Span, shownForms, spansOf, standsAlone } from '../walker/occurrences.ts';

/** Shorter than this, a value's base64 or hex would match by chance. */
const MIN_ENCODED_LENGTH = 6;

/** An agent or a page knows its own password anyway, and one such as "admin" is also a common word. */
const MIN_LENGTH_IN_PROSE: Record<SecretKind, number> = { field: 6, private: 3, credential: 3, stored: 1 };

/** If false, the value is masked only where a query, JSON or a form's body gives it as a field's whole value. */
export const isMaskedInProse = (value: string, kind: SecretKind) => value.length >= MIN_LENGTH_IN_PROSE[kind];

const isFieldValue = (text: string, [start, end]: Span) =>
  /(\w=|":\s?"|"\r\n\r\n)$/.test(text.slice(Math.max(0, start - 5), start)) &&
  /^[&"\r\n]?$/.test(text.slice(end, end + 1));

function escapedForms(value: string): string[] {
  // The round trip replaces half a surrogate pair, which `encodeURIComponent` would throw on.
  const percent = encodeURIComponent(Buffer.from(value).toString());
  const form = new URLSearchParams({ v: value.replace(/\r?\n/g, '\r\n') }).toString().slice('v='.length);
  const json = JSON.stringify(value).slice(1, -1);
  const html = value.replace(/&/g, '&amp;').replace(/</g, '&lt;').replace(/>/g, '&gt;');
  return [
    value,
    percent,
    percent.replace(/%[0-9A-F]{2}/g, (escaped) => escaped.toLowerCase()),
    encodeURIComponent(percent),
    form,
    json,
    JSON.stringify(json).slice(1, -1),
    json.replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`),
    html,
    html.replace(/"/g, '&quot;'),
  ];
}

/** Inside longer base64, such as a Basic header, a secret starts at any of three offsets. */
function innerBase64(bytes: Buffer): string[] {
  return [0, 1, 2].flatMap((skip) => {
    const groups = bytes.subarray(skip, skip + Math.floor((bytes.length - skip) / 3) * 3);
    return groups.length < MIN_ENCODED_LENGTH ? [] : [groups.toString('base64'), groups.toString('base64url')];
  });
}

/** Returns the function that finds the value in a text, in any of its common encodings. */
export function finderOf(value: string, kind: SecretKind): (text: string) => Span[] {
  const bytes = Buffer.from(value);
  const encoded = value.length < MIN_ENCODED_LENGTH ? [] : [bytes.toString('base64'), bytes.toString('hex')];
  const whole = [...new Set([...shownForms(value).flatMap(escapedForms), ...encoded])];
  const inner = [...new Set(innerBase64(bytes))];
  const accept = isMaskedInProse(value, kind) ? standsAlone : isFieldValue;
  const spellings = [...whole, ...inner];
  return (text) => {
    // A large page asks this of thousands of texts, and nearly none has any.
    if (!spellings.some((spelling) => text.includes(spelling))) return [];
    return [
      ...whole.flatMap((spelling) => spansOf(spelling, text, accept)),
      ...inner.flatMap((spelling) => spansOf(spelling, text, () => true)),
    ];
  };
}
