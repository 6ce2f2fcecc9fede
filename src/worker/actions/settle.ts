import type { Frame } from 'playwright-core';
import { newId } from '../../base/ids.ts';
import { shorten } from '../../base/text.ts';
import type { Notices } from '../session/notices.ts';
import type { RequestWatch } from '../session/requests.ts';
import type { Tab } from '../session/tab.ts';
import type { PageView } from '../view/page-view.ts';
import { loadMayChangePage } from './load-effects.ts';
import { activityQuestion, trackActivity } from './page-activity.ts';

/** How long an action waits for requests and timers, from its last input or from the page's load. */
const SETTLE_MS = 2000;
const PARSING_MS = 5000;
/** Asking a parsed page what it still waits for costs more than a load that comes this soon. */
const PROMPT_LOAD_MS = 100;
export const NAVIGATION_MS = 30_000;
/** Time reserved before the call's deadline for building the reply. */
export const REPLY_MS = 1500;
const MAX_NAMED = 3;

const ACTIVITY_KEY = newId('e');
const TRACKER = `(${trackActivity})(${JSON.stringify(ACTIVITY_KEY)})`;

export function installActivityTracker(tab: Tab): void {
  tab.page.addInitScript(TRACKER).catch(() => {});
  // A tab has its first document already.
  tab.cdp.send('Runtime.evaluate', { expression: TRACKER }).catch(() => {});
}

export interface Settling {
  tab: Tab;
  notices: Notices;
  requests: RequestWatch;
  /** When the first input was sent. */
  since: number;
  /** The frames that had input. */
  frames: ReadonlySet<Frame>;
  signal: AbortSignal;
  deadline: number;
  /** In stealth mode a page has no activity tracker, and is watched through this. */
  stealthView: PageView | undefined;
}

/**
 * Like awaiting `work`, but resolves undefined once a navigation begins or `until` passes: the page may never answer.
 */
export async function unlessNavigating<T>(
  tab: Tab,
  work: Promise<T>,
  until: number,
  signal: AbortSignal,
): Promise<T | undefined> {
  let ended: { value: T | undefined } | undefined;
  const end = (value?: T) => {
    ended = { value };
    tab.changed.notify();
  };
  work.then(end, () => end());
  while (!ended && !tab.loading.destination && Date.now() < until) {
    await tab.changed.next(until - Date.now(), signal);
  }
  return ended?.value;
}

/** Waits for a document on its way to be parsed, or loaded. Returns what is still missing when time runs out. */
export async function awaitDocument(
  tab: Tab,
  lastMoment: number,
  signal: AbortSignal,
  until: 'parsed' | 'loaded' = 'loaded',
): Promise<string | undefined> {
  const { loading } = tab;
  const startedAt = Date.now();
  for (;;) {
    const [missing, patience] = loading.destination
      ? [`the page ${shorten(loading.destination, 200)}`, startedAt + NAVIGATION_MS]
      : loading.requestedUntil > Date.now()
        ? [undefined, loading.requestedUntil]
        : loading.stage === 'loaded' || (loading.stage === 'loading' && until === 'parsed')
          ? [undefined, 0]
          : ["the page's load", loading.stageSince + (loading.stage === 'parsing' ? PARSING_MS : SETTLE_MS)];
    const left = Math.min(patience, lastMoment) - Date.now();
    if (left <= 0) return missing;
    await tab.changed.next(left, signal);
  }
}

/** Waits for the rest of a parsed page's load, for a command that takes in its pictures. */
export async function awaitPictures(tab: Tab, lastMoment: number, signal: AbortSignal): Promise<void> {
  const { loading } = tab;
  const end = Math.min(loading.stageSince + SETTLE_MS, lastMoment);
  while (loading.stage === 'loading' && !loading.destination && Date.now() < end) {
    await tab.changed.next(end - Date.now(), signal);
  }
}

/** If true, the page is parsed, and its pictures are all that it waits for. In stealth mode a page could detect the query. */
async function lacksOnlyPictures({ tab, signal, stealthView }: Settling, lastMoment: number): Promise<boolean> {
  await awaitPictures(tab, Math.min(tab.loading.stageSince + PROMPT_LOAD_MS, lastMoment), signal);
  const { stage, stageSince, destination } = tab.loading;
  if (stage !== 'loading' || destination || stealthView) return false;
  const until = Math.min(stageSince + SETTLE_MS, lastMoment);
  if (Date.now() >= until) return false;
  const loaded = awaitPictures(tab, until, signal).then(() => true);
  return (await unlessNavigating(tab, Promise.race([loadMayChangePage(tab), loaded]), until, signal)) === false;
}

/** Waits for the page's short timers and reads of response bodies. False if they outlast `until`. */
export async function awaitTimers(settling: Settling, until: number, atOnce?: boolean): Promise<boolean | undefined> {
  const { tab, frames, since, signal, stealthView } = settling;
  const waitMs = Math.max(0, until - Date.now());
  const inner = [...frames].filter((frame) => frame.parentFrame() && !frame.isDetached());
  if (stealthView) {
    const waited = stealthView.call('awaitUnseenTimers', { since, waitMs, inputWentToFrame: inner.length > 0 });
    return unlessNavigating(tab, waited, until + REPLY_MS / 2, signal);
  }
  const expression = activityQuestion(ACTIVITY_KEY, { since, waitMs, atOnce });
  const main = tab.cdp.send('Runtime.evaluate', { expression, awaitPromise: true, returnByValue: true });
  const answers = Promise.all([
    main.then(({ result }) => result.value),
    ...inner.map((frame) => frame.evaluate(expression).catch(() => true)),
  ]);
  const rested = answers.then((all) => !all.includes(false));
  return unlessNavigating(tab, rested, until + REPLY_MS / 2, signal);
}

async function awaitRequests({ tab, requests, signal }: Settling, until: number): Promise<void> {
  while (Date.now() < until && !tab.loading.destination) {
    const pending = requests.pending();
    if (pending.length === 0) return;
    await tab.changed.next(Math.min(until, ...pending.map(({ lapsesAt }) => lapsesAt)) - Date.now(), signal);
  }
}

async function awaitPopups({ tab, since, signal }: Settling, until: number): Promise<boolean> {
  const expected = () => tab.loading.expectsPopup(since);
  while (expected() && Date.now() < until) await tab.changed.next(until - Date.now(), signal);
  return !expected();
}

async function awaitHolds({ tab, notices, since, signal }: Settling, until: number): Promise<string[]> {
  const holds = notices.holds(tab, since);
  if (holds.length === 0) return [];
  await unlessNavigating(tab, Promise.all(holds.map(({ work }) => work)), until, signal);
  // The latest entry is the most specific: a download is first only expected, and then has a name.
  return notices
    .holds(tab, since)
    .map(({ what }) => what)
    .slice(-1);
}

/** Whether the input so far has started a navigation, a request or a timer. One round trip, and no wait for a frame. */
export async function hasStartedWork(settling: Settling): Promise<boolean> {
  const { tab, requests } = settling;
  const rested = await awaitTimers(settling, Date.now(), true);
  return !rested || requests.pending().length > 0 || tab.loading.requestedUntil > Date.now();
}

/** Waits for what an action started: a navigation, requests, short timers, new tabs. Returns what is still pending. */
export async function settle(settling: Settling): Promise<string[]> {
  const { tab, requests, signal, deadline } = settling;
  const { loading } = tab;
  const startedAt = Date.now();
  const lastMoment = deadline - REPLY_MS;
  requests.inputHandled();
  for (;;) {
    let missing = await awaitDocument(tab, lastMoment, signal, 'parsed');
    const skipsLoad = !missing && (await lacksOnlyPictures(settling, lastMoment));
    if (!missing && !skipsLoad) missing = await awaitDocument(tab, lastMoment, signal);
    if (loading.destination) return missing ? [missing] : [];
    const { committedAt, stage } = loading;
    const until = Math.min(Math.max(startedAt, loading.stageSince) + SETTLE_MS, lastMoment);

    // The page is asked last: only it knows when it has dealt with the final response.
    await awaitRequests(settling, until);
    const { ended } = requests;
    const rested = await awaitTimers(settling, until);

    // A script that came meanwhile may listen for the load, or may have added a picture of unknown size.
    const needsLoad = skipsLoad && stage === 'loading' && !(await lacksOnlyPictures(settling, lastMoment));
    const leaving = loading.destination || loading.requestedUntil > Date.now() || loading.committedAt !== committedAt;
    const inFlight = requests.pending().map(({ label }) => shorten(label, 120));
    const timeIsUp = Date.now() >= (leaving ? Math.min(lastMoment, startedAt + NAVIGATION_MS) : until);
    if (!timeIsUp && (leaving || needsLoad || inFlight.length > 0 || requests.ended !== ended)) continue;

    const named = [...new Set(inFlight)];
    const opened = await awaitPopups(settling, until);
    return [
      ...(missing && loading.stage !== 'loaded' && loading.committedAt >= settling.since ? [missing] : []),
      ...named.slice(0, MAX_NAMED),
      ...(named.length > MAX_NAMED ? [`${named.length - MAX_NAMED} more requests`] : []),
      ...(rested === false && named.length === 0 ? ["the page's own work"] : []),
      ...(opened ? [] : ['a new tab']),
      ...(await awaitHolds(settling, until)),
    ];
  }
}
