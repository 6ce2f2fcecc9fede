import type RFB from '@novnc/novnc';
import { type Modifier, type Stroke, strokeOfCharacter } from './shortcuts.ts';

const MODIFIER_KEYSYMS: Record<Modifier, number> = { Shift: 0xffe1, Control: 0xffe3, Alt: 0xffe9, Meta: 0xffeb };
const UNICODE_KEYSYMS = 0x0100_0000;
const KEY_OF_CHARACTER: Record<string, string> = { '\n': 'Enter', '\t': 'Tab' };

export type RemoteKeyboard = ReturnType<typeof createRemoteKeyboard>;

/** The keyboard of the screen that noVNC draws in `frame`. */
export function createRemoteKeyboard(rfb: RFB, frame: HTMLElement) {
  let modifiers: Modifier[] = [];
  const heldCodes = new Set<string>();

  /** noVNC knows the keysym of each key, but offers that only through key events on its canvas. */
  const dispatch = (type: 'keydown' | 'keyup', init: KeyboardEventInit) =>
    frame.querySelector('canvas')?.dispatchEvent(new KeyboardEvent(type, init));

  function setModifiers(wanted: Modifier[]): void {
    const next = [...new Set(wanted)];
    for (const old of modifiers) if (!next.includes(old)) rfb.sendKey(MODIFIER_KEYSYMS[old], null, false);
    for (const added of next) if (!modifiers.includes(added)) rfb.sendKey(MODIFIER_KEYSYMS[added], null, true);
    modifiers = next;
  }

  function press({ key, modifiers: wanted }: Stroke): void {
    const before = modifiers;
    setModifiers(wanted);
    const codePoint = key.codePointAt(0) ?? 0;
    // noVNC has no keysym for an emoji. It releases a key that has no `code` by itself.
    if (codePoint > 0xffff) rfb.sendKey(UNICODE_KEYSYMS + codePoint, null);
    else dispatch('keydown', { key });
    setModifiers(before);
  }

  function release(code: string): void {
    if (heldCodes.delete(code)) dispatch('keyup', { code });
  }

  return {
    setModifiers,
    press,
    release,

    /** Keeps the key down until `release`. */
    hold(stroke: Stroke, { code, location }: KeyboardEvent): void {
      setModifiers(stroke.modifiers);
      // noVNC would repeat the character that the key had when it first went down.
      if (stroke.key.length === 1) release(code);
      heldCodes.add(code);
      dispatch('keydown', { key: stroke.key, code, location });
    },

    type(text: string): void {
      for (const character of text.replace(/\r\n?/g, '\n')) {
        press(strokeOfCharacter(KEY_OF_CHARACTER[character] ?? character));
      }
    },

    releaseAll(): void {
      for (const code of heldCodes) release(code);
      setModifiers([]);
    },
  };
}
