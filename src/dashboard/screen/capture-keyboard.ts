import type { RemoteKeyboard } from './remote-keyboard.ts';
import { isCharacter, modifiersOf, type Stroke, strokesFor } from './shortcuts.ts';

const isMac = /Mac|iPhone|iPad/.test(navigator.platform);
const MODIFIER_KEYS = ['Shift', 'Control', 'Alt', 'AltGraph', 'Meta'];
/** These change what the person's own keyboard types, which is all that the screen needs to know. */
const LOCAL_KEYS = ['CapsLock', 'NumLock', 'Compose', 'Dead', 'Process', 'Unidentified'];
/** The `keyCode` of a key that an input method has taken. */
const IME_KEY_CODE = 229;
/** A phone reports Backspace only by deleting something, so there is always something to delete. */
const PADDING = '\n'.repeat(8);

const graphemesOf = (text: string) => Array.from(new Intl.Segmenter().segment(text), ({ segment }) => segment);

interface CaptureOptions {
  /** Has the focus in place of the canvas, because dead keys, input methods and phones write only into text fields. */
  field: HTMLTextAreaElement;
  frame: HTMLElement;
  keyboard: RemoteKeyboard;
  /** Sees each stroke first. If it returns true, it has taken the stroke over and the browser's default goes ahead. */
  intercept(stroke: Stroke): boolean;
  /** The text that an input method has not finished yet. */
  onComposing(text: string): void;
  signal: AbortSignal;
}

/** Sends keys to the screen as keys, and whatever else is written into `field` as text. */
export function captureKeyboard({ field, frame, keyboard, intercept, onComposing, signal }: CaptureOptions): void {
  let sent = PADDING;
  let composing = false;
  let afterDeadKey = false;

  function resetField(): void {
    sent = PADDING;
    field.value = PADDING;
  }

  /** Compares, because autocorrection rewrites what was typed before. */
  function sendChange(): void {
    const [before, after] = [graphemesOf(sent), graphemesOf(field.value)];
    let same = 0;
    while (same < before.length && before[same] === after[same]) same++;
    for (let left = before.length - same; left > 0; left--) keyboard.press({ key: 'Backspace', modifiers: [] });
    keyboard.type(after.slice(same).join(''));
    sent = field.value;
    afterDeadKey = false;
    // Otherwise the text stays: a Korean input method has already begun the next syllable.
    if (!sent.startsWith(PADDING)) resetField();
  }

  function endComposition(): void {
    composing = false;
    onComposing('');
    sendChange();
  }

  /** Alt goes down only with a key or a click: by itself it would move the focus to Chromium's menu. */
  const syncModifiers = (event: KeyboardEvent) =>
    keyboard.setModifiers(modifiersOf(event, isMac).filter((modifier) => modifier !== 'Alt'));

  function onKeyDown(event: KeyboardEvent): void {
    if (MODIFIER_KEYS.includes(event.key)) {
      syncModifiers(event);
      return;
    }
    const completesAccent = afterDeadKey && isCharacter(event.key);
    afterDeadKey = event.key === 'Dead' || event.key === 'Compose';
    if (completesAccent || event.isComposing || event.keyCode === IME_KEY_CODE || LOCAL_KEYS.includes(event.key))
      return;
    resetField();
    const strokes = strokesFor(event, isMac);
    if (strokes.some(intercept)) return;
    event.preventDefault();
    // A Mac reports no release of a key that was pressed with Command.
    const isReleasedLater = event.code !== '' && !event.metaKey && (event.key.codePointAt(0) ?? 0) <= 0xffff;
    for (const stroke of strokes) {
      if (isReleasedLater) keyboard.hold(stroke, event);
      else keyboard.press(stroke);
    }
  }

  function onKeyUp(event: KeyboardEvent): void {
    keyboard.release(event.code);
    if (MODIFIER_KEYS.includes(event.key)) syncModifiers(event);
  }

  function onBlur({ relatedTarget }: FocusEvent): void {
    if (composing) endComposition();
    resetField();
    const isClickOnScreen = relatedTarget instanceof Node && frame.contains(relatedTarget);
    if (isClickOnScreen) return;
    keyboard.releaseAll();
    hideTouchKeyboard();
  }

  /** Most taps are on links and buttons, so a phone's keyboard opens only when the person asks for it. */
  function hideTouchKeyboard(): void {
    field.inputMode = matchMedia('(pointer: coarse)').matches ? 'none' : 'text';
  }

  function onPointerDown(event: PointerEvent): void {
    keyboard.setModifiers(modifiersOf(event, isMac));
    // An input method shows its candidates beside the field.
    Object.assign(field.style, { left: `${event.offsetX}px`, top: `${event.offsetY}px` });
  }

  resetField();
  hideTouchKeyboard();
  field.addEventListener('keydown', onKeyDown, { signal });
  field.addEventListener('keyup', onKeyUp, { signal });
  field.addEventListener('blur', onBlur, { signal });
  field.addEventListener('input', () => composing || sendChange(), { signal });
  field.addEventListener('compositionstart', () => (composing = true), { signal });
  field.addEventListener('compositionupdate', ({ data }) => onComposing(data), { signal });
  field.addEventListener('compositionend', endComposition, { signal });
  frame.addEventListener('pointerdown', onPointerDown, { capture: true, signal });
  frame.addEventListener('focusin', () => field.focus({ preventScroll: true }), { signal });
  signal.addEventListener('abort', keyboard.releaseAll);
}
