import { type Caller, requireRole } from '../accounts/caller.ts';
import { WheelhouseError } from '../base/errors.ts';
import { shorten } from '../base/text.ts';
import type { Browser, Need } from './browser.ts';
import type { Shares } from './shares.ts';

const LEVELS: Need[] = ['watch', 'control', 'own'];

/** What a caller may do with a browser, if anything. Only a person reaches another account's. */
export async function accessOf(caller: Caller, browser: Browser, shares: Shares): Promise<Need | undefined> {
  const { account, kind, browserId } = caller;
  if (!browser.ownerId || (browserId !== undefined && browserId !== browser.id)) return undefined;
  const owns = browser.ownerId === account.id || (kind === 'person' && account.role === 'admin');
  const level = owns ? 'own' : kind === 'person' ? await shares.levelOf(browser.id, account.id) : undefined;
  return level && (account.role === 'viewer' || caller.readOnly) ? 'watch' : level;
}

/** The same answer for a browser that does not exist and for one that is someone else's. */
export function noSuchBrowser(idOrName: string): WheelhouseError {
  return new WheelhouseError('not_found', `There is no browser ${JSON.stringify(shorten(idOrName, 100))}.`, {
    next: 'List the browsers with browser_control (action "list"), or make one with action "start".',
    details: { error: 'BrowserNotFound' },
  });
}

export function requireLevel(caller: Caller, browser: Browser, level: Need, need: Need): void {
  if (LEVELS.indexOf(level) >= LEVELS.indexOf(need)) return;
  requireRole(caller, 'operator', 'Doing more than watching');
  throw new WheelhouseError('permission_denied', `The browser ${browser.name} is shared with you only to ${level}.`, {
    next: 'Ask its owner.',
    details: { browser_id: browser.id },
  });
}
