import { toWheelhouseError, WheelhouseError } from '../base/errors.ts';
import type { Policy } from '../guard/policy.ts';
import { noSuchRequest, refused, stillPending, stillRunning } from '../guard/request-errors.ts';
import type { StoredRequest } from '../guard/request-records.ts';
import { RETRY_WINDOW_MS } from '../guard/requests.ts';
import type { Intent } from '../protocol/intent.ts';
import { safeArguments, type ToolCall, waitingEnds } from './call.ts';
import { failureText } from './failure-reply.ts';
import type { Services } from './services.ts';
import type { ToolResult } from './tool.ts';

/** Throws unless the intent may go ahead. `shown` is its masked copy. */
export type Authorize = (intent: Intent, shown: Intent) => Promise<void>;

// These do nothing by themselves, so they are no sign that the agent has moved on from a call.
const PASSIVE_TOOLS = ['ask_human', 'browser_batch'];

const REPLAYED = 'This call was approved and has already run; it was not run again. This is its result.';

const isRecent = (at: number | null) => at !== null && Date.now() - at < RETRY_WINDOW_MS;

const stampOf = ({ id, used_at }: StoredRequest) => `${id} ${used_at}`;

function asReplay(result: ToolResult): ToolResult {
  return 'text' in result
    ? { ...result, text: `${REPLAYED}\n${result.text}` }
    : { ...result, json: { ...result.json, replayed: REPLAYED } };
}

/** Takes one call through policy, and through a person's approval where policy asks for one. */
export function createClearance(call: ToolCall, policy: Policy, { requests, browsers, journal, settings }: Services) {
  const { tool, caller, args } = call;
  const { signal } = call.controller;
  const callKey = () => requests.keyOf(caller.account.id, caller.credential.id, tool.name, args);
  /** The approvals that this attempt has used up. */
  let used: StoredRequest[] = [];
  let heldBy: StoredRequest | undefined;
  let authorized = false;
  /** The uses of approvals that were in the store as this attempt began. */
  let earlierUses: string[] = [];

  /** Times alone cannot tell: a use is stamped before it is committed, and by another replica's clock. */
  const wasUsedMeanwhile = (request: StoredRequest) =>
    request.state === 'used' && (Number(request.used_at) >= call.startedAt || !earlierUses.includes(stampOf(request)));

  async function requireApproval(intent: Intent, shown: Intent): Promise<void> {
    const { action, url, target, sentence } = intent;
    const aim = [call.browser?.id, action, url, target?.name, target?.fingerprint ?? sentence];
    const targetKey = requests.keyOf(...aim, ...(call.fileDigests ?? []));
    if (used.some((request) => request.target_key === targetKey)) return;
    const earlier = await requests.ofCall(callKey());
    let request = earlier.find(({ target_key }) => target_key === targetKey);

    if (request?.state === 'approved') {
      const taken = await requests.records.change(request.id, 'approved', { state: 'used', used_at: Date.now() });
      // Otherwise a retry that ran beside this one has it, and this one will get that one's result.
      if (taken) return void used.push(taken);
    } else if (request?.state === 'denied' && isRecent(request.decided_at)) {
      throw refused(request);
    } else if (!request || (request.state !== 'pending' && !wasUsedMeanwhile(request))) {
      // Nobody should be left deciding on a page that has since changed.
      for (const stale of earlier) if (stale.state === 'pending') await requests.close(stale, 'cancelled');
      const wanted = { caller, callKey: callKey(), targetKey, browserId: call.browser?.id, tool: tool.name };
      const shownArguments = safeArguments(call);
      request = await requests.open({
        kind: 'approval',
        summary: shown.sentence,
        intent: shown,
        shownArguments,
        ...wanted,
      });
    }
    heldBy = request;
    call.notes.request_id = request.id;
    const changed = earlier.some(({ state, target_key }) => state === 'approved' && target_key !== targetKey);
    const why = changed ? 'The target has changed since it was approved, so that approval no longer holds. ' : '';
    throw stillPending(request, requests.urlOf(request.id), why);
  }

  const authorize: Authorize = async (intent, shown) => {
    // A tool that was authorized as a whole is asked about the tab commands that it sends only as what those are.
    const incidentalRead = intent.incidentalRead ?? (authorized && !tool.resolvesIntent);
    authorized = true;
    if (!incidentalRead) call.intent = shown;
    const names =
      incidentalRead && intent.action ? { tool: intent.action } : { tool: tool.name, standsFor: tool.standsFor };
    const { decision, rule } = policy({ ...names, toolsets: tool.toolsets, role: caller.account.role, intent });
    if (decision === 'ask' && !incidentalRead) return requireApproval(intent, shown);
    if (decision === 'allow') return;
    throw new WheelhouseError(
      'permission_denied',
      `Rule ${rule} of this hub's policy forbids this: ${shown.sentence}`,
      {
        next: 'Do not try another way to the same end. Tell your user; an admin sets the policy.',
        details: { policy_rule: rule },
      },
    );
  };

  /** The same call after other work is a new wish, and needs a new approval. */
  async function hasMovedOn({ id, used_at }: StoredRequest): Promise<boolean> {
    const filter = { kind: 'call', outcome: 'ok', account_name: caller.account.name, since: Number(used_at) } as const;
    return (await journal.list(filter, { limit: 500 })).items.some(
      ({ credential_id, action, details }) =>
        credential_id === caller.credential.id &&
        details.effect !== 'read' &&
        details.request_id !== id &&
        !PASSIVE_TOOLS.includes(action),
    );
  }

  /** The result of this very call, if it has just run on an approval. */
  async function storedResult(): Promise<ToolResult | undefined> {
    const earlier = await requests.ofCall(callKey());
    earlierUses = earlier.map(stampOf);
    const [last] = earlier;
    if (last?.state !== 'used' || last.result === 'null' || !isRecent(last.used_at) || (await hasMovedOn(last)))
      return undefined;
    call.notes.request_id = last.id;
    const endsBy = Number(last.used_at) + settings.limits.call_timeout;
    const until = Math.min(waitingEnds(call.clock, settings), endsBy);
    const { result } =
      (await requests.waitFor(last.id, until, signal, (now) => now.result !== null || now.state !== 'used')) ?? {};
    if (result === null && (await requests.get(last.id))?.state === 'used') {
      if (until < endsBy) throw stillRunning(last);
      throw new WheelhouseError(
        'outcome_unknown',
        'This call was approved and has begun, and its result is not known.',
        {
          next: 'It was not run again. Check what happened.',
          details: { request_id: last.id },
        },
      );
    }
    const stored: ToolResult | null = JSON.parse(result ?? 'null');
    if (!stored) return undefined;
    if (last.browser_id) call.browser = await browsers.existing(caller, last.browser_id, 'watch');
    Object.assign(call.notes, { replayed: true, effect: 'read' });
    call.intent = { sentence: `Already done: ${last.summary}` };
    return asReplay(stored);
  }

  /** A call that failed leaves `null`: there is nothing to replay, and another try needs another approval. */
  async function keep(result: ToolResult | null): Promise<void> {
    for (const { id, decided_by } of used) {
      Object.assign(call.notes, { request_id: id, approved_by: decided_by });
      await requests.records.change(id, 'used', { result: JSON.stringify(result) });
    }
  }

  /** Runs `attempt`, and again each time that it was held and a person then approved in time. */
  async function run(attempt: (authorize: Authorize) => Promise<ToolResult>): Promise<ToolResult> {
    const mayAsk = settings.policy.some(({ decision }) => decision === 'ask');
    const waitUntil = waitingEnds(call.clock, settings);
    for (;;) {
      const stored = mayAsk ? await storedResult() : undefined;
      if (stored) return stored;
      used = [];
      heldBy = undefined;
      authorized = false;
      try {
        const result = await attempt(authorize);
        await keep(result);
        return result;
      } catch (error) {
        const held = heldBy as StoredRequest | undefined;
        if (!held || signal.aborted) {
          // A caller that was told to come back has yet to learn of the failure.
          await keep(call.clock.answeredEarly ? { text: failureText(toWheelhouseError(error)), failed: true } : null);
          throw error;
        }
        // A call that needs two approvals keeps the first while it waits for the second.
        for (const { id } of used) await requests.records.change(id, 'used', { state: 'approved', used_at: null });
        const decided = await requests.waitFor(held.id, waitUntil, signal, ({ state }) => state !== 'pending');
        if (!decided) throw noSuchRequest(held.id);
        if (decided.state === 'pending' || Date.now() > waitUntil + 1000) throw error;
        if (decided.state !== 'approved' && decided.state !== 'used') throw refused(decided);
        if (tool.resetTimeoutOnApproval && decided.state === 'approved') call.clock.restart(stillRunning(decided));
      }
    }
  }

  return { run };
}
