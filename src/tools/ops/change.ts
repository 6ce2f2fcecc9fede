import { z } from 'zod';
import { WheelhouseError } from '../../base/errors.ts';
import type { CallFacts } from '../../protocol/call-details.ts';
import type { Intent } from '../../protocol/intent.ts';
import type { ToolContext } from '../tool.ts';

export const reasonSchema = z.string().max(500).optional().describe('Why, for the audit log and for an approver');

export const CHANGE_SERVICES = ['ops', 'rateLimits', 'journal', 'settings'] as const;

interface Change {
  tool: string;
  /** Of a target that the allowlists have passed. */
  intent: Intent;
  details: CallFacts;
  needsAgent: boolean;
  limit?: { key: string; max: number; what: string; setting: string };
}

/** All that stands between an allowed change and the machine. The change may run once this returns. */
export async function admitChange(
  context: ToolContext<(typeof CHANGE_SERVICES)[number]>,
  change: Change,
): Promise<void> {
  const { ops, rateLimits, journal } = context.services;
  const { tool, intent, details, limit } = change;
  context.note(details);
  // First, so that neither an approval nor a minute's one restart is spent on a change that cannot be made.
  if (change.needsAgent) await ops.agent.probe();
  await context.authorize(intent);
  if (limit) await rateLimits.take({ ...limit, perMs: 60_000 });
  try {
    await journal.record({ kind: 'attempt', action: tool, summary: intent.sentence, caller: context.caller, details });
  } catch (cause) {
    throw new WheelhouseError('unavailable', 'The change was not made, because the journal could not record it.', {
      next: "An admin should check the hub's store and its disk.",
      cause,
    });
  }
}
