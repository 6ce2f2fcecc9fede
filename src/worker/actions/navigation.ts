import { WheelhouseError } from '../../base/errors.ts';
import { shorten } from '../../base/text.ts';
import { within } from '../../base/waiting.ts';
import { toAddress, withoutSecrets } from '../../protocol/address.ts';
import * as commands from '../../protocol/commands/actions.ts';
import type { Intent } from '../../protocol/intent.ts';
import type { Feature } from '../session/feature.ts';
import { pageAnswers, revive, SILENCE_MS } from '../session/recovery.ts';
import { urlOf } from '../session/tab.ts';
import { type Acting, onAction } from './acting.ts';
import { arrivalOf, failIfUnreachable, isFailure, unreachable } from './arrival.ts';
import { installActivityTracker, NAVIGATION_MS, REPLY_MS } from './settle.ts';

/** How long Chromium may take to begin a navigation that it has accepted. */
const START_MS = 2000;

export function navigationIntent(address: string, verb = 'Open'): Intent {
  const url = withoutSecrets(address);
  return { action: 'browser_navigate', sentence: `${verb} ${url}`, url };
}

async function giveUp(acting: Acting, address: string): Promise<never> {
  // Chromium refuses this while it is swapping one page for the next.
  const stopped = await acting.ask(
    acting.tab.cdp.send('Page.stopLoading').then(
      () => true,
      () => false,
    ),
  );
  throw new WheelhouseError('timeout', `${withoutSecrets(address)} did not answer in time.`, {
    next: stopped
      ? 'The tab still shows the page that it had. Try again later.'
      : 'Take a snapshot: it may be there by now.',
  });
}

async function arrive(acting: Acting): Promise<void> {
  await acting.settle();
  const { destination } = acting.tab.loading;
  if (destination) await giveUp(acting, destination);
  failIfUnreachable(acting, '');
}

/** A page in an endless loop cannot be left until its script is stopped. */
async function ensureLeavable({ tab, session, ask }: Acting): Promise<void> {
  if (tab.loading.destination || (await ask(pageAnswers(tab, SILENCE_MS / 2)))) return;
  const trouble = await revive(session.tabs, tab);
  if (trouble?.code === 'unavailable') throw trouble;
}

export async function goTo(acting: Acting, address: string): Promise<void> {
  const { tab, call } = acting;
  acting.view.startOver(call.seat);
  if (tab.restoring) tab.restoring.cancel();
  else await ensureLeavable(acting);
  const wasBlank = tab.page.url() === 'about:blank';
  const patience = Math.min(NAVIGATION_MS, call.deadline - REPLY_MS - Date.now());
  const late = new Error('No answer');
  const answer = await acting
    .input(() => within(tab.cdp.send('Page.navigate', { url: address, transitionType: 'typed' }), patience, () => late))
    .catch((error) => (error === late ? giveUp(acting, address) : Promise.reject(error)));
  // A blank tab leaves the keyboard in the address bar, where a person who takes the wheel would type.
  if (wasBlank) acting.session.tabs.show(tab);
  await arrive(acting);
  if (isFailure(answer.errorText)) throw unreachable(arrivalOf(acting)?.url ?? address, answer.errorText);
  if (answer.isDownload) acting.done = 'The address is a download; the tab keeps its page.';
  else if (answer.errorText === 'net::ERR_ABORTED') acting.done = 'The address gave no page; the tab keeps its own.';
}

/** For commands whose own answer does not say when the navigation began or ended. */
async function travel(acting: Acting, start: () => Promise<unknown>): Promise<void> {
  const { tab, signal } = acting;
  await ensureLeavable(acting);
  const { begun } = tab.loading;
  await acting.input(async () => void start().catch(() => {}));
  const end = Date.now() + START_MS;
  while (tab.loading.begun === begun && Date.now() < end) await tab.bell.next(end - Date.now(), signal);
  await arrive(acting);
}

async function traverse(acting: Acting, direction: 'back' | 'forward'): Promise<void> {
  const { cdp } = acting.tab;
  const { entries, currentIndex } = await acting.ask(cdp.send('Page.getNavigationHistory'));
  const entry = entries[currentIndex + (direction === 'back' ? -1 : 1)];
  if (!entry) {
    throw new WheelhouseError('failed_precondition', `This tab has no page to go ${direction} to.`, {
      next: 'Navigate to an address.',
    });
  }
  // A person may have left an address in the history that an agent may not open.
  if (!entry.url.startsWith('blob:')) toAddress(entry.url);
  await acting.clear(navigationIntent(entry.url, `Go ${direction} to`));
  await travel(acting, () => cdp.send('Page.navigateToHistoryEntry', { entryId: entry.id }));
}

export const navigation: Feature = (session) => {
  session.tabs.onOpened(installActivityTracker);
  return [
    onAction(
      session,
      commands.navigate,
      { use: 'open', intent: ({ url }) => navigationIntent(toAddress(url)) },
      (acting, { url }) => goTo(acting, toAddress(url)),
    ),
    onAction(session, commands.traverseHistory, {}, (acting, { direction }) => traverse(acting, direction)),
    onAction(session, commands.reload, {}, async (acting, { ignoreCache }) => {
      await acting.clear(navigationIntent(shorten(urlOf(acting.tab), 4000), 'Reload'));
      await travel(acting, () => acting.tab.cdp.send('Page.reload', { ignoreCache }));
    }),
  ];
};
