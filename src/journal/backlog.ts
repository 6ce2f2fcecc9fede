import { toWheelhouseError, WheelhouseError } from '../base/errors.ts';
import { newId } from '../base/ids.ts';
import type { Logger } from '../base/logger.ts';
import { isOutage } from '../base/outage.ts';
import type { Journal, NewEntry } from './journal.ts';

const RETRY_MS = 500;
const MAX_WAITING = 10_000;

export type Backlog = ReturnType<typeof createBacklog>;

/** For entries of what has already happened. Those that the store cannot take wait in memory until it can. */
export function createBacklog(journal: Pick<Journal, 'record'>, logger: Logger) {
  const self = newId('hub');
  const waiting = new Set<NewEntry>();
  let lastNumber = 0;
  let flushing = false;

  /** False if it is worth another try. */
  async function write(entry: NewEntry): Promise<boolean> {
    try {
      await journal.record(entry);
    } catch (error) {
      if (isOutage(toWheelhouseError(error))) return false;
      logger.error({ err: error, action: entry.action }, 'A call could not be journalled');
    }
    return true;
  }

  async function flush(): Promise<void> {
    for (const entry of waiting) {
      if (!(await write(entry))) return;
      waiting.delete(entry);
    }
  }

  function flushSoon(): void {
    if (flushing) return;
    flushing = true;
    setTimeout(async () => {
      await flush();
      flushing = false;
      if (waiting.size > 0) flushSoon();
    }, RETRY_MS).unref();
  }

  return {
    /** Never rejects. False if the entry has to wait. */
    async record(given: NewEntry): Promise<boolean> {
      const happened_at = Date.now();
      // A write that seemed to fail may have been committed, and the key makes its repeat harmless.
      const entry = { ...given, eventKey: `${self}:${++lastNumber}` };
      if (await write(entry)) return true;
      if (waiting.size === 0) logger.error('The journal cannot be written; entries wait in memory until it can');
      if (waiting.size < 2 * MAX_WAITING) waiting.add({ ...entry, details: { ...entry.details, happened_at } });
      flushSoon();
      return false;
    },

    /** Throws when more would be done than can be accounted for. */
    requireRoom(): void {
      if (waiting.size < MAX_WAITING) return;
      throw new WheelhouseError('unavailable', `The journal cannot be written, and ${waiting.size} entries wait.`, {
        next: 'Have an admin run `wheelhouse doctor`: the disk may be full.',
      });
    },

    async close(): Promise<void> {
      await flush();
      if (waiting.size > 0)
        logger.error({ entries: waiting.size }, 'Journal entries are lost: the store never took them');
      waiting.clear();
    },
  };
}
