import type { Request, Response } from 'playwright-core';
import { WheelhouseError } from '../../base/errors.ts';
import { shorten } from '../../base/text.ts';
import { within } from '../../base/waiting.ts';
import { withoutSecrets } from '../../protocol/address.ts';
import type { Intent } from '../../protocol/intent.ts';
import type { WorkerHost } from '../call.ts';
import type { Notices } from './notices.ts';
import { describeSource, type PageSource, withoutFragment } from './page-source.ts';
import type { Provenance } from './provenance.ts';
import type { Tab } from './tab.ts';
import type { Tabs } from './tabs.ts';

const CACHE_READ_MS = 1500;

type Authorize = (intent: Intent) => Promise<unknown>;

/** A call that is acting on a tab. */
interface ActingCall {
  authorize: Authorize;
  /** The sources that it may request again. */
  authorized: Set<PageSource>;
  /** Why a request that it caused was stopped. */
  refusal?: unknown;
}

const addressOf = ({ url }: PageSource) => shorten(withoutSecrets(url), 300);

/** The first action's intent, so that the same rules match, in words that say what is about to happen. */
function repeatIntent(source: PageSource): Intent {
  const { intent, post, id } = source;
  if (!intent) {
    throw new WheelhouseError(
      'permission_denied',
      `That page ${describeSource(source)} that was sent from the screen, so it was not requested again.`,
      {
        next: 'Open the form and fill it in yourself, or hand over with ask_human.',
      },
    );
  }
  const what = post ? `Send the form again to ${addressOf(source)}` : `Request ${addressOf(source)} again`;
  return {
    ...intent,
    sentence: `${what}, which repeats: ${intent.sentence}`,
    repeatsApproved: source.approval === 'action' || undefined,
    target: intent.target && { ...intent.target, box: undefined, fingerprint: id },
  };
}

/** Playwright has no from-cache flag, but a cached response received no bytes. When unsure, assume that it was sent. */
async function cameFromCache(request: Request): Promise<boolean> {
  if (request.failure() || (await request.response())?.fromServiceWorker()) return false;
  const sizes = await within(request.sizes(), CACHE_READ_MS, () => new Error('Slow')).catch(() => undefined);
  return sizes !== undefined && sizes.responseHeadersSize + sizes.responseBodySize <= 0;
}

/** `*` and `?` are wildcards to `Fetch.enable`. */
const patternOf = ({ url }: PageSource) =>
  ({ urlPattern: url.replace(/[\\*?]/g, '\\$&'), resourceType: 'Document' }) as const;

export type Repeats = ReturnType<typeof createRepeats>;

/**
 * Keeps a reload, or a step back or forward, from repeating a POST or an approved action unasked.
 *
 * 1. The tools that reload or go back call `authorize` first.
 * 2. A key, a script or a button can do the same. So the tab's requests for the addresses that have a `PageSource` are
 *    paused, and one that is a reload or a history step is authorized through the call that is acting on the tab.
 * 3. With no such call it is dropped, and the tab keeps its page. A person at the wheel is not held.
 */
export function createRepeats(host: WorkerHost, tabs: Tabs, provenance: Provenance, notices: Notices) {
  const acting = new WeakMap<Tab, ActingCall>();

  /** Whether it was sent is known only from the answer: going back may be served from the cache. */
  function reportWhenSent(tab: Tab, source: PageSource): void {
    const { page } = tab;
    const onResponse = (response: Response) => onEnd(response.request());
    function onEnd(request: Request): void {
      if (!request.isNavigationRequest()) return;
      page.off('response', onResponse).off('requestfailed', onEnd);
      if (withoutFragment(request.url()) !== source.url) return;
      if (request.failure()?.errorText === 'net::ERR_CACHE_MISS') return;
      const what = request.method() === 'GET' ? 'The approved request' : 'The form';
      const notice = `${what} that led to this page was sent again: ${request.method()} ${addressOf(source)}`;
      const telling = cameFromCache(request).then((cached) => cached || notices.add(notice, tab));
      notices.hold('a repeated request', telling, tab);
    }
    page.on('response', onResponse).on('requestfailed', onEnd);
  }

  async function authorize(tab: Tab, source: PageSource): Promise<void> {
    const call = acting.get(tab);
    if (!call) throw new Error('No call is acting on the tab.');
    if (call.authorized.has(source)) return;
    await call.authorize(repeatIntent(source));
    call.authorized.add(source);
    provenance.expectRepeat(tab, source);
    reportWhenSent(tab, source);
  }

  async function mayRepeat(tab: Tab, source: PageSource, byPage: boolean): Promise<boolean> {
    const call = acting.get(tab);
    if (call) {
      await authorize(tab, source).catch((error) => {
        // The action itself has run on its approval, and a failure would invite the agent to repeat it.
        if (error instanceof WheelhouseError && error.details.approved_step_ran) reportStopped(tab, source);
        else call.refusal = error;
      });
      return call.authorized.has(source);
    }
    // A page may refresh itself, as one does that waits for a payment to clear.
    if (host.takeover.mode !== 'none' || (byPage && !source.post)) {
      provenance.expectRepeat(tab, source);
      return true;
    }
    reportStopped(tab, source);
    return false;
  }

  function reportStopped(tab: Tab, source: PageSource): void {
    notices.add(
      `A reload or history step was stopped: ${addressOf(source)} ${describeSource(source)}, which it would have repeated.`,
      tab,
    );
  }

  async function repeatedSource(tab: Tab, frameId: string, url: string, post: boolean) {
    const lastPost = provenance.all(tab).findLast((source) => post && source.post && source.url === url);
    if (frameId !== tab.loading.mainFrameId) return lastPost;
    // During a history step, the current entry is the one on its way.
    const { entries, currentIndex } = await tab.cdp.send('Page.getNavigationHistory');
    return provenance.ofEntry(tab, entries[currentIndex]?.id ?? -1) ?? lastPost;
  }

  function guard(tab: Tab): void {
    /** The frames whose navigation is a reload or a history step. */
    const repeating = new Set<string>();
    let askedByPage = false;
    let startedByPage = false;
    tab.cdp.on('Page.frameRequestedNavigation', ({ frameId }) => {
      askedByPage ||= frameId === tab.loading.mainFrameId;
    });
    tab.cdp.on('Page.frameStartedNavigating', ({ frameId, navigationType }) => {
      if (/^(reload|restore|historyDifferent)/.test(navigationType)) repeating.add(frameId);
      else repeating.delete(frameId);
      if (frameId === tab.loading.mainFrameId) [startedByPage, askedByPage] = [askedByPage, false];
    });
    tab.cdp.on('Fetch.requestPaused', async ({ requestId, frameId, request }) => {
      async function isAllowed(): Promise<boolean> {
        if (!repeating.delete(frameId)) return true;
        const source = await repeatedSource(tab, frameId, request.url, request.method !== 'GET');
        return !source || mayRepeat(tab, source, startedByPage);
      }
      const answer = (await isAllowed().catch(() => false))
        ? tab.cdp.send('Fetch.continueRequest', { requestId })
        : tab.cdp.send('Fetch.failRequest', { requestId, errorReason: 'Aborted' });
      await answer.catch(() => {});
    });
  }

  const pauseRequests = (tab: Tab) =>
    tab.cdp.send('Fetch.enable', { patterns: provenance.all(tab).map(patternOf) }).catch(() => {});
  provenance.onAdded(pauseRequests);
  tabs.onOpened(guard);

  return {
    /** For a call that is about to request `source` again. Throws if it is denied or needs an approval. */
    authorize,
    /** Runs an action. It fails if a repeat that it caused was refused. */
    async during<T>(tab: Tab, authorizeStep: Authorize, action: () => Promise<T>): Promise<T> {
      const call: ActingCall = { authorize: authorizeStep, authorized: new Set() };
      acting.set(tab, call);
      try {
        const result = await action();
        if (!call.refusal) return result;
      } catch (error) {
        if (!call.refusal) throw error;
      } finally {
        if (acting.get(tab) === call) acting.delete(tab);
      }
      throw call.refusal;
    },
  };
}
