import { createContext, type ReactNode, use, useEffect } from 'react';
import { hasRole, type Role } from '../../protocol/access.ts';
import type { ResponseOf } from '../../protocol/api/endpoint.ts';
import { getMe } from '../../protocol/api/people.ts';
import { hasCode } from '../api/client.ts';
import { useApi } from '../api/queries.ts';
import { Loaded } from '../ui/loaded.tsx';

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

/** Sends whoever is not signed in, or no longer is, to sign in and come back. */
export function SignedIn({ children }: { children: ReactNode }) {
  const me = useApi(getMe, {});
  const signedOut = hasCode(me.error, 'unauthenticated');
  useEffect(() => {
    if (!signedOut) return;
    const next = location.pathname + location.search;
    location.replace(next === '/' ? '/sign-in' : `/sign-in?${new URLSearchParams({ next })}`);
  }, [signedOut]);

  if (signedOut) return null;
  if (me.data) return <MeContext value={me.data}>{children}</MeContext>;
  return (
    <main className="mx-auto max-w-md p-6">
      <Loaded query={me}>{() => null}</Loaded>
    </main>
  );
}
