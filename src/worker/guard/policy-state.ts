import { isDeepStrictEqual } from 'node:util';
import { WheelhouseError } from '../../base/errors.ts';
import { within } from '../../base/waiting.ts';
import type { WorkerPolicy } from '../../protocol/commands/guard.ts';

// A frozen Chromium must not keep the hub from connecting. It applies the rules when it wakes or is restarted.
const APPLY_WAIT_MS = 3000;

export type PolicyState = ReturnType<typeof createPolicyState>;

/** The hub's policy, as far as a worker needs it. It outlives each Chromium. */
export function createPolicyState() {
  let current: WorkerPolicy | undefined;
  let apply: (() => Promise<void>) | undefined;

  return {
    get restrictsCalls(): boolean {
      return current?.restrictsCalls ?? true;
    },
    get requestRules(): WorkerPolicy['requestRules'] {
      return current?.requestRules ?? [];
    },
    async set(policy: WorkerPolicy): Promise<void> {
      // Chromium intercepts only for the pages and workers that start after interception does.
      if (apply && policy.requestRules.length > 0 && current?.requestRules.length === 0) {
        throw new WheelhouseError('unavailable', 'The browser must restart to apply the new rules on requests.');
      }
      const changed = !isDeepStrictEqual(policy.requestRules, current?.requestRules ?? []);
      current = policy;
      if (changed && apply) await within(apply(), APPLY_WAIT_MS, () => new Error('slow')).catch(() => undefined);
    },
    /** The running Chromium's way to apply new rules on requests. */
    onRequestRules(listener: () => Promise<void>): void {
      apply = listener;
    },
  };
}
