import { X } from 'lucide-react';
import { useSyncExternalStore } from 'react';
import { IconButton } from './button.tsx';
import { Failure, Notice } from './notice.tsx';

const SHOWN_MS = 4000;

/** One at a time: the newest replaces the last. */
let current: Error | { message: string; tone: 'good' | 'info' } | undefined;
let timer: number | undefined;
const listeners = new Set<() => void>();

function show(toast: typeof current): void {
  clearTimeout(timer);
  current = toast;
  for (const listener of listeners) listener();
}

/** Stays until it is dismissed. */
export function showFailure(error: Error): void {
  show(error);
}

/** For a change that someone else has made. Stays until it is dismissed. */
export function showNews(message: string): void {
  show({ message, tone: 'info' });
}

export function showDone(message: string): void {
  show({ message, tone: 'good' });
  timer = window.setTimeout(() => show(undefined), SHOWN_MS);
}

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function Toasts() {
  const toast = useSyncExternalStore(subscribe, () => current);
  const dismiss = <IconButton label="Dismiss" icon={X} onClick={() => show(undefined)} />;
  return (
    <div aria-live="polite" className="fixed inset-x-3 bottom-3 z-50 mx-auto max-w-md rounded shadow-float">
      {toast instanceof Error ? (
        <Failure error={toast} action={dismiss} />
      ) : (
        toast && <Notice tone={toast.tone} title={toast.message} action={toast.tone === 'info' && dismiss} />
      )}
    </div>
  );
}
