import { setMaxListeners } from 'node:events';
import { Semaphore } from 'async-mutex';
import type { Accounts } from '../accounts/accounts.ts';
import type { Caller } from '../accounts/caller.ts';
import { loadKeys } from '../accounts/keys.ts';
import { WheelhouseError } from '../base/errors.ts';
import { createKeyedMutex } from '../base/keyed-mutex.ts';
import type { Logger } from '../base/logger.ts';
import { untilAborted, within } from '../base/waiting.ts';
import type { Settings } from '../config/settings.ts';
import type { Egress } from '../egress/egress.ts';
import type { RuleScope, Rules } from '../guard/rules.ts';
import type { Journal } from '../journal/journal.ts';
import { processFailed } from '../protocol/commands/processes.ts';
import { framed } from '../protocol/egress-frames.ts';
import type { LaunchOptions } from '../protocol/launch.ts';
import { LINK_VERSION } from '../protocol/worker-link.ts';
import type { EgressHandler, Runtime } from '../runtimes/runtime.ts';
import type { Store } from '../store/store.ts';
import type { Browser, Browsers } from './browser.ts';
import { createCopier } from './copy/copier.ts';
import { type Cause, createLifecycle } from './lifecycle.ts';
import { versionLabel } from './link-versions.ts';
import { createLinks } from './links.ts';
import { createReconciler } from './reconcile.ts';
import { type BrowserRecord, createBrowserRecords } from './records.ts';
import { createRegistry } from './registry.ts';
import { launchOf } from './sandbox-spec.ts';
import { createShares } from './shares.ts';
import { createSpares } from './spares.ts';
import { createUsage } from './usage.ts';
import { createViewer } from './views.ts';
import { createWorkerPolicies } from './worker-policies.ts';

interface BrowsersDeps {
  settings: Settings;
  logger: Logger;
  store: Store;
  journal: Journal;
  people: Accounts['people'];
  egress: Egress;
  rules: Rules;
  createRuntime(onEgress: EgressHandler): Runtime;
}

const MAX_CLOSED_SEATS = 200;
const POLICIES_AT_ONCE = 20;

const notRunning = () =>
  new WheelhouseError('unavailable', 'The browser is not running.', { next: 'Start it, or make any call to wake it.' });

const stillStarting = () =>
  new WheelhouseError('timeout', 'The browser is still starting, and nothing was done.', { next: 'Repeat the call.' });

function requireFilled({ copyingUntil }: Pick<Browser, 'copyingUntil'>): void {
  if (copyingUntil === null) return;
  throw new WheelhouseError('failed_precondition', 'The browser is a copy that is still being filled.', {
    next: 'Try again once it shows as running.',
  });
}

/** `Browsers`, with what the API, `browser_control` and the hub itself also need. */
export type BrowserService = ReturnType<typeof createBrowsers>;

export function createBrowsers(deps: BrowsersDeps) {
  const { settings, logger, store, journal, people, egress, rules, createRuntime } = deps;
  const shutdown = new AbortController();
  const closing = shutdown.signal;
  setMaxListeners(0, closing);
  const mutex = createKeyedMutex((key, work) => store.replicas.exclusively(`browsers/${key}`, work));
  const records = createBrowserRecords(store, loadKeys(settings));
  const shares = createShares(store);
  const usage = createUsage(records, logger, settings.browser.idle_timeout);
  const removalHandlers: ((browserId: string) => Promise<void>)[] = [];

  // Looked up for each request, because the rules can change while a keep-alive connection is open.
  const allowed = new Map<string, string[]>();
  const runtime = createRuntime(async (browserId, connection, generation) => {
    const browser = await records.get(browserId).catch(() => undefined);
    if (!browser || (generation ?? browser.generation) !== browser.generation) return void connection.destroy();
    allowed.set(browserId, browser.allowedAddresses);
    const allow = () => allowed.get(browserId) ?? [];
    egress.serve(framed(connection), { browserId, upstream: browser.options.proxy_server, allow });
  });

  function forget(browserId: string): void {
    usage.forget(browserId);
    allowed.delete(browserId);
  }
  store.replicas.subscribe('browser removed', (browserId) => forget(String(browserId)));
  store.replicas.subscribe('allowed addresses', async (id) => {
    const browser = await records.get(String(id)).catch(() => undefined);
    if (browser) allowed.set(browser.id, browser.allowedAddresses);
    else allowed.delete(String(id));
  });

  const policies = createWorkerPolicies(settings, rules);
  const links = createLinks({
    policies,
    runtime,
    records,
    logger,
    onLost: (browserId) => void reconciler.check(browserId),
  });
  const shared = { settings, logger, store, journal, runtime, records, links, mutex, usage, closing };
  const lifecycle = createLifecycle({
    ...shared,
    async beforeRemoval(browserId) {
      for (const handler of removalHandlers) await handler(browserId);
      forget(browserId);
      store.replicas.publish('browser removed', browserId);
    },
  });
  const spares = createSpares({ ...shared, lifecycle });
  const reconciler = createReconciler({ ...shared, lifecycle, spares });
  const registry = createRegistry({ settings, egress, records, shares, spares, lifecycle });

  /** Runs `step` on the browser's current record, after every earlier step on that browser. */
  const withLock = <T>(browserId: string, step: (browser: BrowserRecord) => Promise<T>) =>
    mutex.run(browserId, async () => step(await lifecycle.load(browserId)));

  async function linkIfRunning(browserId: string) {
    const running = (await records.get(browserId))?.state === 'running';
    const link = running && (await withLock(browserId, lifecycle.linkOf));
    if (!link) throw notRunning();
    return link;
  }

  const sendPolicy = (browserId: string) =>
    withLock(browserId, async (browser) => {
      const link = await lifecycle.linkOf(browser);
      if (link) await policies.send(link, browser, closing);
    });

  /** A worker that cannot be reached gets its policy with its next link, or before its next call. */
  const trySendPolicy = (browserId: string) =>
    sendPolicy(browserId).catch((error) => logger.warn({ err: error, browser_id: browserId }, 'Rules were not sent'));

  // A warm spare was started before it had an owner.
  journal.follow(({ action, browser_id: id }) => {
    if (action === 'browser.created' && id && links.get(id)) void trySendPolicy(id);
  });

  const send: Browsers['send'] = (
    browserId,
    command,
    params,
    { wake = true, seen, rules: stored, ...options } = {},
  ) => {
    const { signal = closing, deadline = Date.now() + settings.limits.call_timeout } = options;
    async function call() {
      if (seen) requireFilled(seen);
      let link = links.get(browserId);
      if (!link || (seen && (seen.state !== 'running' || seen.generation > link.hello.generation))) {
        const coming = wake ? withLock(browserId, lifecycle.ensureRunning) : linkIfRunning(browserId);
        link = await within(untilAborted(coming, signal), deadline - Date.now(), stillStarting);
      }
      if (stored && !policies.hasSent(link, stored)) await untilAborted(sendPolicy(browserId), signal);
      try {
        return await link.call(command, params, { ...options, deadline });
      } catch (error) {
        if (error instanceof WheelhouseError && error.code === 'timeout') reconciler.probe(browserId);
        throw error;
      }
    }
    return wake ? usage.during(browserId, call) : call();
  };

  const core: Browsers = {
    resolve: registry.resolve,
    get: records.get,
    send,
    async wake(browserId, caller) {
      requireFilled(await lifecycle.load(browserId));
      await usage.during(browserId, () => withLock(browserId, (browser) => lifecycle.ensureRunning(browser, caller)));
      return lifecycle.load(browserId);
    },
    stop: (browserId, cause) =>
      withLock(browserId, async (browser) => {
        await lifecycle.stop(browser, cause);
        return { removed: !browser.persistent };
      }),
    dial: (browserId, channel) =>
      runtime.dial(browserId, channel).catch((cause) => {
        throw new WheelhouseError('unavailable', `The browser is not running, or its ${channel} cannot be reached.`, {
          next: 'Start it, or try again in a moment.',
          cause,
        });
      }),
    touch: usage.touch,
    onEvent: links.onEvent,
    onRemove: (handler) => void removalHandlers.push(handler),
  };

  const remove = (browserId: string, cause: Cause) =>
    withLock(browserId, (browser) => lifecycle.remove(browser, cause));

  const restart = (browserId: string, cause: Cause) =>
    withLock(browserId, async (browser) => {
      await lifecycle.sleep(browser, cause);
      await lifecycle.start(await lifecycle.load(browserId), cause.caller);
    });

  const copier = createCopier({
    ...shared,
    rules,
    registry,
    send,
    wake: core.wake,
    remove,
    async startUnfinished(browserId, caller) {
      await withLock(browserId, (browser) => lifecycle.ensureRunning(browser, caller));
      await sendPolicy(browserId);
    },
  });

  people.onRemove(async (accountId) => {
    for (const { id } of await records.ownedBy(accountId)) await remove(id, { reason: 'Its account was removed.' });
  });

  links.onEvent(processFailed, async ({ part, reason }, { browserId, key }) => {
    logger.warn({ browser_id: browserId, part, reason }, 'A part of a browser failed');
    const summary = `The ${part.replace('_', ' ')} failed and is being restarted. ${reason}`;
    const entry = { action: 'browser.part_failed', outcome: 'unavailable', details: { part }, eventKey: key };
    await journal.record({ kind: 'browser', summary, browserId, ...entry });
  });

  return {
    ...core,
    ...registry,
    remove,
    runtime,
    shares,
    page: records.page,
    view: createViewer({ people, runtime, send }),

    /** Makes a browser and starts it. If it cannot start, nothing of it is left. */
    async launch(caller: Caller, wanted: Parameters<typeof registry.create>[1]) {
      const { id } = await registry.create(caller, wanted);
      try {
        return await core.wake(id, caller);
      } catch (error) {
        if (!closing.aborted) await remove(id, { caller, reason: 'It could not be started.' });
        throw error;
      }
    },

    copy: copier.copy,
    restart,

    /** Restarts a browser with other launch settings. If it cannot start with them, it keeps those that it had. */
    async reconfigure(caller: Caller, browser: Browser, changes: { name?: string; options: LaunchOptions }) {
      const { options } = changes;
      await registry.update(caller, browser, changes);
      // If the new options equal the current ones, do not restart: that would reload the pages.
      const { state, launchKey } = await lifecycle.load(browser.id);
      const sameProxy = options.proxy_server === browser.options.proxy_server;
      if (state === 'running' && sameProxy && launchKey === launchOf(settings, options).key) return;
      try {
        await restart(browser.id, { caller, reason: 'Restarted with other settings.' });
      } catch (error) {
        await records.update(browser.id, { options: browser.options });
        throw error;
      }
    },

    /** Drops the seat's tabs at the next start. Returns false, and does nothing, if the browser is running. */
    closeTabsWhileDown: (browserId: string, seat: string) =>
      withLock(browserId, async ({ state, closedSeats }) => {
        if (state !== 'asleep' && state !== 'failed') return false;
        const seats = [...new Set([...closedSeats, seat])].slice(-MAX_CLOSED_SEATS);
        await records.update(browserId, { closed_seats: JSON.stringify(seats) });
        return true;
      }),

    /** Resolves once the running browsers in `scope` enforce the rules that are stored now. */
    async applyRules({ ownerId, browserId }: RuleScope): Promise<void> {
      const covered = (await records.unsettled()).filter(
        (browser) => (!ownerId || browser.ownerId === ownerId) && (!browserId || browser.id === browserId),
      );
      const slots = new Semaphore(POLICIES_AT_ONCE);
      await Promise.all(covered.map(({ id }) => slots.runExclusive(() => trySendPolicy(id))));
    },

    setPendingTakeoverSummary: (browserId: string, account: string | null) =>
      records.update(browserId, { unread_account: account }),

    async setAllowedAddresses(browserId: string, addresses: string[]): Promise<void> {
      await records.update(browserId, { allowed_addresses: JSON.stringify([...new Set(addresses)]) });
      allowed.set(browserId, addresses);
      store.replicas.publish('allowed addresses', browserId);
    },

    /** Adopts what an earlier hub left running, and keeps reconciling from then on. */
    async start(): Promise<void> {
      await store.replicas.addLabel(versionLabel(LINK_VERSION));
      await records
        .encryptPlainPasswords()
        .catch((error) => logger.error({ err: error }, 'Plain proxy passwords may be left in the store'));
      await reconciler.start();
    },

    /**
     * With `sleep`, browsers are shut down gracefully; without, they keep running for the next hub. Spares are always
     * removed.
     */
    async close({ sleep }: { sleep: boolean }): Promise<void> {
      const stopAll = async (spare: boolean, step: (browser: BrowserRecord, cause: Cause) => Promise<void>) => {
        const browsers = (await records.unsettled()).filter(({ ownerId }) => !ownerId === spare);
        const stops = browsers.map(({ id }) =>
          withLock(id, (browser) => step(browser, { reason: 'The hub was shut down.' })),
        );
        for (const stop of await Promise.allSettled(stops)) {
          if (stop.status === 'rejected') logger.error({ err: stop.reason }, 'A browser could not be stopped');
        }
      };
      shutdown.abort(new WheelhouseError('unavailable', 'The hub is shutting down.', { next: 'Try again shortly.' }));
      await copier.idle();
      await mutex.idle();
      await stopAll(true, lifecycle.remove);
      if (sleep) await stopAll(false, lifecycle.stop);
      links.closeAll();
      await runtime.close();
    },
  };
}
