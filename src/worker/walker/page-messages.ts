// What a page says back to whoever acts on it: errors, alerts, refused fields, a request for a password.

import { roleAndName } from './describe.ts';
import { isPasswordField } from './field-purpose.ts';
import { boxOf, isVisible } from './geometry.ts';
import { isSecretField, isTextField } from './secrets.ts';
import { textPieces, visibleText } from './text.ts';
import { allRoots, contains, matches } from './tree.ts';

export interface PageMessages {
  errors: string[];
  alerts: string[];
  messages: string[];
  invalidFields: string[];
  asksForPassword: boolean;
  /** It shows a password field, appeared or not. */
  showsPassword: boolean;
  /** The name and text of each field that holds any, appeared or not. It never leaves the worker. */
  filledFields: string[];
}

const WORDS = ['error', 'danger', 'invalid', 'alert', 'flash', 'toast', 'success', 'notice'];
const MESSAGES = `[role=alert], [role=status], [aria-live], [id*=error i], ${WORDS.map((word) => `[class*=${word} i]`)}`;
const FIELDS = 'input, select, textarea';
const ERROR = /(?<![a-z])(?<!no[-_]?)(errors?|danger|invalid)(?![a-z])/;
const NOTICE = /(?<![a-z])(alert|flash|toast|success|notice)(?![a-z])/;
const MAX_LOOKED_AT = 200;
const MAX_TOLD = 5;
/** A longer text is the page's content, and no message. */
const MAX_PIECES = 30;
const MAX_CHARACTERS = 2000;

/** What was there at the last look. A message that is written anew has a new text node, though it says the same. */
let seen = new Map<Node, string>();
/** The fields for which the browser has stopped a form since then. */
let refused = new Set<Element>();

export function noteInvalid(event: Event): void {
  const [field] = event.composedPath();
  if (field instanceof HTMLElement) refused.add(field);
}

function kindOf(element: Element): 'errors' | 'alerts' | 'messages' | undefined {
  const names = `${element.getAttribute('class')} ${element.getAttribute('id')}`
    .replace(/(?<=[a-z])(?=[A-Z])/g, '-')
    .toLowerCase();
  const role = element.getAttribute('role');
  const live = element.getAttribute('aria-live');
  const isAlert = role === 'alert' || live === 'assertive';
  // A red button, or a failed job in a list, says nothing about this action.
  if (!isAlert && Element.prototype.closest.call(element, 'button, a, [role=button], tbody:has(> tr > td + td + td)'))
    return undefined;
  if (ERROR.test(names)) return 'errors';
  if (isAlert) return 'alerts';
  return role === 'status' || live === 'polite' || NOTICE.test(names) ? 'messages' : undefined;
}

/** What is a pixel large is meant for screen readers, and tells of every page and keystroke. */
const isShown = (element: Element) => isVisible(element) && boxOf(element).width > 1;

const isInvalid = (field: Element) => field.getAttribute('aria-invalid') === 'true';

/** What has appeared since this was last called in this document. */
export function takeMessages(): PageMessages {
  const roots = allRoots();
  const all = (selector: string) =>
    roots.flatMap((root) => [...root.querySelectorAll(selector)]).slice(0, MAX_LOOKED_AT);
  const present = new Map<Node, string>();
  const isNew = (node: Node, text: string) => present.set(node, text) && seen.get(node) !== text;

  const shown = all(MESSAGES).flatMap((element) => {
    const kind = kindOf(element);
    if (!kind || matches(element, FIELDS) || !isShown(element) || element.querySelector(FIELDS)) return [];
    const [first, ...rest] = textPieces(element, MAX_PIECES);
    return first && rest.length + 1 < MAX_PIECES ? { element, kind, first } : [];
  });
  const told = { errors: new Set<string>(), alerts: new Set<string>(), messages: new Set<string>() };
  for (const { element, kind, first } of shown) {
    // Of nested boxes the inner one is the message, unless the outer one makes an error of it.
    const isSame = (other: (typeof shown)[number]) =>
      other.element !== element &&
      (contains(element, other.element)
        ? kind === 'messages' || other.kind === 'errors'
        : contains(other.element, element) && other.kind !== 'messages' && kind !== 'errors');
    if (shown.some(isSame)) continue;
    const text = visibleText(element).replaceAll('\n', ' ');
    if (text && text.length <= MAX_CHARACTERS && isNew(first, text)) told[kind].add(text);
  }

  const fields = all(`input:not([type=hidden], [type=checkbox], [type=radio]), textarea, [aria-invalid=true]`).filter(
    isVisible,
  );
  const invalid = fields.filter((field) => isInvalid(field) && isNew(field, 'invalid'));
  // A script that only asks whether a form is valid causes the event too, but not this state.
  const stopped = [...refused].filter((field) => matches(field, ':user-invalid'));
  const passwords = fields.filter((field) => isPasswordField(field) && !isInvalid(field) && isNew(field, 'password'));
  const filled = fields.filter((field) => isTextField(field) && field.value !== '' && !isSecretField(field));
  seen = present;
  refused = new Set();
  return {
    errors: [...told.errors].slice(0, MAX_TOLD),
    alerts: [...told.alerts].slice(0, MAX_TOLD),
    messages: [...told.messages].slice(0, MAX_TOLD),
    invalidFields: [...new Set([...invalid, ...stopped])]
      .slice(0, MAX_TOLD)
      .map((field) => roleAndName(field).name || field.getAttribute('name') || 'a field with no name'),
    asksForPassword: passwords.length > 0,
    showsPassword: fields.some(isPasswordField),
    filledFields: filled.map(
      (field) => `${field.getAttribute('name')}=${(field as HTMLInputElement).value.slice(0, 200)}`,
    ),
  };
}
