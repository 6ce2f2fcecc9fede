import type { BrowserContext, CDPSession, Request } from 'playwright-core';
import { newId } from '../../base/ids.ts';
import { shorten } from '../../base/text.ts';
import { quote } from '../../base/untrusted.ts';
import { heldRequestsListed, requestForbidden, requestHeld } from '../../protocol/commands/guard.ts';
import type { HeldRequest } from '../../protocol/held-request.ts';
import { maskAddresses } from '../../protocol/mask-addresses.ts';
import { matchRequestRules } from '../../protocol/request-rules.ts';
import { describeRule, type RuleLabel } from '../../protocol/rule-label.ts';
import type { WorkerHost } from '../call.ts';
import { redactUrl } from '../logs/redaction.ts';
import type { Notices } from '../session/notices.ts';
import { type Tab, urlOf } from '../session/tab.ts';
import type { Tabs } from '../session/tabs.ts';
import { interceptRunningTargets } from './intercept-running.ts';
import { describeBody, headerOf, type PausedRequest } from './request-body.ts';

// A page in a loop must not bury a person in approvals, nor the journal in refusals.
const MAX_HELD = 20;
const MAX_FORBIDDEN_PER_INTERVAL = 20;
const MAX_REMEMBERED = 200;
const REPORT_INTERVAL_MS = 5000;

interface Paused {
  requestId: string;
  frameId: string;
  resourceType: string;
  request: PausedRequest;
}

interface Hold {
  id: string;
  paused: Paused;
  tab: Tab | undefined;
  notice: string;
  /** Set when it is released: whether it was sent. */
  sent?: Promise<boolean>;
  /** True once its answer has begun to arrive, or it has failed. */
  ended: boolean;
  heldAt: number;
}

interface Deps {
  host: WorkerHost;
  tabs: Tabs;
  notices: Notices;
  /** Reports the request through the call that is acting on the tab. Rejects if there is none. */
  reportToCall(tab: Tab | undefined, request: HeldRequest): Promise<void>;
  onDocumentApproved(url: string): void;
}

/**
 * Applies the rules on requests. `cdp` is the browser's own session, which sees what every page, frame and worker sends.
 *
 * 1. While there are such rules, Chromium pauses each request just before it leaves. With none, nothing is paused.
 * 2. A request that a rule denies is failed. One that a rule holds stays paused, and the hub is told.
 * 3. The hub's decision continues it unchanged, or fails it. So the bytes that a person saw are sent at most once.
 */
export async function createRequestGuard(cdp: CDPSession, deps: Deps) {
  const { host, tabs, notices } = deps;
  const holds = new Map<string, Hold>();
  const recentlyForbidden = new Set<string>();
  const watched = new WeakSet<BrowserContext>();
  let ruleFor = matchRequestRules([]);
  let reportTimer: NodeJS.Timeout | undefined;
  let intercepting = false;

  const waiting = () => [...holds.values()].filter(({ sent }) => !sent);
  const reportWaiting = () =>
    host.emit(
      heldRequestsListed,
      waiting().map(({ id }) => id),
    );
  const succeeds = (sending: Promise<unknown>) =>
    sending.then(
      () => true,
      () => false,
    );
  const proceed = ({ requestId }: Paused) => succeeds(cdp.send('Fetch.continueRequest', { requestId }));

  /** A navigation that is aborted leaves the tab its page, where any other failure would show an error page. */
  function fail({ requestId, resourceType }: Paused): Promise<boolean> {
    const errorReason = resourceType === 'Document' ? 'Aborted' : 'BlockedByClient';
    return succeeds(cdp.send('Fetch.failRequest', { requestId, errorReason })).then(() => false);
  }

  function release(id: string, send: boolean): Promise<boolean> {
    const hold = holds.get(id);
    if (!hold) return Promise.resolve(false);
    const { paused } = hold;
    if (!hold.sent && send && paused.resourceType === 'Document') deps.onDocumentApproved(paused.request.url);
    notices.withdraw(hold.notice);
    hold.sent ??= send ? proceed(paused) : fail(paused);
    stopIfUnused();
    return hold.sent;
  }

  function onEnded(request: Request): void {
    const url = request.url();
    const sameRequests = [...holds.values()].filter(
      ({ ended, paused }) => !ended && paused.request.url === url && paused.request.method === request.method(),
    );
    const hold = sameRequests.find(({ sent }) => sent) ?? sameRequests[0];
    if (!hold) return;
    hold.ended = true;
    hold.tab?.changed.notify();
    // A beacon outlives its page, and Chromium reports it as aborted all the same.
    if (hold.sent || hold.paused.resourceType === 'Ping') return;
    void release(hold.id, false);
    reportWaiting();
  }

  const maskUrl = (url: string) => maskAddresses(host.masker.mask(redactUrl(url)));

  async function hold(paused: Paused, tab: Tab | undefined, rule: RuleLabel): Promise<void> {
    const id = newId('req');
    const shown = { method: paused.request.method, url: maskUrl(paused.request.url) };
    const notice = `A request is held until a person approves it: ${describeRequest(shown)}. Wait with ask_human (action "wait", request_id "${id}").`;
    holds.set(id, { id, paused, tab, notice, ended: false, heldAt: Date.now() });
    const [oldest] = holds.size > MAX_REMEMBERED ? [...holds.values()].filter(({ sent }) => sent) : [];
    if (oldest) holds.delete(oldest.id);
    // From a frame or a worker, it is not known whose secrets the body may hold, so all are masked.
    const body = describeBody(paused.request);
    const request = {
      id,
      ...shown,
      rule,
      pageUrl: tab && maskUrl(urlOf(tab)),
      body: body && host.masker.mask(body, tab && [paused.request.url, urlOf(tab)]),
    };
    await deps.reportToCall(tab, request).catch(() => {
      if (holds.get(id)?.sent) return;
      notices.add(notice, tab);
      // Whoever decides should see the page that sends it.
      if (tab && tab !== tabs.front()) tabs.show(tab);
    });
    host.emit(requestHeld, request);
  }

  function onPaused(paused: Paused): void {
    const { method, url } = paused.request;
    const rule = ruleFor(method, url);
    // The browser itself sends a CORS preflight, which carries nothing. The request that follows is judged.
    const isPreflight = method === 'OPTIONS' && headerOf(paused.request, 'access-control-request-method');
    if (!rule || rule.decision === 'allow' || isPreflight || host.takeover.mode !== 'none') return void proceed(paused);

    const tab = tabs.list().find(({ loading }) => loading.mainFrameId === paused.frameId);
    if (rule.decision === 'ask' && waiting().length < MAX_HELD) return void hold(paused, tab, rule.label);
    void fail(paused);
    const shown = { method, url: maskUrl(url) };
    const why =
      rule.decision === 'ask'
        ? `${MAX_HELD} requests already wait for an approval`
        : `${describeRule(rule.label).replace(/^./, (first) => first.toLowerCase())} forbids it. Do not try another way to the same end`;
    const line = describeRequest(shown);
    notices.add(`${line} was not sent (permission_denied): ${why}.`, tab);
    if (recentlyForbidden.has(line) || recentlyForbidden.size >= MAX_FORBIDDEN_PER_INTERVAL) return;
    recentlyForbidden.add(line);
    host.emit(requestForbidden, { ...shown, rule: rule.label });
  }

  function watchResponses(): void {
    for (const context of tabs.list().map(({ page }) => page.context())) {
      if (!reportTimer || watched.has(context)) continue;
      watched.add(context);
      context.on('response', (response) => onEnded(response.request())).on('requestfailed', onEnded);
    }
  }

  /** Disabling would send whatever is paused, so requests that a removed rule held are decided first. */
  function stopIfUnused(): void {
    if (host.policy.requestRules.length > 0 || waiting().length > 0) return;
    intercepting = false;
    void succeeds(cdp.send('Fetch.disable'));
  }

  async function applyRules(): Promise<void> {
    const rules = host.policy.requestRules;
    ruleFor = matchRequestRules(rules);
    if (rules.length === 0) return stopIfUnused();
    if (intercepting) return;
    reportTimer ??= setInterval(() => {
      recentlyForbidden.clear();
      if (waiting().length > 0) reportWaiting();
    }, REPORT_INTERVAL_MS).unref();
    watchResponses();
    intercepting = true;
    const endedWorkers = await cdp
      .send('Fetch.enable', { patterns: [{ urlPattern: '*' }] })
      .then(() => interceptRunningTargets(cdp))
      .catch((error) => {
        intercepting = false;
        throw error;
      });
    for (const url of endedWorkers) {
      const site = URL.parse(url)?.origin ?? 'a site';
      notices.add(`A new rule on requests ended a shared worker of ${site}. If its pages stop updating, reload them.`);
    }
  }

  cdp.on('Fetch.requestPaused', onPaused);
  cdp.on('close', () => {
    clearInterval(reportTimer);
    if (waiting().length > 0) host.emit(heldRequestsListed, []);
  });
  tabs.onOpened(watchResponses);
  host.policy.onRequestRules(applyRules);
  if (host.policy.requestRules.length > 0) await applyRules();

  return {
    release,
    waitingIds: () => waiting().map(({ id }) => id),
    heldSince: (ids: string[]) => Math.min(...ids.map((id) => holds.get(id)?.heldAt ?? Date.now())),
    hasEnded: (id: string) => holds.get(id)?.ended ?? true,
    /** The id of the tab's own navigation, if that is held. Until it is decided, Chromium lets nothing reach the page. */
    heldNavigation: (tab: Tab) =>
      waiting().find((held) => held.tab === tab && held.paused.resourceType === 'Document')?.id,
  };
}

const describeRequest = ({ method, url }: Pick<HeldRequest, 'method' | 'url'>) =>
  `${shorten(method, 20)} ${quote(shorten(url, 200))}`;
