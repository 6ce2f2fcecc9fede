import type { ActionResult } from '../../protocol/commands/actions.ts';
import type { StepResult } from '../../protocol/step.ts';
import type { ActionContext } from './action-context.ts';
import { messagesIn, resultFrom } from './page-messages.ts';
import { unlessNavigating } from './settle.ts';
import { maySubmit } from './step-recorder.ts';

const OPENS_PAGE = /^(navigate|back|forward|reload)$/;

export const unlessEmpty = <T>(list: T[]) => (list.length > 0 ? list : undefined);

/** What the page says after the action's last step. Call it once the action has settled. */
export async function pageAnswer({ steps, view, tab, call, signal, session }: ActionContext): Promise<StepResult> {
  const step = steps.current();
  if (!step || signal.aborted || tab.dialog) return {};
  const asking = Promise.all([steps.before(), messagesIn(view, step.document)]);
  const [before = [], after = []] = (await unlessNavigating(tab, asking, call.deadline, signal)) ?? [];
  // An error on a page that was merely opened is that page's content.
  if (OPENS_PAGE.test(step.action)) return { asksForPassword: after.some((one) => one.showsPassword) || undefined };
  const result = resultFrom(after, session.host.masker, maySubmit(step) ? { before } : undefined);
  // A sign-in form that is drawn late would otherwise count as the answer to typing the user's name.
  return maySubmit(step) ? result : { ...result, asksForPassword: undefined };
}

/** What followed the action, as far as a run can be checked against it. */
export function stepResultOf(
  { tab, since }: ActionContext,
  { url, title, status, dialog, effects }: Omit<ActionResult, 'steps'>,
  navigated: boolean,
): StepResult {
  const refusedWrites = effects.flatMap((effect) =>
    effect.kind === 'request_failed' && effect.method !== 'GET'
      ? `${effect.method} ${effect.address} ${effect.reason}`
      : [],
  );
  const downloads = tab.downloads.filter(({ at }) => since !== undefined && at >= since);
  return {
    url,
    title,
    navigated: navigated || undefined,
    status,
    dialog: dialog && { type: dialog.type, message: dialog.message },
    downloads: unlessEmpty(downloads.map(({ name }) => name)),
    newTabs: unlessEmpty(effects.flatMap((each) => (each.kind === 'new_tab' ? { tab: each.tab, url: each.url } : []))),
    tabClosed: tab.page.isClosed() || undefined,
    fileChooser: effects.some(({ kind }) => kind === 'file_chooser_open') || undefined,
    failedRequests: unlessEmpty([...new Set(refusedWrites)]),
  };
}
