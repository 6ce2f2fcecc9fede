import { createListeners } from '../../base/listeners.ts';

export type TakeoverMode = 'none' | 'open' | 'private';

/** Whether a person has the wheel, for the features that pause meanwhile. */
export interface TakeoverState {
  readonly mode: TakeoverMode;
  /** Whether any part of the current takeover has been private. */
  readonly wasPrivate: boolean;
  set(mode: TakeoverMode): void;
  /** A takeover begins only once its listeners have been called. Returns the function that unsubscribes. */
  onChange(listener: (mode: TakeoverMode) => void): () => void;
}

export function createTakeoverState(): TakeoverState {
  const listeners = createListeners<TakeoverMode>();
  let mode: TakeoverMode = 'none';
  let wasPrivate = false;
  return {
    get wasPrivate() {
      return wasPrivate;
    },
    get mode() {
      return mode;
    },
    set(next) {
      if (next === mode) return;
      mode = next;
      wasPrivate = next === 'private' || (wasPrivate && next === 'open');
      listeners.emit(mode);
    },
    onChange: listeners.add,
  };
}
