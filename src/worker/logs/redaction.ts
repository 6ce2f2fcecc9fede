import { MASK } from '../walker/occurrences.ts';

// The masker knows what came from the store, a person or a secret field. These catch the rest by the name that it travels under.

const SECRET_WORD = /passw|passphrase|passcode|secret|^(pass|pwd?|pin|t?otp|cvv|cvc|credentials?)$/;
const TOKEN_NAME = /(access|refresh|id|auth|session|api)[ ]?(token|key)$/;
const SECRET_HEADER = /token|secret|passw|api-?key|^x-auth/i;

/** `user[newPassword]` and `j_pwd` are; `passenger` and `spinner` are not. */
export function isSecretName(name: string): boolean {
  const words = name
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .split(/[^a-z]+/)
    .filter(Boolean);
  return words.some((word) => SECRET_WORD.test(word)) || TOKEN_NAME.test(words.join(' '));
}

function decoded(text: string): string {
  return new URLSearchParams(`v=${text}`).get('v') ?? text;
}

type Found = (secret: string) => void;

function redactPairs(text: string, found?: Found): string {
  return text.replace(/(?<=^|[?&#])([^=&?#\s]{1,200})=([^&#\s]+)/g, (pair, name: string, value: string) => {
    if (!isSecretName(decoded(name))) return pair;
    found?.(decoded(value));
    return `${name}=${MASK}`;
  });
}

export function redactUrl(url: string, found?: Found): string {
  return redactPairs(url.replace(/^(\w+:\/\/[^/:@]*:)[^/@]*@/, `$1${MASK}@`), found);
}

const JSON_MEMBER = /"([^"\\]{1,100})"(\s{0,20}:\s{0,20})("[^"\\]*(?:\\.[^"\\]*)*"|-?\d+)/g;
const FORM_PART = /(; name="([^"\r\n]{1,200})"\r\n\r\n)([^\r]*)/g;
const XML_ELEMENT = /(<(?:\w+:)?(\w{1,100})(?: [^<>]{0,300})?>)([^<]+)(?=<\/)/g;

/** Keeps the body's own spelling, so it works on one that is cut short or malformed too. */
export function redactBody(body: string, contentType: string, found?: Found): string {
  const keepingStart = (whole: string, start: string, name: string, value: string) => {
    if (!isSecretName(name)) return whole;
    found?.(value);
    return start + MASK;
  };
  if (/^\s*[[{]/.test(body)) {
    return body.replace(JSON_MEMBER, (member, name: string, colon: string, value: string) => {
      if (!isSecretName(name) || value === '""') return member;
      found?.(value.replace(/^"|"$/g, '').replace(/\\(["\\/])/g, '$1'));
      return `"${name}"${colon}"${MASK}"`;
    });
  }
  if (contentType.includes('multipart/')) return body.replace(FORM_PART, keepingStart);
  if (/[/+]xml/.test(contentType)) return body.replace(XML_ELEMENT, keepingStart);
  return /html|script|css/.test(contentType) ? body : redactPairs(body, found);
}

/** Cookies keep their names and attributes, and an Authorization header its scheme. */
export function redactHeader(name: string, value: string): string {
  const lower = name.toLowerCase();
  if (lower.endsWith('authorization')) return `${/^\w+ /.exec(value)?.[0] ?? ''}${MASK}`;
  if (lower === 'cookie') return value.replace(/=[^;]*/g, `=${MASK}`);
  if (lower === 'set-cookie') return value.replace(/^([^=\n]*)=[^;\n]*/gm, `$1=${MASK}`);
  return SECRET_HEADER.test(lower) ? MASK : redactUrl(value);
}
