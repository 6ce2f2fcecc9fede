import type { Page, Request, Response } from 'playwright-core';
import { sendersOfMessage, sendersOfRequest } from './senders.ts';

const MAX_KEPT = 100;
const IDLE_MEMORY_MS = 15_000;
const IDLE_REPEATS = 2;
/** The browser, its rules or the page itself chose to end these. */
const NOT_A_FAILURE = /ERR_ABORTED|ERR_BLOCKED_BY_(CLIENT|ADMINISTRATOR|ORB)/;

/** A request that failed, or an uncaught error. Its texts are the page's, not yet masked. */
export type Failure = { senders: string[] } & (
  | { kind: 'request'; method: string; url: string; reason: string }
  | { kind: 'error'; message: string }
);

/** Near enough to a site for telling an app's own servers from those of its trackers. */
const domainOf = (url: string) => URL.parse(url)?.hostname.split('.').slice(-2).join('.');

function reasonOf(response: Response): string | undefined {
  const headers = response.headers();
  if (response.status() < 400 || headers['x-wheelhouse-blocked']) return undefined;
  if (headers['x-wheelhouse-unreachable']) return 'unreachable';
  // An authentication challenge is reported on a line of its own.
  return /\b(basic|digest|ntlm)\b/i.test(headers['www-authenticate'] ?? '') ? undefined : String(response.status());
}

/**
 * Collects what goes wrong during an action, without what would have gone wrong anyway:
 *
 * 1. Only requests that the action started and waits for count, so no images, icons, beacons or polls.
 * 2. What also keeps failing between actions does not count.
 * 3. Of other sites, only a call that is answered with an error counts, which a blocked tracker's is not. While a new
 *    page loads, nothing of other sites does.
 */
export function watchFailures(page: Page, isActing: () => boolean, isActions: (request: Request) => boolean) {
  const whileIdle = new Map<string, number[]>();
  let failures: Failure[] = [];
  let isNewPage = false;

  const isOwn = (url: string) => domainOf(url) === domainOf(page.url());
  const add = (failure: Failure) => failures.length < MAX_KEPT && failures.push(failure);

  /** Whether the same has kept happening between actions. */
  function recurs(what: string): boolean {
    const recent = (whileIdle.get(what) ?? []).filter((at) => Date.now() - at < IDLE_MEMORY_MS);
    if (isActing()) return recent.length >= IDLE_REPEATS;
    if (whileIdle.size >= MAX_KEPT) whileIdle.clear();
    whileIdle.set(what, [...recent, Date.now()].slice(-IDLE_REPEATS));
    return true;
  }

  function noteRequest(request: Request, reason: string | undefined): void {
    if (!reason) return;
    const [method, url] = [request.method(), request.url()];
    if (recurs(`${method} ${url.slice(0, 500).replace(/\?.*/s, '')}`) || !isActions(request)) return;
    // The reply states how the tab's own document ended.
    if (request.isNavigationRequest() && request.frame() === page.mainFrame()) return;
    const isAnsweredCall = /^(fetch|xhr)$/.test(request.resourceType()) && /^\d+$/.test(reason);
    if (isOwn(url) || (isAnsweredCall && !isNewPage))
      add({ kind: 'request', method, url, reason, senders: sendersOfRequest(request) });
  }

  page.on('response', (response) => noteRequest(response.request(), reasonOf(response)));
  page.on('requestfailed', (request) => {
    const error = request.failure()?.errorText ?? '';
    if (!NOT_A_FAILURE.test(error)) noteRequest(request, error.replace('net::', ''));
  });
  page.on('pageerror', ({ name, message, stack = '' }) => {
    const text = (name ? `${name}: ${message}` : message).slice(0, 4000);
    const sources = stack.slice(-4000).match(/https?:\/\/[^\s/]+/g) ?? [];
    const isStrangers = isNewPage && sources.length > 0 && !sources.some(isOwn);
    if (recurs(text) || isStrangers) return;
    const [, script = ''] = /^ +at (?:.* \()?(https?:\S+):\d+:\d+\)?$/m.exec(stack.slice(-4000)) ?? [];
    add({ kind: 'error', message: text, senders: sendersOfMessage(page, script) });
  });

  return {
    actionBegan(): void {
      failures = [];
      isNewPage = false;
    },
    documentLeft(): void {
      isNewPage = true;
    },
    take: (): Failure[] => failures.splice(0),
  };
}
