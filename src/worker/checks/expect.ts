import type { z } from 'zod';
import { WheelhouseError } from '../../base/errors.ts';
import { shorten } from '../../base/text.ts';
import { quote } from '../../base/untrusted.ts';
import type { Command } from '../../protocol/command.ts';
import type { checkText } from '../../protocol/commands/checks.ts';
import type { Query } from '../../protocol/selector.ts';
import type { Step } from '../../protocol/step.ts';
import { type ActionContext, beginAction } from '../actions/action-context.ts';
import { unlessNavigating } from '../actions/settle.ts';
import { waitLimit, watchFor } from '../actions/wait.ts';
import type { Handler } from '../call.ts';
import type { SessionDeps } from '../session/feature.ts';
import { pageFactsOf } from '../session/page-facts.ts';

export interface Pass {
  message: string;
  step: Omit<Step, 'result' | 'tab'>;
}

export interface Miss {
  /** What the page shows instead, as a sentence. */
  problem: string;
  /** The error lists the elements that are most like this. */
  near?: Query;
}

export const quoted = (text: string) => quote(shorten(text, 200));

export const fold = (text: string) => text.replace(/\s+/g, ' ').trim().toLowerCase();

export function checkFailed(problem: string, snapshot?: string): WheelhouseError {
  return new WheelhouseError('failed_precondition', `Check failed: ${problem}`, {
    next: 'If the page is still at work, use browser_wait_for and check again.',
    details: { error: 'CheckFailed', dom_snapshot: snapshot },
  });
}

/** A mistake in the call is final. Anything else, such as an element that was drawn anew, may be over at the next look. */
function refusalOrMiss(error: unknown): WheelhouseError | Miss {
  if (!(error instanceof WheelhouseError)) return { problem: 'the page kept changing.' };
  return error.code === 'invalid_argument' ? error : { problem: error.message };
}

/** Looks until the check holds, for as long as an action waits for its target. Throws what the last look found. */
export async function expectSoon(context: ActionContext, look: () => Promise<Pass | Miss>): Promise<Pass> {
  let last: Miss = { problem: 'the page was still loading.' };
  const pass = await watchFor(context, waitLimit(context, undefined), async () => {
    const found = await look().catch(refusalOrMiss);
    if (found instanceof WheelhouseError || 'step' in found) return found;
    last = found;
    return undefined;
  });
  if (pass instanceof WheelhouseError) throw pass;
  if (pass) return pass;
  const { tab, view, call, signal } = context;
  const nearest = last.near && (await unlessNavigating(tab, view.candidates(last.near), call.deadline, signal));
  throw checkFailed(last.problem, nearest);
}

/** Makes the handler of a check. `readsAs` is the core tool that shows the same, so that rules about that one hold. */
export function onCheck<Params extends z.ZodType>(
  session: SessionDeps,
  command: Command<Params, typeof checkText.result> & { sentence: string },
  check: (context: ActionContext, params: z.output<Params>) => Promise<Pass>,
  readsAs = 'browser_snapshot',
): Handler {
  const intent = () => ({ action: readsAs, sentence: command.sentence });
  return session.onTab(command, { use: 'read', intent }, async (params, on) => {
    const { message, step } = await check(beginAction(session, on), params);
    return { ...(await pageFactsOf(on.tab, session.notices)), message, step: { ...step, tab: on.tab.id, result: {} } };
  });
}
