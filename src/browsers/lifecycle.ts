import type { Caller } from '../accounts/caller.ts';
import { loadKeys } from '../accounts/keys.ts';
import { messageOf, toWheelhouseError, WheelhouseError } from '../base/errors.ts';
import type { Logger } from '../base/logger.ts';
import { backoffMs } from '../base/waiting.ts';
import type { Settings } from '../config/settings.ts';
import { localhostAuthority } from '../egress/exposed/certificates.ts';
import type { Journal } from '../journal/journal.ts';
import { awaitReady, shutDown } from '../protocol/commands/processes.ts';
import type { Runtime } from '../runtimes/runtime.ts';
import type { Store } from '../store/store.ts';
import { noSuchBrowser } from './access.ts';
import { OtherLinkVersion, versionLabel } from './link-versions.ts';
import type { Links } from './links.ts';
import type { BrowserRecord, BrowserRecords, Quota } from './records.ts';
import { launchOf } from './sandbox-spec.ts';
import type { WorkerLink } from './worker-link.ts';

interface LifecycleDeps {
  settings: Settings;
  logger: Logger;
  store: Store;
  journal: Journal;
  runtime: Runtime;
  records: BrowserRecords;
  links: Links;
  /** Aborts when the hub shuts down. A start that it cuts short is finished by the next hub. */
  closing: AbortSignal;
  beforeRemoval(browserId: string): Promise<void>;
}

export interface Cause {
  caller?: Caller;
  /** A sentence, shown as why the browser stopped. */
  reason: string;
}

const START_TIMEOUT_MS = 90_000;
const RECONNECT_TIMEOUT_MS = 5000;
const SHUT_DOWN_TIMEOUT_MS = 12_000;
// After this many failures in a row a browser stays down until someone calls it.
const MAX_AUTOMATIC_RESTARTS = 5;
// A browser that ran this long was healthy, so its next failure starts the count afresh.
const STABLE_MS = 60_000;

export function quotaOf({ browser }: Settings): Quota {
  return { perAccount: browser.max_browsers, total: browser.max_browsers_total };
}

export type Lifecycle = ReturnType<typeof createLifecycle>;

/** The transitions between a browser's states. The caller must hold that browser's lock. */
export function createLifecycle(deps: LifecycleDeps) {
  const { settings, logger, store, journal, runtime, records, links, closing } = deps;
  const quota = quotaOf(settings);
  const keys = loadKeys(settings);

  async function record(browser: BrowserRecord, event: string, summary: string, caller?: Caller, outcome?: string) {
    logger.info({ browser_id: browser.id, reason: summary }, `Browser ${event}`);
    if (!browser.ownerId) return;
    const details = { name: browser.name, owner_id: browser.ownerId, generation: browser.generation };
    await journal.record({
      kind: 'browser',
      action: `browser.${event}`,
      summary,
      outcome,
      caller,
      browserId: browser.id,
      details,
    });
  }

  async function refusalOf(browser: BrowserRecord): Promise<WheelhouseError> {
    const own = (await records.countAwake(browser.id, browser.ownerId)) >= quota.perAccount;
    if (!own && (await records.countAwake(browser.id)) < quota.total) {
      return new WheelhouseError('unavailable', 'The browser is being started or stopped elsewhere.', {
        next: 'Try again.',
      });
    }
    const [limit, max] = own ? ['browser.max_browsers', quota.perAccount] : ['browser.max_browsers_total', quota.total];
    return new WheelhouseError(
      'resource_exhausted',
      `${own ? 'This account' : 'The hub'} already runs ${max} browsers, which is ${limit}.`,
      {
        next: 'Stop one with browser_control (action "stop"); it keeps its logins. Or have an admin raise the limit.',
        details: { limit, max },
      },
    );
  }

  /** Ends what is left of a broken sandbox. With `retry`, the reconcile loop starts it again after a back-off. */
  async function fail(browser: BrowserRecord, fault: string, retry: boolean): Promise<void> {
    links.take(browser.id)?.close();
    // A sandbox on a lost node cannot be stopped. The browser still counts as failed, and cannot start until that
    // sandbox is gone.
    const stuck = await runtime.stop(browser.id).then(() => '', messageOf);
    const reason = fault.includes(stuck) ? fault : `${fault} ${stuck}`;
    const stable = browser.state === 'running' && Date.now() - browser.stateChangedAt > STABLE_MS;
    const failures = stable ? 1 : browser.failures + 1;
    const retryAt = retry && failures <= MAX_AUTOMATIC_RESTARTS ? Date.now() + backoffMs(failures, 250, 60_000) : null;
    const failed = await records.move(browser, { state: 'failed', state_reason: reason, failures, retry_at: retryAt });
    if (failed) await record(failed, 'failed', reason, undefined, 'unavailable');
  }

  async function finishStart(browser: BrowserRecord, deadline: number, caller?: Caller): Promise<WorkerLink> {
    const link = await links.connect(browser, deadline, closing);
    try {
      const profileKey = keys.profile(browser.id).toString('base64');
      await link.call(awaitReady, { profileKey }, { deadline, signal: closing });
      const running = await records.move(browser, { state: 'running', closed_seats: null });
      if (!running) throw new WheelhouseError('unavailable', 'The browser was stopped while it started.');
      links.keep(browser.id, link);
      await record(running, 'started', browser.generation > 1 ? 'Woke up' : 'Started', caller);
      return link;
    } catch (error) {
      link.close();
      throw error;
    }
  }

  async function start(from: BrowserRecord, caller?: Caller): Promise<WorkerLink> {
    closing.throwIfAborted();
    const launch = launchOf(settings, from.options);
    const browser = await records.claimStart(from, launch, quota);
    if (!browser) throw await refusalOf(from);
    try {
      const { id: browserId, generation, refFloor: firstRef, closedSeats } = browser;
      const throwAway = !browser.persistent;
      const caCertificates = [...launch.spec.caCertificates, localhostAuthority(keys)];
      await runtime.start({ ...launch.spec, caCertificates, browserId, generation, firstRef, closedSeats, throwAway });
      return await finishStart(browser, Date.now() + START_TIMEOUT_MS, caller);
    } catch (thrown) {
      closing.throwIfAborted();
      if (!(thrown instanceof WheelhouseError)) logger.error({ err: thrown, browser_id: browser.id }, 'A start failed');
      const { next = 'Run `wheelhouse doctor`.' } = thrown instanceof WheelhouseError ? thrown : {};
      const reason = `The browser could not start. ${messageOf(thrown)}`;
      await fail(browser, reason, from.retryAt !== null);
      throw new WheelhouseError('unavailable', reason, { next, details: { browser_id: browser.id }, cause: thrown });
    }
  }

  /**
   * Connects to a sandbox that this hub did not start, or whose connection broke. Undefined if it is gone or broken.
   * Throws `OtherLinkVersion` if a replica of another release serves it.
   */
  async function adopt(browser: BrowserRecord): Promise<WorkerLink | undefined> {
    if (!(await runtime.isAlive(browser.id))) return undefined;
    try {
      await runtime.adopt(browser.id);
      if (browser.state === 'starting') return await finishStart(browser, Date.now() + START_TIMEOUT_MS);
      const link = await links.connect(browser, Date.now() + RECONNECT_TIMEOUT_MS, closing);
      links.keep(browser.id, link);
      return link;
    } catch (error) {
      closing.throwIfAborted();
      if (error instanceof OtherLinkVersion && (await store.replicas.anyHasLabel(versionLabel(error.version))))
        throw error;
      logger.warn({ browser_id: browser.id, fault: messageOf(error) }, 'A sandbox could not be adopted');
      return undefined;
    }
  }

  async function linkOf(browser: BrowserRecord): Promise<WorkerLink | undefined> {
    const known = links.get(browser.id);
    if (known?.hello.generation === browser.generation && browser.state === 'running') return known;
    links.take(browser.id)?.close();
    return browser.state === 'running' || browser.state === 'starting' ? adopt(browser) : undefined;
  }

  async function ensureRunning(browser: BrowserRecord, caller?: Caller): Promise<WorkerLink> {
    const link = await linkOf(browser).catch((error) => {
      if (!(error instanceof OtherLinkVersion && error.isOlder)) throw error;
    });
    return link ?? start(browser, caller);
  }

  /** Shuts the sandbox down gracefully and keeps the profile, whether or not the browser is persistent. */
  async function sleep(browser: BrowserRecord, { caller, reason }: Cause): Promise<void> {
    if (browser.state === 'asleep') return;
    if (browser.state === 'running') {
      // The runtime can end a worker of any release.
      await linkOf(browser).catch((error) => {
        if (!(error instanceof OtherLinkVersion)) throw error;
      });
    }
    const link = links.take(browser.id);
    try {
      const stopping = await records.move(browser, { state: 'stopping', state_reason: reason });
      if (!stopping) return;
      await link?.call(shutDown, {}, { deadline: Date.now() + SHUT_DOWN_TIMEOUT_MS }).catch((error) => {
        logger.warn(
          { browser_id: browser.id, fault: toWheelhouseError(error).message },
          'A browser did not close in order',
        );
      });
      await runtime.stop(browser.id);
      await records.move(stopping, { state: 'asleep', failures: 0, retry_at: null });
      await record(browser, 'stopped', reason, caller);
    } finally {
      link?.close();
    }
  }

  async function remove(browser: BrowserRecord, { caller, reason }: Cause): Promise<void> {
    // Marked as a stopping throw-away first, so that the next hub finishes a removal that this one does not.
    if (!(await records.move(browser, { state: 'stopping', state_reason: reason, persistent: 0 }))) return;
    links.take(browser.id)?.close();
    await runtime.destroy(browser.id);
    await deps.beforeRemoval(browser.id);
    await records.delete(browser.id);
    await record(browser, 'removed', reason, caller);
  }

  return {
    record,
    fail,
    start,
    linkOf,
    ensureRunning,
    sleep,
    remove,

    async load(browserId: string): Promise<BrowserRecord> {
      const browser = await records.get(browserId);
      if (!browser) throw noSuchBrowser(browserId);
      return browser;
    },

    /** Puts a persistent browser to sleep, and removes a throw-away one. */
    stop: (browser: BrowserRecord, cause: Cause) =>
      browser.persistent ? sleep(browser, cause) : remove(browser, cause),
  };
}
