import { untilAborted } from '../../base/waiting.ts';

export interface CallQueue {
  /** Waits for every earlier turn to end. Returns the function that ends this one. */
  enter(signal: AbortSignal): Promise<() => void>;
  readonly busy: boolean;
}

export function createCallQueue(): CallQueue {
  let last: Promise<unknown> = Promise.resolve();
  let turns = 0;
  return {
    async enter(signal) {
      const earlier = last;
      let leave = () => {};
      const ended = new Promise<void>((resolve) => {
        leave = resolve;
      });
      turns++;
      last = Promise.all([earlier, ended.then(() => turns--)]).then(() => {});
      try {
        await untilAborted(earlier, signal);
      } catch (error) {
        leave();
        throw error;
      }
      return leave;
    },
    get busy() {
      return turns > 0;
    },
  };
}
