import { WheelhouseError } from '../base/errors.ts';
import { createRateLimiter, type RateLimit } from '../store/rate-limiter.ts';
import type { Store } from '../store/store.ts';

interface Limit extends RateLimit {
  /** The counted thing in words, such as `Restarts of nginx.service`. */
  what: string;
  /** The setting that holds the limit. */
  setting?: string;
}

export interface RateLimits {
  /** Counted in the store, so the limit holds across restarts and replicas. Throws `resource_exhausted`. */
  take(limit: Limit): Promise<void>;
  /** The limit on all of an account's calls. A hub with no replicas counts in memory, which saves each call a write. */
  takeCall(accountId: string): Promise<void>;
}

function exhausted({ what, max, perMs, setting }: Limit, waitMs: number): WheelhouseError {
  const seconds = Math.max(1, Math.ceil(waitMs / 1000));
  const message = `${what}: at most ${max} in ${perMs / 1000} s${setting ? ` (${setting})` : ''}.`;
  return new WheelhouseError('resource_exhausted', message, {
    next: `Wait ${seconds} s, then try again.`,
    details: { limit: setting ?? what, max, retry_after_seconds: seconds },
  });
}

export function createRateLimits(store: Store, callsPerMinute: number): RateLimits {
  const limiter = createRateLimiter(store);

  async function take(limit: Limit): Promise<void> {
    const waitMs = await limiter.take(limit);
    if (waitMs !== undefined) throw exhausted(limit, waitMs);
  }

  return {
    take,
    takeCall: (accountId) =>
      take({
        key: `calls:${accountId}`,
        what: "This account's calls",
        max: callsPerMinute,
        perMs: 60_000,
        setting: 'limits.calls_per_minute',
        volatile: true,
      }),
  };
}
