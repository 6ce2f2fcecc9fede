import type { NewSession } from '../../../accounts/sign-in/sessions.ts';
import { isDashboardPage } from '../../../protocol/api/dashboard.ts';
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
import { SESSION_KEY_FRAGMENT } from '../../../protocol/session-key.ts';
import type { Services } from '../../../tools/services.ts';
import { API_HEADERS } from '../../error-response.ts';
import { DONE, type HttpContext, type Route, route } from '../../route.ts';
import { addressOf } from './lookups.ts';

function setting(http: HttpContext, cookies: string[]): HttpContext {
  for (const [name, value] of Object.entries(API_HEADERS)) http.header(name, value);
  for (const cookie of cookies) http.header('set-cookie', cookie, { append: true });
  return http;
}

const answerSignedIn = (http: HttpContext, { cookies, key }: NewSession) =>
  setting(http, cookies).json({ ...DONE, session_key: key });

/** Only ever to a page of the dashboard: a route that redirected further would pass the fragment on. */
function redirectSignedIn(http: HttpContext, { cookies, key }: NewSession, next: URL | undefined): Response {
  const page = next && isDashboardPage(next.pathname) ? next.pathname + next.search : '/';
  return setting(http, cookies).redirect(`${page}#${SESSION_KEY_FRAGMENT}=${key}`);
}

export function signInRoutes(services: Services): Route[] {
  const { signIn: ways, invitations } = services.accounts;
  const from = (http: HttpContext) => addressOf(services, http);

  return [
    route(getSignInMethods, async () => ways.methods),

    route(openSignInLink, async ({ query, http }) => {
      // Link checkers ask with HEAD, which must not use the link up.
      if (http.req.method === 'HEAD') return http.body(null);
      const session = await ways.byLink(query.code, from(http));
      return session ? redirectSignedIn(http, session, undefined) : http.redirect('/sign-in?error=link_expired');
    }),

    route(signIn, async ({ body, http }) => answerSignedIn(http, await ways.byPassword(body, from(http)))),
    route(signUp, async ({ body, http }) => answerSignedIn(http, await ways.bySignUp(body, from(http)))),
    route(signOut, async ({ caller, http }) =>
      setting(http, await ways.signOut(caller, http.req.raw.headers)).json(DONE),
    ),

    route(getInvitation, ({ query }) => invitations.read(query.code)),
    route(acceptInvitation, async ({ body, http }) => answerSignedIn(http, await ways.byInvitation(body, from(http)))),

    route(startOidcSignIn, async ({ body, http }) => {
      const { url, cookies } = await ways.startOidc(body.next, from(http));
      return setting(http, cookies).json({ url });
    }),

    route(startOidcLinking, async ({ body, http }) => {
      const { url, cookies } = await ways.startOidc(body.next, from(http), http.req.raw.headers);
      return setting(http, cookies).json({ url });
    }),

    route(finishOidc, async ({ http }) => {
      const { search } = new URL(http.req.url);
      const { url, cookies, key } = await ways.finishOidc(search, http.req.raw.headers, from(http));
      return key ? redirectSignedIn(http, { cookies, key }, new URL(url)) : setting(http, cookies).redirect(url);
    }),
  ];
}
