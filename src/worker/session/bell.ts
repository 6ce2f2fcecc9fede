/** Lets a wait sleep until some state changes, in place of polling it. */
export interface Bell {
  ring(): void;
  /** Resolves at the next ring, or after `ms`. Rejects with the signal's reason. */
  next(ms: number, signal: AbortSignal): Promise<void>;
}

export function createBell(): Bell {
  const waiters = new Set<() => void>();
  return {
    ring() {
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
