import type { CDPSession, Dialog, FileChooser, Page } from 'playwright-core';
import type { WheelhouseError } from '../../base/errors.ts';
import { type CallQueue, createCallQueue } from './call-queue.ts';
import { type ChangeSignal, createChangeSignal } from './change-signal.ts';
import type { Emulation } from './emulation.ts';
import { type Loading, watchLoading } from './loading.ts';
import { ownCdp } from './own-cdp.ts';
import type { PageSource } from './page-source.ts';
import { createTabPrompts, type TabPrompts } from './prompts.ts';
import { type Requests, watchRequests } from './requests.ts';

/** The page that a tab had before a sleep or a crash. */
export interface UnloadedPage {
  url: string;
  title: string;
  source?: PageSource;
  /** It crashed, hung or did not load, so it is loaded only when someone asks for it. */
  broken?: boolean;
}

/** A tab that crashed is replaced by another object, with another page, under the same id. */
export interface Tab {
  readonly id: string;
  readonly page: Page;
  /** The worker's own session, with the Page domain enabled. */
  readonly cdp: CDPSession;
  readonly queue: CallQueue;
  readonly loading: Loading;
  readonly requests: Requests;
  /** Notified whenever `loading` or `requests` change. */
  readonly changed: ChangeSignal;
  /** The seat that opened the tab or first acted in it. */
  owner?: string;
  /** The seat that last acted in it, and the other seats that have looked at it since. */
  lastActor?: string;
  readonly seenBy: Set<string>;
  openerId?: string;
  /** True once a reply has reported this popup. */
  reported?: boolean;
  /** The name of the isolated context that holds it. */
  isolatedContext?: string;
  lastUsedAt: number;
  crashed: boolean;
  /** While the tab is being recovered after a timeout. It resolves with what was wrong, if anything was. */
  recovery?: Promise<WheelhouseError | undefined>;
  /** The tab that takes this one's place, once it has crashed or hung. */
  replacement?: Promise<Tab>;
  /** While an audit or a heap snapshot holds the page's thread, which is then silent and not hung. */
  inspecting?: boolean;
  dialog?: Dialog;
  readonly prompts: TabPrompts;
  /** Chromium shows no chooser of its own: this one waits until someone gives it files. */
  fileChooser?: FileChooser;
  /** The last chooser that a reply has reported. */
  reportedChooser?: FileChooser;
  /** The latest downloads that it or one of its popups began. */
  downloads: { name: string; at: number }[];
  /** Where the agent's last input left the mouse. */
  mouse: { x: number; y: number };
  emulation: Emulation;
  /** While its size is emulated: how much smaller than that it is drawn on the screen, or 1. */
  drawnScale?: number;
  /** The title as it was last read. */
  lastTitle: string;
  /** While the tab shows a placeholder instead of this page. */
  unloaded?: UnloadedPage;
  /** While that page is being loaded and filled in again. */
  restoring?: { done: Promise<void>; cancel(): void };
}

export async function attachTab(id: string, page: Page): Promise<Tab> {
  const changed = createChangeSignal();
  const requests = watchRequests(page, changed);
  const cdp = await ownCdp(page);
  const tab: Tab = {
    id,
    page,
    cdp,
    queue: createCallQueue(),
    loading: await watchLoading(page, cdp, changed),
    changed,
    requests,
    lastUsedAt: Date.now(),
    seenBy: new Set(),
    crashed: false,
    prompts: createTabPrompts(),
    downloads: [],
    mouse: { x: 0, y: 0 },
    emulation: {},
    lastTitle: '',
  };
  page.on('framenavigated', (frame) => {
    if (!frame.parentFrame() && frame.url() !== 'about:blank') tab.unloaded = undefined;
  });
  page.on('filechooser', (chooser) => {
    tab.fileChooser = chooser;
  });
  cdp.on('Page.frameRequestedNavigation', ({ frameId, url }) => {
    if (frameId !== tab.loading.mainFrameId && /^https?:/.test(url)) requests.expectDocument();
  });
  cdp.on('Page.frameNavigated', ({ frame }) => {
    if (frame.parentId) return;
    tab.fileChooser = undefined;
    requests.documentLeft();
  });
  return tab;
}

export const ERROR_PAGE = 'chrome-error:';

/** For Chromium's error page, the address that failed. */
export function urlOf(tab: Tab): string {
  const url = tab.unloaded?.url ?? tab.page.url();
  return (url.startsWith(ERROR_PAGE) ? tab.loading.unreachableUrl : url) || 'about:blank';
}

/** Asks the browser and not the page, so it is answered during a dialog or an endless loop too. */
export async function titleOf(tab: Tab): Promise<string> {
  const history = await tab.cdp.send('Page.getNavigationHistory').catch(() => undefined);
  tab.lastTitle = tab.unloaded?.title ?? history?.entries[history.currentIndex]?.title ?? '';
  return tab.lastTitle;
}
