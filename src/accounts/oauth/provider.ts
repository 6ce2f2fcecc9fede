import { AsyncLocalStorage } from 'node:async_hooks';
import { cimd } from '@better-auth/cimd';
import { getOAuthProviderState, oauthProvider } from '@better-auth/oauth-provider';
import { APIError, createAuthEndpoint } from 'better-auth/api';
import { betterAuth } from 'better-auth/minimal';
import type { BetterAuthPlugin } from 'better-auth/types';
import { z } from 'zod';
import { messageOf } from '../../base/errors.ts';
import { authOptions } from '../auth-options.ts';
import type { AccountsContext } from '../context.ts';
import { SCOPES } from './discovery.ts';
import { ACCESS_TOKEN_PREFIX, REFRESH_TOKEN_PREFIX } from './grants.ts';

/** Fetches a client's metadata document or keys. The address is untrusted. */
export type FetchDocument = (url: URL, init: { headers: Headers; signal?: AbortSignal }) => Promise<Response>;

const CONSENT_PAGE = '/consent';

/** The provider checks the signature of any `oauth_query` before an endpoint runs. */
const signedRequests = {
  id: 'signed-requests',
  endpoints: {
    readSignedRequest: createAuthEndpoint.serverOnly(
      { method: 'POST', body: z.object({ oauth_query: z.string().min(1) }) },
      async () => ({ query: (await getOAuthProviderState())?.query }),
    ),
  },
} satisfies BetterAuthPlugin;

export type Provider = ReturnType<typeof createProvider>;

/**
 * better-auth as the OAuth server. Tokens are opaque and not signed: each use must ask the store anyway, so that a
 * revoked grant or a disabled account is refused at once.
 */
export function createProvider(context: AccountsContext, fetchDocument: FetchDocument) {
  const { db, logger } = context;
  // The provider ties a code and its tokens to a reference. Ours is the grant, which exists only once a person has
  // allowed it, so no earlier consent ever answers for a new request.
  const pendingGrantId = new AsyncLocalStorage<string>();

  const { api, handler } = betterAuth({
    ...authOptions(context),
    // The issuer is the hub's origin, where every generation of client looks for it.
    basePath: '/',
    onAPIError: { errorURL: CONSENT_PAGE },
    plugins: [
      oauthProvider({
        loginPage: CONSENT_PAGE,
        consentPage: CONSENT_PAGE,
        postLogin: {
          page: CONSENT_PAGE,
          shouldRedirect: () => false,
          consentReferenceId: () => pendingGrantId.getStore(),
        },
        scopes: SCOPES,
        grantTypes: ['authorization_code', 'refresh_token'],
        disableJwtPlugin: true,
        prefix: { opaqueAccessToken: ACCESS_TOKEN_PREFIX, refreshToken: REFRESH_TOKEN_PREFIX },
        // Clients refresh from several connections at once, which must not look like a stolen token.
        refreshTokenReuseInterval: 30,
        allowDynamicClientRegistration: true,
        allowUnauthenticatedClientRegistration: true,
        // Most desktop clients ask for a loopback or `cursor://` redirect without saying that they are native.
        clientRegistrationDefaultApplicationType: 'infer',
        async customTokenResponseFields({ user, verificationValue }) {
          let holder = db.selectFrom('grants').innerJoin('people', 'people.id', 'account_id').select('grants.id');
          if (verificationValue) holder = holder.where('grants.id', '=', verificationValue.referenceId ?? '');
          if (
            await holder
              .where('people.id', '=', user?.id ?? '')
              .where('disabled', '=', 0)
              .executeTakeFirst()
          )
            return {};
          throw new APIError('BAD_REQUEST', {
            error: 'invalid_grant',
            error_description: 'The grant is revoked, or its account is disabled',
          });
        },
        schema: {
          oauthClient: { modelName: 'oauthClients' },
          oauthConsent: { modelName: 'oauthConsents' },
          oauthAccessToken: { modelName: 'oauthAccessTokens' },
          oauthRefreshToken: { modelName: 'oauthRefreshTokens' },
          oauthResource: { modelName: 'oauthResources' },
          oauthClientResource: { modelName: 'oauthClientResources' },
          oauthClientAssertion: { modelName: 'oauthClientAssertions' },
        },
      }),
      cimd({
        metadataProfile: 'mcp-2026-07-28',
        // A home page on another host proves nothing and harms nothing: the consent page never shows it.
        originBoundFields: [],
        async fetchClientMetadataResource(input, init) {
          const url = new URL(input instanceof Request ? input.url : input);
          try {
            return await fetchDocument(url, { headers: new Headers(init?.headers), signal: init?.signal ?? undefined });
          } catch (error) {
            logger.warn(
              { host: url.host, cause: messageOf(error) },
              "An OAuth client's metadata document could not be fetched",
            );
            throw error;
          }
        },
      }),
      signedRequests,
    ],
  });

  return {
    handler,

    /** The authorization request behind the consent page's query, unless that is altered or too old. */
    async readRequest(signedQuery: string): Promise<URLSearchParams | undefined> {
      const response = await api.readSignedRequest({ body: { oauth_query: signedQuery } }).catch((error) => {
        if (!(error instanceof APIError)) throw error;
      });
      return response?.query ? new URLSearchParams(response.query) : undefined;
    },

    /** Allows the request under a grant, or with none refuses it. Gives the address that takes the answer back. */
    async decide(signedQuery: string, headers: Headers, grantId: string | undefined): Promise<string> {
      const body = { oauth_query: signedQuery, accept: grantId !== undefined };
      return (await pendingGrantId.run(grantId ?? '', () => api.oauth2Consent({ body, headers }))).url;
    },
  };
}
