// Reports the names of the elements that real input touches, never a value. The worker keeps them only while a person
// has the wheel.
import { controlAround, hiddenControlOf, labelOf, roleAndName } from './describe.ts';
import { FIELD_ROLES } from './roles.ts';
import { watchForSecrets } from './secret-typing.ts';
import { reportSecret } from './secrets.ts';
import { elementAt, focusedElement } from './tree.ts';

export interface Touch {
  kind: 'clicked' | 'filled';
  what: string;
}

// Someone else may have begun with the same field, so a long spell of typing is reported more than once.
const REPEAT_AFTER_MS = 1000;

let report: (touch: Touch) => void = () => {};
let lastFilled: { field: WeakRef<Element>; at: number } | undefined;

const isTypedInto = (element: Element) =>
  element instanceof HTMLSelectElement ||
  (element instanceof HTMLElement && element.isContentEditable) ||
  FIELD_ROLES.has(roleAndName(element).role);

/** An event from a closed root names only the root's host, so `inner` is asked too. */
function targetOf(event: Event, inner: Element | undefined): Element | undefined {
  const [seen] = event.composedPath();
  if (!(seen instanceof Element)) return undefined;
  const root = inner?.getRootNode();
  return root instanceof ShadowRoot && root.mode === 'closed' ? inner : seen;
}

function onClick(event: MouseEvent): void {
  if (!event.isTrusted) return;
  const target = targetOf(event, event.detail > 0 ? elementAt(event.clientX, event.clientY) : focusedElement());
  // A label passes its click on to its control, which is then reported.
  if (!target || isTypedInto(target) || target.closest('select')) return;
  const control = controlAround(target);
  if (
    hiddenControlOf(control) ||
    (control === target && target.closest('label')?.control && !target.matches('input, button, a'))
  )
    return;
  const { role, name } = roleAndName(control);
  if (role === 'generic') return;
  // The keys of a PIN pad would spell out what was typed.
  report({ kind: 'clicked', what: [...name].length === 1 ? `a ${role} with one character` : labelOf(control) });
}

function onInput(event: Event): void {
  const field = event.isTrusted ? targetOf(event, focusedElement()) : undefined;
  if (!field || (lastFilled?.field.deref() === field && event.timeStamp - lastFilled.at < REPEAT_AFTER_MS)) return;
  if (field instanceof HTMLInputElement && /^(checkbox|radio|file)$/.test(field.type)) return;
  lastFilled = { field: new WeakRef(field), at: event.timeStamp };
  // With no label of its own, an editor would be named after what it holds.
  const named = field.matches('input, textarea, select, [aria-label], [aria-labelledby]');
  const name = (named && roleAndName(field).name) || field.getAttribute('name');
  report({ kind: 'filled', what: name ? JSON.stringify(name.slice(0, 80)) : 'a field with no name' });
}

/** A walk finds the password fields in closed roots, but nobody walks a page while a person types into it. */
function watchFocusedRoot(): void {
  const focused = focusedElement();
  const root = focused?.getRootNode();
  if (!(root instanceof ShadowRoot) || root.mode !== 'closed') return;
  watchForSecrets(root);
  reportSecret(focused, false);
}

export function watchTouches(): void {
  for (const type of ['keydown', 'pointerdown']) addEventListener(type, watchFocusedRoot, true);
  addEventListener('click', onClick, true);
  addEventListener('input', onInput, true);
}

export function sendTouchesTo(listener: (touch: Touch) => void): void {
  report = listener;
}
