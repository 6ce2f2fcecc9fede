import { createHash, timingSafeEqual } from 'node:crypto';
import type { Accounts } from '../accounts/accounts.ts';
import type { Caller } from '../accounts/caller.ts';
import { storeUnavailable } from '../base/outage.ts';
import { within } from '../base/waiting.ts';
import { LOCAL_SCHEME, SEAT_HEADER, TOOLS_HEADER, USER_HEADER } from '../protocol/local-authority.ts';
import type { Registry } from '../tools/registry.ts';

// This comes before a call's own deadline begins, and a frozen database would hold it for ever.
const LOOKUP_TIMEOUT_MS = 10_000;

const digest = (text: string) => createHash('sha256').update(text).digest();

/** Authenticates a request: by token, by cookie and session key, or by the key that the hub keeps in its data folder. */
export function createIdentify(accounts: Accounts, registry: Registry, localKey: string) {
  const expected = digest(`${LOCAL_SCHEME} ${localKey}`);

  async function identifyLocal(headers: Headers): Promise<Caller | undefined> {
    if (!timingSafeEqual(digest(headers.get('authorization') ?? ''), expected)) return undefined;
    const user = headers.get(USER_HEADER);
    const person = await accounts.localCaller(user ? decodeURIComponent(user) : undefined);
    if (!headers.has(SEAT_HEADER)) return person;
    // `wheelhouse stdio` acts for a model, so it gets an agent's rights and not a person's.
    const named = registry.parseToolsets(headers.get(TOOLS_HEADER) ?? '');
    return {
      ...person,
      kind: 'agent',
      credential: { ...person.credential, name: 'stdio' },
      toolsets: named.length > 0 ? named : 'default',
    };
  }

  return async (headers: Headers, urlOfGet?: string): Promise<Caller | undefined> => {
    const local = headers.get('authorization')?.startsWith(`${LOCAL_SCHEME} `);
    const lookup = local ? identifyLocal(headers) : accounts.identify(headers, urlOfGet);
    const caller = await within(lookup, LOOKUP_TIMEOUT_MS, () => storeUnavailable('The store does not answer.'));
    const seat = headers.get(SEAT_HEADER);
    return caller && seat ? { ...caller, seat: `${caller.seat}/${seat.slice(0, 64)}` } : caller;
  };
}
