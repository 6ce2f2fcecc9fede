// What a person does in an open takeover, described so that it can be done again. takeover/ turns it into steps.
import type { Locator } from '../../protocol/locator.ts';
import type { Step } from '../../protocol/step.ts';
import { fieldState } from './acting/fields.ts';
import { controlAround, roleAndName } from './describe.ts';
import { codeBoxesAround } from './field-purpose.ts';
import { isVisible } from './geometry.ts';
import { numberOf } from './identity.ts';
import { labelsOf } from './labels.ts';
import { describeElement } from './locators/describe-element.ts';
import { CONTROLS, everywhere } from './locators/traits.ts';
import { type PageMessages, takeMessages } from './page-messages.ts';
import { isOpenTakeover } from './secret-typing.ts';
import { isSecretField, takesText } from './secrets.ts';
import { closest, elementAt, focusedElement } from './tree.ts';

export interface Gesture extends Pick<Step, 'action' | 'value' | 'password' | 'options'> {
  /** Tells the elements of one document apart. */
  element: number;
  locator?: Locator;
  /** What the page said between the gesture before and this one. */
  messages: PageMessages;
}

type Subject = Pick<Gesture, 'element' | 'locator' | 'messages'>;

const DRAG_PX = 8;
const BUTTONS = ['left', 'middle', 'right'] as const;
const PRESSED_BY_KEY = /^(button|link|menuitem\w*|tab|option|treeitem|switch|checkbox|radio)$/;
const LIST_KEYS = /^Arrow(Up|Down)$/;

let report: (gesture: Gesture) => void = () => {};
let press: { target: Element; subject: Subject; x: number; y: number; corner: DOMRect } | undefined;
let typing: { field: Element; subject: Subject; reported?: string } | undefined;

/** Taken before the page has reacted. */
const subjectOf = (element: Element): Subject => ({
  element: numberOf(element),
  locator: describeElement(element),
  messages: takeMessages(),
});

const isToggle = (element: unknown): element is HTMLInputElement =>
  element instanceof HTMLInputElement && /^(checkbox|radio)$/.test(element.type);

/** A click on one of these is told by the change that it makes, or only puts the caret somewhere. */
function isField(element: Element): boolean {
  const label = closest(element, (outer) => outer instanceof HTMLLabelElement) as HTMLLabelElement | undefined;
  const control = element.matches('a, button') ? element : (label?.control ?? element);
  if (isToggle(control) || control.matches('select, option, input[type=range]')) return true;
  const opensList = control.matches('[readonly], [role=combobox], [aria-haspopup]');
  return !opensList && (takesText(control) || (control instanceof HTMLElement && control.isContentEditable));
}

/** The clicks on a PIN pad would spell out the PIN. A calendar has no 0. */
function isKeypadKey(element: Element): boolean {
  if (!/^\d$/.test(roleAndName(element).name)) return false;
  const keys = everywhere(`${CONTROLS}, ${CSS.escape(element.localName)}`).map((key) => key.textContent?.trim());
  return ['0', '5', '9'].every((digit) => keys.includes(digit));
}

function reportClick(target: Element, subject: Subject, options?: Step['options']): void {
  if (!isKeypadKey(target)) report({ action: 'click', ...subject, options });
  else report({ action: 'ask_human', value: 'Enter the code on the keypad.', element: 0, messages: subject.messages });
}

function onPointerDown({ clientX: x, clientY: y }: PointerEvent): void {
  const under = elementAt(x, y);
  const target = under && controlAround(under);
  typing = undefined;
  press =
    target && !isField(target)
      ? { target, subject: subjectOf(target), x, y, corner: target.getBoundingClientRect() }
      : undefined;
}

/** Ends a drag, or else a click: a page that acts on the press may leave nothing for a `click` event to reach. */
function onRelease(event: MouseEvent): void {
  if (!press) return;
  const { target, subject, x, y, corner } = press;
  press = undefined;
  const offset = (left: number, top: number) => ({ x: Math.round(left - corner.x), y: Math.round(top - corner.y) });
  const position = offset(x, y);
  if (Math.hypot(event.clientX - x, event.clientY - y) > DRAG_PX) {
    const end = elementAt(event.clientX, event.clientY);
    const selectsText = event.type !== 'drop' && getSelection()?.isCollapsed === false;
    if (!end || selectsText || target === document.documentElement) return;
    const within = target.contains(end) && { position, endPosition: offset(event.clientX, event.clientY) };
    report({ action: 'drag', ...subject, options: within || { to: describeElement(controlAround(end)) } });
    return;
  }
  const { role, name } = subject.locator ?? {};
  // A click on the page's background does nothing that a routine needs.
  if (role !== 'canvas' && role !== 'clickable' && !name && !target.matches(CONTROLS)) return;
  const modifiers = (['Alt', 'Control', 'Meta', 'Shift'] as const).filter((key) => event.getModifierState(key));
  reportClick(target, subject, { button: BUTTONS[event.button], modifiers, ...(role === 'canvas' && { position }) });
}

function onClick(event: MouseEvent): void {
  const [toggle] = event.composedPath();
  if (!isToggle(toggle)) return;
  const shown = isVisible(toggle) ? toggle : (labelsOf(toggle)[0] ?? toggle);
  report({ action: 'set_checked', value: String(toggle.checked), ...subjectOf(shown) });
}

function onKeyDown({ key, repeat, ctrlKey, metaKey }: KeyboardEvent): void {
  const focused = focusedElement();
  if (!focused || repeat || !(/^(Enter|Escape| )$/.test(key) || LIST_KEYS.test(key))) return;
  const { role } = roleAndName(focused);
  if (isToggle(focused) || focused instanceof HTMLSelectElement) return;
  if (/^(Enter| )$/.test(key) && PRESSED_BY_KEY.test(role)) {
    reportClick(focused, subjectOf(focused));
    return;
  }
  const isPlainKey = !ctrlKey && !metaKey && key !== 'Escape';
  const editsText = takesText(focused) && !(focused instanceof HTMLInputElement) && isPlainKey;
  if (
    key === ' ' ||
    editsText ||
    (LIST_KEYS.test(key) && !/^(combobox|textbox|searchbox|listbox|option|menu\w*)$/.test(role))
  )
    return;
  typing = undefined;
  const value = `${ctrlKey || metaKey ? 'ControlOrMeta+' : ''}${key}`;
  const subject = focused === document.body ? { element: 0, messages: takeMessages() } : subjectOf(focused);
  report({ action: 'press', value, ...subject });
}

/** Each key reports all that the field holds, and the worker keeps the last report. */
function reportTyping(): void {
  if (!typing?.field.isConnected) return;
  const { kind, value, secret } = fieldState(typing.field);
  if (kind === 'terminal' || value === typing.reported) return;
  typing.reported = value;
  report({ action: 'type', ...typing.subject, ...(secret ? { password: true } : { value }) });
}

function onInput(event: Event): void {
  const focused = focusedElement();
  const [seen] = event.composedPath();
  const target = seen instanceof HTMLSelectElement || seen instanceof HTMLInputElement ? seen : focused;
  if (target instanceof HTMLSelectElement) {
    const labels = [...target.selectedOptions].map(({ label }) => label);
    report({
      action: 'select',
      ...subjectOf(target),
      ...(isSecretField(target) ? { password: true } : { value: labels }),
    });
    return;
  }
  if (!target || isToggle(target) || target.matches('[type=file]')) return;
  // Enter in a one-line field is announced as input too, though it changes no text.
  if (target instanceof HTMLInputElement && event instanceof InputEvent && event.inputType === 'insertLineBreak')
    return;
  const field = codeBoxesAround(target)[0] ?? target;
  if (typing?.field !== field) typing = { field, subject: subjectOf(field) };
  if (event.type === 'input') reportTyping();
}

function whileOpen<Kind extends Event>(listener: (event: Kind) => void): EventListener {
  return (event) => {
    if (!isOpenTakeover()) [press, typing] = [undefined, undefined];
    else if (event.isTrusted) listener(event as Kind);
  };
}

const LISTENERS = Object.entries({
  pointerdown: whileOpen(onPointerDown),
  pointerup: whileOpen(onRelease),
  drop: whileOpen(onRelease),
  click: whileOpen(onClick),
  keydown: whileOpen(onKeyDown),
  beforeinput: whileOpen(onInput),
  input: whileOpen(onInput),
  // An editor that handles its input itself causes no `input` event.
  keyup: whileOpen(reportTyping),
});

export function watchGestures(): void {
  for (const [type, listener] of LISTENERS) addEventListener(type, listener, true);
}

export function sendGesturesTo(listener: (gesture: Gesture) => void): void {
  report = listener;
}
