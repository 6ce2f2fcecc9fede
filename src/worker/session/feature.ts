import type { BrowserContext } from 'playwright-core';
import type { Listeners } from '../../base/listeners.ts';
import type { Restorer } from '../actions/page-restore.ts';
import type { Handler, WorkerHost } from '../call.ts';
import type { CdpRouter } from '../cdp/router.ts';
import type { Emulator } from '../emulation/emulator.ts';
import type { Guard } from '../guard/guard.ts';
import type { PageViews } from '../view/page-view.ts';
import type { Notices } from './notices.ts';
import type { Provenance } from './provenance.ts';
import type { Repeats } from './repeats.ts';
import type { Seats } from './seats.ts';
import type { OnTab } from './tab-command.ts';
import type { Tabs } from './tabs.ts';

/** As CDP has it, but a download is complete only once the hub has stored it. */
export interface DownloadEvent {
  method: 'Browser.downloadWillBegin' | 'Browser.downloadProgress';
  params: Record<string, unknown>;
}

export interface SessionDeps {
  /** The default context. A tab of an isolated context is in another: `tab.page.context()`. */
  context: BrowserContext;
  host: WorkerHost;
  router: CdpRouter;
  downloadEvents: Listeners<DownloadEvent>;
  tabs: Tabs;
  seats: Seats;
  notices: Notices;
  views: PageViews;
  guard: Guard;
  provenance: Provenance;
  repeats: Repeats;
  restorer: Restorer;
  emulator: Emulator;
  /** Makes the handler of a command that works on one tab. */
  onTab: OnTab;
  /** Keeps an orderly stop from closing Chromium until `work`, which must be brief, has settled. */
  finishBeforeClose<T>(work: Promise<T>): Promise<T>;
  /** Has an orderly stop run `work`, which must be brief, before it closes Chromium. */
  beforeClose(work: () => Promise<unknown>): void;
}

/** Sets one part of the worker up for a running Chromium, before any saved tab loads, and gives its handlers. */
export type Feature = (session: SessionDeps) => Handler[] | Promise<Handler[]>;
