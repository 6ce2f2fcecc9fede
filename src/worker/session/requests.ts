import type { Frame, Page, Request } from 'playwright-core';
import type { ChangeSignal } from './change-signal.ts';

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
type Key = Request | typeof EXPECTED;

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
}

/** The same for each round of a poll, whose counters and clocks differ, but not for another query to one endpoint. */
function signatureOf(request: Request): string {
  const body = request.postDataBuffer()?.toString('latin1', 0, SIGNATURE_LENGTH) ?? '';
  return `${request.method()} ${request.url().slice(0, SIGNATURE_LENGTH)} ${body}`.replace(/\d[\d.e-]*/g, '0');
}

/** Tells the requests that an action started from the page's own polling, which would never end. */
export function watchRequests(page: Pick<Page, 'on'>, changed: ChangeSignal): Requests {
  const idleStarts = new Map<string, number[]>();
  let action: { flights: Map<Key, Flight>; rounds: Map<string, number>; direct: boolean; ended: number } | undefined;

  const recentIdleStarts = (signature: string) =>
    (idleStarts.get(signature) ?? []).filter((at) => Date.now() - at < POLL_MEMORY_MS);

  page.on('request', (request) => {
    if (!AWAITED_TYPES.has(request.resourceType()) || !/^https?:/.test(request.url())) return;
    const signature = signatureOf(request);
    if (!action) {
      if (idleStarts.size >= MAX_TRACKED) idleStarts.clear();
      idleStarts.set(signature, [...recentIdleStarts(signature), Date.now()].slice(-IDLE_STARTS_OF_A_POLL));
      return;
    }
    if (request.isNavigationRequest()) action.flights.delete(EXPECTED);
    const repeats =
      recentIdleStarts(signature).length >= IDLE_STARTS_OF_A_POLL ||
      (action.rounds.get(signature) ?? 0) >= ROUNDS_OF_A_POLL;
    const polling = repeats && !action.direct;
    action.flights.set(request, {
      label: `${request.method()} ${request.url().replace(/[?#].*/s, '')}`,
      signature,
      lapsesAt: Number.POSITIVE_INFINITY,
      polling,
    });
  });

  function end(request: Key) {
    const flight = action?.flights.get(request);
    if (!action || !flight) return;
    action.flights.delete(request);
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
      if (!frame || (request !== EXPECTED && request.frame() === frame)) end(request);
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
    documentLeft: () => leave(undefined),
    watch() {
      const own = { flights: new Map<Key, Flight>(), rounds: new Map<string, number>(), direct: true, ended: 0 };
      action = own;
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
