import type { Request, Response } from 'playwright-core';
import { pause } from '../../base/waiting.ts';
import { unlessNavigating } from '../actions/settle.ts';
import type { Tab } from '../session/tab.ts';
import type { PageView } from '../view/page-view.ts';

const QUIET_MS = 1000;
const CHECK_MS = 100;
/** These can stay open for as long as the page does. */
const STREAMS = new Set(['eventsource', 'fetch', 'media', 'ping']);
/** A paint, and an interaction's end, reach the trace only once a later frame is drawn. */
const TWO_FRAMES = 'new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)))';

/** Follows the requests that a tab makes from now on. Late images and shifts come after an action has answered. */
export function watchQuiet(tab: Tab) {
  const { page, loading } = tab;
  const open = new Set<Request>();
  let busyAt = 0;

  const begin = (request: Request) => void open.add(request);
  function end(request: Request): void {
    if (open.delete(request)) busyAt = Date.now();
  }
  function answered(response: Response): void {
    if (STREAMS.has(response.request().resourceType())) end(response.request());
  }
  // The requests of a page that was left may never be reported as ended.
  function navigated({ frame }: { frame: { parentId?: string } }): void {
    if (!frame.parentId) open.clear();
  }
  page.on('request', begin).on('response', answered).on('requestfinished', end).on('requestfailed', end);
  tab.cdp.on('Page.frameNavigated', navigated);

  return {
    /** Waits until the page has loaded, and has made no request for a second. False if `until` came first. */
    async wait(view: PageView, until: number, signal: AbortSignal): Promise<boolean> {
      busyAt = Date.now();
      while (Date.now() - busyAt < QUIET_MS) {
        if (tab.dialog || Date.now() >= until) return false;
        await pause(CHECK_MS, signal);
        if (open.size > 0 || loading.destination || loading.stage !== 'loaded') busyAt = Date.now();
      }
      const drawing = view
        .document()
        .then(({ cdp, uniqueId }) =>
          cdp.send('Runtime.evaluate', { expression: TWO_FRAMES, uniqueContextId: uniqueId, awaitPromise: true }),
        );
      return (await unlessNavigating(tab, drawing, until, signal)) !== undefined;
    },
    stop(): void {
      page.off('request', begin).off('response', answered).off('requestfinished', end).off('requestfailed', end);
      tab.cdp.off('Page.frameNavigated', navigated);
    },
  };
}
