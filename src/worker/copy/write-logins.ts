import type { CDPSession } from 'playwright-core';
import { WheelhouseError } from '../../base/errors.ts';
import type { CopyPart } from '../../protocol/commands/copy.ts';
import type { WorkerHost } from '../call.ts';
import { type HiddenPage, openHiddenPage, ScriptError } from '../cdp/hidden-page.ts';
import { addCookies, type ChromiumCookie } from '../processes/cookie-backup.ts';
import { secretSchema } from '../secrets/known-secrets.ts';
import type { KnownOrigins } from '../storage/earlier-origins.ts';

function notStored(origin: string, error: unknown): unknown {
  if (!(error instanceof ScriptError)) return error;
  if (error.message === 'QuotaExceededError') {
    return new WheelhouseError('resource_exhausted', `The storage of ${origin} does not fit into the copy.`, {
      next: 'Copy only the sites that you need, or have an admin raise browser.max_profile_size.',
      details: { limit: 'browser.max_profile_size' },
    });
  }
  return new WheelhouseError('failed_precondition', `The copy refused the storage of ${origin} (${error.message}).`, {
    next: 'Copy only the sites that you need.',
  });
}

const keyOf = ({ name, domain, path, partitionKey }: ChromiumCookie) =>
  JSON.stringify([name, domain, path, partitionKey]);

export type LoginWriter = ReturnType<typeof createLoginWriter>;

/** Returns the function that stores parts in a browser that has no logins yet. */
export function createLoginWriter(browser: CDPSession, host: WorkerHost, known: KnownOrigins) {
  const counts = { cookies: 0, refusedCookies: 0, origins: 0 };
  let page: HiddenPage | undefined;
  let current: string | undefined;

  async function writeStorage(origin: string, text: string): Promise<void> {
    page ??= await openHiddenPage(browser, 'site-storage.js');
    if (origin !== current) {
      if (!(await page.visit(origin))) throw new ScriptError('no page');
      current = origin;
      counts.origins += 1;
      known.remember([origin]);
    }
    await page.evaluate(`write(${JSON.stringify(text)})`);
  }

  /** Chromium drops some cookies without a word, so they are read back. */
  async function writeCookies(cookies: ChromiumCookie[]): Promise<void> {
    await addCookies(browser, cookies, host.log);
    const stored = new Set((await browser.send('Storage.getCookies')).cookies.map(keyOf));
    for (const cookie of cookies) counts[stored.has(keyOf(cookie)) ? 'cookies' : 'refusedCookies'] += 1;
  }

  return async (parts: CopyPart[]) => {
    for (const part of parts) {
      if (part.kind === 'cookies') await writeCookies(JSON.parse(part.json));
      else if (part.kind === 'secrets') {
        for (const secret of secretSchema.array().parse(JSON.parse(part.json))) host.masker.secrets.add(secret);
      } else await writeStorage(part.origin, part.text).catch((error) => Promise.reject(notStored(part.origin, error)));
    }
    return counts;
  };
}
