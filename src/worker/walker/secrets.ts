// Knows which fields hold a secret, and tells the worker what they hold. `secret-typing.ts` marks them as text arrives.

import { asksForSecret, codeBoxesAround, isCardField, noteFormerPassword } from './field-purpose.ts';
import { concealField, concealIn, concealTexts, drawsDots, releaseField } from './hide-secrets.ts';
import { SECRET_KINDS, type SecretKind, type SecretsUpdate, type TypedSecret } from './model.ts';
import { shownForms, spansOf } from './occurrences.ts';
import { isEditingHost } from './roles.ts';
import { type Mark, marks } from './secret-marks.ts';
import { allRoots } from './tree.ts';

type TextField = HTMLInputElement | HTMLTextAreaElement;

const UNTYPED = /^(button|submit|reset|image|checkbox|radio|file|hidden|range|color)$/;
/** A shorter password that an agent typed is too common a word to cover wherever the page has it. */
const MIN_OWN_LENGTH = 6;

let siteSecrets: SecretsUpdate['secrets'] = [];
/** What password fields held here without a person or the store having typed it. The worker sends only the others. */
const ownValues = new Map<number, string>();
let needles: { text: string; kind: SecretKind }[] = [];
let fieldCount = 0;
const lastReported = new Map<number, TypedSecret>();
let report: (secret: TypedSecret) => void = () => {};

export const isTextField = (target: unknown): target is TextField =>
  (target instanceof HTMLInputElement && !UNTYPED.test(target.type)) || target instanceof HTMLTextAreaElement;

export const takesText = (target: unknown): target is HTMLElement =>
  isTextField(target) ||
  (target instanceof HTMLElement && (isEditingHost(target) || Boolean(Reflect.get(target, 'editContext'))));

/** `innerText` would give the dots that a concealed editor draws. */
function textIn(field: Element): string {
  if (isTextField(field)) return field.value;
  const lines = [...field.childNodes].map((child) => {
    const isBlock =
      child instanceof Element && (child.localName === 'br' || getComputedStyle(child).display !== 'inline');
    return isBlock ? `\n${textIn(child)}\n` : child.textContent;
  });
  return lines
    .join('')
    .replace(/\u00a0/g, ' ')
    .replace(/\n+/g, '\n')
    .trim();
}

export function mark(field: HTMLElement, kind: SecretKind): Mark {
  const own = marks.get(field) ?? { number: ++fieldCount, kind };
  if (SECRET_KINDS.indexOf(kind) > SECRET_KINDS.indexOf(own.kind)) own.kind = kind;
  marks.set(field, own);
  concealField(field);
  return own;
}

export const secretIn = (field: TextField) => needles.find(({ text }) => spansOf(text, field.value).length > 0);

/** A password, code or card field, or one that a secret has gone into. It stays one when it is edited or revealed. */
export function isSecretField(element: Element): boolean {
  if (marks.has(element)) return true;
  if (element instanceof HTMLSelectElement && isCardField(element)) mark(element, 'field');
  if (!isTextField(element)) return marks.has(element);
  if (drawsDots(element)) noteFormerPassword(element);
  const held = element.value ? secretIn(element) : undefined;
  // Some "show password" buttons swap the field for a plain one, and going back fills a form in again.
  if (held?.text === element.value) mark(element, held.kind);
  else if (asksForSecret(element) || codeBoxesAround(element).some(asksForSecret) || mirrorsPassword(element)) {
    mark(element, 'field');
  } else if (held) concealField(element);
  else releaseField(element);
  return marks.has(element);
}

const lastFields: HTMLElement[] = [];

/** A plain field that has taken the place of a password field, and holds the same. */
const mirrorsPassword = ({ value }: TextField) =>
  value !== '' &&
  lastFields.some((field) => {
    const held = textIn(field) || lastReported.get(marks.get(field)?.number ?? 0)?.value;
    return held === value && !(field.isConnected && field.checkVisibility());
  });

export function markFields(): void {
  const roots = needles.length > 0 && document.readyState !== 'loading' ? knownRoots() : [document];
  for (const root of roots) {
    for (const field of root.querySelectorAll<TextField>('input, textarea, select')) {
      if (field.value) isSecretField(field);
    }
  }
}

const watchedRoots = new Set<ShadowRoot>();

function knownRoots(): ParentNode[] {
  for (const root of watchedRoots) if (!root.isConnected) watchedRoots.delete(root);
  return [document, ...watchedRoots];
}

let markingSoon = false;

/** A script can fill a field with no event, so fields are looked at again before the paint that follows a change. */
function markBeforePaint(): void {
  if (markingSoon) return;
  markingSoon = true;
  requestAnimationFrame(() => {
    markingSoon = false;
    markFields();
  });
}

function updateNeedles(): void {
  const own = [...ownValues.values()].map((value) => ({ value, kind: 'field' as const }));
  const secrets = [...siteSecrets, ...own];
  needles = secrets.flatMap(({ value, kind }) => shownForms(value).map((text) => ({ text, kind })));
  concealTexts(
    needles.map(({ text }) => text),
    markBeforePaint,
  );
}

export function send(secret: TypedSecret): void {
  const { field, value, kind, done } = secret;
  const last = lastReported.get(field);
  if (!value || (last?.value === value && (last.done || !done))) return;
  lastReported.set(field, secret);
  report(secret);
  if (kind !== 'field' || value.length < MIN_OWN_LENGTH || ownValues.get(field) === value) return;
  ownValues.set(field, value);
  if (done) updateNeedles();
  else requestAnimationFrame(updateNeedles);
}

/** Tells the worker what a secret field holds, unless it knows. */
export function reportSecret(target: unknown, done: boolean): void {
  if (!(isTextField(target) ? target.value : takesText(target)) || !(target instanceof HTMLElement)) return;
  const own = isSecretField(target) && marks.get(target);
  if (!own) return;
  if (!lastFields.includes(target) && lastFields.push(target) > 12) lastFields.shift();
  const boxes = codeBoxesAround(target);
  const { number, kind } = mark(boxes[0] ?? target, own.kind);
  const value = boxes.length > 0 ? boxes.map((box) => box.value).join('') : textIn(target);
  const isFull = isTextField(target) && value.length === target.maxLength;
  const finished = boxes.length > 0 ? boxes.every((box) => box.value) : done || isFull;
  // What is left of a stored secret after an edit is no longer that secret, and may be a single letter.
  send({ field: number, value, kind: kind === 'stored' ? 'credential' : kind, done: finished });
}

export const nextFieldNumber = () => ++fieldCount;

/** False if the root is known already. */
export function addRoot(root: ShadowRoot): boolean {
  if (watchedRoots.has(root)) return false;
  watchedRoots.add(root);
  concealIn(root);
  return true;
}

/** A click may be on "show password". */
export function markAfterClick(): void {
  if (lastFields.length + needles.length > 0) markBeforePaint();
}

export function setSiteSecrets(secrets: SecretsUpdate['secrets']): void {
  if (JSON.stringify(secrets) === JSON.stringify(siteSecrets)) return;
  siteSecrets = secrets;
  updateNeedles();
  markFields();
}

export function markStored(field: Element): void {
  if (takesText(field)) mark(field, 'stored');
}

/** Whether the page repeats any of these values, in its text, its markup or a field. */
export function containsAny(values: string[]): boolean {
  const texts = allRoots().flatMap((root) => [
    root instanceof ShadowRoot ? root.innerHTML : (document.documentElement?.outerHTML ?? ''),
    ...[...root.querySelectorAll<TextField>('input, textarea')].map((field) => field.value),
  ]);
  texts.push(document.documentElement?.textContent ?? '', ...new URLSearchParams(location.search).values());
  return values.flatMap(shownForms).some((form) => texts.some((text) => spansOf(form, text).length > 0));
}

export function sendSecretsTo(listener: (secret: TypedSecret) => void): void {
  report = listener;
}
