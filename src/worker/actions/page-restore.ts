import { shorten } from '../../base/text.ts';
import { untilAborted } from '../../base/waiting.ts';
import { withoutSecrets } from '../../protocol/address.ts';
import type { Emulator } from '../emulation/emulator.ts';
import type { Emulation } from '../session/emulation.ts';
import { isFailure } from '../session/loading.ts';
import type { Notices } from '../session/notices.ts';
import { withoutFragment } from '../session/page-source.ts';
import type { PageStates, SavedPage } from '../session/page-states.ts';
import { showPlaceholder, whyWithheld } from '../session/placeholder.ts';
import { type Tab, type UnloadedPage, urlOf } from '../session/tab.ts';
import type { PageViews } from '../view/page-view.ts';
import { type Refill, refill } from './form-refill.ts';
import { NAVIGATION_MS, settle } from './settle.ts';

/** What the next reply has to say of a restored page. */
export interface Report {
  notice: string;
  /** Something that the caller put there is gone. */
  lostState: boolean;
  /** A script of the caller's had run there, and whatever it left in the page is gone. */
  lostScript: boolean;
  /** The seat that had last acted on the page, until it calls again. */
  owedTo?: string;
  /** When the document that it is about was loaded. */
  committedAt: number;
}

const actorOf = (tab: Tab) => tab.lastActor ?? tab.owner;

export type Restorer = ReturnType<typeof createRestorer>;

/**
 * Brings pages back after a sleep or a crash.
 *
 * 1. `unload` gives a blank tab its emulation, its sessionStorage and a placeholder. Nothing is requested.
 * 2. The first call that needs the page calls `load`, which requests it unless that could repeat something.
 * 3. Once the page has settled its fields are filled in and read back, and a notice says what was kept and lost.
 */
export function createRestorer(
  states: PageStates,
  views: PageViews,
  notices: Notices,
  emulator: Emulator,
  stealth: boolean,
) {
  const reports = new WeakMap<Tab, Report>();

  function report(tab: Tab, notice: string, lost: Partial<Report>): void {
    notices.withdraw(reports.get(tab)?.notice ?? '');
    reports.set(tab, {
      notice,
      lostState: false,
      lostScript: false,
      owedTo: actorOf(tab),
      committedAt: tab.loading.committedAt,
      ...lost,
    });
    notices.add(notice, tab);
  }

  /** Whether the seat that acts in the tab has yet to get the report. One that has taken over since has had it. */
  function isOwed(tab: Tab): boolean {
    const owedTo = reports.get(tab)?.owedTo;
    return owedTo !== undefined && owedTo === actorOf(tab);
  }

  /** For a page that is back. Its next save replaces the last, so that one has to carry the losses until they are told. */
  function reportReload(tab: Tab, notice: string, lost: string[], lostScript = false): void {
    report(tab, notice, { lostState: lost.length > 0, lostScript });
    states.noteLosses(tab, () => (notices.isWaiting(notice) || isOwed(tab) ? lost : []));
  }

  async function react(tab: Tab, signal: AbortSignal, input: () => Promise<unknown>): Promise<void> {
    const requests = tab.requests.watch();
    const since = Date.now();
    try {
      await untilAborted(input(), signal);
      const [deadline, stealthView] = [since + NAVIGATION_MS, stealth ? views.of(tab.page) : undefined];
      await settle({ tab, notices, requests, since, frames: new Set(), signal, deadline, stealthView });
    } finally {
      requests.stop();
    }
  }

  async function putBack(tab: Tab, url: string, saved: SavedPage | undefined, signal: AbortSignal): Promise<Refill> {
    const documents = saved?.documents ?? [];
    const refilling = { page: tab.page, view: views.of(tab.page), react: react.bind(undefined, tab, signal) };
    const { kept, lost } =
      documents.length > 0 ? await refill(refilling, documents) : { kept: [] as string[], lost: [] as string[] };
    const storage = states.storage.of(tab, url);
    if (storage?.partial) lost.push('a part of sessionStorage');
    else if (storage) kept.push('sessionStorage');
    if (documents.some(({ operated }) => operated)) lost.push('what earlier clicks and keys had changed in the page');
    if (saved?.outdated) lost.push('anything that the last action had entered');
    if (withoutFragment(urlOf(tab)) !== withoutFragment(url)) lost.push('its address, which now leads elsewhere');
    return { kept, lost: [...(saved?.untoldLosses ?? []).filter((each) => !lost.includes(each)), ...lost] };
  }

  /** Returns why the page did not load, if it did not. */
  async function request(tab: Tab, url: string, signal: AbortSignal): Promise<string | undefined> {
    let failure: string | undefined;
    await react(tab, signal, async () => {
      const { errorText } = await tab.cdp.send('Page.navigate', { url });
      failure = errorText && (isFailure(errorText) || errorText === 'net::ERR_ABORTED') ? errorText : undefined;
    });
    const { error } = tab.loading.arrival ?? {};
    return failure ?? (isFailure(error) ? error : undefined);
  }

  async function restore(tab: Tab, page: UnloadedPage, signal: AbortSignal): Promise<void> {
    const saved = states.of(tab);
    const failure = await request(tab, page.url, signal);
    if (failure) return giveUp(tab, page, failure);
    // Remove the blank page from the history, so that Back does not lead to it.
    await tab.cdp.send('Page.resetNavigationHistory').catch(() => {});
    const { kept, lost } = await untilAborted(putBack(tab, page.url, saved, signal), signal);
    const lostScript = saved?.scripted === true;
    const named = lostScript ? [...lost, 'what your scripts had changed in it'] : lost;
    const lines = [
      `The page in tab ${tab.id} was reloaded after ${page.broken ? 'it had failed' : 'the browser slept or restarted'}; its earlier refs and history are gone.`,
      kept.length > 0 && `Put back: ${kept.join(', ')}.`,
      named.length > 0 && `Could not be kept: ${named.join(', ')}.`,
    ];
    reportReload(tab, lines.filter(Boolean).join(' '), lost, lostScript);
  }

  /** The tab goes back to its placeholder, so that what was saved is still there for the next try. */
  async function giveUp(tab: Tab, page: UnloadedPage, reason: string): Promise<void> {
    const notice = `The page in tab ${tab.id} could not be reloaded (${shorten(reason, 200)}). Navigate to it to try again; what was entered comes back then.`;
    report(tab, notice, { lostState: true });
    await tab.page.goto('about:blank').catch(() => {});
    await showPlaceholder(tab, { ...page, broken: true });
  }

  /** Goes on when the call that began it has ended, so that a slow page is requested only once. Never rejects. */
  function begin(tab: Tab, page: UnloadedPage): Promise<void> {
    const cancelling = new AbortController();
    const timer = setTimeout(() => cancelling.abort('late'), 2 * NAVIGATION_MS);
    const done = restore(tab, page, cancelling.signal)
      .catch(async () => {
        if (cancelling.signal.reason === 'cancelled' || tab.page.isClosed()) return;
        if (tab.unloaded) return giveUp(tab, page, 'no answer in time');
        const notice = `The page in tab ${tab.id} was reloaded, and what it held could not be put back.`;
        reportReload(tab, notice, ['what it had held']);
      })
      .finally(() => {
        clearTimeout(timer);
        tab.restoring = undefined;
      });
    tab.restoring = { done, cancel: () => cancelling.abort('cancelled') };
    return done;
  }

  return {
    async unload(tab: Tab, page: UnloadedPage | undefined, emulation: Emulation): Promise<void> {
      await Promise.allSettled([
        page && showPlaceholder(tab, page),
        emulator.emulate(tab, emulation),
        states.storage.restore(tab),
      ]);
    },

    /** For a call that needs the page. One that is withheld stays unloaded, and the reply says why. */
    async load(tab: Tab): Promise<void> {
      const page = tab.unloaded;
      if (tab.restoring || !page) return tab.restoring?.done;
      const why = whyWithheld(page);
      if (!why) return begin(tab, page);
      const next = page.source
        ? 'Check on the site what it did.'
        : 'Navigate to it to try again; what was entered comes back then.';
      const address = shorten(withoutSecrets(page.url), 300);
      report(tab, `The page in tab ${tab.id}, ${address}, is gone and was not reloaded. ${why} ${next}`, {
        lostState: true,
      });
    },

    /** For a caller who asks for that very page. Whoever calls this has authorized a repeat, if it is one. */
    loadOnRequest: (tab: Tab, page: UnloadedPage) => tab.restoring?.done ?? begin(tab, page),

    /** A read-only caller may have received the report first. Repeat it for the caller who acts in the tab. */
    remind(tab: Tab, seat: string, keepsPage: boolean): void {
      const found = reports.get(tab);
      if (found?.owedTo !== seat) return;
      // Another seat has gone on to another page.
      if (!isOwed(tab) && found.committedAt !== tab.loading.committedAt) return;
      found.owedTo = undefined;
      if (keepsPage) notices.add(found.notice, tab);
    },

    /** The report that no reply has carried yet. */
    untold(tab: Tab): Report | undefined {
      const found = reports.get(tab);
      return found && notices.isWaiting(found.notice) ? found : undefined;
    },
  };
}
