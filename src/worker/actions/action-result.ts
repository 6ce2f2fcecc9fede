import { WheelhouseError } from '../../base/errors.ts';
import type { ActionResult } from '../../protocol/commands/actions.ts';
import { overflowOf } from '../emulation/overflow.ts';
import { refusalToShow } from '../guard/read-rules.ts';
import { announcePageTools } from '../page-tools/announce.ts';
import { promptFacts } from '../prompts/tab-prompts.ts';
import { areRelated, dialogFacts } from '../session/dialogs.ts';
import { pageFactsOf } from '../session/page-facts.ts';
import { urlOf } from '../session/tab.ts';
import { addressOf } from '../view/documents.ts';
import type { ActionContext } from './action-context.ts';
import { appearanceChangesOf } from './appearance-changes.ts';
import { arrivalOf } from './arrival.ts';
import { unlessNavigating } from './settle.ts';
import { failuresOf, newFileChooser, newPopups } from './side-effects.ts';
import { pageAnswer, stepResultOf } from './step-result.ts';

/** The page may navigate while it is being read; the next reply then shows the new page. */
async function look({ session, tab, view, call, signal, scrolled }: ActionContext) {
  if (tab.loading.destination) return undefined;
  const looking = new AbortController();
  const changes = view.changes({ seat: call.seat, signal: looking.signal }, { scrolled });
  try {
    return (
      (await unlessNavigating(tab, changes, call.deadline, signal)) ??
      (tab.loading.destination ? undefined : await changes)
    );
  } catch (error) {
    // The action itself is done, so it must not be reported as failed.
    if (!(error instanceof WheelhouseError)) throw error;
    if (error.details.error !== 'PageUnreadable' && error.code !== 'permission_denied') throw error;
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
  const pageRefusal = await refusalToShow(urlOf(tab));
  const acted = context.steps.current()?.document;
  const refusal = pageRefusal ?? (acted?.isTop === false ? await refusalToShow(addressOf(acted)) : undefined);
  const [changes, answer] = await Promise.all([looks && !pageRefusal ? look(context) : undefined, pageAnswer(context)]);
  const appearanceChanges = changes?.kind === 'none' && !refusal ? await appearanceChangesOf(context) : [];
  const overflow = refusal ? [] : await overflowOf(context);
  const closed = tab.page.isClosed();
  const popups = await newPopups(context);
  const holder = [tab, ...session.tabs.list().filter((other) => areRelated(other, tab))].find(({ dialog }) => dialog);
  if (changes) announcePageTools(session, { tab, seat: call.seat, wholePage: changes.kind === 'page' });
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
      ...appearanceChanges,
      ...overflow,
      ...(await failuresOf(context)),
      ...(refusal && looks ? [{ kind: 'page_not_shown' as const, reason: refusal.message }] : []),
      ...popups,
      ...newFileChooser(tab),
      ...(dialog ? [{ kind: 'dialog_open' as const, dialog }] : []),
    ],
  };
  return { ...result, steps: await context.steps.all({ ...stepResultOf(context, result, navigated), ...answer }) };
}
