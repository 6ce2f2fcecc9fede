import { createToken, getToken, listTokens, revokeToken, rotateToken } from '../../../protocol/api/tokens.ts';
import type { Registry } from '../../../tools/registry.ts';
import type { Services } from '../../../tools/services.ts';
import { DONE, type Route, route } from '../../route.ts';
import { accountInScope, browserToBind } from './lookups.ts';

export function tokenRoutes(services: Services, registry: Registry): Route[] {
  const { tokens } = services.accounts;

  return [
    route(listTokens, ({ caller, query }) => tokens.list(accountInScope(caller, query.scope), query)),
    route(getToken, ({ caller, params }) => tokens.get(params.id, caller)),

    route(createToken, async ({ caller, body: { name, toolsets, browser_id, read_only, expires_in_ms } }) => {
      registry.requireKnown(toolsets);
      const browserId = await browserToBind(services, caller, { browser_id, read_only });
      return tokens.create(
        { account: caller.account, name, toolsets, browserId, readOnly: read_only, expiresInMs: expires_in_ms },
        caller,
      );
    }),

    route(rotateToken, ({ caller, params, body }) => tokens.rotate(params.id, caller, body.overlap_ms)),

    route(revokeToken, async ({ caller, params }) => {
      await tokens.revoke(params.id, caller);
      return DONE;
    }),
  ];
}
