import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { CDPSession } from 'playwright-core';
import { messageOf, systemCodeOf } from '../../base/errors.ts';

/**
 * Keeps a copy of all cookies in the profile. Chromium forgets those with no expiry when it stops, and writes the
 * rest only twice a minute, so without this a sleep or a crash would sign the browser out.
 */
export interface CookieKeeper {
  /** Writes the copy if any cookie has changed. Never rejects. */
  save(): Promise<void>;
}

const FILE = 'wheelhouse-cookies.json';
// CDP has no event for a changed cookie. Saving after each call covers agents; this covers people and scripts.
const POLL_MS = 2000;

const readCookies = async (cdp: CDPSession) => (await cdp.send('Storage.getCookies')).cookies;
type Cookie = Awaited<ReturnType<typeof readCookies>>[number];

async function restore(cdp: CDPSession, saved: Cookie[], log: (message: string) => void): Promise<void> {
  const cookies = saved.map(({ size: _, session, expires, ...cookie }) => (session ? cookie : { ...cookie, expires }));
  // The copy is newer than Chromium's own file, which may still hold a login that has since been ended.
  await cdp.send('Storage.clearCookies');
  try {
    await cdp.send('Storage.setCookies', { cookies });
  } catch {
    const results = await Promise.allSettled(cookies.map((one) => cdp.send('Storage.setCookies', { cookies: [one] })));
    log(`Chromium refused ${results.filter(({ status }) => status === 'rejected').length} of the saved cookies.`);
  }
}

export async function keepCookies(
  cdp: CDPSession,
  profile: string,
  ended: AbortSignal,
  log: (message: string) => void,
): Promise<CookieKeeper> {
  const path = join(profile, FILE);
  let written = '[]';
  try {
    written = readFileSync(path, 'utf8');
    await restore(cdp, JSON.parse(written), log);
  } catch (error) {
    // The parser's message would quote a cookie.
    if (systemCodeOf(error) !== 'ENOENT') log("The saved cookies could not be read; Chromium's own are used.");
  }

  async function save(): Promise<void> {
    const cookies = await readCookies(cdp).catch(() => undefined);
    const text = JSON.stringify(cookies);
    if (!cookies || text === written) return;
    try {
      writeFileSync(`${path}.new`, text, { mode: 0o600 });
      renameSync(`${path}.new`, path);
      written = text;
    } catch (error) {
      log(`Cookies could not be saved: ${messageOf(error)}`);
    }
  }

  if (!ended.aborted) {
    const timer = setInterval(save, POLL_MS);
    ended.addEventListener('abort', () => clearInterval(timer));
  }
  return { save };
}
