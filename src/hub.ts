import { setTimeout } from 'node:timers/promises';
import { createAccounts } from './accounts/accounts.ts';
import { newSecret } from './base/ids.ts';
import type { Logger } from './base/logger.ts';
import { createBrowsers } from './browsers/browsers.ts';
import { createFiles } from './browsers/files/files.ts';
import { createHeldRequests } from './browsers/held-requests.ts';
import { createVideos } from './browsers/videos/videos.ts';
import { locateDesktop } from './config/sections/desktops.ts';
import type { Settings } from './config/settings.ts';
import { acrossReplicas } from './egress/across-replicas.ts';
import { createEgress } from './egress/egress.ts';
import { createExposedPorts } from './egress/exposed/exposed-ports.ts';
import { createNotifier } from './guard/notifier.ts';
import { createRateLimits } from './guard/rate-limits.ts';
import { createRequests } from './guard/requests.ts';
import { createRules } from './guard/rules.ts';
import { createApp } from './http/app.ts';
import { type Listener, listen } from './http/listener.ts';
import type { Route } from './http/route.ts';
import { accountRoutes } from './http/routes/accounts.ts';
import { browserRoutes } from './http/routes/browsers.ts';
import { cdpRoutes } from './http/routes/cdp.ts';
import { copyRoutes } from './http/routes/copies.ts';
import { dashboardRoutes } from './http/routes/dashboard.ts';
import { exposeRoutes } from './http/routes/expose.ts';
import { fileRoutes } from './http/routes/files.ts';
import { heldCallRoutes } from './http/routes/held-calls.ts';
import { journalRoutes } from './http/routes/journal.ts';
import { mcpRoutes } from './http/routes/mcp.ts';
import { requestRoutes } from './http/routes/requests.ts';
import { routineRoutes } from './http/routes/routines.ts';
import { ruleRoutes } from './http/routes/rules.ts';
import { screenRoutes } from './http/routes/screens.ts';
import { systemRoutes } from './http/routes/system.ts';
import { toolRoutes } from './http/routes/tools.ts';
import { upkeepRoutes } from './http/routes/upkeep.ts';
import { videoRoutes } from './http/routes/videos.ts';
import { vncRoutes } from './http/routes/vnc.ts';
import { createBacklog } from './journal/backlog.ts';
import { createJournal } from './journal/journal.ts';
import { startFailureAlerts } from './ops/failure-alerts.ts';
import { createOps } from './ops/ops.ts';
import { hostAndPort } from './protocol/address-rule.ts';
import { createRoutines } from './routines/routines.ts';
import { createRuntime } from './runtimes/create-runtime.ts';
import { createScreens } from './screens/screens.ts';
import { createBlobs } from './store/blobs.ts';
import { lockDataFolder } from './store/data-folder.ts';
import { openStore } from './store/open-store.ts';
import type { Store } from './store/store.ts';
import { BUILT_IN_TOOLSETS } from './tools/built-in.ts';
import { ops } from './tools/ops/toolset.ts';
import { createInvoker, type Invoker } from './tools/pipeline/invoke.ts';
import { withPlugins } from './tools/plugins/load-plugins.ts';
import { createRegistry } from './tools/registry.ts';
import { createRunCalls } from './tools/routines/run-calls.ts';
import type { Services } from './tools/services.ts';
import { retentionRules, startRetention } from './upkeep/retention.ts';

export interface Hub {
  /** Reaches the hub from this machine. */
  url: string;
  services: Services;
  invoker: Invoker;
  routes: Route[];
  /** With `sleep`, browsers are put to sleep. Without, they run on for the next hub to adopt. */
  close(options: { sleep: boolean }): Promise<void>;
}

const ADOPTION_WAIT_MS = 4000;

/** What to undo at the end. It runs last in, first out, and also when a start fails half-way. */
type Defer = (undo: (options: { sleep: boolean }) => unknown) => void;

function createServices(settings: Settings, logger: Logger, store: Store, listener: Listener, defer: Defer): Services {
  const publicUrl = settings.public_url ?? listener.localUrl;
  const journal = createJournal(store);
  const backlog = createBacklog(journal, logger, settings.data_dir);
  defer(backlog.close);
  const blobs = createBlobs(settings);
  const basics = { settings, logger, publicUrl, store, journal, blobs };
  const accounts = createAccounts(basics);
  const rateLimits = createRateLimits(store, settings.limits.calls_per_minute);
  const notifier = createNotifier(basics);
  defer(notifier.close);
  const requests = createRequests({ ...basics, notifier });
  defer(requests.stop);
  const rules = createRules(basics);

  const desktops = Object.values(settings.desktops).flatMap(({ address }) => locateDesktop(address) ?? []);
  const localDesktops = desktops.filter(({ host }) => /^(localhost|127\.|::1$)/.test(host));
  const exposedPorts = createExposedPorts({ ...basics, accounts, journal: backlog });
  defer(exposedPorts.close);
  const proxy = createEgress({
    ...basics,
    journal: backlog,
    exposedPorts,
    ownPorts: () => [listener.port, exposedPorts.replicaPort(), ...localDesktops.map(({ port }) => port)],
    ownAddresses: (): string[] => [
      ...desktops.map(({ host, port }) => hostAndPort(host, port)),
      ...(browsers.runtime.ownAddresses?.() ?? []),
    ],
  });
  const egress = acrossReplicas(proxy, store.replicas);
  defer(egress.close);

  const browsers = createBrowsers({
    ...basics,
    people: accounts.people,
    egress,
    rules,
    createRuntime: (onEgress) => createRuntime(settings, logger, onEgress),
  });
  defer(browsers.close);
  const heldRequests = createHeldRequests({ ...basics, browsers, requests, people: accounts.people });
  defer(heldRequests.stop);
  const files = createFiles({ ...basics, browsers });
  const videos = createVideos({ ...basics, browsers, files });
  defer(videos.close);
  const screens = createScreens({ ...basics, accounts, browsers, requests });
  defer(screens.close);

  return {
    ...basics,
    backlog,
    accounts,
    rateLimits,
    notifier,
    requests,
    rules,
    heldRequests,
    egress,
    exposedPorts,
    browsers,
    files,
    videos,
    screens,
    routines: createRoutines({ ...basics, accounts, requests, browsers, files, screens }),
    ops: createOps(settings),
  };
}

export async function startHub(settings: Settings, logger: Logger): Promise<Hub> {
  const undoings: Parameters<Defer>[0][] = [];
  const defer: Defer = (undo) => void undoings.unshift(undo);
  let closed: Promise<void> | undefined;

  async function undoAll(options: { sleep: boolean }): Promise<void> {
    for (const undo of undoings) {
      try {
        await undo(options);
      } catch (error) {
        logger.error({ err: error }, 'A part of the hub did not shut down cleanly');
      }
    }
  }

  try {
    const registry = createRegistry(await withPlugins(BUILT_IN_TOOLSETS, settings));
    const lock = await lockDataFolder(settings.data_dir, settings.database_url !== undefined);
    defer(lock.release);
    const store = await openStore(settings);
    defer(store.close);
    const listener = await listen(settings);
    defer(listener.close);
    const services = createServices(settings, logger, store, listener, defer);
    defer(startFailureAlerts(services, ops.tools).stop);
    const invoker = createInvoker(services, registry);
    // A run ends with the step that it is in, which the drain gives its time.
    defer(() => Promise.all([services.routines.close(), invoker.drain()]));

    const routes: Route[] = [
      ...systemRoutes(services, () => closed !== undefined),
      ...mcpRoutes(services, invoker),
      ...toolRoutes(invoker),
      ...heldCallRoutes(services, invoker),
      ...accountRoutes(services, registry),
      ...browserRoutes(services),
      ...copyRoutes(services, invoker),
      ...journalRoutes(services),
      ...requestRoutes(services),
      ...ruleRoutes(services, registry),
      ...fileRoutes(services),
      ...videoRoutes(services),
      ...screenRoutes(services),
      ...cdpRoutes(services, registry),
      ...exposeRoutes(services),
      ...routineRoutes(services, invoker),
      ...vncRoutes(services, invoker),
      ...upkeepRoutes(services, invoker, () => routes),
      ...dashboardRoutes(),
    ];

    await services.accounts.ensureOwner();
    // A frozen worker takes long to give up on. Meanwhile only the calls to its own browser need wait.
    await Promise.race([services.browsers.start(), setTimeout(ADOPTION_WAIT_MS, undefined, { ref: false })]);
    await services.routines.start(createRunCalls(invoker));
    defer(startRetention(retentionRules(services), logger).stop);
    const key = newSecret();
    listener.serve(createApp(services, registry, routes, key));
    lock.announce({ url: listener.localUrl, publicUrl: services.publicUrl, key });
    defer(() => listener.retire(settings.shutdown_delay));
    logger.info({ url: services.publicUrl, data_dir: settings.data_dir }, 'The hub is ready');

    return {
      url: listener.localUrl,
      services,
      invoker,
      routes,
      close(options) {
        closed ??= undoAll(options);
        return closed;
      },
    };
  } catch (error) {
    await undoAll({ sleep: false });
    throw error;
  }
}
