import type { Frame } from 'playwright-core';
import type { Target } from '../view/page-view.ts';
import type { Acting } from './acting.ts';
import { type Chord, parseChord } from './key-names.ts';
import { CLICK, clearAndRecheck, clearDeed, type Deed, notInteractable, TYPE } from './targets.ts';

const SCROLLING_KEYS = /^(Page(Up|Down)|Home|End|Space|Arrow(Up|Down))$/;
const PRESSED_BY_SPACE = /^(button|checkbox|radio|switch|tab|option|menuitem\w*|treeitem|link)$/;
const TAKES_TEXT = /^(textbox|searchbox|combobox|spinbutton)$/;
const ON_US_KEYBOARD = /^[ -~]+$/;

export const PRESS_ENTER: Deed = { action: 'browser_press_key', verb: 'Press Enter in' };

/** Keys are let go whatever happens; during a dialog the page takes that in later. */
export async function holding<T>(acting: Acting, keys: readonly string[], work: () => Promise<T>): Promise<T> {
  const { keyboard } = acting.tab.page;
  try {
    for (const key of keys) await acting.input(() => keyboard.down(key));
    return await work();
  } finally {
    await acting.ask(Promise.all(keys.map((key) => keyboard.up(key)))).catch(() => {});
  }
}

export function strike(acting: Acting, key: string, frame?: Frame): Promise<void> {
  const { keyboard } = acting.tab.page;
  return acting.input(() => (ON_US_KEYBOARD.test(key) ? keyboard.press(key) : keyboard.insertText(key)), frame);
}

export async function focusOn(acting: Acting, target: Target, selection?: 'all' | 'end'): Promise<void> {
  const elsewhere = await acting.input(() => (selection ? target.call('focus', selection) : target.call('focus')));
  if (!elsewhere) return;
  throw notInteractable(
    `${target.label} did not take the focus, which is on ${elsewhere.focusOn}.`,
    'Close any dialog in front of it, or use the element that has the focus.',
  );
}

/** What the key amounts to while `focused` has the focus. */
async function meaningOf(chord: Chord, name: string, focused: Target): Promise<{ deed: Deed; target: Target }> {
  const pressed = /Enter$/.test(chord.key) ? await focused.pressedByEnter() : undefined;
  if (pressed) return { deed: { ...CLICK, verb: 'Press Enter for' }, target: pressed };
  const worksIt = /Enter$|^Space$/.test(chord.key) && PRESSED_BY_SPACE.test(focused.role);
  if (worksIt) return { deed: { ...CLICK, verb: `Press ${chord.key} on` }, target: focused };
  if (chord.writes && (focused.secret || TAKES_TEXT.test(focused.role))) return { deed: TYPE, target: focused };
  if (chord.key === 'Space') return { deed: { ...CLICK, verb: 'Press Space on' }, target: focused };
  return { deed: { action: 'browser_press_key', verb: `Press ${name} in` }, target: focused };
}

export async function pressChord(acting: Acting, text: string, target: Target | undefined): Promise<void> {
  const chord = parseChord(text);
  const isShortcut = chord.modifiers.some((modifier) => !modifier.startsWith('Shift'));
  const name = chord.writes && !isShortcut ? 'a key' : [...chord.modifiers, chord.key].join('+');
  if (target) {
    const meaning = await acting.ask(meaningOf(chord, name, target));
    await clearDeed(acting, meaning.deed, meaning.target);
    await focusOn(acting, target);
  }
  // An element may pass the focus on, and the key goes to where it is.
  const focused = await acting.ask(acting.view.focused());
  if (focused) {
    const meaning = await acting.ask(meaningOf(chord, name, focused));
    if (focused.ref !== target?.ref) await clearAndRecheck(acting, meaning.deed, meaning.target);
  } else await acting.clear({ action: 'browser_press_key', sentence: `Press ${name}` });

  const shown = focused?.secret ? name : [...chord.modifiers, chord.key].join('+');
  acting.done = `Pressed ${shown}${focused ? ` in ${focused.label}` : ''}.`;
  acting.scrolled = SCROLLING_KEYS.test(chord.key);
  // With Control held, a capital would be another shortcut than the one meant.
  const key = isShortcut && /^[A-Z]$/.test(chord.key) ? `Key${chord.key}` : chord.key;
  await holding(acting, chord.modifiers, () => strike(acting, key, focused?.frame));
  if (acting.scrolled && !chord.writes) await acting.ask(acting.view.call('scrollingEnded')).catch(() => {});
}
