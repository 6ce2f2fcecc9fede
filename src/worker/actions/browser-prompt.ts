import { WheelhouseError } from '../../base/errors.ts';
import type { Tab } from '../session/tab.ts';
import type { PageView } from '../view/page-view.ts';
import type { ActionContext } from './action-context.ts';
import { REPLY_MS, unlessLeaving } from './settle.ts';

const COVERED = 'The browser shows a prompt of its own over the page, such as for a passkey';
const WAY_OUT = 'Open the page again, which closes the prompt, or hand over with ask_human.';

/** Tries to close a prompt. `isCovered` looks again. Resolves with whether the page is free. */
type Closer = (isCovered: () => Promise<boolean>) => Promise<boolean>;

const closers = new WeakMap<Tab, Closer>();

export const onBrowserPrompt = (tab: Tab, closer: Closer): void => void closers.set(tab, closer);

/**
 * Chromium drops all input to a page that one of its own prompts covers, and the protocol tells of neither. So the
 * mouse is moved to where it is, to learn whether the document under it hears that.
 */
async function meetPrompt({ tab, signal, call }: ActionContext, inDocument: PageView['call']) {
  async function probe() {
    await inDocument('listenForMouse');
    await tab.page.mouse.move(tab.mouse.x, tab.mouse.y);
    return !(await inDocument('heardMouse'));
  }
  const isCovered = async () => (await unlessLeaving(tab, probe(), call.deadline - REPLY_MS, signal)) === true;
  // A tab also misses a move just as another takes the screen from it.
  if (!(await isCovered()) || !(await isCovered())) return 'none';
  return (await closers.get(tab)?.(isCovered)) ? 'closed' : 'open';
}

/** Whether a prompt took the click and has been closed. Throws if it stays. */
export async function closedPrompt(context: ActionContext, inDocument: PageView['call']): Promise<boolean> {
  const prompt = await meetPrompt(context, inDocument);
  if (prompt !== 'open') return prompt === 'closed';
  throw new WheelhouseError('failed_precondition', `${COVERED}, so nothing was clicked.`, { next: WAY_OUT });
}

/** What is still pending after an action may be waiting on a prompt. */
export async function noticePrompt(context: ActionContext): Promise<void> {
  const { tab, view, session } = context;
  if (context.pending.length === 0 || tab.loading.destination) return;
  if (session.tabs.front() !== tab || tab.loading.expectsPopup(context.since ?? 0)) return;
  if (!(await unlessLeaving(tab, view.call('ownsPoint', tab.mouse), context.call.deadline - REPLY_MS, context.signal)))
    return;
  const prompt = await meetPrompt(context, view.call);
  if (prompt === 'open') session.notices.add(`${COVERED}. ${WAY_OUT}`, tab);
  // The page gets to show what it makes of the requests that ended with the prompt.
  if (prompt === 'closed') await context.input(async () => {}).then(() => context.settle());
}
