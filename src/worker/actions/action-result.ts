import { WheelhouseError } from '../../base/errors.ts';
import type { ActionResult } from '../../protocol/commands/actions.ts';
import { promptFacts } from '../prompts/tab-prompts.ts';
import { areRelated, dialogFacts } from '../session/dialogs.ts';
import { pageFactsOf } from '../session/page-facts.ts';
import { urlOf } from '../session/tab.ts';
import { authorizeOn, LOOKING } from '../session/tab-command.ts';
import type { ActionContext } from './action-context.ts';
import { arrivalOf } from './arrival.ts';
import { lookChangesOf } from './look-changes.ts';
import { unlessLeaving } from './settle.ts';
import { failuresOf, newFileChooser, newPopups } from './side-effects.ts';
import { pageAnswer, stepResultOf } from './step-result.ts';

/** A link or a redirect can lead to a site that policy lets nobody read. */
async function refusalOfNewSite({ tab, call }: ActionContext, earlierUrl: string): Promise<string | undefined> {
  if (URL.parse(earlierUrl)?.origin === URL.parse(urlOf(tab))?.origin) return undefined;
  try {
    await authorizeOn(tab, call, LOOKING);
    return undefined;
  } catch (error) {
    if (error instanceof WheelhouseError && error.code === 'permission_denied') return error.message;
    throw error;
  }
}

/** A page may navigate by itself just as it is looked at; the next reply then shows it. */
async function look({ session, tab, view, call, signal, scrolled }: ActionContext) {
  if (tab.loading.destination) return undefined;
  const looking = new AbortController();
  const changes = view.changes({ seat: call.seat, signal: looking.signal }, { scrolled });
  try {
    return (
      (await unlessLeaving(tab, changes, call.deadline, signal)) ??
      (tab.loading.destination ? undefined : await changes)
    );
  } catch (error) {
    // The action itself is done, so it must not be reported as failed.
    if (!(error instanceof WheelhouseError) || error.details.error !== 'PageUnreadable') throw error;
    session.notices.add(`${error.message} ${error.next}`, tab);
    return undefined;
  } finally {
    looking.abort();
  }
}

export async function actionResultOf(
  context: ActionContext,
  before: { url: string; at: number },
  looks: boolean,
): Promise<ActionResult> {
  const { tab, session, call } = context;
  const refusal = await refusalOfNewSite(context, before.url);
  const [changes, answer] = refusal ? [] : await Promise.all([looks ? look(context) : undefined, pageAnswer(context)]);
  const lookChanges = changes?.kind === 'none' ? await lookChangesOf(context) : [];
  const closed = tab.page.isClosed();
  const popups = await newPopups(context);
  const holder = [tab, ...session.tabs.list().filter((other) => areRelated(other, tab))].find(({ dialog }) => dialog);
  const page = await pageFactsOf(closed ? session.seats.looksAt(call.seat) : tab, session.notices);
  const dialog = holder?.dialog && dialogFacts(holder, holder.dialog);
  const navigated = tab.loading.committedAt >= before.at || urlOf(tab) !== before.url;
  const result: Omit<ActionResult, 'steps'> = {
    ...page,
    facts: closed ? [...context.facts, { kind: 'tab_closed', tab: tab.id }] : context.facts,
    moved: closed || changes?.kind === 'page' || navigated,
    changes: changes?.text,
    pending: context.pending,
    status: arrivalOf(context)?.status,
    dialog: dialog ?? (tab.prompts.open && promptFacts(tab, tab.prompts.open)),
    effects: [
      ...lookChanges,
      ...(refusal ? [] : failuresOf(context)),
      ...(refusal && looks ? [{ kind: 'page_not_shown' as const, reason: refusal }] : []),
      ...popups,
      ...newFileChooser(tab),
      ...(dialog ? [{ kind: 'dialog_open' as const, dialog }] : []),
    ],
  };
  return { ...result, steps: await context.steps.all({ ...stepResultOf(context, result, navigated), ...answer }) };
}
