import { Mutex } from 'async-mutex';

export interface KeyedMutex {
  /** Runs `work` after all earlier work with the same key has ended. */
  run<T>(key: string, work: () => Promise<T>): Promise<T>;
  /** Resolves when nothing is running or waiting. */
  idle(): Promise<void>;
  isBusy(key: string): boolean;
}

/** A mutex for each key in use. `around` wraps each run, to hold it against other processes too. */
export function createKeyedMutex(around: KeyedMutex['run'] = (_, work) => work()): KeyedMutex {
  const mutexes = new Map<string, Mutex>();
  return {
    run(key, work) {
      const mutex = mutexes.get(key) ?? new Mutex();
      mutexes.set(key, mutex);
      return mutex
        .runExclusive(() => around(key, work))
        .finally(() => {
          if (!mutex.isLocked() && mutexes.get(key) === mutex) mutexes.delete(key);
        });
    },
    async idle() {
      const locked = () => [...mutexes.values()].filter((mutex) => mutex.isLocked());
      while (locked().length > 0) await Promise.all(locked().map((mutex) => mutex.waitForUnlock()));
    },
    isBusy: (key) => mutexes.get(key)?.isLocked() ?? false,
  };
}
