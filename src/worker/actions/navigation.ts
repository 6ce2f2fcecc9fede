import { WheelhouseError } from '../../base/errors.ts';
import { shorten } from '../../base/text.ts';
import { toAddress, withoutSecrets } from '../../protocol/address.ts';
import * as commands from '../../protocol/commands/actions.ts';
import type { Intent } from '../../protocol/intent.ts';
import type { Feature } from '../session/feature.ts';
import { urlOf } from '../session/tab.ts';
import { type Acting, onAction } from './acting.ts';
import { arrivalOf, failIfUnreachable, isFailure, unreachable } from './arrival.ts';
import { installActivityTracker } from './settle.ts';

/** How long Chromium may take to begin a navigation that it has accepted. */
const START_MS = 2000;

export function navigationIntent(address: string, verb = 'Open'): Intent {
  const url = withoutSecrets(address);
  return { action: 'browser_navigate', sentence: `${verb} ${url}`, url };
}

/** Starts a navigation and sees it through. `start` may never settle, as when the server does not answer. */
async function travel(acting: Acting, start: () => Promise<unknown>): Promise<void> {
  const { tab, signal } = acting;
  let begun = false;
  let failure: unknown;
  const onBegun = () => {
    begun = true;
    tab.bell.ring();
  };
  const events = ['Page.frameStartedNavigating', 'Page.navigatedWithinDocument', 'Page.frameNavigated'] as const;
  for (const event of events) tab.cdp.on(event, onBegun);
  try {
    await acting.input(async () => {
      start().then(
        () => setTimeout(onBegun, START_MS).unref(),
        (error) => {
          failure = error;
          onBegun();
        },
      );
    });
    while (!begun) await tab.bell.next(START_MS, signal);
  } finally {
    for (const event of events) tab.cdp.off(event, onBegun);
  }
  if (failure) throw failure;
  await acting.settle();
  const { destination } = tab.loading;
  if (destination) {
    await acting.ask(tab.cdp.send('Page.stopLoading'));
    throw new WheelhouseError('timeout', `${withoutSecrets(destination)} did not answer in time.`, {
      next: 'The tab still shows the page that it had. Try again later.',
    });
  }
  failIfUnreachable(acting, '');
}

export async function goTo(acting: Acting, address: string): Promise<void> {
  const { tab } = acting;
  tab.restoring = undefined;
  let answer: { errorText?: string; isDownload?: boolean } | undefined;
  await travel(acting, async () => {
    answer = await tab.cdp.send('Page.navigate', { url: address, transitionType: 'typed' });
  });
  if (isFailure(answer?.errorText)) throw unreachable(arrivalOf(acting)?.url ?? address, answer.errorText);
  if (answer?.isDownload) acting.done = 'The address is a download; the tab keeps its page.';
  else if (answer?.errorText === 'net::ERR_ABORTED') acting.done = 'The address gave no page; the tab keeps its own.';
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
