import { WheelhouseError } from '../../base/errors.ts';
import { createKeyedMutex } from '../../base/keyed-mutex.ts';
import { authorizeClient, issueTokens, registerClient, revokeIssuedToken } from '../../protocol/api/oauth.ts';
import type { Attempts } from '../attempts.ts';
import type { AccountsContext } from '../context.ts';
import { hashOf } from '../keys.ts';
import { lazy } from '../lazy.ts';
import { createConsent } from './consent.ts';
import { type Discovery, SCOPES, toolsetsIn } from './discovery.ts';
import type { Grants } from './grants.ts';
import type { FetchDocument } from './provider.ts';

interface Deps {
  attempts: Attempts;
  discovery: Discovery;
  grants: Grants;
  fetchDocument: FetchDocument;
}

/** What a client sent to one of the endpoints that take a body. */
export interface ClientPost {
  body: string;
  authorization: string | undefined;
  address: string;
}

const REGISTRATIONS_PER_ADDRESS = 100;
const FORM = 'application/x-www-form-urlencoded';

// better-auth can do far more than the hub offers, such as calling a client back, so it sees only these.
const AUTHORIZATION_PARAMETERS = [
  'response_type',
  'client_id',
  'redirect_uri',
  'state',
  'code_challenge',
  'code_challenge_method',
];
const REGISTRATION_FIELDS = [
  'client_name',
  'redirect_uris',
  'grant_types',
  'response_types',
  'token_endpoint_auth_method',
  'jwks',
];

const oauthError = (error: string, error_description: string, status = 400) =>
  Response.json({ error, error_description }, { status });

function parseObject(json: string): object | undefined {
  try {
    const value: unknown = JSON.parse(json);
    return value && typeof value === 'object' ? value : undefined;
  } catch {
    return undefined;
  }
}

/** The OAuth endpoints. Each request is cut down to the features that the hub offers, then passed to better-auth. */
export function createOAuthServer(context: AccountsContext, { attempts, discovery, grants, fetchDocument }: Deps) {
  const { publicUrl, replicas } = context;
  const mutex = createKeyedMutex(replicas.exclusively);
  const provider = lazy(async () => {
    discovery.requireEnabled();
    return (await import('./provider.ts')).createProvider(context, (url, init) => {
      const fetching = fetchDocument(url, init);
      fetching.then(
        () => discovery.recordFetchResult(true),
        () => discovery.recordFetchResult(false),
      );
      return fetching;
    });
  });

  async function post(path: string, type: string, body: string, authorization?: string): Promise<Response> {
    const headers = { 'content-type': type, ...(authorization && { authorization }) };
    return (await provider()).handler(new Request(`${publicUrl}${path}`, { method: 'POST', headers, body }));
  }

  /**
   * better-auth is configured with no resources, so it refuses any `resource` parameter. We pass it only the foreign
   * ones. Otherwise another server could name the hub as its issuer, and collect the tokens of clients that visit it.
   */
  function splitResources(parameters: URLSearchParams): { own: URL[]; foreign: string[] } {
    const isOwn = (resource: string) => URL.canParse(resource) && discovery.isOwn(new URL(resource));
    const resources = parameters.getAll('resource');
    return {
      own: resources.filter(isOwn).map((own) => new URL(own)),
      foreign: resources.filter((each) => !isOwn(each)),
    };
  }

  return {
    consent: createConsent(context, provider),

    async register({ body, address }: ClientPost): Promise<Response> {
      discovery.requireEnabled();
      const metadata = parseObject(body);
      if (!metadata) return oauthError('invalid_client_metadata', 'The body must be a JSON object');
      try {
        await attempts.take([{ key: ['registrations from', address], limit: REGISTRATIONS_PER_ADDRESS }]);
      } catch (error) {
        if (!(error instanceof WheelhouseError)) throw error;
        return oauthError('temporarily_unavailable', `${error.message} ${error.next}`, 429);
      }
      const offered = Object.entries(metadata).filter(
        ([field, value]) => REGISTRATION_FIELDS.includes(field) && value !== null,
      );
      return post(registerClient.path, 'application/json', JSON.stringify(Object.fromEntries(offered)));
    },

    /** Gives where the browser goes next: the consent page, or back to the client with an error. */
    async authorize(asked: URLSearchParams): Promise<string> {
      const query = new URLSearchParams([...asked].filter(([name]) => AUTHORIZATION_PARAMETERS.includes(name)));
      const { own, foreign } = splitResources(asked);
      for (const resource of foreign) query.append('resource', resource);
      // A client that does not ask for `offline_access` would otherwise need a person again every hour.
      query.set('scope', SCOPES.join(' '));
      const toolsets = own.flatMap((resource) => toolsetsIn(resource.searchParams));
      if (toolsets.length > 0) query.set('tools', toolsets.join(','));
      // Sent with no cookie: signed in or not, the person lands on the consent page.
      const response = await (await provider()).handler(new Request(`${publicUrl}${authorizeClient.path}?${query}`));
      const location = response.headers.get('location');
      if (location) return location;
      const { error = 'server_error', error_description = '' }: Record<string, string> = {
        ...parseObject(await response.text()),
      };
      return `/consent?${new URLSearchParams({ error, error_description })}`;
    },

    issue({ body, authorization }: ClientPost): Promise<Response> {
      const form = new URLSearchParams(body);
      const { foreign } = splitResources(form);
      form.delete('scope');
      form.delete('resource');
      for (const resource of foreign) form.append('resource', resource);
      const issuing = () => post(issueTokens.path, FORM, form.toString(), authorization);
      const refreshToken = form.get('refresh_token');
      // better-auth refuses a second refresh while the first is running, and a client that refreshes from several
      // calls at once would then discard its tokens. Afterwards it repeats its answer, so refreshes take turns.
      if (!refreshToken) return issuing();
      return mutex.run(`refresh ${hashOf(refreshToken)}`, () => grants.withReuseDetection(refreshToken, issuing));
    },

    async revoke({ body, authorization }: ClientPost): Promise<Response> {
      const form = new URLSearchParams(body);
      const token = form.get('token') ?? '';
      // Only a hint, which the provider would take as binding.
      form.delete('token_type_hint');
      const response = await grants.withRevocation(token, () =>
        post(revokeIssuedToken.path, FORM, form.toString(), authorization),
      );
      // RFC 7009 wants 200 for a token that is already gone, as the second of a client's two always is here.
      const isGone = response.status === 400 && (await response.clone().text()).includes('token not found');
      return isGone ? new Response(null) : response;
    },
  };
}
