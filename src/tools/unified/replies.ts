import type { ActionResult } from '../../protocol/commands/actions.ts';
import type { PageFacts } from '../../protocol/commands/page-facts.ts';
import type { ToolResult } from '../tool.ts';

export const success = (fields: Record<string, unknown>): ToolResult => ({ json: { success: true, ...fields } });

export function pageFields({ tabId, url, title, notices }: PageFacts) {
  return { tab_id: tabId, url, title, ...(notices.length > 0 && { notices }) };
}

export function outcomeReply(outcome: ActionResult): ToolResult {
  const { done, status, dialog, pending, changes } = outcome;
  return success({
    ...(done && { message: done }),
    ...pageFields(outcome),
    ...(status !== undefined && { status }),
    ...(dialog && { dialog }),
    ...(pending.length > 0 && { pending }),
    ...(changes && { changes }),
  });
}
