// Rules on reading hold for each document that a reply would show: the page, its frames, and the earlier pages in a log.

import { AsyncLocalStorage } from 'node:async_hooks';
import { WheelhouseError } from '../../base/errors.ts';
import { webOriginOf } from '../../protocol/address.ts';
import type { Intent, ShownAs } from '../../protocol/intent.ts';
import type { Call } from '../call.ts';
import { type Tab, urlOf } from '../session/tab.ts';

export const HIDDEN_BY_RULE = 'hidden by a rule';

type Refusal = WheelhouseError | undefined;

interface Scope {
  refusalOf(address: string, as: ShownAs): Promise<Refusal>;
  readsElements: boolean;
  hasHidden: boolean;
}

const scopes = new AsyncLocalStorage<Scope>();

/** Asks the hub about a read that no person is asked to approve. Each question is asked once. */
export function createReadCheck(call: Pick<Call, 'authorize'>) {
  const answers = new Map<string, Promise<Refusal>>();
  return (read: Intent): Promise<Refusal> => {
    const key = JSON.stringify(read);
    const answer =
      answers.get(key) ??
      call.authorize({ ...read, incidentalRead: true }).then(
        () => undefined,
        (error) =>
          error instanceof WheelhouseError && error.code === 'permission_denied' ? error : Promise.reject(error),
      );
    answers.set(key, answer);
    return answer;
  };
}

/** Runs a command under the rules. `ownRead` is the intent of a command that reads, which its page has passed. */
export function underReadRules<T>(
  { tab, call }: { tab: Tab; call: Call },
  ownRead: Intent | undefined,
  work: () => T,
): T {
  const check = createReadCheck(call);
  const ownKind = ownRead?.shownAs ?? ownRead?.action;
  const siteOfPage = () => webOriginOf(urlOf(tab)) ?? (urlOf(tab).startsWith('data:') ? 'data:' : undefined);
  const firstSite = siteOfPage();

  async function refusalOf(address: string, as: ShownAs): Promise<Refusal> {
    const site = siteOfPage();
    const url = address === urlOf(tab) ? site : webOriginOf(address);
    // A document with no site of its own, such as a blank frame, is judged with what holds it.
    if (!url || (url === firstSite && as === ownKind)) return undefined;
    return check({
      action: ownRead ? undefined : as,
      shownAs: as,
      url,
      sentence: url === site ? 'Look at the page' : `Look at what ${url} shows`,
      onApprovedPage: (call.approved && site === firstSite) || undefined,
    });
  }
  return scopes.run({ refusalOf, readsElements: ownKind === 'browser_snapshot', hasHidden: false }, work);
}

/** Why the current call may not show a document at this address, if it may not. */
export async function refusalToShow(address: string, as: ShownAs = 'browser_snapshot'): Promise<Refusal> {
  const scope = scopes.getStore();
  const refusal = await scope?.refusalOf(address, as);
  if (scope && refusal) scope.hasHidden = true;
  return refusal;
}

export async function requireShown(address: string, as?: ShownAs): Promise<void> {
  const refusal = await refusalToShow(address, as);
  if (refusal) throw refusal;
}

/** The items of which every address may be shown. */
export async function onlyShown<T>(items: T[], addressesOf: (item: T) => string[], as?: ShownAs): Promise<T[]> {
  if (!scopes.getStore()) return items;
  const hidden = new Set<string>();
  for (const address of new Set(items.flatMap(addressesOf))) if (await refusalToShow(address, as)) hidden.add(address);
  return items.filter((item) => !addressesOf(item).some((address) => hidden.has(address)));
}

/** If true, the call tells what its targets hold, so it may have none in a hidden document. An action may. */
export const readsElements = () => scopes.getStore()?.readsElements ?? false;

/** Whether the current call has met a document that it may not show. */
export const hasHidden = () => scopes.getStore()?.hasHidden ?? false;
