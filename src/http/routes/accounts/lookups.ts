import { type Caller, requireRole } from '../../../accounts/caller.ts';
import type { Services } from '../../../tools/services.ts';
import { clientAddress } from '../../client-address.ts';
import type { HttpContext } from '../../route.ts';

export function addressOf({ settings }: Services, http: HttpContext): string {
  return clientAddress(
    http.env.incoming.socket.remoteAddress,
    http.req.header('x-forwarded-for'),
    settings.trusted_proxies,
  );
}

/** The account whose tokens or grants are listed, or undefined for everyone's. */
export function accountInScope(caller: Caller, scope: 'own' | 'all'): string | undefined {
  if (scope === 'own') return caller.account.id;
  requireRole(caller, 'admin', "Listing everyone's credentials");
  return undefined;
}

/** Looked up as the new credential will see it: only a person's own cookie gives an admin others' browsers. */
export async function browserToBind({ browsers }: Services, caller: Caller, idOrName: string | undefined) {
  if (idOrName === undefined) return undefined;
  return (await browsers.resolve({ ...caller, kind: 'agent' }, idOrName, 'watch')).id;
}
