export interface Listeners<Event> {
  /** Returns the way to stop. */
  add(listener: (event: Event) => void): () => void;
  tell(event: Event): void;
  isEmpty(): boolean;
}

export function createListeners<Event>(): Listeners<Event> {
  const listeners = new Set<(event: Event) => void>();
  return {
    add(listener) {
      listeners.add(listener);
      return () => void listeners.delete(listener);
    },
    tell(event) {
      for (const listener of listeners) listener(event);
    },
    isEmpty: () => listeners.size === 0,
  };
}
