import type RFB from '@novnc/novnc';
import { type RefObject, useEffect, useRef, useState } from 'react';
import { captureKeyboard } from './capture-keyboard.ts';
import { createRemoteKeyboard, type RemoteKeyboard } from './remote-keyboard.ts';
import { syncClipboard } from './sync-clipboard.ts';

/** Connects the person's keyboard and clipboard to the screen in `frame`, for as long as `rfb` is given. */
export function useInput(frame: RefObject<HTMLElement | null>, rfb: RFB | undefined) {
  const field = useRef<HTMLTextAreaElement>(null);
  const [keyboard, setKeyboard] = useState<RemoteKeyboard>();
  const [copied, setCopied] = useState('');
  const [composing, setComposing] = useState('');

  useEffect(() => {
    if (!rfb || !frame.current || !field.current) return;
    const ended = new AbortController();
    const remote = createRemoteKeyboard(rfb, frame.current);
    const shared = { field: field.current, frame: frame.current, keyboard: remote, signal: ended.signal };
    const intercept = syncClipboard({ ...shared, rfb, onCopied: setCopied });
    captureKeyboard({ ...shared, intercept, onComposing: setComposing });
    field.current.focus({ preventScroll: true });
    setKeyboard(remote);

    return () => {
      ended.abort();
      setKeyboard(undefined);
      setCopied('');
      setComposing('');
    };
  }, [frame, rfb]);

  return {
    /** For the hidden text field that takes the keys. */
    field,
    keyboard,
    /** What was last copied on the screen. */
    copied,
    /** What an input method has not finished yet. */
    composing,
    /** Gives the screen the keyboard, and opens a phone's. */
    focus(): void {
      if (!field.current) return;
      field.current.inputMode = 'text';
      field.current.focus({ preventScroll: true });
    },
  };
}

export type ScreenInput = ReturnType<typeof useInput>;
