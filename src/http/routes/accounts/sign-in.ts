import {
  acceptInvitation,
  finishOidc,
  getInvitation,
  getSignInMethods,
  openSignInLink,
  signIn,
  signOut,
  signUp,
  startOidcLinking,
  startOidcSignIn,
} from '../../../protocol/api/sign-in.ts';
import type { Services } from '../../../tools/services.ts';
import { API_HEADERS } from '../../error-response.ts';
import { DONE, type HttpContext, type Route, route } from '../../route.ts';
import { addressOf } from './lookups.ts';

function setting(http: HttpContext, cookies: string[]): HttpContext {
  for (const [name, value] of Object.entries(API_HEADERS)) http.header(name, value);
  for (const cookie of cookies) http.header('set-cookie', cookie, { append: true });
  return http;
}

export function signInRoutes(services: Services): Route[] {
  const { signIn: ways, invitations } = services.accounts;
  const from = (http: HttpContext) => addressOf(services, http);

  return [
    route(getSignInMethods, async () => ways.methods),

    route(openSignInLink, async ({ caller, query, http }) => {
      // Link checkers ask with HEAD, which must not use the link up.
      if (http.req.method === 'HEAD') return http.body(null);
      const cookies = await ways.byLink(query.code, from(http));
      if (cookies) return setting(http, cookies).redirect('/');
      return http.redirect(caller?.kind === 'person' ? '/' : '/sign-in?error=link_expired');
    }),

    route(signIn, async ({ body, http }) => setting(http, await ways.byPassword(body, from(http))).json(DONE)),
    route(signUp, async ({ body, http }) => setting(http, await ways.bySignUp(body, from(http))).json(DONE)),
    route(signOut, async ({ caller, http }) =>
      setting(http, await ways.signOut(caller, http.req.raw.headers)).json(DONE),
    ),

    route(getInvitation, ({ query }) => invitations.read(query.code)),
    route(acceptInvitation, async ({ body, http }) =>
      setting(http, await ways.byInvitation(body, from(http))).json(DONE),
    ),

    route(startOidcSignIn, async ({ body, http }) => {
      const { url, cookies } = await ways.startOidc(body.next, from(http));
      return setting(http, cookies).json({ url });
    }),

    route(startOidcLinking, async ({ body, http }) => {
      const { url, cookies } = await ways.startOidc(body.next, from(http), http.req.raw.headers);
      return setting(http, cookies).json({ url });
    }),

    route(finishOidc, async ({ http }) => {
      const { url, cookies } = await ways.finishOidc(new URL(http.req.url).search, http.req.raw.headers, from(http));
      return setting(http, cookies).redirect(url);
    }),
  ];
}
