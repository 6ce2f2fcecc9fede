import { WheelhouseError } from '../../base/errors.ts';
import type { Tab } from '../session/tab.ts';
import type { PageView } from '../view/page-view.ts';
import type { Acting } from './acting.ts';
import { REPLY_MS, unlessLeaving } from './settle.ts';

const COVERED = 'The browser shows a prompt of its own over the page, such as for a sign-in or a passkey';
const WAY_OUT = 'Open the page again, which closes the prompt, or hand over with ask_human.';

const listeners = new WeakMap<Tab, () => Promise<void>>();

export const onBrowserPrompt = (tab: Tab, listener: () => Promise<void>): void => void listeners.set(tab, listener);

/**
 * Chromium drops all input to a page that one of its own prompts covers, and the protocol tells of neither. So the
 * mouse is moved to where it is, to learn whether the document under it hears that.
 */
async function isBehindPrompt({ tab, signal, call }: Acting, inDocument: PageView['call']): Promise<boolean> {
  async function probe() {
    await inDocument('listenForMouse');
    await tab.page.mouse.move(tab.mouse.x, tab.mouse.y);
    return !(await inDocument('heardMouse'));
  }
  if (!(await unlessLeaving(tab, probe(), call.deadline - REPLY_MS, signal))) {
    return false;
  }
  await listeners.get(tab)?.();
  return true;
}

export async function failIfBehindPrompt(acting: Acting, inDocument: PageView['call']): Promise<void> {
  if (!(await isBehindPrompt(acting, inDocument))) return;
  throw new WheelhouseError('failed_precondition', `${COVERED}, so nothing was clicked.`, { next: WAY_OUT });
}

/** What is still pending after an action may be waiting on a prompt. */
export async function noticePrompt(acting: Acting): Promise<void> {
  const { tab, view, session } = acting;
  if (acting.pending.length === 0 || tab.loading.destination) return;
  if (!(await unlessLeaving(tab, view.call('ownsPoint', tab.mouse), acting.call.deadline - REPLY_MS, acting.signal)))
    return;
  if (await isBehindPrompt(acting, view.call)) session.notices.add(`${COVERED}. ${WAY_OUT}`, tab);
}
