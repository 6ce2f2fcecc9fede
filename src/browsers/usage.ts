import type { Logger } from '../base/logger.ts';
import type { BrowserRecord, BrowserRecords } from './records.ts';

// Last-use times are written this often, so that a call costs no database write.
const SAVE_EVERY_MS = 5000;

export type Usage = ReturnType<typeof createUsage>;

/** When each browser was last used, and which are in use right now. */
export function createUsage(records: BrowserRecords, logger: Logger, idleTimeout: number) {
  const saveEvery = Math.min(SAVE_EVERY_MS, idleTimeout / 4 || SAVE_EVERY_MS);
  const uses = new Map<string, { at: number; savedAt: number; calls: number }>();

  function touch(browserId: string) {
    const now = Date.now();
    const use = uses.get(browserId) ?? { at: now, savedAt: 0, calls: 0 };
    uses.set(browserId, use);
    use.at = now;
    if (now - use.savedAt >= saveEvery) {
      use.savedAt = now;
      records.raise(browserId, 'last_used_at', now).catch((error) => logger.warn({ err: error }, 'Use was not saved'));
    }
    return use;
  }

  return {
    touch: (browserId: string) => void touch(browserId),
    async during<T>(browserId: string, work: () => Promise<T>): Promise<T> {
      const use = touch(browserId);
      use.calls += 1;
      // Other replicas know of a long call only through the store.
      const saving = setInterval(() => touch(browserId), saveEvery).unref();
      try {
        return await work();
      } finally {
        clearInterval(saving);
        use.calls -= 1;
        use.at = Date.now();
      }
    },
    idleMs({ id, lastUsedAt, stateChangedAt }: BrowserRecord): number {
      const use = uses.get(id);
      return use?.calls ? 0 : Date.now() - Math.max(lastUsedAt, stateChangedAt, use?.at ?? 0);
    },
    forget: (browserId: string) => void uses.delete(browserId),
  };
}
