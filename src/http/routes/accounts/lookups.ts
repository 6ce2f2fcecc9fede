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

/** Looked up as the new credential will see it: an admin's reaches no one else's browser, a read-only one may. */
export async function browserToBind(
  { browsers }: Services,
  caller: Caller,
  limits: { browser_id?: string; read_only?: boolean },
) {
  if (limits.browser_id === undefined) return undefined;
  const agent: Caller = { ...caller, kind: 'agent' };
  const found = await browsers.find({ ...agent, readOnly: limits.read_only }, limits.browser_id);
  return (found?.browser ?? (await browsers.resolve(agent, limits.browser_id, 'watch'))).id;
}
