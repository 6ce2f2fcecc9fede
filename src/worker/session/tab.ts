import type { CDPSession, Dialog, FileChooser, Page } from 'playwright-core';
import { type CallQueue, createCallQueue } from './call-queue.ts';
import { type ChangeSignal, createChangeSignal } from './change-signal.ts';
import type { Emulation } from './emulation.ts';
import { type Loading, watchLoading } from './loading.ts';
import { ownCdp } from './own-cdp.ts';
import { type Requests, watchRequests } from './requests.ts';

/** A tab that crashed is replaced by another object, with another page, under the same id. */
export interface Tab {
  readonly id: string;
  readonly page: Page;
  /** The worker's own session, with the Page domain enabled. */
  readonly cdp: CDPSession;
  readonly queue: CallQueue;
  readonly loading: Loading;
  readonly requests: Requests;
  /** Rings whenever `loading` or `requests` change. */
  readonly changed: ChangeSignal;
  /** The seat that opened the tab or first acted in it. */
  owner?: string;
  openerId?: string;
  /** The name of the isolated context that holds it. */
  isolatedContext?: string;
  lastUsedAt: number;
  crashed: boolean;
  dialog?: Dialog;
  /** Chromium shows no chooser of its own: this one waits until someone gives it files. */
  fileChooser?: FileChooser;
  /** Where the agent's last input left the mouse. */
  mouse: { x: number; y: number };
  emulation: Emulation;
  /** While a restored tab loads the address that it had. */
  restoring?: { url: string; done: Promise<void>; cancel(): void };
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
    crashed: false,
    mouse: { x: 0, y: 0 },
    emulation: {},
  };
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

const ERROR_PAGE = 'chrome-error:';

/** For Chromium's error page, the address that failed. */
export function urlOf(tab: Tab): string {
  const url = tab.restoring?.url ?? tab.page.url();
  return (url.startsWith(ERROR_PAGE) ? tab.loading.unreachableUrl : url) || 'about:blank';
}

/** Asks the browser and not the page, so it is answered during a dialog or an endless loop too. */
export async function titleOf(tab: Tab): Promise<string> {
  const history = await tab.cdp.send('Page.getNavigationHistory').catch(() => undefined);
  return history?.entries[history.currentIndex]?.title ?? '';
}
