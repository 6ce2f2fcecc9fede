import { type Caller, mayOnlyRead, requireRole } from '../accounts/caller.ts';
import { WheelhouseError } from '../base/errors.ts';
import { shorten } from '../base/text.ts';
import type { Browser, Need, ShareAudience } from './browser.ts';
import type { Shares } from './shares.ts';

const LEVELS: Need[] = ['watch', 'control', 'own'];

/** Which shares count for this caller. None does for a token that can act. */
export function shareAudienceOf(caller: Caller): ShareAudience | undefined {
  if (caller.kind === 'person') return 'person';
  return mayOnlyRead(caller) ? 'tokens' : undefined;
}

/** What a caller may do with a browser, if anything. */
export async function accessOf(caller: Caller, browser: Browser, shares: Shares): Promise<Need | undefined> {
  const { account, kind, browserId } = caller;
  if (!browser.ownerId || (browserId !== undefined && browserId !== browser.id)) return undefined;
  const owns = browser.ownerId === account.id || (kind === 'person' && account.role === 'admin');
  const audience = shareAudienceOf(caller);
  const level = owns ? 'own' : audience && (await shares.levelOf(browser.id, account.id, audience));
  return level && mayOnlyRead(caller) ? 'watch' : level;
}

/** For a caller that names no browser, has no default one, and may not make it. */
export function noDefaultBrowser(shared: Browser[]): WheelhouseError {
  const choices = shared.slice(0, 20).map(({ id, name }) => `${id} (${JSON.stringify(name)})`);
  return new WheelhouseError(
    'not_found',
    'There is no default browser, and a caller that only reads cannot make one.',
    {
      next:
        choices.length > 0
          ? `Give one of the shared browsers as browser_id: ${choices.join(', ')}.`
          : "A browser's owner can share it with this account's read-only tokens, on its Sharing tab.",
      details: { error: 'BrowserNotFound' },
    },
  );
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
