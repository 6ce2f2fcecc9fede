import type { Logger } from './logger.ts';

/** Runs `work` again `everyMs` after each run has ended. Returns a stop function, which waits for a run in progress. */
export function repeat(everyMs: number, logger: Logger, what: string, work: () => Promise<void>): () => Promise<void> {
  let stopped = false;
  let running: Promise<void> | undefined;
  const timer = setTimeout(() => {
    running = work()
      .catch((error: unknown) => logger.warn({ err: error }, `Could not ${what}`))
      .then(() => {
        if (!stopped) timer.refresh();
      });
  }, everyMs).unref();
  return async () => {
    stopped = true;
    clearTimeout(timer);
    await running;
  };
}
