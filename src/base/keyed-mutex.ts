export interface KeyedMutex {
  /** Runs `work` after all earlier work with the same key has ended. */
  run<T>(key: string, work: () => Promise<T>): Promise<T>;
  /** Resolves when nothing is running or waiting. */
  idle(): Promise<void>;
  isBusy(key: string): boolean;
}

/** `around` wraps each run, to hold it against other processes too. */
export function createKeyedMutex(around: KeyedMutex['run'] = (_, work) => work()): KeyedMutex {
  const tails = new Map<string, Promise<unknown>>();
  return {
    run(key, work) {
      const result = (tails.get(key) ?? Promise.resolve()).then(() => around(key, work));
      const tail: Promise<unknown> = result
        .catch(() => undefined)
        .then(() => tails.get(key) === tail && tails.delete(key));
      tails.set(key, tail);
      return result;
    },
    async idle() {
      while (tails.size > 0) await Promise.all(tails.values());
    },
    isBusy: (key) => tails.has(key),
  };
}
