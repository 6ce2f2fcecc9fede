import { toWheelhouseError, WheelhouseError } from '../../base/errors.ts';
import { type NamedTool, type Policy, type Ruling, tighten } from '../../guard/policy.ts';
import { noSuchRequest, refused, stillPending, stillRunning } from '../../guard/request-errors.ts';
import type { HumanRequestRecord } from '../../guard/request-records.ts';
import { type Intent, PAGE_STATE_ON_REQUEST } from '../../protocol/intent.ts';
import { describeRule } from '../../protocol/rule-label.ts';
import type { Verdict } from '../../protocol/worker-link.ts';
import { failureText } from '../failure-reply.ts';
import type { Services } from '../services.ts';
import type { ToolResult } from '../tool.ts';
import { type ApprovalDeps, approvalsOf } from './approvals.ts';
import { intentKey, type ToolCall, waitingEnds } from './call.ts';
import { type CallRules, loadCallRules } from './call-rules.ts';

/** Throws if the intent is denied or must wait for a person. `shown` is its masked copy. */
export type CheckIntent = (intent: Intent, shown: Intent) => Promise<Verdict>;

interface Attempt {
  rules: CallRules;
  /** The approval that it must wait for. */
  heldBy?: HumanRequestRecord;
}

const MAX_RECORDED_PAGES = 10;
// Enough for each field of the largest form.
const MAX_RECORDED_INTENTS = 200;

const recordable = (pages: NonNullable<Intent['rawAccessTo']>) =>
  pages === 'any_page' ? pages : pages.slice(0, MAX_RECORDED_PAGES);

const VOIDED = 'The page has changed since it was approved, so that approval no longer holds. ';

const CLOSED_PAGE_STEP = 'Act on a page that you may not read';

/** A sentence names its target, so refusals would read a page out, one element at a time. */
function quotesClosedPage({ target, url, pageUrl }: Intent, policy: Policy, { account }: ToolCall['caller']): boolean {
  if (!target || !url) return false;
  const intent = { sentence: '', url, pageUrl };
  return policy({ tool: 'browser_snapshot', toolsets: ['core'], role: account.role, intent }).decision !== 'allow';
}

function forbidden({ rule, inherited }: Ruling, { sentence, showsAnyPage }: Intent): WheelhouseError {
  if (inherited && showsAnyPage) {
    return new WheelhouseError('permission_denied', `${describeRule(rule)} hides pages that a video could show.`, {
      next: 'Ask a person to set the browser to record always, or take screenshots.',
      details: { policy_rule: rule },
    });
  }
  const why = inherited ? 'covers this page, and this could get around it' : 'forbids this';
  return new WheelhouseError('permission_denied', `${describeRule(rule)} ${why}: ${sentence}`, {
    next: inherited
      ? 'Use the tools that click and type, or a script that only reads. Only a person can change the rules.'
      : 'Do not try another way to the same end. Tell your user; only a person can change the rules.',
    details: { policy_rule: rule },
  });
}

/** Holding the call now would run it again once approved, and so repeat the step that has already run. */
const needsOwnCall = ({ sentence }: Intent) =>
  new WheelhouseError(
    'failed_precondition',
    `The approved step has run. This needs another approval, and was not done: ${sentence}`,
    {
      next: 'Do not repeat this call. If the rest is still needed, do it in a call of its own.',
      details: { approved_step_ran: true },
    },
  );

/** The intent as a person sees it, with the reason if a rule matched something other than its target. */
function explained({ alternatives, rawAccessTo: _, pageState: __, ...rest }: Intent, ruling: Ruling): Intent {
  const { alternative, decision, rule } = ruling;
  const shown = { ...rest, rule: decision === 'ask' ? rule : undefined };
  const note = alternative === undefined ? undefined : alternatives?.[alternative]?.note;
  return note ? { ...shown, sentence: `${shown.sentence} (${note})` } : shown;
}

/**
 * Stage 4: policy, and a person's approval where policy asks for one.
 *
 * 1. `attempt` runs the tool, which hands each intent to `check` once it knows the real target.
 * 2. If an intent needs an approval that it does not have, `check` throws, and the attempt ends with nothing done.
 *    So no tab is held up while a person thinks.
 * 3. The call waits for the decision. If it is approved in time, the attempt runs again and finds the approval.
 */
export async function approve(
  call: ToolCall,
  deps: ApprovalDeps & Pick<Services, 'rules'> & { policy: Policy; inputTools: readonly NamedTool[] },
  attempt: (check: CheckIntent) => Promise<ToolResult>,
): Promise<ToolResult> {
  const { requests, settings } = deps;
  const { tool, caller, clock } = call;
  const { signal } = call.controller;
  const approvals = approvalsOf(call, deps);
  const waitUntil = caller.skipsApprovalWait ? 0 : waitingEnds(clock, settings.limits);

  async function check(intent: Intent, masked: Intent, state: Attempt): Promise<Verdict> {
    const { incidentalRead, followsApprovedInput } = intent;
    const names =
      incidentalRead && intent.action ? { tool: intent.action } : { tool: tool.name, aliasOf: tool.aliasOf };
    const policy = tighten(deps.policy, await state.rules.on(call.browser), deps.inputTools);
    const ruling = policy({ ...names, toolsets: tool.toolsets, role: caller.account.role, intent });
    const shown = explained(masked, ruling);
    if (!incidentalRead && !followsApprovedInput) call.intent = shown;
    if (!incidentalRead && call.checkedIntents.size < MAX_RECORDED_INTENTS) {
      call.checkedIntents.set(intentKey(shown), shown);
    }
    if (masked.rawAccessTo) call.facts.raw_access = recordable(masked.rawAccessTo);
    if (ruling.decision === 'allow' && !intent.repeatsApproved) return 'allowed';
    if (intent.onApprovedPage && ruling.decision === 'ask' && ruling.rule === call.intent.rule) return 'allowed';
    if (ruling.decision === 'deny' || incidentalRead) {
      throw forbidden(ruling, quotesClosedPage(intent, policy, caller) ? { sentence: CLOSED_PAGE_STEP } : shown);
    }
    if (intent.pageState === PAGE_STATE_ON_REQUEST) return 'send_page_state';
    if (followsApprovedInput && !approvals.hasTaken(intent)) throw needsOwnCall(shown);
    const claim = await approvals.claim(intent, shown);
    if (claim.approved) return 'approved';
    state.heldBy = claim.request;
    call.facts.request_id = claim.request.id;
    throw stillPending(claim.request, requests.urlOf(claim.request.id), claim.voided ? VOIDED : '');
  }

  /** Returns if the request is approved in time. Otherwise throws the refusal, or `pending`. */
  async function awaitDecision({ id }: HumanRequestRecord, pending: unknown): Promise<void> {
    call.onHumanRequest?.(id);
    const decided = await requests.waitFor(id, waitUntil, signal, ({ state }) => state !== 'pending');
    if (!decided) throw noSuchRequest(id);
    if (decided.state === 'pending' || Date.now() > waitUntil + 1000) throw pending;
    if (decided.state !== 'approved' && decided.state !== 'used') throw refused(decided);
    if (tool.policy.resetTimeoutOnApproval && decided.state === 'approved') clock.restart(stillRunning(decided));
  }

  for (;;) {
    call.checkedIntents.clear();
    // Read for each attempt, since a rule may have been added while a person was deciding.
    call.rules = await loadCallRules(call, deps);
    const replayed = call.rules.mayHoldCall ? await approvals.replay() : undefined;
    if (replayed) return replayed;
    const state: Attempt = { rules: call.rules };
    try {
      const result = await attempt((intent, shown) => check(intent, shown, state));
      await approvals.storeResult(result);
      return result;
    } catch (error) {
      if (!state.heldBy || signal.aborted) {
        // A caller that was told to come back has yet to learn of the failure.
        const failure = { text: failureText(toWheelhouseError(error)), failed: true };
        await approvals.storeResult(clock.answeredEarly ? failure : null);
        throw error;
      }
      await approvals.giveBack();
      await awaitDecision(state.heldBy, error);
    }
  }
}
