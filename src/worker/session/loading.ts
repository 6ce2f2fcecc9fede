import type { CDPSession, Page, Request } from 'playwright-core';
import type { ChangeSignal } from './change-signal.ts';
import { enablePageEvents } from './own-cdp.ts';

/** The egress proxy marks the error pages that it writes itself with one of these, which holds the reason. */
const PROXY_HEADERS = ['x-wheelhouse-blocked', 'x-wheelhouse-unreachable'];

/** A page may ask for a navigation that never begins, as for a mailto: link. */
const REQUEST_LAPSE_MS = 500;
/** A page that redirects within this time is treated as part of the navigation. */
const MAX_REFRESH_MS = 2000;
const MAX_EXPECTED_POPUPS = 10;

/** How the tab's last request for a document ended. */
export interface Arrival {
  at: number;
  url: string;
  status?: number;
  /** The proxy's reason, or Chromium's name for the failure, such as `net::ERR_CONNECTION_REFUSED`. */
  error?: string;
}

/** A site's own error status is an answer, even with no body, and the reply states it. */
export const isFailure = (error: string | undefined): error is string =>
  error !== undefined && !/ERR_ABORTED|ERR_HTTP_RESPONSE_CODE_FAILURE|ERR_INVALID_AUTH_CREDENTIALS/.test(error);

/** The navigation state of a tab's main frame. */
export interface Loading {
  readonly mainFrameId: string;
  /** How many navigations have begun, those within a document too. */
  readonly begun: number;
  /** The address on its way. Until it commits, Chromium holds back every message for the page. */
  readonly destination: string | undefined;
  /** Until when a navigation that the page asked for may yet begin. */
  readonly requestedUntil: number;
  readonly stage: 'parsing' | 'loading' | 'loaded';
  readonly stageSince: number;
  /** When the present document was committed. */
  readonly committedAt: number;
  readonly arrival: Arrival | undefined;
  readonly unreachableUrl: string | undefined;
  /** Whether the page has asked since then for a new tab that has not appeared yet. */
  expectsPopup(since: number): boolean;
  popupArrived(): void;
  /** Gives the real reason for a request that the worker is about to abort. */
  expectFailure(url: string, error: string): void;
}

type Writable<T> = { -readonly [Key in keyof T]: T[Key] };

export async function watchLoading(page: Page, cdp: CDPSession, changed: ChangeSignal): Promise<Loading> {
  const { targetInfo } = await cdp.send('Target.getTargetInfo');
  const mainFrameId = targetInfo.targetId;
  let popups: { url: string; at: number }[] = [];
  let refused: { url: string; error: string; begun: number } | undefined;
  const state: Writable<Loading> = {
    mainFrameId,
    begun: 0,
    destination: undefined,
    requestedUntil: 0,
    stage: 'loaded',
    stageSince: 0,
    committedAt: 0,
    arrival: undefined,
    unreachableUrl: undefined,
    expectsPopup: (since) => popups.some(({ at }) => at >= since),
    expectFailure(url, error) {
      refused = { url: url.replace(/#.*/s, ''), error, begun: state.begun };
    },
    popupArrived() {
      popups.pop();
      changed.notify();
    },
  };
  const update = (change: Partial<Loading>) => {
    Object.assign(state, change);
    changed.notify();
  };
  const reach = (stage: Loading['stage']) => {
    if (state.stage !== 'loaded' && state.stage !== stage) update({ stage, stageSince: Date.now() });
  };
  const stay = () => update({ destination: undefined, requestedUntil: 0 });
  // Chromium announces some new tabs by two events.
  const expectPopup = (url: string) => {
    popups = [...popups.filter((popup) => popup.url !== url).slice(-MAX_EXPECTED_POPUPS), { url, at: Date.now() }];
  };

  cdp.on('Page.frameRequestedNavigation', ({ frameId, disposition, url }) => {
    if (disposition === 'newTab' || disposition === 'newWindow') expectPopup(url);
    else if (frameId === mainFrameId && disposition === 'currentTab' && /^(https?|about|blob):/.test(url)) {
      update({ requestedUntil: Date.now() + REQUEST_LAPSE_MS });
    }
  });
  cdp.on('Page.frameScheduledNavigation', ({ frameId, delay, reason, url }) => {
    const leadsOn = frameId === mainFrameId && /Refresh$/.test(reason) && url !== page.url();
    if (leadsOn && delay * 1000 <= MAX_REFRESH_MS)
      update({ requestedUntil: Date.now() + delay * 1000 + REQUEST_LAPSE_MS });
  });
  cdp.on('Page.windowOpen', ({ url }) => expectPopup(url));
  cdp.on('Page.frameStartedNavigating', ({ frameId, url, navigationType }) => {
    if (frameId !== mainFrameId || /samedocument/i.test(navigationType)) return;
    update({ begun: state.begun + 1, destination: url, requestedUntil: 0 });
  });
  cdp.on('Page.navigatedWithinDocument', ({ frameId }) => {
    if (frameId === mainFrameId) update({ begun: state.begun + (state.destination ? 0 : 1), requestedUntil: 0 });
  });
  cdp.on('Page.frameNavigated', ({ frame, type }) => {
    if (frame.id !== mainFrameId) return;
    const stage = type === 'BackForwardCacheRestore' ? 'loaded' : 'parsing';
    Object.assign(state, { stage, stageSince: Date.now(), committedAt: Date.now() });
    state.unreachableUrl = frame.unreachableUrl;
    stay();
  });
  cdp.on('Page.domContentEventFired', () => reach('loading'));
  cdp.on('Page.loadEventFired', () => reach('loaded'));
  cdp.on('Page.frameStoppedLoading', ({ frameId }) => {
    if (frameId !== mainFrameId) return;
    reach('loaded');
    update({ destination: undefined });
  });
  cdp.on('Page.javascriptDialogClosed', ({ result }) => {
    if (!result && !documentRequest) stay();
  });

  let documentRequest: Request | undefined;
  let requestedFor = 0;
  let requestedAt = 0;
  let downloadedAt = 0;
  page.on('request', (request) => {
    if (!request.isNavigationRequest() || request.frame() !== page.mainFrame()) return;
    documentRequest = request;
    requestedFor = state.begun;
    requestedAt = Date.now();
  });
  page.on('response', (response) => {
    if (response.request() !== documentRequest) return;
    const headers = response.headers();
    const error = PROXY_HEADERS.map((name) => headers[name]).find((reason) => reason !== undefined);
    update({ arrival: { at: Date.now(), url: response.url(), status: response.status(), error } });
  });
  page.on('requestfinished', (request) => {
    if (request === documentRequest) documentRequest = undefined;
  });
  page.on('requestfailed', (request) => {
    if (request !== documentRequest) return;
    documentRequest = undefined;
    const error = request.failure()?.errorText;
    // A download, a 204 and a newer navigation all end this way, and leave the old document in place.
    if (error === 'net::ERR_ABORTED') {
      if (requestedFor !== state.begun) return;
      if (refused?.url === request.url() && refused.begun === state.begun) {
        state.arrival = { at: Date.now(), url: refused.url, error: refused.error };
      }
      // Chromium reports a download a moment after it has given the navigation up.
      const downloads = state.arrival?.status === 200 && state.arrival.at >= Math.max(requestedAt, downloadedAt + 1);
      update({ destination: undefined, requestedUntil: downloads ? Date.now() + REQUEST_LAPSE_MS : 0 });
      return;
    }
    const answered = state.arrival?.url === request.url() && Date.now() - state.arrival.at < 1000;
    if (answered && state.arrival?.error) return;
    const status = answered ? state.arrival?.status : undefined;
    update({ arrival: { at: Date.now(), url: request.url(), status, error } });
  });
  page.on('download', () => {
    downloadedAt = Date.now();
    state.requestedUntil = 0;
    state.popupArrived();
  });

  // Not awaited: a popup that opens a dialog from its first script answers only once that is closed.
  enablePageEvents(cdp).catch(() => {});
  return state;
}
