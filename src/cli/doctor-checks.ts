import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createLogger } from '../base/logger.ts';
import { loadSettings } from '../config/load.ts';
import type { Locations } from '../config/locate.ts';
import { type Settings, settingsSchema } from '../config/settings.ts';
import { type Hub, startHub } from '../hub.ts';
import { createRuntime } from '../runtimes/create-runtime.ts';
import type { Check } from '../runtimes/runtime.ts';
import { runningHub } from '../store/data-folder.ts';
import * as machine from '../upkeep/machine-checks.ts';

const logger = createLogger('silent');

/** Their profiles may lie outside the data folder, in volumes. */
async function removeBrowsers({ services: { browsers } }: Hub): Promise<void> {
  const { items } = await browsers.page({}, { limit: 10 });
  for (const { id } of items) await browsers.remove(id, { reason: 'The trial is over.' });
}

/** Starts a browser as the real hub would, in a hub of its own that reaches nothing and leaves nothing. */
async function tryBrowser(settings: Settings, signal: AbortSignal): Promise<Check> {
  const { runtime, isolation, sandbox_uid, browser, docker } = settings;
  const data_dir = await mkdtemp(join(tmpdir(), 'wheelhouse-doctor-'));
  const closed = settingsSchema.parse({ port: 0, egress: { public: false } });
  const launch = { ...browser, warm_spares: 0, default_proxy: undefined };
  // The real hub may hold the usual port, and goes on answering the pod's trial of its network.
  const kubernetes = { ...settings.kubernetes, egress_port: 0 };
  try {
    const hub = await startHub(
      { ...closed, data_dir, runtime, isolation, sandbox_uid, docker, kubernetes, browser: launch },
      logger,
    );
    try {
      const caller = await hub.services.accounts.localCaller();
      const outcome = await hub.invoker.invoke({ caller, name: 'browser_snapshot', args: {}, signal });
      if ('error' in outcome) throw outcome.error;
    } finally {
      await removeBrowsers(hub).finally(() => hub.close({ sleep: true }));
    }
    const how = isolation === 'none' ? 'with no sandbox' : 'with its own sandbox on';
    return { name: 'trial', ok: true, detail: `A browser started, ${how}, and its page was read.` };
  } catch (error) {
    const fix = 'Check browser.browser_type and browser.executable_path: a snap or a wrapper script does not work.';
    return { ...machine.failedCheck('trial', error), fix };
  } finally {
    await rm(data_dir, { recursive: true, force: true });
  }
}

async function* checkBrowsers(settings: Settings, signal: AbortSignal): AsyncGenerator<Check> {
  const runtime = createRuntime(settings, logger);
  const checks = await runtime.check().finally(() => runtime.close());
  yield* checks;
  const failed = checks.filter(({ ok }) => !ok);
  if (failed.length === 0) yield await tryBrowser(settings, signal);
  else if (settings.runtime === 'local' && failed.some(({ name }) => /namespaces|sandbox/.test(name)))
    yield* machine.checkAppArmor();
}

/** Gives each check as soon as it is made. Only wrong settings keep the others from running. */
export async function* runChecks(locations: Locations, signal: AbortSignal): AsyncGenerator<Check> {
  let settings: Settings;
  try {
    settings = loadSettings(locations);
  } catch (error) {
    return yield machine.failedCheck('settings', error);
  }
  const { data_dir: dataDir } = settings;
  yield { name: 'settings', ok: true, detail: 'They are valid.' };
  yield* checkBrowsers(settings, signal);
  yield machine.checkFonts();
  yield machine.checkOcr();
  yield machine.checkDataFolder(dataDir);
  yield machine.checkDisk(dataDir);
  yield await machine.checkStore(settings);
  const hub = runningHub(dataDir);
  yield hub ? { name: 'port', ok: true, detail: `The hub runs at ${hub.url}.` } : await machine.checkPort(settings);
}
