import type { Frame, Request } from 'playwright-core';
import { newId } from '../../base/ids.ts';
import { createListeners } from '../../base/listeners.ts';
import type { Cause, Causes } from './causes.ts';
import { onEachContext } from './each-context.ts';
import { type PageSource, withoutFragment } from './page-source.ts';
import { ERROR_PAGE, type Tab, urlOf } from './tab.ts';
import { POPUP_MS, type Tabs } from './tabs.ts';

/** As many entries as Chromium keeps in a tab's history. */
const MAX_KEPT = 50;

/** A request for a document that has not committed yet. */
interface Navigation {
  request: Request;
  url: string;
  /** Absent for a popup whose opener is not known yet. */
  cause?: Cause;
  approvedRequest?: boolean;
}

interface TabSources {
  /** Of the main frame's history and of frames, oldest first. */
  all: PageSource[];
  /** Of the addresses that the present document has had. */
  present: PageSource[];
  byEntry: Map<number, PageSource>;
  /** What a reload or a history step is about to request again. The new document inherits it. */
  repeating?: PageSource;
  url: string;
}

/** A popup's first request comes before its frame. */
function frameOf(request: Request): Frame | undefined {
  try {
    return request.frame();
  } catch {
    return undefined;
  }
}

export type Provenance = ReturnType<typeof createProvenance>;

/**
 * Remembers which pages came from a POST or from an approved action.
 *
 * 1. When a document is requested, the request is put down to an action (causes.ts). A redirect keeps that cause.
 * 2. When it commits, a POST or an approved cause makes a `PageSource`. So does an address that an approved action
 *    gives the document with `pushState`, since loading that address may do the same again.
 * 3. The source is kept with the history entry, and with the saved tab.
 */
export function createProvenance(tabs: Tabs, causes: Causes) {
  const states = new WeakMap<Tab, TabSources>();
  const added = createListeners<Tab>();
  let navigations: Navigation[] = [];

  function stateOf(tab: Tab): TabSources {
    const state = states.get(tab) ?? { all: [], present: [], byEntry: new Map(), url: '' };
    states.set(tab, state);
    return state;
  }

  function take(test: (navigation: Navigation) => boolean): Navigation | undefined {
    const found = navigations.findLast(test);
    navigations = navigations.filter((navigation) => navigation !== found);
    return found;
  }

  function onRequest(request: Request): void {
    if (!request.isNavigationRequest()) return;
    const frame = frameOf(request);
    const earlier = take((navigation) => navigation.request === request.redirectedFrom());
    if (frame?.parentFrame() && request.method() === 'GET') return;
    const tab =
      (frame && tabs.of(frame.page())) ??
      tabs.list().find(({ loading }) => loading.expectsPopup(Date.now() - POPUP_MS));
    const navigation = { cause: tab && causes.of(tab), ...earlier, request, url: withoutFragment(request.url()) };
    navigations = [...navigations.slice(-MAX_KEPT), navigation];
  }

  function onFailed(request: Request): void {
    // Any other failure commits an error page, whose reload would send the request again.
    if (request.failure()?.errorText === 'net::ERR_ABORTED') take((navigation) => navigation.request === request);
  }

  function sourceOf(url: string, cause: Cause, navigation?: Navigation): PageSource | undefined {
    const post = navigation !== undefined && navigation.request.method() !== 'GET';
    const approval = cause.approved ? 'action' : navigation?.approvedRequest ? 'request' : undefined;
    return post || approval ? { id: newId('page'), url, post, approval, intent: cause.intent } : undefined;
  }

  function current(tab: Tab): PageSource | undefined {
    if (tab.unloaded) return tab.unloaded.source;
    const url = withoutFragment(urlOf(tab));
    const { present } = stateOf(tab);
    return tab.page.url().startsWith(ERROR_PAGE) ? present.at(-1) : present.findLast((source) => source.url === url);
  }

  async function noteEntry(tab: Tab, source: PageSource): Promise<void> {
    const { byEntry } = stateOf(tab);
    // The page reports a commit before the browser has its entry, but gets no message until the browser does.
    await tab.cdp.send('Runtime.evaluate', { expression: '0' });
    const { entries, currentIndex } = await tab.cdp.send('Page.getNavigationHistory');
    // The page may have gone on already.
    const entry = entries.slice(0, currentIndex + 1).findLast(({ url }) => withoutFragment(url) === source.url);
    if (entry) byEntry.set(entry.id, source);
    for (const id of byEntry.keys()) if (!entries.some((kept) => kept.id === id)) byEntry.delete(id);
  }

  function onNavigated(tab: Tab, frame: Frame): void {
    const state = stateOf(tab);
    const isMain = !frame.parentFrame();
    const failed = frame.url().startsWith(ERROR_PAGE);
    const shown = withoutFragment(frame.url());
    const navigation = take(({ request, url }) => frameOf(request) === frame && (failed || url === shown));
    const url = navigation?.url ?? shown;
    const moved = navigation !== undefined || (isMain && url !== state.url && /^https?:/.test(url));
    if (moved) {
      const cause = navigation?.cause ?? causes.of(tab);
      const repeated = state.repeating?.url === url ? state.repeating : undefined;
      const source = repeated ?? sourceOf(url, cause, navigation);
      if (repeated || isMain) state.repeating = undefined;
      if (isMain) {
        causes.noteArrival(tab, cause);
        state.present = [...(navigation ? [] : state.present.slice(-MAX_KEPT)), ...(source ? [source] : [])];
      }
      if (source) {
        state.all = [...state.all.filter((other) => other !== source).slice(-MAX_KEPT), source];
        added.emit(tab);
      }
    }
    if (!isMain) return;
    state.url = url;
    const source = current(tab);
    if (source) noteEntry(tab, source).catch(() => {});
  }

  onEachContext(tabs, (context) => context.on('request', onRequest).on('requestfailed', onFailed));
  tabs.onOpened((tab) => {
    tab.page.on('framenavigated', (frame) => onNavigated(tab, frame));
    // A popup has its first document before it becomes a tab.
    onNavigated(tab, tab.page.mainFrame());
  });

  return {
    /** Of the page that the tab shows, or showed before it was unloaded. */
    current,
    ofEntry: (tab: Tab, entryId: number) => stateOf(tab).byEntry.get(entryId),
    isPresent: (tab: Tab, source: PageSource) => stateOf(tab).present.includes(source),
    all: (tab: Tab) => stateOf(tab).all,
    /** Listeners are called when a tab gets a new source. */
    onAdded: added.add,
    expectRepeat(tab: Tab, source: PageSource): void {
      stateOf(tab).repeating = source;
    },
    /** A person approved this request for a document. Call it before the request is released; a popup's counts too. */
    markApproved(url: string): void {
      const navigation = navigations.findLast((each) => each.url === withoutFragment(url));
      if (navigation) navigation.approvedRequest = true;
    },
  };
}
