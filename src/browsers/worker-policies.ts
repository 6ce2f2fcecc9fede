import type { Settings } from '../config/settings.ts';
import { workerPolicyOf } from '../guard/policy.ts';
import { type Rules, rulesOnBrowser } from '../guard/rules.ts';
import { setPolicy } from '../protocol/commands/guard.ts';
import type { BrowserRecord } from './records.ts';
import type { WorkerLink } from './worker-link.ts';

const POLICY_WAIT_MS = 15_000;

const idsOf = (rules: readonly { id: string }[]) => rules.map(({ id }) => id).join();

export type WorkerPolicies = ReturnType<typeof createWorkerPolicies>;

/** Gives each worker its browser's policy, and remembers which stored rules went over each link. */
export function createWorkerPolicies(settings: Settings, rules: Rules) {
  const sent = new WeakMap<WorkerLink, string>();

  return {
    /** The caller holds the browser's lock, so that one replica's older rules cannot overwrite another's newer ones. */
    async send(link: WorkerLink, browser: BrowserRecord, signal: AbortSignal): Promise<void> {
      const stored = rulesOnBrowser(await rules.ofAccount(browser.ownerId), browser.id);
      sent.delete(link);
      const options = { signal, deadline: Date.now() + POLICY_WAIT_MS };
      await link.call(setPolicy, workerPolicyOf(settings.policy, stored), options);
      sent.set(link, idsOf(stored));
    },

    hasSent: (link: WorkerLink, stored: readonly { id: string }[]) => sent.get(link) === idsOf(stored),
  };
}
