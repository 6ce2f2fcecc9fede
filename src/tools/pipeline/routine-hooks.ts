// Where the pipeline meets routines: it keeps each call's steps, and tells a run's calls from its caller's own.
import { WheelhouseError } from '../../base/errors.ts';
import type { RunStep } from '../../routines/tool-calls.ts';
import type { Services } from '../services.ts';
import type { ToolCall } from './call.ts';

export function markAsRunStep(call: ToolCall, runStep: RunStep): void {
  call.runStep = runStep;
  Object.assign(call.facts, { run_id: runStep.runId, row: runStep.row, step: runStep.step });
}

/** A run works in its caller's current tab, so the caller must not act there meanwhile. */
export function refuseDuringRun(call: ToolCall, browserId: string, { routines }: Pick<Services, 'routines'>): void {
  const { tool, caller, args, effect, runStep } = call;
  const drivesTab = tool.policy.checks === 'input' || 'snapshot' in tool.input.shape;
  if (runStep || effect === 'read' || !drivesTab || args.tab_id !== undefined) return;
  if (!routines.isUsingTab(browserId, caller.seat)) return;
  throw new WheelhouseError('failed_precondition', 'A routine is running in your tab, so nothing was done.', {
    next: 'Wait for it or cancel it with browser_routine, or work in another browser.',
  });
}

/** The text that each of a call's steps was given. A form has one step for each field. */
function typedBy({ fields, text, value, url, promptText }: ToolCall['args'], index: number): string | undefined {
  const typed: unknown = Array.isArray(fields)
    ? fields[index % fields.length]?.value
    : (text ?? value ?? url ?? promptText);
  return typeof typed === 'string' ? typed : undefined;
}

/** Keeps what a call did, for saving as a routine later. The steps of a run are in a routine already. Never rejects. */
export async function keepSteps(
  call: ToolCall,
  entryId: number | undefined,
  { routines, logger }: Services,
): Promise<void> {
  const { caller, browser, steps, args, runStep } = call;
  if (!browser || runStep || steps.length === 0) return;
  const done = steps.map((step, index) => ({ step, typed: typedBy(args, index) }));
  await routines.recent
    .add({ caller, browserId: browser.id, entryId }, done)
    .catch((error) => logger.warn({ err: error, browser_id: browser.id }, "A call's steps were not kept"));
}
