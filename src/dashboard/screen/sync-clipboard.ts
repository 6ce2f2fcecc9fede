import type RFB from '@novnc/novnc';
import { copyText } from '../ui/copy.tsx';
import { showNews } from '../ui/toasts.tsx';
import type { RemoteKeyboard } from './remote-keyboard.ts';
import { isCharacter, type Stroke } from './shortcuts.ts';

/** As in any browser, a page may write the person's clipboard only just after a click or a key. */
const GESTURE_MS = 3000;
/** How long the text of a copy may take to come from the screen. */
const COPY_DELAY_MS = 1500;
const RIGHT_BUTTON = 2;
const PASTE: Stroke = { key: 'v', modifiers: ['Control'] };
const NOT_SENT =
  "Your device's clipboard was not sent, since you may have copied on the screen after it. To send it, copy it again.";

interface ClipboardOptions {
  rfb: RFB;
  field: HTMLTextAreaElement;
  frame: HTMLElement;
  keyboard: RemoteKeyboard;
  onCopied(text: string): void;
  signal: AbortSignal;
}

const isWithControl = ({ key, modifiers }: Stroke, keys: string[]) =>
  modifiers.includes('Control') && !modifiers.includes('Alt') && keys.includes(key.toLowerCase());

const isPaste = (stroke: Stroke) =>
  isWithControl(stroke, ['v']) || (stroke.key === 'Insert' && stroke.modifiers.includes('Shift'));

const choosesInMenu = ({ key, modifiers }: Stroke) => key === 'Enter' || (isCharacter(key) && modifiers.length === 0);

/**
 * Makes the person's clipboard and the screen's act as one: a paste gives whatever was copied last, on either side.
 * Returns the function that must see every stroke, and that takes over those which paste.
 */
export function syncClipboard({ rfb, field, frame, keyboard, onCopied, signal }: ClipboardOptions) {
  let gestureAt = Number.NEGATIVE_INFINITY;
  let copyExpectedUntil = 0;
  let menuIsOpen = false;
  /** What the person's clipboard held when it was last seen. It is sent only when it has changed. */
  let lastLocalText: string | undefined;
  /** The screen has a copy that the person's clipboard lacks, and they have had no chance to copy anything since. */
  let screenIsNewer = false;
  /** The screen reports only text, so a copy that it has not reported may have been of an image. */
  let copyIsUnreported = false;
  let pendingPaste: Stroke | undefined;

  function noteGesture(mayCopy: boolean): void {
    gestureAt = performance.now();
    if (!mayCopy) return;
    copyExpectedUntil = gestureAt + COPY_DELAY_MS;
    copyIsUnreported = true;
  }

  function onPointerDown({ button }: PointerEvent): void {
    noteGesture(menuIsOpen && button !== RIGHT_BUTTON);
    menuIsOpen = button === RIGHT_BUTTON;
  }

  async function onScreenCopy(text: string): Promise<void> {
    onCopied(text);
    copyIsUnreported = false;
    screenIsNewer = true;
    if (performance.now() - gestureAt > GESTURE_MS || !(await copyText(text))) return;
    lastLocalText = text;
    screenIsNewer = false;
  }

  function onPaste(event: ClipboardEvent): void {
    event.preventDefault();
    // Windows ends lines differently, also in text that came from the screen.
    const text = event.clipboardData?.getData('text/plain').replaceAll('\r\n', '\n');
    if (text && text !== lastLocalText && !screenIsNewer) {
      if (!copyIsUnreported) rfb.clipboardPasteFrom(text);
      else if (performance.now() > copyExpectedUntil) showNews(NOT_SENT);
    }
    if (!copyIsUnreported) lastLocalText = text;
    // A phone's keyboard and the browser's own menu paste without a key.
    pendingPaste ??= PASTE;
    finishPaste();
  }

  function finishPaste(): void {
    if (pendingPaste) keyboard.press(pendingPaste);
    pendingPaste = undefined;
  }

  function mayHaveCopiedLocally(): void {
    screenIsNewer = false;
    copyIsUnreported = false;
  }

  rfb.addEventListener('clipboard', ({ detail }) => signal.aborted || onScreenCopy(detail.text));
  window.addEventListener('blur', mayHaveCopiedLocally, { signal });
  document.addEventListener('copy', ({ target }) => target === field || mayHaveCopiedLocally(), { signal });
  frame.addEventListener('pointerdown', onPointerDown, { capture: true, signal });
  field.addEventListener('paste', onPaste, { signal });

  return function intercept(stroke: Stroke): boolean {
    finishPaste();
    noteGesture(isWithControl(stroke, ['c', 'x', 'insert']) || (menuIsOpen && choosesInMenu(stroke)));
    menuIsOpen &&= stroke.key.startsWith('Arrow');
    if (!isPaste(stroke)) return false;
    // Left to the browser, the key makes a paste event. Where none follows, the screen pastes what it has.
    pendingPaste = stroke;
    setTimeout(finishPaste);
    return true;
  };
}
