import { createContext, type ReactNode, use, useEffect, useRef } from 'react';
import { hasRole, type Role } from '../../protocol/access.ts';
import type { ResponseOf } from '../../protocol/api/endpoint.ts';
import { getMe } from '../../protocol/api/people.ts';
import type { SignInError } from '../../protocol/api/sign-in.ts';
import { hasCode } from '../api/client.ts';
import { ApiError } from '../api/errors.ts';
import { useApi } from '../api/queries.ts';
import { hasSessionKey } from '../api/session-key.ts';
import { Loaded } from '../ui/loaded.tsx';
import { showNews } from '../ui/toasts.tsx';

type Me = ResponseOf<typeof getMe>;

const MeContext = createContext<Me | undefined>(undefined);

export function useMe(): Me {
  const me = use(MeContext);
  if (!me) throw new Error('useMe needs SignedIn above it');
  return me;
}

/** Only decides what to offer: the hub checks every call itself. */
export function useHasRole(least: Role): boolean {
  return hasRole(useMe().role, least);
}

/** Why the sign-in page is shown. Someone who was never signed in here needs no reason. */
function reasonOf(error: Error | null, wasSignedIn: boolean): SignInError | undefined {
  if (error instanceof ApiError && error.details.account_disabled) return 'account_disabled';
  return wasSignedIn ? 'session_ended' : undefined;
}

function useRoleChangeNotice(role: Role | undefined): void {
  const known = useRef(role);
  useEffect(() => {
    if (role && known.current && role !== known.current) showNews(`Your role is now ${role}.`);
    known.current = role;
  }, [role]);
}

/** Sends whoever is not signed in, or no longer is, to sign in and come back. */
export function SignedIn({ children }: { children: ReactNode }) {
  const me = useApi(getMe, {});
  const signedOut = hasCode(me.error, 'unauthenticated');
  const reason = reasonOf(me.error, me.data !== undefined && hasSessionKey());
  useRoleChangeNotice(me.data?.role);
  useEffect(() => {
    if (!signedOut) return;
    const next = location.pathname + location.search;
    const query = new URLSearchParams({ ...(next !== '/' && { next }), ...(reason && { error: reason }) });
    location.replace(query.size > 0 ? `/sign-in?${query}` : '/sign-in');
  }, [signedOut, reason]);

  if (signedOut) return null;
  if (me.data) return <MeContext value={me.data}>{children}</MeContext>;
  return (
    <main className="mx-auto max-w-md p-6">
      <Loaded query={me}>{() => null}</Loaded>
    </main>
  );
}
