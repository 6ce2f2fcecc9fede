import { Mutex } from 'async-mutex';
import { untilAborted } from '../../base/waiting.ts';

export interface CallQueue {
  /** Waits for the calls ahead in the queue. Returns a function that releases the queue. */
  enter(signal: AbortSignal): Promise<() => void>;
  readonly busy: boolean;
}

export function createCallQueue(): CallQueue {
  const mutex = new Mutex();
  return {
    enter(signal) {
      const acquired = mutex.acquire();
      return untilAborted(acquired, signal).catch((error) => {
        // A call that stopped waiting still acquires the lock, and releases it at once.
        void acquired.then((release) => release());
        throw error;
      });
    },
    get busy() {
      return mutex.isLocked();
    },
  };
}
