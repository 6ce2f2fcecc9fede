import { isDeepStrictEqual } from 'node:util';
import { WheelhouseError } from '../../base/errors.ts';
import { createListeners } from '../../base/listeners.ts';
import { pause } from '../../base/waiting.ts';
import type { WorkerPolicy } from '../../protocol/commands/guard.ts';

// A frozen Chromium must not keep the hub from connecting. It applies the rules when it wakes or is restarted.
const APPLY_WAIT_MS = 3000;

export type PolicyState = ReturnType<typeof createPolicyState>;

/** The part of the hub's policy that a worker needs. It outlives each Chromium. */
export function createPolicyState() {
  const changes = createListeners<void>();
  let current: WorkerPolicy | undefined;
  let apply: (() => Promise<void>) | undefined;
  /** Settles with whether Chromium enforces the current rules on requests. */
  let applied = Promise.resolve(true);

  function applyNow(): void {
    applied = applied
      .then(() => apply?.())
      .then(
        () => true,
        () => false,
      );
  }

  return {
    get restrictsCalls(): boolean {
      return current?.restrictsCalls ?? true;
    },
    get isKnown(): boolean {
      return current !== undefined;
    },
    get callRules(): string | undefined {
      return current?.callRules;
    },
    onChange: changes.add,
    get requestRules(): WorkerPolicy['requestRules'] {
      return current?.requestRules ?? [];
    },

    /** Chromium does not pause `Network.loadNetworkResource` for the guard, and a redirect could lead to any address. */
    get restrictsGet(): boolean {
      return (current?.requestRules ?? []).some(
        ({ decision, requests }) => decision !== 'allow' && requests.some(({ method }) => /^(GET|\*)$/.test(method)),
      );
    },

    async set(policy: WorkerPolicy): Promise<void> {
      const changed = !isDeepStrictEqual(policy.requestRules, current?.requestRules ?? []);
      current = policy;
      changes.emit();
      if (changed) applyNow();
      await Promise.race([applied, pause(APPLY_WAIT_MS)]);
    },

    /** Fails closed: no call goes on while some page might send a request past the rules. */
    async requireApplied(): Promise<void> {
      if (await applied) return;
      applyNow();
      if (await applied) return;
      throw new WheelhouseError('unavailable', 'The rules on requests could not be applied, so nothing was done.', {
        next: 'Try again. If it keeps failing, stop the browser with browser_control; it keeps its tabs and logins.',
      });
    },

    /** Registers how the running Chromium applies new rules on requests. */
    onRequestRules(listener: () => Promise<void>): void {
      apply = listener;
      applied = Promise.resolve(true);
    },
  };
}
