import type { Caller } from '../../accounts/caller.ts';
import { shareAudienceOf } from '../../browsers/access.ts';
import type { Browser } from '../../browsers/browser.ts';
import { rulesOnBrowser, type StoredRule } from '../../guard/rules.ts';
import { ON_REQUEST } from '../../protocol/api/rules.ts';
import type { Services } from '../services.ts';

/** The rules that one attempt at a call runs under. */
export interface CallRules {
  /** If false, no rule can hold the call, so there is no earlier approval to look for. */
  mayHoldCall: boolean;
  /** The same for the requests that it causes. */
  mayHoldRequests: boolean;
  /** The stored rules on a browser. With none given, on the one that the call's arguments name. */
  on(browser: Browser | undefined): Promise<StoredRule[]>;
}

export async function loadCallRules(
  { tool, caller, args }: { tool: { name: string }; caller: Caller; args: Record<string, unknown> },
  { rules, browsers, settings }: Pick<Services, 'rules' | 'browsers' | 'settings'>,
): Promise<CallRules> {
  const own = await rules.ofAccount(caller.account.id);
  // The rules of a browser that is shared with the caller are not known until that browser is.
  const mayBeAnothers = shareAudienceOf(caller) !== undefined;

  /** For a tool that is judged by its arguments, before it has asked for its browser. */
  async function named(): Promise<Browser | undefined> {
    if (!mayBeAnothers && own.every(({ browserId }) => browserId === null)) return undefined;
    // Copying a browser is judged by the original's rules.
    const { from, name } = tool.name === 'browser_control' ? args : {};
    const idOrName = [from, args.browser_id, args.vnc_type, name].find((value) => typeof value === 'string');
    const found = (idOrName && (await browsers.find(caller, idOrName))) || (await browsers.find(caller));
    return found?.browser;
  }

  return {
    mayHoldCall:
      mayBeAnothers ||
      settings.policy.some(({ decision, request }) => decision === 'ask' && !request) ||
      own.some(({ decision, action }) => decision === 'ask' && action !== ON_REQUEST),
    mayHoldRequests:
      mayBeAnothers ||
      settings.policy.some(({ request }) => request) ||
      own.some(({ action }) => action === ON_REQUEST),
    async on(given) {
      const browser = given ?? (await named());
      const isAnothers = browser && browser.ownerId !== caller.account.id;
      return rulesOnBrowser(isAnothers ? await rules.ofAccount(browser.ownerId) : own, browser?.id);
    },
  };
}
