import { WheelhouseError } from '../../base/errors.ts';
import { shorten } from '../../base/text.ts';
import { quote } from '../../base/untrusted.ts';
import type { ActionResult } from '../../protocol/commands/actions.ts';
import { promptFacts } from '../prompts/announcing.ts';
import { areRelated, describeDialog, dialogFacts } from '../session/dialogs.ts';
import { pageFactsOf } from '../session/page-facts.ts';
import { type Tab, titleOf, urlOf } from '../session/tab.ts';
import { authorizeOn, LOOKING } from '../session/tab-command.ts';
import type { ActionContext } from './action-context.ts';
import { arrivalOf } from './arrival.ts';
import { failureLines } from './failure-lines.ts';
import { lookChangesOf } from './look-changes.ts';
import { unlessLeaving } from './settle.ts';

const POPUP_TITLE_WAIT_MS = 1000;
/** The popups and file choosers that a reply has told of. */
const announced = new WeakSet<object>();

async function announcePopup(popup: Tab): Promise<string> {
  announced.add(popup);
  if (!popup.dialog) {
    await popup.page.waitForLoadState('domcontentloaded', { timeout: POPUP_TITLE_WAIT_MS }).catch(() => {});
  }
  if (popup.page.isClosed()) return '';
  const title = quote(shorten(await titleOf(popup), 100));
  return `New tab ${popup.id}: ${shorten(urlOf(popup), 300)} ${title}. Work in it with tab_id, or select it.`;
}

export function dialogLine(holder: Tab, tab: Tab): string {
  if (!holder.dialog) return '';
  const where = holder === tab ? 'The page' : `Tab ${holder.id}`;
  return `${where} shows ${describeDialog(holder.dialog)}. Answer it with browser_handle_dialog.`;
}

/** A link or a redirect can lead to a site that policy lets nobody read. */
async function refusalOfNewSite({ tab, call }: ActionContext, earlierUrl: string): Promise<string | undefined> {
  if (URL.parse(earlierUrl)?.origin === URL.parse(urlOf(tab))?.origin) return undefined;
  try {
    await authorizeOn(tab, call, LOOKING);
    return undefined;
  } catch (error) {
    if (error instanceof WheelhouseError && error.code === 'permission_denied') return `Not shown: ${error.message}`;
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
  const refusal = looks ? await refusalOfNewSite(context, before.url) : undefined;
  const changes = looks && !refusal ? await look(context) : undefined;
  const lookChanges = changes?.kind === 'none' ? await lookChangesOf(context) : '';
  const closed = tab.page.isClosed();
  const shown = closed ? session.seats.looksAt(call.seat) : tab;
  const popups = session.tabs.list().filter((other) => other.openerId === tab.id && !announced.has(other));
  const popupLines = await Promise.all(popups.map(announcePopup));
  const holder = [tab, ...session.tabs.list().filter((other) => areRelated(other, tab))].find(({ dialog }) => dialog);
  const facts = await pageFactsOf(shown, session.notices);
  const chooserOpened = tab.fileChooser !== undefined && !announced.has(tab.fileChooser);
  if (tab.fileChooser) announced.add(tab.fileChooser);
  const mayBeRead = looks ? !refusal : URL.parse(before.url)?.origin === URL.parse(urlOf(tab))?.origin;
  const { open: prompt } = tab.prompts;
  return {
    ...facts,
    done: closed ? `${context.done} Tab ${tab.id} then closed.` : context.done,
    moved: closed || changes?.kind === 'page' || tab.loading.committedAt >= before.at || urlOf(tab) !== before.url,
    changes: changes?.text,
    pending: context.pending,
    status: arrivalOf(context)?.status,
    dialog: holder?.dialog ? dialogFacts(holder, holder.dialog) : prompt && promptFacts(tab, prompt),
    notices: [
      lookChanges,
      ...(mayBeRead ? failureLines(context) : []),
      ...facts.notices,
      refusal ?? '',
      ...popupLines,
      chooserOpened ? 'A file chooser is open. Answer it with browser_file_upload.' : '',
      holder ? dialogLine(holder, tab) : '',
    ].filter(Boolean),
  };
}
