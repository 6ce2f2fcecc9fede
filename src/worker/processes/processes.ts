import { WheelhouseError } from '../../base/errors.ts';
import {
  awaitReady,
  controlProcess,
  listSandboxProcesses,
  type Part,
  type ProcessName,
  processFailed,
  shutDown,
} from '../../protocol/commands/processes.ts';
import { chromiumClosed, mapKeysym } from '../../protocol/commands/takeover.ts';
import { type Handler, handle, type WorkerHost } from '../call.ts';
import { probeThroughFlood } from '../cdp/console-traffic.ts';
import { clearUploads } from '../files/staging.ts';
import type { WorkerLog } from '../log.ts';
import { dropCacheOfSecrets } from '../secrets/http-cache.ts';
import { closeChromium, launchChromium, type RunningChromium } from './chromium.ts';
import { launchDisplay } from './display.ts';
import { createProfileLimit } from './profile-limit.ts';
import { type Supervised, supervise } from './supervisor.ts';
import { withUsage } from './usage.ts';
import { launchWindowManager } from './window-manager.ts';

export interface Processes {
  /** The commands that need no Chromium. */
  handlers: Handler[];
  chromium(signal: AbortSignal): Promise<RunningChromium>;
  /** Shuts Chromium down cleanly, and does not restart it. */
  close(): Promise<void>;
}

const shuttingDownError = () =>
  new WheelhouseError('unavailable', 'The browser is going to sleep, and did nothing.', {
    next: 'Repeat the call, which wakes it.',
  });

/** Starts the display, the window manager and Chromium, and keeps them running. */
export function startProcesses(host: WorkerHost, log: WorkerLog, relayPort: number): Processes {
  const { spec } = host;
  const reportFailure = (part: ProcessName) => (reason: string) => {
    host.log(`${part} failed. ${reason}`);
    host.emit(processFailed, { part, reason });
  };

  const display = supervise({
    name: 'display',
    launch: async () => launchDisplay(spec, log),
    onFailure: reportFailure('display'),
  });
  const windowManager = supervise({
    name: 'window_manager',
    launch: async (ended) => launchWindowManager(spec, (await display.ready(ended, true)).name, log),
    onFailure: reportFailure('window_manager'),
  });
  const profileLimit = createProfileLimit(spec.paths.profile, spec.limits.profileBytes);
  const chromium: Supervised<RunningChromium> = supervise({
    name: 'chromium',
    async launch(ended) {
      const name = spec.headless ? undefined : (await display.ready(ended, true)).name;
      return launchChromium({ host, log, relayPort, profileLimit, display: name, ended });
    },
    // Every call waits for cookies that are being restored, so that must not hang either.
    probe: ({ cdp, cookies }) =>
      probeThroughFlood(chromium.status().pid, Promise.all([cdp.send('Browser.getVersion'), cookies.recover()])),
    untilRestartNeeded: profileLimit.untilExceeded,
    close: closeChromium,
    onFailure: reportFailure('chromium'),
    onQuit: () => host.emit(chromiumClosed, {}),
  });

  const all: Supervised<unknown>[] = spec.headless ? [chromium] : [display, windowManager, chromium];
  for (const part of all) part.start();
  let shuttingDown = false;

  async function readyChromium(signal: AbortSignal): Promise<RunningChromium> {
    if (shuttingDown) throw shuttingDownError();
    // Chromium waits for its display without end, so the display's own fault must be the one reported.
    if (!spec.headless) await display.ready(signal);
    return chromium.ready(signal);
  }

  async function close(): Promise<void> {
    shuttingDown = true;
    await chromium.stop();
    await clearUploads(spec);
    await dropCacheOfSecrets(host);
  }

  const handlers = [
    handle(awaitReady, async ({ profileKey }, { signal }) => {
      host.sealedFiles.unlock(Buffer.from(profileKey, 'base64'));
      await readyChromium(signal);
      if (!spec.headless) await windowManager.ready(signal);
      return {};
    }),
    handle(listSandboxProcesses, async ({ measure }) => {
      const worker = { name: 'worker', state: 'running', pid: process.pid, restarts: 0, last_failure: null } as const;
      const parts: Part[] = [...all.map((part) => part.status()), worker].map((status) => ({
        ...status,
        memory_bytes: null,
        cpu_percent: null,
      }));
      return measure ? withUsage(parts) : parts;
    }),
    handle(controlProcess, async ({ part: name, action }, { signal }) => {
      const part = all.find((candidate) => candidate.status().name === name);
      if (!part) throw new WheelhouseError('failed_precondition', `A headless browser has no ${name}.`);
      // Chromium cannot outlive its display; closing it first keeps its tabs and logins.
      const dependents = part === display ? [chromium, windowManager] : [];
      for (const each of [...dependents, part]) await each.stop();
      if (action === 'stop') return {};
      for (const each of [part, ...dependents]) each.start();
      if (part !== display && !spec.headless) display.start();
      await part.ready(signal);
      return {};
    }),
    handle(mapKeysym, async ({ keysym }, { signal }) => {
      const { cdp } = await readyChromium(signal);
      await (await display.ready(signal)).keymap.add(keysym, cdp);
      return {};
    }),
    handle(shutDown, async () => {
      await close();
      return {};
    }),
  ];
  return { handlers, chromium: readyChromium, close };
}
