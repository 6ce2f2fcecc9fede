// Masks anything in a URL that could be a credential. When in doubt it masks: hiding an id is better than leaking a
// session.

const MASK = '•••';

const CREDENTIAL_WORD =
  /passw|passphrase|passcode|secret|token|credential|signature|assertion|apikey|accesskey|sess(ion)?id|^(pass|pwd?|psw|pin|[th]?otp|cv[vc]|csc|pan|key|code|auth|authorization|bearer|jwt|sig|hmac|sid|session|ticket|nonce|verifier|saml\w*|ssn)$/;
/** `country_code` and `sort_key` are no credentials. */
const HARMLESS_NAME =
  /^(country|currency|lang|language|locale|zip|post|postal|area|region|product|item|status|error|sort|issue|project) (code|key)$|^token type$/;
const CARD_NAME = /^(credit )?(card|cc) ?(number|num|no)?$/;
/** In `/reset-password/x7k2p9`, the segment after one of these is a credential if it is not a plain word. */
const LEADS_TO_CREDENTIAL =
  /token|passw|secret|reset|verif|confirm|invit|activat|magic|otp|^(key|code|auth|session)s?$/i;

const JWT = /eyJ[\w-]{5,}\.[\w-]+\.[\w-]*/;
const ISSUED_KEY = /^([sprw][khn]_(live|test)_|sk-|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|AKIA|ASIA|AIza)[\w-]{10,}/;
const UUID = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/i;

function decoded(text: string): string {
  return text.replace(/(%[\da-f]{2})+/gi, (escaped) => new URLSearchParams(`v=${escaped}`).get('v') ?? escaped);
}

function isCredentialName(name: string): boolean {
  const words = decoded(name)
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .split(/[^a-z]+/)
    .filter(Boolean);
  const phrase = words.join(' ');
  return !HARMLESS_NAME.test(phrase) && (CARD_NAME.test(phrase) || words.some((word) => CREDENTIAL_WORD.test(word)));
}

/** Counts switches between lower case, upper case and digits. Words and slugs have few; random tokens have many. */
function looksRandom(text: string): boolean {
  if (text.length < 16) return false;
  if (/^[\da-f]+$/i.test(text)) return /\d/.test(text) && /\D/.test(text);
  // Such as `getElementsByClassName`.
  if (/^[A-Z]?[a-z]{2,}([A-Z][a-z]+)+$/.test(text) && /[a-z]{5}/.test(text)) return false;
  const runs = text.match(/[A-Z]?[a-z]+|[A-Z]+|\d+/g) ?? [];
  const separators = text.match(/[^A-Za-z\d]/g) ?? [];
  return (runs.length - separators.length) / text.length >= 0.22 || /[a-z\d]{32}/i.test(text);
}

function isCardNumber(text: string): boolean {
  const digits = [...text.replace(/[ +-]/g, '')].reverse();
  if (!/^[2-6][\d +-]+$/.test(text) || digits.length < 14 || digits.length > 16) return false;
  const doubled = (digit: number) => (digit > 4 ? digit * 2 - 9 : digit * 2);
  return digits.reduce((sum, digit, index) => sum + (index % 2 ? doubled(+digit) : +digit), 0) % 10 === 0;
}

function hasCredentialShape(written: string): boolean {
  const value = decoded(written);
  if (JWT.test(value) || ISSUED_KEY.test(value) || UUID.test(value) || isCardNumber(value)) return true;
  return (value.match(/[\w+-]+/g) ?? []).some(looksRandom);
}

function maskPath(path: string): string {
  const segments = path.split('/');
  const masked = segments.map((segment, index) => {
    if (/^[^=]+=[^=]/.test(segment)) return maskPairs(segment);
    const isNamed = LEADS_TO_CREDENTIAL.test(segments[index - 1] ?? '') && /^(?=.*\d).{6,}$/.test(segment);
    return isNamed || hasCredentialShape(segment) ? MASK : segment;
  });
  return masked.join('/');
}

function maskPairs(pairs: string): string {
  return pairs.replace(/[^&;]+/g, (pair) => {
    const [, name, value] = /^([^=]*)=([^=].*)$/s.exec(pair) ?? [];
    if (name === undefined || value === undefined) return hasCredentialShape(pair) ? MASK : pair;
    if (isCredentialName(name)) return `${name}=${MASK}`;
    // A value may itself be a URL, such as a return address, or JSON.
    const inner = decoded(value);
    const isAddress = /^(\w+:\/)?\//.test(inner);
    const namesOne = [...inner.matchAll(/\b(\w+)"?\s*[=:]/g)].some(([, key = '']) => isCredentialName(key));
    const isCredential = namesOne || (isAddress ? maskAddress(inner) !== inner : hasCredentialShape(value));
    return isCredential ? `${name}=${MASK}` : pair;
  });
}

function maskAddress(address: string): string {
  const [, scheme = '', authority = '', path = '', query, fragment] =
    /^(?:([\w+.-]+:\/\/)([^/?#]*))?([^?#]*)(?:\?([^#]*))?(?:#(.*))?$/s.exec(address) ?? [];
  // A fragment is either a page's own route, with a path and a query, or pairs as OAuth sends them.
  const maskFragment = (text: string) =>
    /^[^=#]*[/?]/.test(text) ? maskAddress(text.replaceAll('#', '&')) : maskPairs(text);
  return [
    scheme + authority.replace(/^.*@/s, `${MASK}@`) + maskPath(path),
    query === undefined ? '' : `?${maskPairs(query)}`,
    fragment === undefined ? '' : `#${maskFragment(fragment)}`,
  ].join('');
}

/** A whole address, or one that starts at its host or its path and has a query or a fragment. */
const ADDRESS = /\b[a-z][a-z\d+.-]{0,20}:\/\/[^\s"<>]+|(?<![^\s"'(])(?=[\w-]+[.:][\w-]|\/)[^\s"'(<>?#]*[?#][^\s"<>]+/gi;

/** Masks the credentials in every address that the text has. */
export function maskAddresses(text: string): string {
  return text.replace(ADDRESS, (found) => {
    // Punctuation after an address belongs to the sentence.
    const [ending = ''] = /[.,:)']{1,3}$/.exec(found) ?? [];
    return maskAddress(found.slice(0, found.length - ending.length)) + ending;
  });
}

/** The same for every string inside plain data. */
export function maskAddressesIn<T>(data: T): T {
  if (typeof data === 'string') return maskAddresses(data) as T;
  if (Array.isArray(data)) return data.map(maskAddressesIn) as T;
  if (typeof data !== 'object' || data === null) return data;
  // An agent may write an address with spaces in it, or with no scheme.
  const maskMember = (key: string, inner: unknown) =>
    key === 'url' && typeof inner === 'string' ? maskAddress(inner) : maskAddressesIn(inner);
  return Object.fromEntries(Object.entries(data).map(([key, inner]) => [key, maskMember(key, inner)])) as T;
}
