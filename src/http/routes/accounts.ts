import type { Registry } from '../../tools/registry.ts';
import type { Services } from '../../tools/services.ts';
import type { Route } from '../route.ts';
import { oauthRoutes } from './accounts/oauth.ts';
import { peopleRoutes } from './accounts/people.ts';
import { secretRoutes } from './accounts/secrets.ts';
import { signInRoutes } from './accounts/sign-in.ts';
import { tokenRoutes } from './accounts/tokens.ts';

export function accountRoutes(services: Services, registry: Registry): Route[] {
  return [signInRoutes, peopleRoutes, tokenRoutes, secretRoutes, oauthRoutes].flatMap((routes) =>
    routes(services, registry),
  );
}
