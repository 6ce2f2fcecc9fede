/** Lets a wait sleep until some state changes, in place of polling it. */
export interface ChangeSignal {
  notify(): void;
  /** Resolves at the next `notify`, or after `ms`. Rejects with the signal's reason. */
  next(ms: number, signal: AbortSignal): Promise<void>;
}

export function createChangeSignal(): ChangeSignal {
  const waiters = new Set<() => void>();
  return {
    notify() {
      for (const wake of waiters) wake();
    },
    next: (ms, signal) =>
      new Promise((resolve, reject) => {
        signal.throwIfAborted();
        const wake = () => {
          clearTimeout(timer);
          waiters.delete(wake);
          signal.removeEventListener('abort', wake);
          if (signal.aborted) reject(signal.reason);
          else resolve();
        };
        const timer = setTimeout(wake, Math.max(0, ms));
        waiters.add(wake);
        signal.addEventListener('abort', wake);
      }),
  };
}
