// Decides which fields hold a secret, by where their text came from, and tells the worker what they hold.
import { concealField, concealIn, concealTexts, drawsDots, releaseField, setRevealed } from './concealing.ts';
import { asksForSecret, codeBoxesAround, isCardField, isPasswordField, noteFormerPassword } from './field-purpose.ts';
import { type Briefing, SECRET_KINDS, type SecretKind, type TypedSecret } from './model.ts';
import { shownForms, spansOf } from './occurrences.ts';
import { isEditingHost } from './roles.ts';
import { type Mark, marks } from './secret-marks.ts';
import { allRoots, focusedElement } from './tree.ts';
import { lockTyping } from './typing-lock.ts';

type TextField = HTMLInputElement | HTMLTextAreaElement;

const UNTYPED = /^(button|submit|reset|image|checkbox|radio|file|hidden|range|color)$/;
/** A shorter password that an agent typed is too common a word to cover wherever the page has it. */
const MIN_OWN_LENGTH = 6;

let briefing: Briefing = { takeover: 'none', exposed: false, secrets: [] };
/** What password fields held here without a person or the store having typed it. The worker sends only the others. */
const ownValues = new Map<number, string>();
let needles: { text: string; kind: SecretKind }[] = [];
/** How many characters of a stored secret are about to be typed. They mark whichever field they land in. */
let storedCharacters = 0;
let fieldCount = 0;
/** The marks of fields whose secret has been typed over. Undo would bring it back. */
const liftedMarks = new WeakMap<Element, Mark>();
const lastReported = new Map<number, TypedSecret>();
/** The keys typed in private since the last pause, for editors that empty their field after each one. */
let run: { field: Element; number: number; text: string } | undefined;
let report: (secret: TypedSecret) => void = () => {};

const isTextField = (target: unknown): target is TextField =>
  (target instanceof HTMLInputElement && !UNTYPED.test(target.type)) || target instanceof HTMLTextAreaElement;

const takesText = (target: unknown): target is HTMLElement =>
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

function mark(field: HTMLElement, kind: SecretKind): Mark {
  const own = marks.get(field) ?? { number: ++fieldCount, kind };
  if (SECRET_KINDS.indexOf(kind) > SECRET_KINDS.indexOf(own.kind)) own.kind = kind;
  marks.set(field, own);
  concealField(field);
  return own;
}

const secretIn = (field: TextField) => needles.find(({ text }) => spansOf(text, field.value).length > 0);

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

function markFields(): void {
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
  const secrets = [...briefing.secrets, ...own];
  needles = secrets.flatMap(({ value, kind }) => shownForms(value).map((text) => ({ text, kind })));
  concealTexts(
    needles.map(({ text }) => text),
    markBeforePaint,
  );
}

function send(secret: TypedSecret): void {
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

function endRun(): void {
  if (run) send({ field: run.number, value: run.text, kind: marks.get(run.field)?.kind ?? 'private', done: true });
  run = undefined;
}

function extendRun(field: HTMLElement, { inputType, data, dataTransfer }: InputEvent): void {
  const text = data ?? dataTransfer?.getData('text/plain');
  if (run?.field !== field) endRun();
  run ??= { field, number: ++fieldCount, text: '' };
  if (inputType === 'deleteContentBackward') run.text = run.text.slice(0, -1);
  else if (text && inputType !== 'insertCompositionText') run.text += text;
  else endRun();
  if (run) send({ field: run.number, value: run.text, kind: 'private', done: false });
}

function isTypedOver(field: HTMLElement, { inputType }: InputEvent): boolean {
  if (inputType !== 'insertText' || !isTextField(field) || isPasswordField(field) || isCardField(field)) return false;
  return field.value === '' || (field.selectionStart === 0 && field.selectionEnd === field.value.length);
}

/** Marks the field by where the text that is about to enter it comes from. */
function onBeforeInput(field: HTMLElement, event: InputEvent): void {
  const { takeover } = briefing;
  const own = marks.get(field);
  const lifted = liftedMarks.get(field);
  const held = isTextField(field) ? secretIn(field) : undefined;
  const isCredential = () => isSecretField(field) && (isPasswordField(field) || (!own && marks.has(field)));
  if (storedCharacters > 0) {
    storedCharacters -= event.data?.length ?? 0;
    mark(field, 'stored');
  } else if (takeover !== 'none' && (isCredential() || own?.kind === 'field')) mark(field, 'credential');
  else if (takeover === 'private') mark(field, 'private');
  else if (lifted && event.inputType.startsWith('history')) mark(field, lifted.kind);
  else if (own && own.kind !== 'field' && isTypedOver(field, event)) {
    liftedMarks.set(field, own);
    marks.delete(field);
    releaseField(field);
  } else if (held) mark(field, held.kind);
  if (takeover === 'private') extendRun(field, event);
}

function onEvent(event: Event): void {
  const [seen] = event.composedPath();
  // An event from a closed root names only the root's host. The listener on that root hears of the field.
  const target = seen instanceof HTMLElement && seen.isContentEditable ? focusedElement() : seen;
  if (event.type === 'submit' && target instanceof HTMLFormElement) {
    for (const field of target.querySelectorAll('input, textarea')) reportSecret(field, true);
  } else if (!takesText(target) || heard.has(event)) return;
  else if (event.type === 'beforeinput') {
    if (event.isTrusted) onBeforeInput(target, event as InputEvent);
  } else if (event.type === 'input') {
    // A date field sends no `beforeinput`.
    if (briefing.takeover === 'private' && event.isTrusted) mark(target, 'private');
    reportSecret(target, false);
  } else if (event.type !== 'keydown' || (event as KeyboardEvent).key === 'Enter') {
    reportSecret(target, true);
    endRun();
  }
  heard.add(event);
}

/** An event from an open shadow root passes two of the listeners. */
const heard = new WeakSet<Event>();

const reveals = new MutationObserver((records) => {
  for (const { target, oldValue } of records) {
    if (oldValue?.toLowerCase() !== 'password' || !isTextField(target)) continue;
    noteFormerPassword(target);
    mark(target, 'field');
  }
});

export function watchForSecrets(root: Document | ShadowRoot): void {
  if (root instanceof ShadowRoot) {
    if (watchedRoots.has(root)) return;
    watchedRoots.add(root);
    concealIn(root);
  } else {
    for (const type of ['DOMContentLoaded', 'pageshow']) addEventListener(type, markFields, true);
    addEventListener('click', onClick, true);
  }
  for (const type of ['beforeinput', 'input', 'change', 'focusout', 'keydown', 'submit']) {
    (root === document ? window : root).addEventListener(type, onEvent, true);
  }
  reveals.observe(root, { subtree: true, attributeFilter: ['type'], attributeOldValue: true });
}

function onClick(): void {
  if (lastFields.length + needles.length > 0) markBeforePaint();
}

export function brief(next: Briefing): void {
  const secretsChanged = JSON.stringify(next.secrets) !== JSON.stringify(briefing.secrets);
  if (next.takeover !== 'private') endRun();
  briefing = next;
  if (secretsChanged) {
    updateNeedles();
    markFields();
  }
  setRevealed(next.takeover === 'private');
  const inSecretField = () => {
    const focused = focusedElement();
    return focused !== undefined && isSecretField(focused);
  };
  const locks = { none: undefined, open: inSecretField, private: () => true };
  lockTyping(next.exposed ? locks[next.takeover] : undefined);
}

export function markStored(field: Element): void {
  if (takesText(field)) mark(field, 'stored');
}

export function expectStoredSecret(characters: number): void {
  storedCharacters = characters;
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
