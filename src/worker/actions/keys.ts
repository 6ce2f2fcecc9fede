import type { Frame } from 'playwright-core';
import type { WheelhouseError } from '../../base/errors.ts';
import type { Target } from '../view/page-view.ts';
import type { ActionContext } from './action-context.ts';
import { failIfCovered } from './browser-prompt.ts';
import { type Chord, isOneKey, parseChord } from './key-names.ts';
import { askAfterInput } from './pointer.ts';
import { authorizeAndRecheck, authorizeStep, CLICK, notInteractable, type PlannedStep, TYPE } from './targets.ts';

const SCROLLING_KEYS = /^(Page(Up|Down)|Home|End|Space|Arrow(Up|Down))$/;
const PRESSED_BY_SPACE = /^(button|checkbox|radio|switch|tab|option|menuitem\w*|treeitem|link)$/;
const TAKES_TEXT = /^(textbox|searchbox|combobox|spinbutton)$/;
const ON_US_KEYBOARD = /^[ -~]+$/;

export const PRESS_ENTER: PlannedStep = { action: 'browser_press_key', verb: 'Press Enter in' };

/** Modifier keys are always released; during a dialog the page receives that later. */
export async function holding<T>(context: ActionContext, keys: readonly string[], work: () => Promise<T>): Promise<T> {
  const { keyboard } = context.tab.page;
  try {
    for (const key of keys) await context.input(() => keyboard.down(key));
    return await work();
  } finally {
    await context.ask(Promise.all(keys.map((key) => keyboard.up(key)))).catch(() => {});
  }
}

export function sendKey(context: ActionContext, key: string, frame?: Frame): Promise<void> {
  const { page, cdp } = context.tab;
  async function send(): Promise<void> {
    if (ON_US_KEYBOARD.test(key)) return page.keyboard.press(key);
    if (!isOneKey(key)) return page.keyboard.insertText(key);
    // Playwright knows only the US layout.
    await cdp.send('Input.dispatchKeyEvent', { type: 'keyDown', key, text: key });
    await cdp.send('Input.dispatchKeyEvent', { type: 'keyUp', key });
  }
  return context.input(send, frame);
}

export const keyDidNotArrive = (target: Target | undefined, what = 'The key'): WheelhouseError =>
  notInteractable(
    `${what} did not reach ${target?.label ?? 'the page'}.`,
    'Take a screenshot to see what lies over the page.',
  );

/** Presses a key, and checks that the document received it. A key that did not arrive is safe to press again. */
export async function sendKeyAndConfirm(
  context: ActionContext,
  key: string,
  focused?: Target,
  what?: string,
): Promise<void> {
  const inDocument = focused?.callInFrame ?? context.view.call;
  for (let attempt = 1; attempt <= 2; attempt++) {
    const sentAt = Date.now();
    await sendKey(context, key, focused?.frame);
    if (!ON_US_KEYBOARD.test(key) && !isOneKey(key)) return;
    if ((await askAfterInput(context, inDocument('receivedKey', sentAt))) !== false) return;
    await failIfCovered(context);
  }
  throw keyDidNotArrive(focused, what);
}

export async function focusOn(context: ActionContext, target: Target, selection?: 'all' | 'end'): Promise<void> {
  const elsewhere = await context.input(() => (selection ? target.call('focus', selection) : target.call('focus')));
  if (!elsewhere) return;
  throw notInteractable(
    `${target.label} did not take the focus, which is on ${elsewhere.focusOn}.`,
    'Close any dialog in front of it, or use the element that has the focus.',
  );
}

/** The action that the key amounts to while `focused` has the focus, for policy. */
async function meaningOf(chord: Chord, name: string, focused: Target): Promise<{ step: PlannedStep; target: Target }> {
  const pressed = /Enter$/.test(chord.key) ? await focused.pressedByEnter() : undefined;
  if (pressed) return { step: { ...CLICK, verb: 'Press Enter for' }, target: pressed };
  const worksIt = /Enter$|^Space$/.test(chord.key) && PRESSED_BY_SPACE.test(focused.role);
  if (worksIt) return { step: { ...CLICK, verb: `Press ${chord.key} on` }, target: focused };
  if (chord.writes && (focused.secret || TAKES_TEXT.test(focused.role))) return { step: TYPE, target: focused };
  if (chord.key === 'Space') return { step: { ...CLICK, verb: 'Press Space on' }, target: focused };
  return { step: { action: 'browser_press_key', verb: `Press ${name} in` }, target: focused };
}

export async function pressChord(context: ActionContext, text: string, target: Target | undefined): Promise<void> {
  const chord = parseChord(text);
  const isShortcut = chord.modifiers.some((modifier) => !modifier.startsWith('Shift'));
  const name = chord.writes && !isShortcut ? 'a key' : [...chord.modifiers, chord.key].join('+');
  if (target) {
    const meaning = await context.ask(meaningOf(chord, name, target));
    await authorizeStep(context, meaning.step, meaning.target);
    await focusOn(context, target);
  }
  // An element may pass the focus on, and the key goes to where it is.
  const focused = await context.ask(context.view.focused());
  const password = focused?.secret && name === 'a key';
  context.steps.begin({ action: 'press', value: [...chord.modifiers, chord.key].join('+'), password }, focused);
  if (focused) {
    const meaning = await context.ask(meaningOf(chord, name, focused));
    if (focused.ref !== target?.ref) await authorizeAndRecheck(context, meaning.step, meaning.target);
  } else await context.authorize({ action: 'browser_press_key', sentence: `Press ${name}` });

  const shown = focused?.secret ? name : [...chord.modifiers, chord.key].join('+');
  context.facts = [{ kind: 'key_pressed', key: shown, target: focused?.shown }];
  context.scrolled = SCROLLING_KEYS.test(chord.key);
  // With Control held, a capital would be another shortcut than the one meant.
  const key = isShortcut && /^[A-Z]$/.test(chord.key) ? `Key${chord.key}` : chord.key;
  await holding(context, chord.modifiers, () => sendKeyAndConfirm(context, key, focused));
  if (context.scrolled && !chord.writes) await context.ask(context.view.call('scrollingEnded')).catch(() => {});
}
