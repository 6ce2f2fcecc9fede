import { setImmediate } from 'node:timers/promises';
import type { Logger } from '../base/logger.ts';
import type { Store } from '../store/store.ts';

const INTERVAL_MS = 3_600_000;
const BATCH = 2000;

export interface Expiry {
  what: string;
  /** 0 keeps for ever. */
  keepMs: number;
  /** Resolves with how many it removed. */
  removeOlderThan(cutoff: number, signal: AbortSignal): Promise<number>;
}

/** In batches, because a write to SQLite holds up the whole hub while it lasts. */
export async function pruneJournal(store: Store, cutoff: number, signal: AbortSignal): Promise<number> {
  const db = store.db.withTables<{ journal: { id: number; at: number } }>();
  let removed = 0;
  while (!signal.aborted) {
    const old = db.selectFrom('journal').select('id').where('at', '<', cutoff).limit(BATCH);
    const { numDeletedRows } = await db.deleteFrom('journal').where('id', 'in', old).executeTakeFirstOrThrow();
    removed += Number(numDeletedRows);
    if (numDeletedRows < BATCH) break;
    await setImmediate();
  }
  return removed;
}

/** Removes what has outlived its setting, now and then hourly. `stop` waits for a round that is under way. */
export function startRetention(expiries: Expiry[], logger: Logger): { stop(): Promise<void> } {
  const stopping = new AbortController();

  async function round() {
    for (const { what, keepMs, removeOlderThan } of expiries) {
      if (keepMs === 0 || stopping.signal.aborted) continue;
      try {
        const removed = await removeOlderThan(Date.now() - keepMs, stopping.signal);
        if (removed > 0) logger.info({ what, removed }, 'removed what was past its retention');
      } catch (error) {
        logger.warn({ what, err: error }, 'retention failed, and will try again');
      }
    }
  }

  let rounds = round();
  // A short retention is kept to as closely as a long one.
  const shortest = Math.min(INTERVAL_MS, ...expiries.map(({ keepMs }) => keepMs || INTERVAL_MS));
  const timer = setInterval(
    () => {
      rounds = rounds.then(round);
    },
    Math.max(1000, shortest),
  ).unref();

  return {
    async stop() {
      clearInterval(timer);
      stopping.abort();
      await rounds;
    },
  };
}
