// What a field says that it is for.
import { labelsOf } from './labels.ts';

const PASSWORD_AUTOCOMPLETE = /\b(current|new)-password\b/i;
const PASSWORD_NAME = /(^|[^a-z])(password|passwd|passcode|passphrase|pwd)\d*$/i;
const CODE_NAME = /(^|[^a-z])(t?otp|(2fa|mfa)([-_]?(code|token))?)\d*$/i;
const CARD_AUTOCOMPLETE = /\bcc-(number|csc|exp)/i;
const CARD_WORDS =
  /\b((credit ?|debit ?)?card|cc) ?(number|num|no|code|verification|exp\w*)\b|\b(cv[cv]|csc|security code|kartennummer)\b/;
const OTHER_CARDS = /\b(loyalty|library|member\w*|id|identity|sim|reward\w*)\b/;
const CARD_DIGITS = /^[\d /-]{0,23}$/;

const everPassword = new WeakSet<Element>();

/** "Show password" changes a field's type. */
export const noteFormerPassword = (field: Element) => void everPassword.add(field);

const autocompleteOf = (field: Element) => field.getAttribute('autocomplete') ?? '';
const namesOf = (field: Element) => [field.getAttribute('name') ?? '', field.id];

export function isPasswordField(field: Element): boolean {
  return (
    (field instanceof HTMLInputElement && field.type === 'password') ||
    everPassword.has(field) ||
    PASSWORD_AUTOCOMPLETE.test(autocompleteOf(field)) ||
    namesOf(field).some((name) => PASSWORD_NAME.test(name))
  );
}

const isCodeField = (field: Element) =>
  /\bone-time-code\b/i.test(autocompleteOf(field)) || namesOf(field).some((name) => CODE_NAME.test(name));

const wordsOf = (name: string) =>
  name
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .replace(/[^a-z]+/g, ' ');

/** A payment card's number, security code or expiry. */
export function isCardField(field: Element): boolean {
  if (CARD_AUTOCOMPLETE.test(autocompleteOf(field))) return true;
  if (!(field instanceof HTMLInputElement) || !CARD_DIGITS.test(field.value)) return false;
  const labels = labelsOf(field).map((label) => label.textContent ?? '');
  const names = [...namesOf(field), field.ariaLabel ?? '', field.placeholder, ...labels].map(wordsOf);
  return names.some((name) => CARD_WORDS.test(name)) && !names.some((name) => OTHER_CARDS.test(name));
}

export const asksForSecret = (field: Element) => isPasswordField(field) || isCodeField(field) || isCardField(field);

/** The boxes of a code that is typed one character to a box. */
export function codeBoxesAround(field: Element): HTMLInputElement[] {
  if (!(field instanceof HTMLInputElement) || field.maxLength !== 1) return [];
  for (let outer = field.parentElement, level = 0; outer && level < 3; outer = outer.parentElement, level++) {
    const boxes = [...outer.querySelectorAll<HTMLInputElement>('input[maxlength="1"]')];
    if (boxes.length >= 4) return boxes;
  }
  return [];
}
