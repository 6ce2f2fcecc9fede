import type { Caller } from '../../accounts/caller.ts';
import type { Browser, Browsers } from '../browser.ts';

/** Files, cookies and storage can contain logins, so they need `control` access. A watch-only share is not enough. */
export async function requireTrusted(browsers: Browsers, caller: Caller, browser: Browser): Promise<Browser> {
  return browser.ownerId === caller.account.id ? browser : browsers.resolve(caller, browser.id, 'control');
}
