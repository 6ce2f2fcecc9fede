import type { Caller } from '../../accounts/caller.ts';
import type { Browser, Browsers } from '../browser.ts';

/**
 * Files, cookies and storage can hold logins, which are as good as control. So of those who may see a browser, they
 * are for its owner and for whoever may drive it, and not for someone who was only invited to watch.
 */
export async function requireTrusted(browsers: Browsers, caller: Caller, browser: Browser): Promise<Browser> {
  return browser.ownerId === caller.account.id ? browser : browsers.resolve(caller, browser.id, 'control');
}
