import { fence } from '../base/untrusted.ts';
import type { Browser } from '../browsers/browser.ts';
import { type ControlEvent, humanInControl, isHolder, type Lease } from '../screens/lease.ts';
import type { ToolCall } from './call.ts';
import type { Services } from './services.ts';
import type { ToolResult } from './tool.ts';

type Ended = Extract<ControlEvent, { type: 'ended' }>;

const ENDINGS: Record<Ended['why'], string> = {
  handed_back: 'had the wheel and has handed it back',
  lapsed: 'had the wheel and left without handing it back, so the work may be unfinished',
  taken_over: 'had the wheel until another person took it',
  access_ended: 'had the wheel until their access ended, so the work may be unfinished',
  browser_stopped: 'had the wheel until the browser stopped, so the work may be unfinished',
};

const MAX_UNREAD_CHARACTERS = 8000;

function accountOf({ lease, why, note, account }: Ended): string {
  const lines = [`${lease.holder.account.name} ${ENDINGS[why]}.`, note && `Their note: ${JSON.stringify(note)}`];
  return [...lines, account && fence(account)].filter(Boolean).join('\n');
}

const isBarred = ({ caller, effect }: ToolCall, lease: Lease) =>
  !isHolder(lease, caller) && (effect !== 'read' || lease.private);

/** What a person at the wheel means for calls: it stops them, and afterwards tells the agent what was done. */
export function createTakeovers({ screens: { control }, browsers, requests, settings }: Services) {
  const admitted = new Set<ToolCall>();

  control.onChange(async (event) => {
    const { lease } = event;
    const handoffs = await requests.records.pendingHandoffs(lease.screenId);
    if (event.type === 'taken') {
      for (const call of admitted) {
        if (call.browser?.id === lease.screenId && isBarred(call, lease)) call.controller.abort(humanInControl(lease));
      }
      // A handoff must not expire under the hands of the person who answers it.
      const expires_at = Date.now() + settings.limits.request_lifetime;
      for (const { id } of handoffs) await requests.records.change(id, 'pending', { expires_at });
      return;
    }
    const browser = await browsers.get(lease.screenId);
    if (!browser) return;
    const earlier =
      browser.pendingTakeoverSummary && browser.pendingTakeoverSummary.length < MAX_UNREAD_CHARACTERS
        ? [browser.pendingTakeoverSummary]
        : [];
    const result = [...earlier, accountOf(event)].join('\n');
    await browsers.setPendingTakeoverSummary(browser.id, result);
    if (event.why === 'taken_over') return;
    for (const handoff of handoffs)
      await requests.close(handoff, 'approved', { by: lease.holder, note: event.note, result });
  });

  return {
    /** Throws while a person's control bars the call, and ends the call if that comes about later. */
    async admit(call: ToolCall, browser: Browser): Promise<void> {
      if (call.tool.allowedDuringTakeover) return;
      admitted.add(call);
      const lease = await control.current(browser.id);
      if (lease && isBarred(call, lease)) throw humanInControl(lease);
    },

    release: (call: ToolCall) => void admitted.delete(call),

    /** An agent that was not waiting for the hand-back learns of it with its next reply. */
    async withTakeoverSummary({ browser, caller, tool }: ToolCall, result: ToolResult): Promise<ToolResult> {
      const account = browser?.pendingTakeoverSummary;
      if (!account || caller.kind !== 'agent' || tool.allowedDuringTakeover) return result;
      await browsers.setPendingTakeoverSummary(browser.id, null);
      return 'text' in result
        ? { ...result, text: `${account}\n${result.text}` }
        : { ...result, json: { ...result.json, person_activity: account } };
    },
  };
}
