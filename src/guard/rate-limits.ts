import { RateLimiterMemory, RateLimiterRes } from 'rate-limiter-flexible';
import { WheelhouseError } from '../base/errors.ts';
import type { Store } from '../store/store.ts';

interface Limit {
  /** What is counted together, such as one unit's restarts. */
  key: string;
  max: number;
  perMs: number;
  /** The counted thing in words, such as `Restarts of nginx.service`. */
  what: string;
  /** The setting that holds the limit. */
  setting?: string;
}

export interface RateLimits {
  /** Counted in the store, so the limit holds across restarts and replicas. Throws `resource_exhausted`. */
  take(limit: Limit): Promise<void>;
  /** The limit on all of an account's calls. A lone hub counts in memory, which costs a call no write. */
  takeCall(accountId: string): Promise<void>;
}

type Tables = { rate_windows: { key: string; used: number; resets_at: number } };

function exhausted({ what, max, perMs, setting }: Limit, waitMs: number): WheelhouseError {
  const seconds = Math.max(1, Math.ceil(waitMs / 1000));
  const message = `${what}: at most ${max} in ${perMs / 1000} s${setting ? ` (${setting})` : ''}.`;
  return new WheelhouseError('resource_exhausted', message, {
    next: `Wait ${seconds} s, then try again.`,
    details: { limit: setting ?? what, max, retry_after_seconds: seconds },
  });
}

export function createRateLimits(store: Store, callsPerMinute: number): RateLimits {
  const db = store.db.withTables<Tables>();
  const calls = new RateLimiterMemory({ points: callsPerMinute, duration: 60 });

  async function take(limit: Limit): Promise<void> {
    const now = Date.now();
    const counting = db
      .insertInto('rate_windows')
      .values({ key: limit.key, used: 1, resets_at: now + limit.perMs })
      .onConflict((conflict) => conflict.column('key').doUpdateSet((eb) => ({ used: eb('rate_windows.used', '+', 1) })))
      .returningAll();
    let window = await counting.executeTakeFirstOrThrow();
    // Only now, since looking for ended windows reads the whole table.
    if (window.resets_at <= now) {
      await db.deleteFrom('rate_windows').where('resets_at', '<=', now).execute();
      window = await counting.executeTakeFirstOrThrow();
    }
    if (window.used > limit.max) throw exhausted(limit, window.resets_at - now);
  }

  return {
    take,
    async takeCall(accountId) {
      const setting = 'limits.calls_per_minute';
      const limit = {
        key: `calls:${accountId}`,
        what: "This account's calls",
        max: callsPerMinute,
        perMs: 60_000,
        setting,
      };
      if (store.dialect === 'postgres') return take(limit);
      await calls.consume(accountId).catch((refusal) => {
        throw refusal instanceof RateLimiterRes ? exhausted(limit, refusal.msBeforeNext) : refusal;
      });
    },
  };
}
