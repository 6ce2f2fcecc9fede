import type { CDPSession } from 'playwright-core';
import { messageOf } from '../../base/errors.ts';
import { readProcFile } from '../../base/process-table.ts';
import { within } from '../../base/waiting.ts';
import type { WorkerHost } from '../call.ts';

/**
 * Keeps an encrypted copy of all cookies in the profile. Chromium forgets those with no expiry when it stops, and writes the
 * rest only twice a minute, so without this a sleep or a crash would sign the browser out.
 */
export interface CookieBackup {
  /** Writes the copy if any cookie has changed. False if they could not be read. Never rejects. */
  save(): Promise<boolean>;
  /** How many times the copy has been restored. */
  restores(): number;
  /** Restores the copy if Chromium has lost its network process, and the cookies with it. Never rejects. */
  recover(): Promise<void>;
}

const FILE = 'cookies';
// CDP has no event for a changed cookie. Saving after each call covers agents; this covers people and scripts.
const POLL_MS = 2000;
const UNANSWERED_MS = 1000;

const readCookies = async (cdp: CDPSession) => (await cdp.send('Storage.getCookies')).cookies;
export type ChromiumCookie = Awaited<ReturnType<typeof readCookies>>[number];

/** One cookie that Chromium refuses must not cost the others. */
export async function addCookies(cdp: CDPSession, saved: ChromiumCookie[], log: WorkerHost['log']): Promise<void> {
  const cookies = saved.map(({ size: _, session, expires, ...cookie }) => (session ? cookie : { ...cookie, expires }));
  try {
    await cdp.send('Storage.setCookies', { cookies });
  } catch {
    const results = await Promise.allSettled(cookies.map((one) => cdp.send('Storage.setCookies', { cookies: [one] })));
    log(`Chromium refused ${results.filter(({ status }) => status === 'rejected').length} of the saved cookies.`);
  }
}

async function restore(cdp: CDPSession, saved: ChromiumCookie[], log: WorkerHost['log']): Promise<void> {
  // The copy is newer than Chromium's own file, which may still hold a login that has since been ended.
  await cdp.send('Storage.clearCookies');
  await addCookies(cdp, saved, log);
}

async function networkPidOf(cdp: CDPSession): Promise<number | undefined> {
  // Chromium starts a new one only when something needs it, and never answers a request that went to the old one.
  await within(readCookies(cdp), UNANSWERED_MS, () => new Error('No answer')).catch(() => readCookies(cdp));
  const { processInfo } = await cdp.send('SystemInfo.getProcessInfo');
  // Skip a process that is not visible in /proc, since its exit could not be noticed.
  return processInfo.find(({ type, id }) => type.includes('NetworkService') && readProcFile(id, 'cmdline'))?.id;
}

export async function startCookieBackup(
  cdp: CDPSession,
  host: Pick<WorkerHost, 'sealedFiles' | 'log' | 'latestCookies'>,
  ended: AbortSignal,
): Promise<CookieBackup> {
  const { sealedFiles: files, log } = host;
  // Unset at first, so that the first save also encrypts a plain copy.
  let written: string | undefined;
  let networkPid: number | undefined;
  let recovering: Promise<void> | undefined;
  let restores = 0;

  async function restoreLatest(): Promise<void> {
    restores += 1;
    const pid = await networkPidOf(cdp);
    if (host.latestCookies !== undefined) await restore(cdp, JSON.parse(host.latestCookies), log);
    networkPid = pid;
  }

  try {
    const saved = files.read(FILE);
    if (saved !== undefined && Array.isArray(JSON.parse(saved))) host.latestCookies ??= saved;
  } catch {
    // The parser's message would quote a cookie.
    log("The saved cookies could not be read; Chromium's own are used.");
  }
  await restoreLatest();

  // A process loses its command line before it closes its connections, so no empty answer can come ahead of this.
  const networkIsGone = () => networkPid !== undefined && !readProcFile(networkPid, 'cmdline');

  async function recover(): Promise<void> {
    if (!recovering && networkIsGone()) {
      recovering = restoreLatest()
        .catch(() => undefined)
        .finally(() => {
          recovering = undefined;
        });
    }
    await recovering;
  }

  async function save(): Promise<boolean> {
    await recover();
    const restoresBefore = restores;
    const cookies = await readCookies(cdp).catch(() => undefined);
    if (!cookies || restores !== restoresBefore || networkIsGone()) return false;
    host.latestCookies = JSON.stringify(cookies);
    if (host.latestCookies === written) return true;
    try {
      files.write(FILE, host.latestCookies, { reserve: true });
      written = host.latestCookies;
    } catch (error) {
      log(`Cookies could not be saved: ${messageOf(error)}`);
    }
    return true;
  }

  if (!ended.aborted) {
    const timer = setInterval(save, POLL_MS);
    ended.addEventListener('abort', () => clearInterval(timer));
  }
  return { save, recover, restores: () => restores };
}
