// Rules on reading hold for each document that a reply would show: the page, its frames, and the earlier pages in a log.
import { AsyncLocalStorage } from 'node:async_hooks';
import { WheelhouseError } from '../../base/errors.ts';
import type { Intent, ShownAs } from '../../protocol/intent.ts';
import type { Call } from '../call.ts';

type Refusal = WheelhouseError | undefined;

interface Scope {
  refusalOf(origin: string, as: ShownAs): Promise<Refusal>;
  readsElements: boolean;
}

const scopes = new AsyncLocalStorage<Scope>();

/** Undefined for a document with no site of its own, such as a blank frame. It is judged with what holds it. */
export function webOriginOf(address: string): string | undefined {
  const origin = URL.parse(address)?.origin;
  return origin?.startsWith('http') ? origin : undefined;
}

/** Asks the hub about a read that no person is asked to approve. An answer is kept until the call gets an approval. */
export function createReadCheck(call: Pick<Call, 'authorize' | 'approved'>) {
  const answers = new Map<string, Promise<Refusal>>();
  return (read: Pick<Intent, 'action' | 'shownAs' | 'url' | 'pageUrl' | 'sentence'>): Promise<Refusal> => {
    const key = JSON.stringify([read, call.approved]);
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
  call: Call,
  pageAddress: () => string,
  ownRead: Intent | undefined,
  work: () => T,
): T {
  const check = createReadCheck(call);
  const ownKind = ownRead?.shownAs ?? ownRead?.action;
  const passedOrigin = webOriginOf(pageAddress());

  async function refusalOf(url: string, as: ShownAs): Promise<Refusal> {
    if (url === passedOrigin && as === ownKind) return undefined;
    const pageUrl = webOriginOf(pageAddress());
    const sentence = url === pageUrl ? 'Look at the page' : `Look at what ${url} shows`;
    return check({ action: ownRead ? ownRead.action : as, shownAs: as, url, pageUrl, sentence });
  }
  return scopes.run({ refusalOf, readsElements: ownKind === 'browser_snapshot' }, work);
}

/** Why the current call may not show a document at this address, if it may not. */
export async function refusalToShow(address: string, as: ShownAs = 'browser_snapshot'): Promise<Refusal> {
  const scope = scopes.getStore();
  const origin = scope && webOriginOf(address);
  return origin ? scope.refusalOf(origin, as) : undefined;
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
