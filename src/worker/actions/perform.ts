import type { z } from 'zod';
import { type ErrorCode, WheelhouseError } from '../../base/errors.ts';
import type { Command } from '../../protocol/command.ts';
import type { ActionResult, actionResultSchema } from '../../protocol/commands/actions.ts';
import type { Handler } from '../call.ts';
import type { SessionDeps } from '../session/feature.ts';
import { urlOf } from '../session/tab.ts';
import type { TabCall, TabCommandOptions } from '../session/tab-command.ts';
import { type ActionContext, beginAction } from './action-context.ts';
import { actionResultOf } from './action-result.ts';
import { failIfUnreachable } from './arrival.ts';
import { awaitPendingPrompt, handleModalPrompt } from './browser-prompt.ts';

/** Errors of the action itself, after which the page can still be read. */
const OWN_FAILURES: ErrorCode[] = ['failed_precondition', 'not_found', 'stale_ref', 'invalid_argument'];

/** An action that fails may have changed the page on its way, and the caller must learn that too. */
async function withChanges(
  error: WheelhouseError,
  context: ActionContext,
  before: { url: string; at: number },
): Promise<WheelhouseError> {
  await context.settle();
  const { changes, tabId, effects, notices } = await actionResultOf(context, before, true);
  const { code, message, next, cause, details } = error;
  const shown = [details.dom_snapshot, changes].filter(Boolean).join('\n');
  const unfinished = { tabId, effects, notices, steps: await context.steps.finished() };
  const news = { ...(shown && { dom_snapshot: shown }), unfinished };
  return new WheelhouseError(code, message, { next, cause, details: { ...details, ...news } });
}

function namingTarget(error: unknown, { targetLabel }: ActionContext): unknown {
  const isOwnFailure = error instanceof WheelhouseError && OWN_FAILURES.includes(error.code);
  return isOwnFailure && targetLabel ? error.withDetails({ target_label: targetLabel }) : error;
}

/** Runs `work`, waits for what it started, and reports what changed. */
export async function perform(
  session: SessionDeps,
  on: TabCall,
  snapshot: boolean | undefined,
  work: (context: ActionContext) => Promise<void>,
): Promise<ActionResult> {
  const { tab, signal, call } = on;
  const before = { url: urlOf(tab), at: Date.now() };
  // If policy refused the call, its error must reveal nothing of the page.
  let refused = false;
  const authorize: TabCall['authorize'] = (intent) =>
    on.authorize(intent).catch((error) => {
      refused = true;
      throw error;
    });
  const context = beginAction(session, { ...on, authorize });
  try {
    await work(context);
    await context.settle();
    failIfUnreachable(context);
    await awaitPendingPrompt(context);
    return await actionResultOf(context, before, snapshot !== false);
  } catch (thrown) {
    const error = namingTarget(thrown, context);
    const mayShowChanges = context.since !== undefined && snapshot !== false && !refused && !signal.aborted;
    if (mayShowChanges && error instanceof WheelhouseError && OWN_FAILURES.includes(error.code)) {
      throw await withChanges(error, context, before).catch(() => error);
    }
    const steps = signal.aborted || tab.page.isClosed() ? [] : await context.steps.finished();
    if (steps.length > 0 && error instanceof WheelhouseError) {
      throw error.withDetails({ unfinished: { tabId: tab.id, effects: [], notices: [], steps } });
    }
    const cause = signal.aborted ? signal.reason : error;
    const dialogOpened = cause instanceof WheelhouseError && cause.code === 'dialog_open';
    // A dialog, or a tab that closes itself, is a result of the input and no failure of it.
    if (context.since === undefined || call.signal.aborted || !(dialogOpened || tab.page.isClosed())) throw error;
    const outcome = await actionResultOf(context, before, false);
    // Tabs also close when the browser dies.
    if (!session.context.browser()?.isConnected()) throw error;
    return outcome;
  } finally {
    context.end();
  }
}

export function onAction<Params extends z.ZodType<{ snapshot?: boolean }>>(
  session: SessionDeps,
  command: Command<Params, typeof actionResultSchema>,
  options: Partial<TabCommandOptions<z.output<Params>>>,
  work: (context: ActionContext, params: z.output<Params>) => Promise<void>,
): Handler {
  const sendsInput = (options.use ?? 'act') === 'act' && !options.answersDialog;
  return session.onTab(command, { use: 'act', ...options }, (params, on) =>
    perform(session, on, params.snapshot, async (context) => {
      if (sendsInput && (await handleModalPrompt(context, Reflect.get(params, 'key'))) === 'dismissed') return;
      await work(context, params);
    }),
  );
}
