// A real worker and Chromium in their sandbox, driven over the worker link. There is no hub, store, HTTP or MCP.
import { randomBytes } from 'node:crypto';
import { inject, vi } from 'vitest';
import { createLogger } from '../../src/base/logger.ts';
import { launchOf } from '../../src/browsers/sandbox-spec.ts';
import { openWorkerLink } from '../../src/browsers/worker-link.ts';
import { settingsSchema } from '../../src/config/settings.ts';
import { createEgress } from '../../src/egress/egress.ts';
import { workerPolicyOf } from '../../src/guard/policy.ts';
import { setPolicy } from '../../src/protocol/commands/guard.ts';
import { awaitReady } from '../../src/protocol/commands/processes.ts';
import { deleteCookies } from '../../src/protocol/commands/storage.ts';
import { closeTab, listTabs, openTab } from '../../src/protocol/commands/tabs.ts';
import { framed } from '../../src/protocol/egress-frames.ts';
import { createRuntime } from '../../src/runtimes/create-runtime.ts';
import { agentOver } from './agent.ts';
import { toolClient } from './tool-client.ts';
import { saveWorkerCoverage } from './worker-coverage.ts';

const START_MS = 90_000;
const SEAT = 'tests';
const PROFILE_KEY = randomBytes(32).toString('base64');

/**
 * `sites` and `settings` are as for `startHub`. Policy allows everything, and no file can be stored.
 *
 * Starting Chromium costs as much as ten tests, so files that run in one process with the same settings share a browser.
 * Each gets a new tab and no cookies. shared-browsers.ts ends the browsers after the last file.
 */
export async function startWorker({ sites = [], settings: given = {} } = {}) {
  const egressRules = { public: false, allow: sites.flatMap((site) => site.rules) };
  const dataDir = inject('sharedBrowsers');
  const settings = { ...settingsSchema.parse({ ...given, egress: egressRules }), data_dir: dataDir };
  const { spec, key } = launchOf(settings, {});
  const browserId = `test_${process.pid}_${key.slice(0, 8)}`;
  const logger = createLogger('silent');
  const egress = createEgress({ settings, logger, journal: { record: async () => {} }, ownPorts: () => [] });
  const runtime = createRuntime(settings, logger, (_, socket) =>
    egress.serve(framed(socket), { browserId, allow: () => [] }),
  );
  let link;

  const send = (command, params, options = {}) =>
    link.call(command, params, { seat: SEAT, deadline: Date.now() + START_MS, ...options });

  /** Undefined while the worker is still starting. */
  const dial = () =>
    runtime.dial(browserId, 'worker').catch(async (error) => {
      if (!(await runtime.isAlive(browserId))) throw error;
    });

  async function close({ keepBrowser = true } = {}) {
    await saveWorkerCoverage(dataDir, browserId);
    // A page that is left open would go on using the processor.
    const isKept = keepBrowser && (await leaveOneBlankTab().catch(() => false));
    link?.close();
    if (!isKept) await runtime.destroy(browserId);
    await runtime.close();
    await egress.close();
  }

  async function leaveOneBlankTab() {
    const { tabs } = await send(listTabs, {});
    await send(openTab, { snapshot: false });
    for (const { tab_id } of tabs) await send(closeTab, {}, { tabId: tab_id });
    await send(deleteCookies, {});
    return (await send(listTabs, {})).tabs.length === 1;
  }

  try {
    // A sandbox that already runs is adopted.
    await runtime.start({ ...spec, browserId, generation: 1, firstRef: 1, closedSeats: [], throwAway: false });
    const stream = await vi.waitUntil(dial, { timeout: START_MS, interval: 20 });
    link = await openWorkerLink(stream, { onEvent: async () => {}, reserveRefs: async () => {}, onLost() {} });
    await send(setPolicy, workerPolicyOf([], []));
    await send(awaitReady, { profileKey: PROFILE_KEY });
  } catch (error) {
    console.error(await runtime.logs(browserId, 20));
    await close({ keepBrowser: false });
    throw error;
  }

  return {
    /** Has every toolset, and the methods of `hub.connect()`'s agent that call tools. */
    agent: agentOver(toolClient(send, settings.limits)),
    logs: (lines) => runtime.logs(browserId, lines),
    close,
  };
}
