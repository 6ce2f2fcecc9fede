import { Mutex } from 'async-mutex';
import { untilAborted } from '../../base/waiting.ts';

export interface CallQueue {
  /** Waits for every earlier turn to end. Returns the function that ends this one. */
  enter(signal: AbortSignal): Promise<() => void>;
  readonly busy: boolean;
}

export function createCallQueue(): CallQueue {
  const mutex = new Mutex();
  return {
    enter(signal) {
      const acquired = mutex.acquire();
      return untilAborted(acquired, signal).catch((error) => {
        // A call that gave up waiting still gets its turn, and passes it on at once.
        void acquired.then((release) => release());
        throw error;
      });
    },
    get busy() {
      return mutex.isLocked();
    },
  };
}
