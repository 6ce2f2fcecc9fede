import { setImmediate } from 'node:timers/promises';
import { toWheelhouseError } from '../base/errors.ts';
import type { KeyedMutex } from '../base/keyed-mutex.ts';
import type { Logger } from '../base/logger.ts';
import type { Settings } from '../config/settings.ts';
import { listSandboxProcesses } from '../protocol/commands/processes.ts';
import { hasUnsavedWork, isDownloading } from '../protocol/commands/sleep.ts';
import type { Runtime } from '../runtimes/runtime.ts';
import type { Lifecycle } from './lifecycle.ts';
import { OtherLinkVersion } from './link-versions.ts';
import type { Links } from './links.ts';
import type { BrowserRecord, BrowserRecords } from './records.ts';
import type { Spares } from './spares.ts';
import type { Usage } from './usage.ts';

interface ReconcileDeps {
  settings: Settings;
  logger: Logger;
  runtime: Runtime;
  records: BrowserRecords;
  links: Links;
  lifecycle: Lifecycle;
  spares: Spares;
  usage: Usage;
  mutex: KeyedMutex;
  closing: AbortSignal;
}

const PING_TIMEOUT_MS = 20_000;
const QUESTION_TIMEOUT_MS = 5000;
// A download that receives nothing for this long no longer keeps its browser awake.
const STALLED_DOWNLOAD_MS = 600_000;
// Thousands at once would queue past their own deadlines, and healthy browsers would be taken for broken.
const CHECKS_AT_ONCE = 64;

function inWords(ms: number): string {
  const [unit, size] = ms >= 7_200_000 ? ['h', 3_600_000] : ms >= 120_000 ? ['min', 60_000] : ['s', 1000];
  return `${Number((ms / size).toFixed(1))} ${unit}`;
}

/** The one loop that makes sandboxes match the store: it adopts, restarts, puts to sleep and removes orphans. */
export function createReconciler(deps: ReconcileDeps) {
  const { settings, logger, runtime, records, links, lifecycle, spares, usage, mutex, closing } = deps;
  const { idle_timeout: idleTimeout, cleanup_interval: interval } = settings.browser;
  const timers = new Set<NodeJS.Timeout>();
  const pinging = new Set<string>();

  function later(ms: number, work: () => Promise<unknown>): void {
    if (closing.aborted) return;
    const timer = setTimeout(() => {
      timers.delete(timer);
      void work();
    }, ms);
    timers.add(timer);
  }

  const isIdle = (browser: BrowserRecord) => idleTimeout > 0 && usage.idleMs(browser) > idleTimeout;

  /** A download is waited for until it ends or stalls, and unsaved work up to `browser.unsaved_work_timeout`. */
  async function mustStayAwake(browser: BrowserRecord): Promise<boolean> {
    const link = browser.state === 'running' ? await lifecycle.linkOf(browser) : undefined;
    if (!link) return false;
    const options = { deadline: Date.now() + QUESTION_TIMEOUT_MS, signal: closing };
    const answers = await Promise.allSettled([
      link.call(isDownloading, { stalledMs: STALLED_DOWNLOAD_MS }, options),
      usage.idleMs(browser) < settings.browser.unsaved_work_timeout && link.call(hasUnsavedWork, {}, options),
    ]);
    return answers.some((answer) => answer.status === 'fulfilled' && answer.value);
  }

  /** A browser in a steady state needs no lock, which would cost every replica three queries. */
  function isSettled(browser: BrowserRecord | undefined): boolean {
    if (!runtime.sharedEgress || !browser?.ownerId || browser.state !== 'running') return false;
    if (browser.copyingUntil !== null) return false;
    return links.get(browser.id)?.hello.generation === browser.generation && !isIdle(browser);
  }

  async function settleAwake(browser: BrowserRecord, atBoot: boolean): Promise<void> {
    if (await lifecycle.linkOf(browser)) return runtime.adopt(browser.id);
    // After a reboot, waking every browser at once would serve nobody: each wakes on its next call.
    if (atBoot && !(await runtime.isAlive(browser.id))) {
      return lifecycle.sleep(browser, { reason: 'Its sandbox was gone when the hub started.' });
    }
    await lifecycle.fail(browser, 'Its worker ended unexpectedly.', true);
    later(0, () => check(browser.id));
  }

  async function settle(browserId: string, atBoot: boolean): Promise<void> {
    const browser = await records.get(browserId);
    if (closing.aborted) return;
    if (!browser) {
      logger.warn({ browser_id: browserId }, 'Ending a sandbox that the store does not know');
      return runtime.stop(browserId);
    }
    if (!browser.ownerId) {
      if (spares.isWanted(browser) && (await lifecycle.linkOf(browser))) return;
      return lifecycle.remove(browser, { reason: 'This spare is no longer of use.' });
    }
    if (browser.copyingUntil !== null && browser.copyingUntil < Date.now()) {
      return lifecycle.remove(browser, { reason: 'The hub that was filling this copy went away.' });
    }
    if (browser.state === 'stopping') return lifecycle.stop(browser, { reason: browser.stateReason ?? 'Stopped.' });
    const awake = browser.state === 'running' || browser.state === 'starting';
    // A call may arrive while the worker is asked.
    if ((awake || !browser.persistent) && isIdle(browser) && !(await mustStayAwake(browser)) && isIdle(browser)) {
      return lifecycle.stop(browser, { reason: `Nobody used it for ${inWords(idleTimeout)}.` });
    }
    if (awake) return settleAwake(browser, atBoot);
    await runtime.stop(browserId);
    if (browser.retryAt === null) return;
    if (browser.retryAt > Date.now()) return later(browser.retryAt - Date.now() + 1, () => check(browserId));
    await lifecycle.start(browser);
  }

  /** Never rejects. */
  async function check(browserId: string, atBoot = false): Promise<void> {
    try {
      await mutex.run(browserId, () => settle(browserId, atBoot));
    } catch (error) {
      if (closing.aborted || error instanceof OtherLinkVersion) return;
      logger.error({ err: error, browser_id: browserId }, 'A browser could not be reconciled');
    }
  }

  /** A frozen worker keeps its connection open, so only a ping detects it. */
  async function ping(browserId: string): Promise<void> {
    const link = links.get(browserId);
    if (!link || pinging.has(browserId)) return;
    pinging.add(browserId);
    try {
      await link.call(
        listSandboxProcesses,
        { measure: false },
        { deadline: Date.now() + PING_TIMEOUT_MS, signal: closing },
      );
    } catch (error) {
      // A store that failed to note the reply's refs is no fault of the worker's.
      if (toWheelhouseError(error).code !== 'timeout') return;
      await mutex.run(browserId, async () => {
        if (links.get(browserId) !== link || closing.aborted) return;
        const browser = await lifecycle.load(browserId);
        // Another replica may have dealt with that worker already, and started its successor.
        if (browser.generation !== link.hello.generation || browser.state !== 'running') links.take(browserId)?.close();
        else await lifecycle.fail(browser, 'Its worker stopped answering.', true);
        later(0, () => check(browserId));
      });
    } finally {
      pinging.delete(browserId);
    }
  }

  function probe(browserId: string): void {
    ping(browserId).catch((error) =>
      logger.error({ err: error, browser_id: browserId }, 'A frozen browser was not ended'),
    );
  }

  async function pass(atBoot: boolean): Promise<void> {
    try {
      // If either listing fails, this pass ends: missing information is no reason to stop a sandbox.
      const alive = (await runtime.list()).map(({ browserId }) => browserId);
      const unsettled = new Map((await records.unsettled()).map((browser) => [browser.id, browser]));
      const waiting = new Set([...alive, ...unsettled.keys()]).values();
      const lanes = Array.from({ length: CHECKS_AT_ONCE }, async () => {
        for (const browserId of waiting) {
          if (mutex.isBusy(browserId)) continue;
          probe(browserId);
          // Yield to the event loop, as a real check would.
          await (isSettled(unsettled.get(browserId)) ? setImmediate() : check(browserId, atBoot));
        }
      });
      await Promise.all(lanes);
      spares.replenish();
    } catch (error) {
      if (!closing.aborted) logger.error({ err: error }, 'Sandboxes could not be listed; nothing was changed');
    }
    later(interval, () => pass(false));
  }

  closing.addEventListener('abort', () => {
    for (const timer of timers) clearTimeout(timer);
  });

  return { check, probe, start: () => pass(true) };
}
