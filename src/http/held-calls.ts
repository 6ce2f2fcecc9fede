// An agent repeats a held call once it is approved. A person should not have to, or to keep the page open:
//
// 1. `start` makes the call. If a rule holds it, the person gets the request's id at once.
// 2. This hub waits for the decision, and on approval makes the call again as that person.
// 3. The reply is stored on the request, so any replica can answer `read`.
//
// The arguments are kept only in memory. If this hub stops first, the call does not run, and `read` says so.
import type { Caller } from '../accounts/caller.ts';
import { WheelhouseError } from '../base/errors.ts';
import { newId } from '../base/ids.ts';
import { noSuchRequest } from '../guard/request-errors.ts';
import type { HumanRequestRecord } from '../guard/request-records.ts';
import type { ResponseOf } from '../protocol/api/endpoint.ts';
import type { getHeldCall, ToolReply } from '../protocol/api/tools.ts';
import { type Failure, fromFailure, toFailure } from '../protocol/failure.ts';
import type { Invoker } from '../tools/pipeline/invoke.ts';
import type { CallResult, Invocation } from '../tools/pipeline/record.ts';
import type { Services } from '../tools/services.ts';
import { toolReplyOf } from './tool-reply.ts';

/** Replaces the result that the pipeline stores, which leaves failures out. */
type StoredEnding = { reply?: ToolReply; failure?: Failure };

// Beyond the call's own time limit, for storing its reply.
const MARGIN_MS = 10_000;

function heldBy(ended: CallResult): string | undefined {
  const id = 'error' in ended && ended.error.code === 'approval_pending' && ended.error.details.request_id;
  return typeof id === 'string' ? id : undefined;
}

function didNotRun({ state, note }: HumanRequestRecord, decider: string): WheelhouseError {
  const why = { denied: `${decider} denied this`, expired: 'The request expired' }[state as string];
  return new WheelhouseError('approval_denied', `${why ?? 'The request was withdrawn'}, so nothing was done.`, {
    next: note ? `Note: ${note}` : undefined,
  });
}

export function createHeldCalls({ requests, accounts, settings, logger }: Services, { invoke }: Invoker) {
  const isOverdue = (since: number | null) => Date.now() > Number(since) + settings.limits.call_timeout + MARGIN_MS;

  async function withdraw(id: string, note: string): Promise<void> {
    const request = await requests.get(id);
    if (request?.state === 'pending' || request?.state === 'approved') {
      await requests.close(request, 'cancelled', { note });
    }
  }

  async function runWhenApproved(id: string, invocation: Invocation): Promise<void> {
    const decided = await requests.waitFor(id, Infinity, requests.stopping, ({ state }) => state !== 'pending');
    if (decided?.state !== 'approved') return;
    // The person's role, or their session, may have ended during the wait.
    const current = await accounts.current(invocation.caller);
    if (!current) return withdraw(id, 'The person who asked has since been signed out.');
    const caller = { ...invocation.caller, account: current.account };
    const ended = await invoke({ ...invocation, caller, signal: new AbortController().signal });

    const heldAgain = heldBy(ended);
    if (heldAgain) {
      for (const each of [heldAgain, id]) await withdraw(each, 'What it would act on changed during the wait.');
      return;
    }
    const ending: StoredEnding =
      'error' in ended ? { failure: toFailure(ended.error) } : { reply: toolReplyOf(ended.result) };
    const stored = await requests.records.change(id, 'used', { result: JSON.stringify(ending) });
    if (!stored) await withdraw(id, ending.failure?.message ?? 'It no longer needed an approval.');
  }

  async function ownRequest({ credential }: Caller, id: string): Promise<HumanRequestRecord> {
    const request = await requests.get(id);
    if (request?.credential_id !== credential.id) throw noSuchRequest(id);
    return request;
  }

  return {
    async start(given: Invocation, signal: AbortSignal): Promise<CallResult> {
      // A seat of its own makes each press of a button a new call, never a retry that collects an earlier result.
      const caller = { ...given.caller, seat: `${given.caller.seat}/${newId('call')}`, skipsApprovalWait: true };
      const invocation = { ...given, caller };
      const ended = await invoke({ ...invocation, signal });
      const id = heldBy(ended);
      if (id) {
        runWhenApproved(id, invocation).catch((error) => {
          if (!requests.stopping.aborted) logger.error({ err: error, request_id: id }, 'A held call was lost');
        });
      }
      return ended;
    },

    async read(caller: Caller, id: string): Promise<ResponseOf<typeof getHeldCall>> {
      const request = await ownRequest(caller, id);
      const { state, decided_at, used_at, result } = request;
      if (state === 'pending') return { state: 'waiting' };
      if (state === 'approved' && isOverdue(decided_at)) await withdraw(id, 'The hub restarted during the wait.');
      if (state === 'approved') return { state: 'running' };
      if (state !== 'used') throw didNotRun(request, await accounts.people.displayNameOf(request.decided_by ?? ''));
      const { reply, failure }: StoredEnding = JSON.parse(result ?? 'null') ?? {};
      if (failure) throw fromFailure(failure);
      if (reply) return { state: 'done', reply };
      if (!isOverdue(used_at)) return { state: 'running' };
      throw new WheelhouseError(
        'outcome_unknown',
        'This was approved and started, and its result is no longer known.',
        {
          next: 'Check what happened before you repeat it. The audit log may say.',
        },
      );
    },

    async cancel(caller: Caller, id: string): Promise<void> {
      // A second round is for a request that was approved between reading and closing it.
      for (;;) {
        const request = await ownRequest(caller, id);
        if (request.state === 'used') {
          throw new WheelhouseError(
            'failed_precondition',
            'It is too late to cancel: this was approved and has started.',
          );
        }
        if (request.state !== 'pending' && request.state !== 'approved') return;
        if (await requests.close(request, 'cancelled', { by: caller })) return;
      }
    },
  };
}
