import type { Route } from '../route.ts';
import { oauthRoutes } from './accounts/oauth.ts';
import { peopleRoutes } from './accounts/people.ts';
import type { AccountServices } from './accounts/requests.ts';
import { secretRoutes } from './accounts/secrets.ts';
import { signInRoutes } from './accounts/sign-in.ts';
import { tokenRoutes } from './accounts/tokens.ts';

export function accountRoutes(services: AccountServices): Route[] {
  return [signInRoutes, peopleRoutes, tokenRoutes, secretRoutes, oauthRoutes].flatMap((routes) => routes(services));
}
