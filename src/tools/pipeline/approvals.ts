// The life of an approval, as one call sees it.
//
//             ┌─> denied
//   pending ──┼─> cancelled, expired <─┐
//             └─> approved ────────────┘
//                   │  ^
//          take()   v  │  giveBack(), if the call is held again by a second approval
//                   used, with the call's result for a retry to collect
//
// Each arrow is one compare-and-swap in the store, so two retries of a call cannot both take an approval.
import { WheelhouseError } from '../../base/errors.ts';
import { refused, stillRunning } from '../../guard/request-errors.ts';
import type { HumanRequestRecord } from '../../guard/request-records.ts';
import { RETRY_WINDOW_MS } from '../../guard/requests.ts';
import type { Intent } from '../../protocol/intent.ts';
import { withNotice } from '../notices.ts';
import type { Registry } from '../registry.ts';
import type { Services } from '../services.ts';
import type { ToolResult } from '../tool.ts';
import { identityOf, safeArguments, type ToolCall, waitingEnds } from './call.ts';
import { hasDoneOtherWork } from './other-work.ts';

export type ApprovalDeps = Pick<Services, 'requests' | 'browsers' | 'journal' | 'settings'> & { registry: Registry };

/** What a call does next, given the latest approval request for its target. */
type Move = 'take' | 'wait' | 'refuse' | 'ask';

type Claim = { approved: true } | { approved: false; request: HumanRequestRecord; voided: boolean };

const REPLAYED = 'This call was approved and has already run; it was not run again. This is its result.';

const isRecent = (at: number | null) => at !== null && Date.now() - at < RETRY_WINDOW_MS;

const stampOf = ({ id, used_at }: HumanRequestRecord) => `${id} ${used_at}`;

export function approvalsOf(call: ToolCall, { requests, browsers, journal, settings, registry }: ApprovalDeps) {
  const { tool, caller } = call;
  const callKey = () => requests.keyOf(identityOf(call));
  /** The approvals that the present attempt has taken. */
  let taken: HumanRequestRecord[] = [];
  /** The uses of approvals that were in the store as the attempt began. */
  let earlierUses: string[] = [];

  /** Times alone cannot tell: a use is stamped before it is committed, and by another replica's clock. */
  const wasUsedMeanwhile = (request: HumanRequestRecord) =>
    Number(request.used_at) >= call.startedAt || !earlierUses.includes(stampOf(request));

  function moveFor(request: HumanRequestRecord): Move {
    switch (request.state) {
      case 'pending':
        return 'wait';
      case 'approved':
        return 'take';
      case 'denied':
        return isRecent(request.decided_at) ? 'refuse' : 'ask';
      case 'used':
        // A retry that ran beside this call has taken it, and this call will get that one's result.
        return wasUsedMeanwhile(request) ? 'wait' : 'ask';
      case 'cancelled':
      case 'expired':
        return 'ask';
    }
  }

  async function take({ id }: HumanRequestRecord): Promise<boolean> {
    const request = await requests.records.change(id, 'approved', { state: 'used', used_at: Date.now() });
    if (request) taken.push(request);
    return request !== undefined;
  }

  async function ask(shown: Intent, targetKey: string, earlier: HumanRequestRecord[]): Promise<HumanRequestRecord> {
    // Nobody should be left deciding on a page that has since changed.
    for (const stale of earlier) if (stale.state === 'pending') await requests.close(stale, 'cancelled');
    return requests.open({
      kind: 'approval',
      caller,
      summary: shown.sentence,
      intent: shown,
      tool: tool.name,
      shownArguments: safeArguments(call),
      browserId: call.browser?.id,
      callKey: callKey(),
      targetKey,
    });
  }

  /** Waits for the run that took the approval to end. Null if it failed. */
  async function resultOf(request: HumanRequestRecord): Promise<ToolResult | null> {
    const endsBy = Number(request.used_at) + settings.limits.call_timeout;
    const until = Math.min(waitingEnds(call.clock, settings.limits), endsBy);
    const hasEnded = ({ result, state }: HumanRequestRecord) => result !== null || state !== 'used';
    const now = await requests.waitFor(request.id, until, call.controller.signal, hasEnded);
    if (!now || hasEnded(now)) return JSON.parse(now?.result ?? 'null');
    if (until < endsBy) throw stillRunning(request);
    throw new WheelhouseError('outcome_unknown', 'This call was approved and has begun, and its result is not known.', {
      next: 'It was not run again. Check what happened.',
      details: { request_id: request.id },
    });
  }

  function targetKeyOf({ action, url, target, sentence, pageState }: Intent): string {
    const aim = [call.browser?.id, action, url, target?.name, target?.fingerprint ?? sentence, pageState];
    return requests.keyOf(...aim, ...(call.fileDigests ?? []));
  }

  const hasTaken = (intent: Intent) => taken.some(({ target_key }) => target_key === targetKeyOf(intent));

  return {
    hasTaken,

    /** Takes the approval for this target, or gives the request that the call must wait for. Throws a denial. */
    async claim(intent: Intent, shown: Intent): Promise<Claim> {
      if (hasTaken(intent)) return { approved: true };
      const targetKey = targetKeyOf(intent);
      const earlier = await requests.ofCall(callKey());
      const voided = earlier.some(({ state, target_key }) => state === 'approved' && target_key !== targetKey);
      // The concurrent retry may have changed the page, so its target is not compared.
      const usedByConcurrentRetry = (other: HumanRequestRecord) =>
        other.state === 'used' && wasUsedMeanwhile(other) && !taken.some(({ id }) => id === other.id);
      const request = earlier.find(usedByConcurrentRetry) ?? earlier.find(({ target_key }) => target_key === targetKey);
      const move = request ? moveFor(request) : 'ask';
      if (!request || move === 'ask') return { approved: false, request: await ask(shown, targetKey, earlier), voided };
      if (move === 'refuse') throw refused(request);
      return move === 'take' && (await take(request)) ? { approved: true } : { approved: false, request, voided };
    },

    /** A call that needs two approvals keeps the first while it waits for the second. */
    async giveBack(): Promise<void> {
      for (const { id } of taken) await requests.records.change(id, 'used', { state: 'approved', used_at: null });
      taken = [];
    },

    /** A call that failed leaves `null`: there is nothing to replay, and another try needs another approval. */
    async storeResult(result: ToolResult | null): Promise<void> {
      // Steps hold typed text, so they are left out.
      for (const { id, decided_by } of taken) {
        Object.assign(call.facts, { request_id: id, approved_by: decided_by });
        await requests.records.change(id, 'used', {
          result: JSON.stringify(result && { ...result, steps: undefined }),
        });
      }
    },

    /** The result of this very call, if it has just run on an approval. */
    async replay(): Promise<ToolResult | undefined> {
      const earlier = await requests.ofCall(callKey());
      earlierUses = earlier.map(stampOf);
      const [last] = earlier;
      if (last?.state !== 'used' || last.result === 'null' || !isRecent(last.used_at)) return undefined;
      if (await hasDoneOtherWork(caller, last.id, Number(last.used_at), journal, registry)) return undefined;
      call.facts.request_id = last.id;
      const result = await resultOf(last);
      if (!result) return undefined;
      if (last.browser_id) call.browser = await browsers.existing(caller, last.browser_id, 'watch');
      call.facts.replayed = true;
      call.effect = 'read';
      call.intent = { sentence: `Already done: ${last.summary}` };
      return withNotice(result, 'replayed', REPLAYED, 'before');
    },
  };
}
