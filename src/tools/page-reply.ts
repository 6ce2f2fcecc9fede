import { quote } from '../base/untrusted.ts';
import type { ActionResult } from '../protocol/commands/actions.ts';
import type { PageFacts } from '../protocol/commands/page-facts.ts';
import { describeAction, noticeLines } from './action-sentences.ts';

type Reported = Omit<ActionResult, 'steps'>;

/** The title is the page's own text, so it is quoted. */
function pageLine({ url, title, tabId }: Omit<PageFacts, 'notices'>): string {
  return ['Page:', url, title && quote(title), `[tab ${tabId}]`].filter(Boolean).join(' ');
}

/** A reply about a page: where it is, any notices, then `body`. */
export function pageReply(facts: PageFacts, body: string): string {
  return [pageLine(facts), ...facts.notices, body].filter(Boolean).join('\n');
}

export function pageData({ tabId, url, title, notices }: PageFacts) {
  return { tab_id: tabId, url, title, ...(notices.length > 0 && { notices }) };
}

export function actionData(result: Reported, message = describeAction(result.facts)) {
  const { status, dialog, pending, changes } = result;
  return {
    ...(message && { message }),
    ...pageData({ ...result, notices: noticeLines(result) }),
    ...(status !== undefined && { status }),
    ...(dialog && { dialog }),
    ...(pending.length > 0 && { pending }),
    ...(changes && { changes }),
  };
}

/** An action's result as text, with `middle` between the notices and the page's changes. */
export function actionText(result: Reported, middle = '', message = describeAction(result.facts)): string {
  const { moved, status = 0, pending, changes } = result;
  const lines = [
    message,
    moved && pageLine(result),
    status >= 400 && `The site answered with HTTP status ${status}.`,
    ...noticeLines(result),
    pending.length > 0 && `Still pending: ${pending.join('; ')}. Use browser_wait_for if the result is missing.`,
    middle,
    changes,
  ].filter(Boolean);
  if (changes === '' && !middle && lines.length <= 1 && !moved) lines.push('Nothing else changed on the page.');
  return lines.join('\n') || pageLine(result);
}

export const actionReply = (result: Reported, middle = '', message?: string) => ({
  text: actionText(result, middle, message),
  data: { ...actionData(result, message), facts: result.facts, effects: result.effects },
});
