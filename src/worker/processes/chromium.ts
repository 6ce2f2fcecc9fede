import { spawn } from 'node:child_process';
import type { Readable, Writable } from 'node:stream';
import type { CDPSession, ConnectOverCDPTransport } from 'playwright-core';
import type { Session, WorkerHost } from '../call.ts';
import { overridePages } from '../cdp/page-overrides.ts';
import { cdpPipe } from '../cdp/pipe.ts';
import { sendDirectly, transportForPlaywright } from '../cdp/playwright-internals.ts';
import { type CdpRouter, createRouter } from '../cdp/router.ts';
import { identityFlags } from '../identity/identity-flags.ts';
import type { WorkerLog } from '../log.ts';
import { chromiumFlags } from './chromium-flags.ts';
import { type CookieBackup, startCookieBackup } from './cookie-backup.ts';
import { brakeConsoleFloods } from './flood-brake.ts';
import { loadPlaywright } from './playwright-code.ts';
import { prepareProfile } from './prepare-profile.ts';
import type { ProfileLimit } from './profile-limit.ts';
import type { Launch } from './supervisor.ts';

export interface RunningChromium {
  cdp: CDPSession;
  router: CdpRouter;
  cookies: CookieBackup;
  session: Session;
  /** Aborts when this Chromium is gone. */
  ended: AbortSignal;
}

interface ChromiumLaunch {
  host: WorkerHost;
  log: WorkerLog;
  relayPort: number;
  profileLimit: ProfileLimit;
  display: string | undefined;
  ended: AbortSignal;
}

async function attach(
  pipe: ConnectOverCDPTransport,
  pid: number,
  { host, ended }: ChromiumLaunch,
  notices: string[],
): Promise<RunningChromium> {
  // Loaded only now, so that loading overlaps with Chromium's start.
  const { openSession } = await import('../session/open-session.ts');
  const { chromium } = loadPlaywright();
  const router = createRouter(pipe, {
    capacity: host.spec.limits.logEntries,
    isPrivate: () => host.takeover.mode === 'private',
  });
  brakeConsoleFloods(router, pid, ended);
  overridePages(router, host.spec.locale);
  const browser = await chromium.connectOverCDP(transportForPlaywright(router), {
    isLocal: true,
    timeout: 0,
  });
  const [context] = browser.contexts();
  if (!context) throw new Error('Chromium has no default context.');
  const cdp = await sendDirectly(await browser.newBrowserCDPSession());
  await host.sealedFiles.unlocked;
  const cookies = await startCookieBackup(cdp, host, ended);
  return { cdp, router, cookies, ended, session: await openSession(context, host, router, notices) };
}

export async function launchChromium(launch: ChromiumLaunch): Promise<Launch<RunningChromium>> {
  const { spec } = launch.host;
  prepareProfile(launch.host);
  const { quota, notices } = await launch.profileLimit.beforeStart();
  const identity = identityFlags(spec);
  const child = spawn(
    spec.executablePath,
    [...chromiumFlags(spec, launch.relayPort, quota), ...identity.args, 'about:blank'],
    {
      env: { ...process.env, ...identity.env, DISPLAY: launch.display },
      stdio: ['ignore', 'ignore', 'pipe', 'pipe', 'pipe'],
    },
  );
  const pipe = cdpPipe(child.stdio[3] as Writable, child.stdio[4] as Readable);
  return {
    child,
    ready: attach(pipe, child.pid ?? 0, launch, notices),
    lastOutput: launch.log.copy('chromium', child.stderr),
  };
}

export async function closeChromium({ session, cookies, cdp }: RunningChromium): Promise<void> {
  await cookies.save();
  await session.close();
  // An orderly exit flushes localStorage and IndexedDB. Its reply may never come.
  cdp.send('Browser.close').catch(() => undefined);
}
