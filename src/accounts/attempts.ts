import { WheelhouseError } from '../base/errors.ts';
import type { AccountsContext } from './context.ts';
import { hashOf } from './keys.ts';

export interface Allowance {
  /** What is counted, and for whom. It is stored hashed, because people type passwords into the name field. */
  key: string[];
  limit: number;
  /** The setting behind the limit, if there is one. */
  setting?: string;
}

const WINDOW_MS = 15 * 60_000;

export type Attempts = ReturnType<typeof createAttempts>;

/** Counts in the store, so that neither a restart nor a second replica gives a guesser more tries. */
export function createAttempts({ rateLimiter }: AccountsContext) {
  const keyOf = ({ key }: Allowance) => hashOf(JSON.stringify(key));

  async function takeOne(allowance: Allowance): Promise<void> {
    const waitMs = await rateLimiter.take({ key: keyOf(allowance), max: allowance.limit, perMs: WINDOW_MS });
    if (waitMs === undefined) return;
    const seconds = Math.max(1, Math.ceil(waitMs / 1000));
    const minutes = Math.ceil(seconds / 60);
    throw new WheelhouseError('resource_exhausted', 'There have been too many attempts.', {
      next: `Try again in ${minutes === 1 ? 'a minute' : `${minutes} minutes`}.`,
      details: { limit: allowance.setting, retry_after_seconds: seconds },
    });
  }

  async function giveBack(allowances: Allowance[]): Promise<void> {
    for (const allowance of allowances) await rateLimiter.giveBack(keyOf(allowance));
  }

  return {
    /** Comes before the attempt, so that many at once cannot all slip under the limit. A refusal costs nothing. */
    async take(allowances: Allowance[]): Promise<void> {
      for (const [index, allowance] of allowances.entries()) {
        await takeOne(allowance).catch(async (error) => {
          await giveBack(allowances.slice(0, index));
          throw error;
        });
      }
    },

    /** For an attempt that turned out right. */
    giveBack,
  };
}
