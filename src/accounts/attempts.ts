import { WheelhouseError } from '../base/errors.ts';
import type { AccountsContext } from './context.ts';
import { hashOf } from './keys.ts';

export interface AttemptLimit {
  /** What is counted, and for whom. It is stored hashed, because people type passwords into the name field. */
  key: string[];
  limit: number;
  /** The setting behind the limit, if there is one. */
  setting?: string;
}

const WINDOW_MS = 15 * 60_000;

export type Attempts = ReturnType<typeof createAttempts>;

/** Rate limits for sign-in. They are counted in the store, so a restart or a second replica gives no extra tries. */
export function createAttempts({ rateLimiter }: AccountsContext) {
  const keyOf = ({ key }: AttemptLimit) => hashOf(JSON.stringify(key));

  async function takeOne(attemptLimit: AttemptLimit): Promise<void> {
    const waitMs = await rateLimiter.take({ key: keyOf(attemptLimit), max: attemptLimit.limit, perMs: WINDOW_MS });
    if (waitMs === undefined) return;
    const seconds = Math.max(1, Math.ceil(waitMs / 1000));
    const minutes = Math.ceil(seconds / 60);
    throw new WheelhouseError('resource_exhausted', 'There have been too many attempts.', {
      next: `Try again in ${minutes === 1 ? 'a minute' : `${minutes} minutes`}.`,
      details: { limit: attemptLimit.setting, retry_after_seconds: seconds },
    });
  }

  async function refund(limits: AttemptLimit[]): Promise<void> {
    for (const attemptLimit of limits) await rateLimiter.giveBack(keyOf(attemptLimit));
  }

  return {
    /** Call before the attempt, so that parallel attempts cannot all pass the limit. A refused one is not counted. */
    async take(limits: AttemptLimit[]): Promise<void> {
      for (const [index, attemptLimit] of limits.entries()) {
        await takeOne(attemptLimit).catch(async (error) => {
          await refund(limits.slice(0, index));
          throw error;
        });
      }
    },

    /** Takes a successful attempt off the count. */
    refund,
  };
}
