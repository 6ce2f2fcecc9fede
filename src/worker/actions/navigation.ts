import { WheelhouseError } from '../../base/errors.ts';
import { shorten } from '../../base/text.ts';
import { within } from '../../base/waiting.ts';
import { toAddress, withoutSecrets } from '../../protocol/address.ts';
import * as commands from '../../protocol/commands/actions.ts';
import type { Intent } from '../../protocol/intent.ts';
import type { Feature } from '../session/feature.ts';
import { isFailure } from '../session/loading.ts';
import { pageAnswers } from '../session/page-answers.ts';
import { describeSource, withoutFragment } from '../session/page-source.ts';
import { recoverTab, SILENCE_MS } from '../session/recovery.ts';
import { type UnloadedPage, urlOf } from '../session/tab.ts';
import type { ActionContext } from './action-context.ts';
import { arrivalOf, failIfUnreachable, unreachable } from './arrival.ts';
import { onAction } from './perform.ts';
import { installActivityTracker, NAVIGATION_MS, REPLY_MS } from './settle.ts';

/** How long Chromium may take to begin a navigation that it has accepted. */
const START_MS = 2000;

export function navigationIntent(address: string, verb = 'Open'): Intent {
  const url = withoutSecrets(address);
  return { action: 'browser_navigate', sentence: `${verb} ${url}`, url };
}

async function giveUp(context: ActionContext, address: string): Promise<never> {
  // Chromium refuses this while it is swapping one page for the next.
  const stopped = await context.ask(
    context.tab.cdp.send('Page.stopLoading').then(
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

async function arrive(context: ActionContext): Promise<void> {
  await context.settle();
  const { destination } = context.tab.loading;
  if (destination) await giveUp(context, destination);
  failIfUnreachable(context, false);
}

/** A page in an endless loop cannot be left until its script is stopped. */
async function ensureLeavable({ tab, session, ask }: ActionContext): Promise<void> {
  if (tab.loading.destination || (await ask(pageAnswers(tab, SILENCE_MS / 2)))) return;
  const trouble = await recoverTab(session.tabs, tab);
  if (trouble?.code === 'unavailable') throw trouble;
}

/** Loads the page that the tab had before a sleep or a crash, with what was entered into it. */
async function restorePage(context: ActionContext, page: UnloadedPage): Promise<void> {
  const { tab, session } = context;
  if (page.source?.post) {
    throw new WheelhouseError(
      'failed_precondition',
      `That page ${describeSource(page.source)}, whose data was not kept, so it cannot be reloaded.`,
      {
        next: 'Check on the site what the form did. To send it again, open the form and fill it in.',
      },
    );
  }
  if (page.source) await session.repeats.authorize(tab, page.source);
  await context.input(() => session.restorer.loadOnRequest(tab, page));
}

export async function goTo(context: ActionContext, address: string): Promise<void> {
  const { tab, call, session } = context;
  const { unloaded } = tab;
  const source = session.provenance.current(tab);
  // An address can hold a password, as in https://name:password@example.com.
  context.steps.begin({ action: 'navigate', value: address, password: Boolean(URL.parse(address)?.password) });
  context.view.startOver(call.seat);
  if (unloaded?.broken && address === unloaded.url && !source?.post) return restorePage(context, unloaded);
  // Opening the address that the tab is at amounts to a reload, except that it sends no form.
  if (source?.url === withoutFragment(address) && !source.post) await session.repeats.authorize(tab, source);
  if (tab.restoring) tab.restoring.cancel();
  else await ensureLeavable(context);
  const wasBlank = tab.page.url() === 'about:blank';
  const patience = Math.min(NAVIGATION_MS, call.deadline - REPLY_MS - Date.now());
  const late = new Error('No answer');
  const answer = await context
    .input(() => within(tab.cdp.send('Page.navigate', { url: address, transitionType: 'typed' }), patience, () => late))
    .catch((error) => (error === late ? giveUp(context, address) : Promise.reject(error)));
  // A blank tab leaves the keyboard in the address bar, where a person who takes the wheel would type.
  if (wasBlank) session.tabs.show(tab);
  if (address === 'about:blank') tab.unloaded = undefined;
  await arrive(context);
  if (isFailure(answer.errorText)) throw unreachable(arrivalOf(context)?.url ?? address, answer.errorText);
  if (answer.isDownload || answer.errorText === 'net::ERR_ABORTED') {
    context.facts = [{ kind: 'no_page', isDownload: answer.isDownload === true }];
  }
}

/** For commands whose CDP response does not say when the navigation began or ended. */
async function travel(context: ActionContext, start: () => Promise<unknown>): Promise<void> {
  const { tab, signal } = context;
  await ensureLeavable(context);
  const { begun } = tab.loading;
  await context.input(async () => void start().catch(() => {}));
  const end = Date.now() + START_MS;
  while (tab.loading.begun === begun && Date.now() < end) await tab.changed.next(end - Date.now(), signal);
  await arrive(context);
}

async function traverse(context: ActionContext, direction: 'back' | 'forward'): Promise<void> {
  const { cdp } = context.tab;
  context.steps.begin({ action: direction });
  const { entries, currentIndex } = await context.ask(cdp.send('Page.getNavigationHistory'));
  const entry = entries[currentIndex + (direction === 'back' ? -1 : 1)];
  if (!entry || context.tab.unloaded) {
    throw new WheelhouseError('failed_precondition', `This tab has no page to go ${direction} to.`, {
      next: 'Navigate to an address.',
    });
  }
  // A person may have left an address in the history that an agent may not open.
  if (!entry.url.startsWith('blob:')) toAddress(entry.url);
  await context.authorize(navigationIntent(entry.url, `Go ${direction} to`));
  const { provenance, repeats } = context.session;
  const source = provenance.ofEntry(context.tab, entry.id);
  // A step within the present document requests nothing.
  if (source && !provenance.isPresent(context.tab, source)) await repeats.authorize(context.tab, source);
  await travel(context, () => cdp.send('Page.navigateToHistoryEntry', { entryId: entry.id }));
}

async function reload(context: ActionContext, ignoreCache: boolean | undefined): Promise<void> {
  const { tab, session } = context;
  context.steps.begin({ action: 'reload' });
  await context.authorize(navigationIntent(shorten(urlOf(tab), 4000), 'Reload'));
  if (tab.unloaded) return restorePage(context, tab.unloaded);
  const source = session.provenance.current(tab);
  if (source) await session.repeats.authorize(tab, source);
  await travel(context, () => tab.cdp.send('Page.reload', { ignoreCache }));
}

/** For a command that leaves the page: one that is unloaded need not be requested first. */
const LEAVES_PAGE = { needsPage: () => false };

export const navigation: Feature = (session) => {
  // The tracker wraps a page's timers, and no wrapper can be hidden from a page that looks.
  if (!session.host.spec.stealth) session.tabs.onOpened(installActivityTracker);
  return [
    onAction(
      session,
      commands.navigate,
      { use: 'open', intent: ({ url }) => navigationIntent(toAddress(url)) },
      (context, { url }) => goTo(context, toAddress(url)),
    ),
    onAction(session, commands.traverseHistory, LEAVES_PAGE, (context, { direction }) => traverse(context, direction)),
    onAction(session, commands.reload, LEAVES_PAGE, (context, { ignoreCache }) => reload(context, ignoreCache)),
  ];
};
