import type { Accounts } from '../../accounts/accounts.ts';
import { openSignInLink } from '../../protocol/api/sign-in.ts';
import { type Route, route } from '../route.ts';

export function accountRoutes({ accounts }: { accounts: Accounts }): Route[] {
  return [
    route(openSignInLink, async ({ caller, query, http }) => {
      // Link previews ask with HEAD, which must not use the link up.
      if (http.req.method === 'HEAD') return http.body(null);
      const cookies = await accounts.signIn.byLink(query.code, http.req.raw.headers);
      for (const cookie of cookies ?? []) http.header('set-cookie', cookie, { append: true });
      return http.redirect(cookies || caller?.kind === 'person' ? '/' : '/sign-in?error=link_expired');
    }),
  ];
}
