import type { ClientPost } from '../../../accounts/oauth/oauth-server.ts';
import { WheelhouseError } from '../../../base/errors.ts';
import { readAtMost } from '../../../base/read-at-most.ts';
import { fetchDocument } from '../../../egress/fetch-document.ts';
import { decideConsent, getConsent, listGrants, revokeGrant } from '../../../protocol/api/grants.ts';
import {
  authorizeClient,
  getResourceMetadata,
  getServerMetadata,
  getTransportMetadata,
  issueTokens,
  registerClient,
  revokeIssuedToken,
} from '../../../protocol/api/oauth.ts';
import type { Registry } from '../../../tools/registry.ts';
import type { Services } from '../../../tools/services.ts';
import { DONE, type HttpContext, type Route, route } from '../../route.ts';
import { accountInScope, addressOf, browserToBind } from './lookups.ts';

// Anyone may post here, and a registration is stored.
const MAX_POSTED_BYTES = 16 * 1024;

export function oauthRoutes(services: Services, registry: Registry): Route[] {
  const { discovery, grants, createOAuthServer } = services.accounts;
  const server = createOAuthServer((url, init) => fetchDocument(services.egress, url, init));

  async function posted(http: HttpContext): Promise<ClientPost> {
    const tooLarge = () => new WheelhouseError('invalid_argument', 'An OAuth request holds at most 16 KB.');
    const body = await readAtMost(http.req.raw.body ?? [], MAX_POSTED_BYTES, tooLarge);
    return {
      body: body.toString(),
      authorization: http.req.header('authorization'),
      address: addressOf(services, http),
    };
  }

  return [
    route(getResourceMetadata, async ({ http }) => http.json(discovery.resourceMetadata(http.req.url))),
    route(getTransportMetadata, async ({ http }) => http.json(discovery.resourceMetadata(http.req.url))),
    route(getServerMetadata, async ({ http }) => http.json(discovery.serverMetadata())),
    route(registerClient, async ({ http }) => server.register(await posted(http))),
    route(authorizeClient, async ({ http }) =>
      http.redirect(await server.authorize(new URL(http.req.url).searchParams)),
    ),
    route(issueTokens, async ({ http }) => server.issue(await posted(http))),
    route(revokeIssuedToken, async ({ http }) => server.revoke(await posted(http))),

    route(getConsent, async ({ query }) => {
      const asked = await server.consent.describe(query.request);
      const known = asked.toolsets?.filter((name) => registry.toolsets.some((toolset) => toolset.name === name));
      return { ...asked, toolsets: known?.length ? known : null };
    }),

    route(decideConsent, async ({ caller, body: { request, allow, browser_id, toolsets, read_only }, http }) => {
      const headers = new Headers({ cookie: http.req.header('cookie') ?? '', accept: 'application/json' });
      if (!allow) return { url: await server.consent.refuse(request, caller, headers) };
      registry.requireKnown(toolsets);
      const browserId = await browserToBind(services, caller, { browser_id, read_only });
      return {
        url: await server.consent.allow(request, caller, headers, { browserId, toolsets, readOnly: read_only }),
      };
    }),

    route(listGrants, ({ caller, query }) => grants.list(accountInScope(caller, query.scope), query)),

    route(revokeGrant, async ({ caller, params }) => {
      await grants.revoke(params.id, caller);
      return DONE;
    }),
  ];
}
