import type RFB from '@novnc/novnc';
import { type RefObject, useEffect, useState } from 'react';
import { copyText } from '../ui/copy.tsx';
import { pressWithControl, typeText } from './keys.ts';

/** How long after Ctrl+C the screen's clipboard may overwrite the person's own. A page cannot do so unasked. */
const COPY_WINDOW_MS = 3000;

const isMac = /Mac|iPhone|iPad/.test(navigator.platform);

/**
 * Makes copy and paste by keyboard cross between the person's machine and the screen, with Command standing for
 * Control on a Mac. Returns what was last copied on the screen.
 */
export function useClipboard(frame: RefObject<HTMLElement | null>, rfb: RFB | undefined): string {
  const [copied, setCopied] = useState('');

  useEffect(() => {
    const target = frame.current;
    if (!rfb || !target) return;
    const ended = new AbortController();
    const { signal } = ended;
    let copyAskedAt = Number.NEGATIVE_INFINITY;
    /** The person's own clipboard is older than the screen's, so pasting must not send it. */
    let screenIsNewer = false;
    let pressPaste: (() => void) | undefined;

    rfb.addEventListener('clipboard', async ({ detail: { text } }) => {
      if (signal.aborted) return;
      setCopied(text);
      if (performance.now() - copyAskedAt < COPY_WINDOW_MS) screenIsNewer = !(await copyText(text));
    });
    window.addEventListener('blur', () => (screenIsNewer = false), { signal });

    const onKeyDown = (event: KeyboardEvent) => {
      const command = isMac && event.metaKey;
      if (isMac && event.key === 'Meta') return event.stopPropagation();
      // AltGr arrives as Control and Alt on Windows.
      if (!(command || event.ctrlKey) || event.altKey || event.key.length > 1) return;
      const key = event.key.toLowerCase();
      const press = () => (command ? pressWithControl(rfb, key) : typeText(rfb, key));
      if (key === 'c' || key === 'x') copyAskedAt = performance.now();
      if (key === 'v') {
        // Hidden from noVNC, the key makes a paste event. Where none follows, the screen pastes what it has.
        event.stopPropagation();
        pressPaste = press;
        setTimeout(finishPaste);
      } else if (command) {
        event.stopPropagation();
        event.preventDefault();
        press();
      }
    };
    const finishPaste = () => {
      pressPaste?.();
      pressPaste = undefined;
    };
    const onPaste = (event: ClipboardEvent) => {
      if (!pressPaste) return;
      const text = event.clipboardData?.getData('text/plain');
      if (text && !screenIsNewer) rfb.clipboardPasteFrom(text);
      finishPaste();
    };
    target.addEventListener('keydown', onKeyDown, { capture: true, signal });
    document.addEventListener('paste', onPaste, { signal });

    return () => {
      ended.abort();
      setCopied('');
    };
  }, [frame, rfb]);

  return copied;
}
