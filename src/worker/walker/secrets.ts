import type { TypedSecret } from './model.ts';

export const SECRET_SHOWN_AS = '•••';

type Field = HTMLInputElement | HTMLTextAreaElement;

const SECRET_AUTOCOMPLETE = /\b(current-password|new-password|one-time-code)\b/i;
const SECRET_NAME = /(^|[^a-z])(password|passwd|passcode|passphrase|pwd|t?otp|(2fa|mfa)([-_]?(code|token))?)\d*$/i;
const TEXT_TYPES = new Set(['text', 'password', 'tel', 'number', 'textarea']);

const secretFields = new WeakMap<Element, number>();
const lastReported = new WeakMap<Element, TypedSecret>();
let fieldCount = 0;
let report: (secret: TypedSecret) => void = () => {};

const isField = (target: unknown): target is Field =>
  (target instanceof HTMLInputElement || target instanceof HTMLTextAreaElement) && TEXT_TYPES.has(target.type);

/** The boxes of a code that is typed one character to a box. */
function codeBoxesAround(field: Field): HTMLInputElement[] {
  if (field.maxLength !== 1) return [];
  for (let outer = field.parentElement, level = 0; outer && level < 3; outer = outer.parentElement, level++) {
    const boxes = [...outer.querySelectorAll<HTMLInputElement>('input[maxlength="1"]')];
    if (boxes.length >= 4) return boxes;
  }
  return [];
}

const saysItIsSecret = (field: Field) =>
  field.type === 'password' ||
  SECRET_AUTOCOMPLETE.test(field.getAttribute('autocomplete') ?? '') ||
  SECRET_NAME.test(field.name) ||
  SECRET_NAME.test(field.id) ||
  /^(disc|circle|square)$/.test(getComputedStyle(field).getPropertyValue('-webkit-text-security'));

const latestFields: Field[] = [];

/** Some "show password" buttons swap the field for a plain one that holds the same. */
const mirrorsSecret = (field: Field) =>
  field.value !== '' &&
  latestFields.some(
    (secret) =>
      (secret.value || lastReported.get(secret)?.value) === field.value &&
      !(secret.isConnected && secret.checkVisibility()),
  );

function markSecret(field: Field): void {
  if (secretFields.has(field)) return;
  secretFields.set(field, ++fieldCount);
  if (latestFields.push(field) > 12) latestFields.shift();
}

/** A password or one-time-code field. It stays one when the page reveals it. */
export function isSecretField(element: Element): boolean {
  if (!isField(element)) return false;
  if (secretFields.has(element)) return true;
  const secret = saysItIsSecret(element) || codeBoxesAround(element).some(saysItIsSecret) || mirrorsSecret(element);
  if (secret) markSecret(element);
  return secret;
}

/** Tells the worker what a secret field holds, unless it knows. */
export function reportSecret(target: unknown, done: boolean): void {
  if (!isField(target) || !isSecretField(target)) return;
  const boxes = codeBoxesAround(target);
  const [field = target] = boxes;
  markSecret(field);
  const value = boxes.length > 0 ? boxes.map((box) => box.value).join('') : target.value;
  const finished = boxes.length > 0 ? boxes.every((box) => box.value) : done || value.length === target.maxLength;
  const last = lastReported.get(field);
  if (!value || (last?.value === value && (last.done || !finished))) return;
  const secret = { field: secretFields.get(field) ?? 0, value, done: finished };
  lastReported.set(field, secret);
  report(secret);
}

function onEvent(event: Event): void {
  const [target] = event.composedPath();
  if (event.type === 'submit' && target instanceof HTMLFormElement) {
    for (const field of target.querySelectorAll('input')) reportSecret(field, true);
  } else if (event.type !== 'keydown' || (event as KeyboardEvent).key === 'Enter') {
    reportSecret(target, event.type !== 'input');
  }
}

const reveals = new MutationObserver((records) => {
  for (const { target, oldValue } of records) {
    if (oldValue?.toLowerCase() === 'password' && isField(target)) markSecret(target);
  }
});

const watchedRoots = new WeakSet<ShadowRoot>();

export function watchForSecrets(root: Document | ShadowRoot): void {
  if (root instanceof ShadowRoot) {
    if (watchedRoots.has(root)) return;
    watchedRoots.add(root);
  }
  for (const type of ['input', 'change', 'focusout', 'keydown', 'submit']) {
    (root === document ? window : root).addEventListener(type, onEvent, true);
  }
  reveals.observe(root, { subtree: true, attributeFilter: ['type'], attributeOldValue: true });
}

export function sendSecretsTo(listener: (secret: TypedSecret) => void): void {
  report = listener;
}
