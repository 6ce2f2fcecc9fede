import type { CDPSession, Frame, Page, Request } from 'playwright-core';
import type { ChangeSignal } from './change-signal.ts';
import { type Failure, watchFailures } from './failures.ts';

/** What a page needs before it can show a result. Images, fonts, beacons and sockets are not among it. */
const AWAITED_TYPES = new Set(['document', 'xhr', 'fetch', 'script', 'stylesheet']);

/** A fetch whose body nobody reads, or that streams, never finishes. */
const BODY_GRACE_MS = 300;
const POLL_MEMORY_MS = 15_000;
const IDLE_STARTS_OF_A_POLL = 2;
const ROUNDS_OF_A_POLL = 4;
const MAX_TRACKED = 500;
const SIGNATURE_LENGTH = 500;

const EXPECTED = 'expected';
/** A request, `EXPECTED`, or CDP's id of a request that Playwright has yet to report. */
type Key = Request | string;

interface Flight {
  label: string;
  signature: string;
  lapsesAt: number;
  polling: boolean;
}

export interface PendingRequest {
  label: string;
  lapsesAt: number;
}

/** The requests that one action set off. */
export interface RequestWatch {
  /** Whatever starts after this call may be a poll; what started before it came straight from the input. */
  inputHandled(): void;
  pending(): PendingRequest[];
  /** Rises whenever one of the action's requests ends. */
  readonly ended: number;
  stop(): void;
}

export interface Requests {
  watch(): RequestWatch;
  documentLeft(): void;
  /** A frame has asked for a document, and the request is about to begin. */
  expectDocument(): void;
  /** What has gone wrong since the last action began, each thing once. */
  takeFailures(): Failure[];
  /**
   * With a route active, Playwright reports a request only once it is paused or answered. One that a service worker
   * handles is never paused, so it would not be waited for. This uses `cdp` to see it start.
   */
  watchRequestStarts(cdp: CDPSession): Promise<void>;
}

/** The same for each round of a poll, whose counters and clocks differ, but not for another query to one endpoint. */
function signatureOf(method: string, url: string, body: Buffer | null): string {
  const start = body?.toString('latin1', 0, SIGNATURE_LENGTH) ?? '';
  return `${method} ${url.slice(0, SIGNATURE_LENGTH)} ${start}`.replace(/\d[\d.e-]*/g, '0');
}

/** Tells the requests that an action started from the page's own polling, which would never end. */
export function watchRequests(page: Page, changed: ChangeSignal): Requests {
  const idleStarts = new Map<string, number[]>();
  let action: { flights: Map<Key, Flight>; rounds: Map<string, number>; direct: boolean; ended: number } | undefined;

  const recentIdleStarts = (signature: string) =>
    (idleStarts.get(signature) ?? []).filter((at) => Date.now() - at < POLL_MEMORY_MS);

  const actionRequests = new WeakSet<Request>();
  const failures = watchFailures(
    page,
    () => action !== undefined,
    (request) => action !== undefined && actionRequests.has(request),
  );
  let hearsEarly = false;

  function flightOf(method: string, url: string, signature: string): Flight {
    const repeats =
      recentIdleStarts(signature).length >= IDLE_STARTS_OF_A_POLL ||
      (action?.rounds.get(signature) ?? 0) >= ROUNDS_OF_A_POLL;
    const label = `${method} ${url.replace(/[?#].*/s, '')}`;
    return { label, signature, lapsesAt: Number.POSITIVE_INFINITY, polling: repeats && !action?.direct };
  }

  page.on('request', (request) => {
    if (!AWAITED_TYPES.has(request.resourceType()) || !/^https?:/.test(request.url())) return;
    const signature = signatureOf(request.method(), request.url(), request.postDataBuffer());
    if (!action) {
      if (idleStarts.size >= MAX_TRACKED) idleStarts.clear();
      idleStarts.set(signature, [...recentIdleStarts(signature), Date.now()].slice(-IDLE_STARTS_OF_A_POLL));
      return;
    }
    if (request.isNavigationRequest()) action.flights.delete(EXPECTED);
    const flight = flightOf(request.method(), request.url(), signature);
    action.flights.set(request, flight);
    if (!flight.polling) actionRequests.add(request);
  });

  function end(request: Key) {
    const flight = action?.flights.get(request);
    if (!action || !flight) return;
    action.flights.delete(request);
    if (typeof request !== 'string')
      action.rounds.set(flight.signature, (action.rounds.get(flight.signature) ?? 0) + 1);
    if (!flight.polling) action.ended++;
    changed.notify();
  }
  page.on('requestfinished', end);
  page.on('requestfailed', end);
  page.on('response', (response) => {
    const request = response.request();
    const flight = action?.flights.get(request);
    if (!flight) return;
    if (response.headers()['content-type']?.startsWith('text/event-stream')) return end(request);
    if (request.resourceType() === 'fetch' || request.resourceType() === 'document') {
      flight.lapsesAt = Date.now() + BODY_GRACE_MS;
      changed.notify();
    }
  });
  // A document that is left takes its requests with it, and Chromium does not always say so.
  function leave(frame: Frame | undefined) {
    for (const request of action?.flights.keys() ?? []) {
      if (!frame || (typeof request !== 'string' && request.frame() === frame)) end(request);
    }
  }
  page.on('framedetached', leave);

  return {
    expectDocument() {
      action?.flights.set(EXPECTED, {
        label: 'a frame',
        signature: EXPECTED,
        lapsesAt: Date.now() + BODY_GRACE_MS,
        polling: false,
      });
    },
    documentLeft() {
      leave(undefined);
      failures.documentLeft();
    },
    takeFailures: failures.take,
    async watchRequestStarts(cdp) {
      if (hearsEarly) return;
      hearsEarly = true;
      cdp.on('Network.requestWillBeSent', ({ requestId, type = '', request: { method, url, postData } }) => {
        if (!/^(Fetch|XHR|Script|Stylesheet)$/.test(type) || !/^https?:/.test(url)) return;
        action?.flights.set(requestId, flightOf(method, url, signatureOf(method, url, Buffer.from(postData ?? ''))));
      });
      // By now Playwright has reported it, and it is followed as any other.
      cdp.on('Network.responseReceived', ({ requestId }) => end(requestId));
      cdp.on('Network.loadingFailed', ({ requestId }) => end(requestId));
      await cdp.send('Network.enable', { maxTotalBufferSize: 0, maxResourceBufferSize: 0 }).catch(() => {});
    },
    watch() {
      const own = { flights: new Map<Key, Flight>(), rounds: new Map<string, number>(), direct: true, ended: 0 };
      action = own;
      failures.actionBegan();
      return {
        inputHandled() {
          own.direct = false;
        },
        pending() {
          for (const [request, flight] of own.flights) if (flight.lapsesAt <= Date.now()) end(request);
          const awaited = [...own.flights.values()].filter((flight) => !flight.polling);
          return awaited.map(({ label, lapsesAt }) => ({ label, lapsesAt }));
        },
        get ended() {
          return own.ended;
        },
        stop() {
          if (action === own) action = undefined;
        },
      };
    },
  };
}
