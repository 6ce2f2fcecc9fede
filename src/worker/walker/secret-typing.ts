// Marks a field as secret by where the text that enters it comes from: the secret store, or a person.

import { isCardField, isPasswordField, noteFormerPassword } from './field-purpose.ts';
import { releaseField, setRevealed } from './hide-secrets.ts';
import type { SecretsUpdate } from './model.ts';
import { type Mark, marks } from './secret-marks.ts';
import {
  addRoot,
  isSecretField,
  isTextField,
  mark,
  markAfterClick,
  markFields,
  nextFieldNumber,
  reportSecret,
  secretIn,
  send,
  setSiteSecrets,
  takesText,
} from './secrets.ts';
import { focusedElement } from './tree.ts';
import { lockTyping } from './typing-lock.ts';

let takeover: SecretsUpdate['takeover'] = 'none';
/** How many characters of a stored secret are about to be typed. They mark whichever field they land in. */
let storedCharacters = 0;
/** The marks of fields whose secret has been typed over. Undo would bring it back. */
const liftedMarks = new WeakMap<Element, Mark>();
/** The keys typed in private since the last pause, for editors that empty their field after each one. */
let run: { field: Element; number: number; text: string } | undefined;
/** Elements that took text in private. An event from a closed shadow root names only its host, until the root is found. */
const privateHosts = new WeakSet<Element>();
/** An event from an open shadow root passes two of our listeners. */
const heard = new WeakSet<Event>();

function endRun(): void {
  if (run) send({ field: run.number, value: run.text, kind: marks.get(run.field)?.kind ?? 'private', done: true });
  run = undefined;
}

function extendRun(field: HTMLElement, { inputType, data, dataTransfer }: InputEvent): void {
  const text = data ?? dataTransfer?.getData('text/plain');
  if (run?.field !== field) endRun();
  run ??= { field, number: nextFieldNumber(), text: '' };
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
  const target = seen instanceof HTMLElement && seen.isContentEditable ? focusedElement() : seen;
  if (event.type === 'submit' && target instanceof HTMLFormElement) {
    for (const field of target.querySelectorAll('input, textarea')) reportSecret(field, true);
  } else if (!takesText(target)) {
    if (event.type === 'input' && takeover === 'private' && target instanceof Element) privateHosts.add(target);
    return;
  } else if (heard.has(event)) return;
  else if (event.type === 'beforeinput') {
    if (event.isTrusted) onBeforeInput(target, event as InputEvent);
  } else if (event.type === 'input') {
    // A date field sends no `beforeinput`.
    if (takeover === 'private' && event.isTrusted) mark(target, 'private');
    reportSecret(target, false);
  } else if (event.type !== 'keydown' || (event as KeyboardEvent).key === 'Enter') {
    reportSecret(target, true);
    endRun();
  }
  heard.add(event);
}

const reveals = new MutationObserver((records) => {
  for (const { target, oldValue } of records) {
    if (oldValue?.toLowerCase() !== 'password' || !isTextField(target)) continue;
    noteFormerPassword(target);
    mark(target, 'field');
  }
});

/** The event did not say which of its fields, or which nested root, was typed into. */
function markAllAsPrivate(root: ShadowRoot): void {
  for (const element of root.querySelectorAll('*')) {
    if (takesText(element) && (isTextField(element) ? element.value : element.textContent)) mark(element, 'private');
    else privateHosts.add(element);
  }
}

export function watchForSecrets(root: Document | ShadowRoot): void {
  if (root instanceof ShadowRoot) {
    if (!addRoot(root)) return;
    if (privateHosts.has(root.host)) markAllAsPrivate(root);
  } else {
    for (const type of ['DOMContentLoaded', 'pageshow']) addEventListener(type, markFields, true);
    addEventListener('click', markAfterClick, true);
  }
  for (const type of ['beforeinput', 'input', 'change', 'focusout', 'keydown', 'submit']) {
    (root === document ? window : root).addEventListener(type, onEvent, true);
  }
  reveals.observe(root, { subtree: true, attributeFilter: ['type'], attributeOldValue: true });
}

export const isOpenTakeover = () => takeover === 'open';

export function brief(next: SecretsUpdate): void {
  if (next.takeover !== 'private') endRun();
  takeover = next.takeover;
  setSiteSecrets(next.secrets);
  setRevealed(next.takeover === 'private');
  const inSecretField = () => {
    const focused = focusedElement();
    return focused !== undefined && isSecretField(focused);
  };
  const locks = { none: undefined, open: inSecretField, private: () => true };
  lockTyping(next.exposed ? locks[next.takeover] : undefined);
}

export function expectStoredSecret(characters: number): void {
  storedCharacters = characters;
}
