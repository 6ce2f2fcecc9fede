import { RateLimiterMemory, RateLimiterRes } from 'rate-limiter-flexible';
import type { Store } from './store.ts';

/** At most `max` uses of `key` in a window that lasts `perMs` from the first of them. */
export interface RateLimit {
  key: string;
  max: number;
  perMs: number;
  /** If true, a single hub counts in memory: no database write, and the count resets with the hub. */
  volatile?: boolean;
}

export interface RateLimiter {
  /** Counts one use. If none is left, it counts nothing and resolves with the milliseconds until there is. */
  take(limit: RateLimit): Promise<number | undefined>;
  /** Undoes one `take` of a limit that is not volatile. */
  giveBack(key: string): Promise<void>;
  removeEnded(): Promise<void>;
}

type Tables = { rate_windows: { key: string; used: number; resets_at: number } };

/** Counts in the store, so that a limit holds across restarts and replicas. */
export function createRateLimiter(store: Pick<Store, 'db' | 'dialect'>): RateLimiter {
  // The library's own SQL backends want a connection and a table of their own, outside our migrations and backups.
  const db = store.db.withTables<Tables>();
  const inMemory = new Map<string, RateLimiterMemory>();

  async function takeInMemory({ key, max, perMs }: RateLimit): Promise<number | undefined> {
    const kind = `${max}/${perMs}`;
    const limiter = inMemory.get(kind) ?? new RateLimiterMemory({ points: max, duration: perMs / 1000 });
    inMemory.set(kind, limiter);
    const refusal = await limiter.consume(key).then(
      () => undefined,
      (reason) => (reason instanceof RateLimiterRes ? reason : Promise.reject(reason)),
    );
    return refusal?.msBeforeNext;
  }

  async function takeInStore({ key, max, perMs }: RateLimit): Promise<number | undefined> {
    const now = Date.now();
    const taken = await db
      .insertInto('rate_windows')
      .values({ key, used: 1, resets_at: now + perMs })
      .onConflict((conflict) =>
        conflict
          .column('key')
          .doUpdateSet((row) => {
            const ifEnded = row.case().when('rate_windows.resets_at', '<=', now);
            return {
              used: ifEnded
                .then(row.ref('excluded.used'))
                .else(row('rate_windows.used', '+', 1))
                .end(),
              resets_at: ifEnded.then(row.ref('excluded.resets_at')).else(row.ref('rate_windows.resets_at')).end(),
            };
          })
          .where((row) => row.or([row('rate_windows.used', '<', max), row('rate_windows.resets_at', '<=', now)])),
      )
      .returning('key')
      .executeTakeFirst();
    if (taken) return undefined;
    const full = await db.selectFrom('rate_windows').select('resets_at').where('key', '=', key).executeTakeFirst();
    return (full?.resets_at ?? now) - now;
  }

  return {
    take: (limit) => (limit.volatile && store.dialect === 'sqlite' ? takeInMemory(limit) : takeInStore(limit)),
    async giveBack(key) {
      await db
        .updateTable('rate_windows')
        .set((row) => ({ used: row('used', '-', 1) }))
        .where('key', '=', key)
        .where('used', '>', 0)
        .execute();
    },
    async removeEnded() {
      await db.deleteFrom('rate_windows').where('resets_at', '<=', Date.now()).execute();
    },
  };
}
