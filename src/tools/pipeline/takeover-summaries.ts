import { fence } from '../../base/untrusted.ts';
import type { ControlEvent } from '../../screens/lease.ts';
import { withNotice } from '../notices.ts';
import type { Services } from '../services.ts';
import type { ToolResult } from '../tool.ts';
import type { ToolCall } from './call.ts';

type Ended = Extract<ControlEvent, { type: 'ended' }>;

const ENDINGS: Record<Ended['why'], string> = {
  handed_back: 'had the wheel and has handed it back',
  lapsed: 'had the wheel and left without handing it back, so the work may be unfinished',
  taken_over: 'had the wheel until another person took it',
  access_ended: 'had the wheel until their access ended, so the work may be unfinished',
  browser_stopped: 'had the wheel until the browser stopped, so the work may be unfinished',
};

const MAX_UNREAD_CHARACTERS = 8000;

function summaryOf({ lease, why, note, summary }: Ended): string {
  const lines = [`${lease.holder.account.name} ${ENDINGS[why]}.`, note && `Their note: ${JSON.stringify(note)}`];
  return [...lines, summary && fence(summary)].filter(Boolean).join('\n');
}

/** When a person hands the wheel back, answers the handoffs that wait for it, and keeps what was done for the agent. */
export function keepTakeoverSummaries({ screens: { control }, browsers, requests }: Services): void {
  control.onChange(async (event) => {
    if (event.type === 'taken') return;
    const { lease } = event;
    const browser = await browsers.get(lease.screenId);
    if (!browser) return;
    const unread = browser.pendingTakeoverSummary;
    const result = [...(unread && unread.length < MAX_UNREAD_CHARACTERS ? [unread] : []), summaryOf(event)].join('\n');
    await browsers.setPendingTakeoverSummary(browser.id, result);
    if (event.why === 'taken_over') return;
    for (const handoff of await requests.records.pendingHandoffs(lease.screenId)) {
      await requests.close(handoff, 'approved', { by: lease.holder, note: event.note, result });
    }
  });
}

/** An agent that was not waiting for the hand-back learns of it with its next reply. */
export async function withTakeoverSummary(
  { browser, caller, tool }: ToolCall,
  result: ToolResult,
  { browsers }: Services,
): Promise<ToolResult> {
  const summary = browser?.pendingTakeoverSummary;
  if (!summary || caller.kind !== 'agent' || tool.access.allowedDuringTakeover) return result;
  // It is told once, and is for the owner's agent, not for one that only reads a shared browser.
  if (browser.ownerId !== caller.account.id) return result;
  await browsers.setPendingTakeoverSummary(browser.id, null);
  return withNotice(result, 'person_activity', summary, 'before');
}
