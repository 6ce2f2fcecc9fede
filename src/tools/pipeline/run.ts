import { toWheelhouseError } from '../../base/errors.ts';
import { untilAborted } from '../../base/waiting.ts';
import { withNotice } from '../notices.ts';
import type { ToolResult } from '../tool.ts';
import type { CheckIntent } from './approve.ts';
import type { ToolCall } from './call.ts';
import { watchEgress } from './egress-notes.ts';
import { capImages, capReply } from './reply-cap.ts';
import { requestHoldsOf } from './request-holds.ts';
import { withTakeoverSummary } from './takeover-summaries.ts';
import { type ContextDeps, createToolContext } from './tool-context.ts';

const MASKED = 'Page text that repeats a secret is masked as •••.';

/** Stage 5: one attempt at running the tool. No result is returned without a policy check. */
export async function run(call: ToolCall, checkIntent: CheckIntent, deps: ContextDeps): Promise<ToolResult> {
  const { tool, args, controller } = call;
  const { services, resolver } = deps;
  let checked = false;

  const check: CheckIntent = async (intent, shown) => {
    // Once a tool has passed as a whole, the commands that it sends are judged only as what each of them is.
    const incidentalRead = intent.incidentalRead || (checked && tool.policy.checks === 'arguments') || undefined;
    const verdict = await checkIntent({ ...intent, incidentalRead }, shown);
    if (verdict === 'send_page_state') return verdict;
    checked ||= !incidentalRead;
    call.begun ||= call.effect !== 'read' && !intent.incidentalRead;
    return verdict;
  };

  controller.signal.throwIfAborted();
  // An attempt after an approval does every step again.
  call.steps = [];
  const mayBeHeld = call.effect !== 'read' && !tool.policy.passive && call.rules?.mayHoldRequests;
  const holds = mayBeHeld ? requestHoldsOf(call, services, deps.registry) : undefined;
  const context = createToolContext(call, check, holds, deps);
  const egress = watchEgress(services.egress, (browserId) => browserId === call.browser?.id);
  try {
    if (tool.policy.checks === 'arguments') await context.authorize(context.intent);
    const runTool = () => untilAborted(tool.run(args, context), context.signal);
    const result = await (holds ? holds.around(context, runTool) : runTool());
    // A tool that found no target to check is judged by its arguments.
    if (!checked && !call.facts.replayed) await context.authorize(context.intent);
    const noted = call.maskedPageText ? withNotice(result, 'masked', MASKED, 'before') : result;
    const annotated = egress.annotate(noted);
    // Nobody reads the reply to a run's step, and a token that only runs routines is told nothing of the browser.
    const hearsOfTakeovers = !call.runStep && deps.registry.can(call.caller, 'browsers');
    const complete = hearsOfTakeovers ? await withTakeoverSummary(call, annotated, services) : annotated;
    const capped = capImages(capReply(complete, services.settings.limits.reply_characters), call.imageBytes);
    return call.steps.length > 0 ? { ...capped, steps: call.steps } : capped;
  } catch (error) {
    throw egress.explain(toWheelhouseError(error));
  } finally {
    egress.stop();
    resolver.release(call);
  }
}
