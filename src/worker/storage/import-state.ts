import type { BrowserContext } from 'playwright-core';
import { counted } from '../../base/counted.ts';
import { WheelhouseError } from '../../base/errors.ts';
import { shorten } from '../../base/text.ts';
import type { Cookie, StorageState } from '../../protocol/commands/storage.ts';
import { addOriginStorage } from '../cdp/add-origin-storage.ts';
import type { Tab } from '../session/tab.ts';
import { bareDomain } from './cookies.ts';

const UNCHANGED = 'Nothing was changed.';

/** One cookie that Chromium refuses must not cost the others. */
async function addEach(context: BrowserContext, cookies: Cookie[]): Promise<void> {
  await context.addCookies(cookies).catch(() => Promise.allSettled(cookies.map((one) => context.addCookies([one]))));
}

function describeLeftOut(given: Cookie[], taken: Cookie[]): string | undefined {
  const keyOf = ({ name, domain, path }: Cookie) => `${name} ${bareDomain(domain)} ${path}`;
  const keys = new Set(taken.map(keyOf));
  const left = given.filter((cookie) => !keys.has(keyOf(cookie))).map(({ name }) => JSON.stringify(name));
  if (left.length === 0) return undefined;
  return `Left out ${counted(left.length, 'cookie')} as expired or invalid: ${shorten(left.join(', '), 300)}.`;
}

/**
 * The part of a state that Chromium accepts. It silently drops some cookies, and storage can fail halfway, so the state
 * is tried in a throw-away context before anything real is replaced.
 */
export async function usablePart(tab: Tab, given: StorageState): Promise<StorageState & { caveat?: string }> {
  const origins = given.origins.filter(
    ({ localStorage, indexedDB = [] }) => localStorage.length + indexedDB.length > 0,
  );
  const browser = tab.page.context().browser();
  if (!browser) throw new WheelhouseError('unavailable', 'The browser has just stopped.', { next: 'Try again.' });
  const trial = await browser.newContext();
  try {
    await addOriginStorage(trial, origins).catch((cause) => {
      throw new WheelhouseError('invalid_argument', "The browser refused the file's localStorage or IndexedDB.", {
        next: `An origin's localStorage holds about 5 MB, and IndexedDB must be as Playwright exports it. ${UNCHANGED}`,
        cause,
      });
    });
    await addEach(trial, given.cookies);
    const cookies = await trial.cookies();
    return { cookies, origins, caveat: describeLeftOut(given.cookies, cookies) };
  } finally {
    await trial.close();
  }
}

export function nothingUsable(caveat = 'It has no cookies and no stored items.'): WheelhouseError {
  return new WheelhouseError('invalid_argument', `The file holds nothing usable. ${caveat}`, {
    next: `Sign in again where it came from, and export it anew. ${UNCHANGED}`,
  });
}

export async function clearEverySite({ page, cdp }: Tab): Promise<void> {
  const context = page.context();
  // An open page's connection would keep Playwright's own deletion of its IndexedDB waiting for ever.
  const holders = [...context.pages().flatMap((each) => each.frames()), ...context.serviceWorkers()];
  const urls = holders.map((holder) => holder.url()).filter((url) => /^https?:/.test(url));
  for (const origin of new Set(urls.map((url) => new URL(url).origin))) {
    await cdp.send('Storage.clearDataForOrigin', { origin, storageTypes: 'indexeddb' });
  }
  await context.setStorageState({ cookies: [], origins: [] });
}

/** Replaces the cookies of the domains that `state` has cookies for, and the storage of the origins that it lists. */
export async function replaceSites({ page, cdp }: Tab, { cookies, origins }: StorageState): Promise<void> {
  const context = page.context();
  for (const { origin } of origins) {
    await cdp.send('Storage.clearDataForOrigin', { origin, storageTypes: 'local_storage,indexeddb,service_workers' });
  }
  await addOriginStorage(context, origins);

  const domains = new Set(cookies.map(({ domain }) => bareDomain(domain)));
  const replaced = (await context.cookies()).filter(({ domain }) => domains.has(bareDomain(domain)));
  await addEach(
    context,
    replaced.map((cookie) => ({ ...cookie, expires: 1 })),
  );
  await addEach(context, cookies);
  // A cached page would still show the account from before.
  await cdp.send('Network.clearBrowserCache');
}
