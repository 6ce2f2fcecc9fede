import { WheelhouseError } from '../../base/errors.ts';
import { unfinishedActionSchema } from '../../protocol/commands/actions.ts';
import type { Step } from '../../protocol/step.ts';
import { noticeLines } from '../action-sentences.ts';

/**
 * Adds the steps that a worker's command reports to `steps`. An action that fails midway reports those that it
 * finished, and its side effects, which become notices of the error.
 */
export async function collectSteps<Result>(sending: Promise<Result>, steps: Step[]): Promise<Result> {
  try {
    const result = await sending;
    // The command's own schema has parsed them.
    steps.push(...((result as { steps?: Step[] } | null)?.steps ?? []));
    return result;
  } catch (error) {
    if (!(error instanceof WheelhouseError) || !error.details.unfinished) throw error;
    const { unfinished, ...details } = error.details;
    const { data } = unfinishedActionSchema.safeParse(unfinished);
    steps.push(...(data?.steps ?? []));
    const later = Array.isArray(details.notices) ? details.notices : [];
    const notices = [...(data ? noticeLines(data) : []), ...later];
    throw new WheelhouseError(error.code, error.message, {
      next: error.next,
      details: { ...details, ...(notices.length > 0 && { notices }) },
    });
  }
}
