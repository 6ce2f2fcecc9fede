import { WheelhouseError } from '../../base/errors.ts';
import { toolsetSchema } from '../../protocol/access.ts';
import {
  authorizeClient,
  getResourceMetadata,
  issueTokens,
  registerClient,
  revokeIssuedToken,
} from '../../protocol/api/oauth.ts';
import type { AccountsContext } from '../context.ts';

/** Every grant has both. What it may reach is the person's choice at consent, not the client's. */
export const SCOPES = ['mcp', 'offline_access'];

const TRANSPORTS = ['/mcp', '/sse'];
const CLIENT_AUTHENTICATION = ['none', 'client_secret_basic', 'client_secret_post', 'private_key_jwt'];
const SIGNING_ALGORITHMS = ['RS256', 'PS256', 'ES256', 'EdDSA'];

export const isLoopback = ({ hostname }: URL): boolean => /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);

export function toolsetsIn(query: URLSearchParams): string[] {
  return (query.get('tools') ?? '').split(',').filter((name) => toolsetSchema.safeParse(name).success);
}

export type Discovery = ReturnType<typeof createDiscovery>;

/** OAuth discovery: the metadata that lets a client get a token from the hub's address alone. */
export function createDiscovery({ publicUrl, settings }: AccountsContext) {
  const hub = new URL(publicUrl);
  const enabled = settings.oauth.enabled && (hub.protocol === 'https:' || isLoopback(hub));
  const advertised = enabled && settings.oauth.discovery;
  // A client that is offered metadata documents uses one, and cannot connect if the hub then fails to fetch it.
  // Otherwise it registers, which needs no outgoing connection.
  let lastFetchWorked = true;

  function isOwn(url: URL): boolean {
    if (url.host === hub.host || settings.allowed_hosts.some((host) => host.toLowerCase() === url.host)) return true;
    return isLoopback(hub) && isLoopback(url) && url.port === hub.port;
  }

  // Clients insist that the metadata names the very address that they were given, and the hub has several.
  function originOf({ host }: URL): string {
    const asked = new URL(`${hub.protocol}//${host}`);
    return isOwn(asked) ? asked.origin : publicUrl;
  }

  function resourcePath(path: string, url: URL): string {
    if (!TRANSPORTS.includes(path)) return '';
    const toolsets = toolsetsIn(url.searchParams);
    return toolsets.length > 0 ? `${path}?tools=${toolsets.join(',')}` : path;
  }

  function requireOn(on: boolean): void {
    if (on) return;
    throw new WheelhouseError('not_found', 'This hub does not offer OAuth.', {
      next: 'Connect with a token. OAuth needs the settings under `oauth` on, and a public URL on HTTPS or loopback.',
    });
  }

  return {
    enabled,
    isOwn,
    recordFetchResult(worked: boolean): void {
      lastFetchWorked = worked;
    },
    requireEnabled: () => requireOn(enabled),

    /** The `WWW-Authenticate` value of a 401 for a request to `requestUrl`. */
    challenge(requestUrl = `${publicUrl}/mcp`): string {
      if (!advertised) return 'Bearer realm="Wheelhouse"';
      const url = new URL(requestUrl);
      const metadata = `${originOf(url)}${getResourceMetadata.path}${resourcePath(url.pathname, url)}`;
      return `Bearer realm="Wheelhouse", resource_metadata="${metadata}"`;
    },

    resourceMetadata(requestUrl: string) {
      requireOn(advertised);
      const url = new URL(requestUrl);
      return {
        resource: `${originOf(url)}${resourcePath(url.pathname.slice(getResourceMetadata.path.length), url)}`,
        resource_name: 'Wheelhouse',
        authorization_servers: [publicUrl],
        scopes_supported: ['mcp'],
        bearer_methods_supported: ['header'],
      };
    },

    /** Ours, because better-auth's own names endpoints and features that the hub does not expose. */
    serverMetadata() {
      requireOn(advertised);
      return {
        issuer: publicUrl,
        authorization_endpoint: `${publicUrl}${authorizeClient.path}`,
        token_endpoint: `${publicUrl}${issueTokens.path}`,
        registration_endpoint: `${publicUrl}${registerClient.path}`,
        revocation_endpoint: `${publicUrl}${revokeIssuedToken.path}`,
        scopes_supported: SCOPES,
        response_types_supported: ['code'],
        response_modes_supported: ['query'],
        grant_types_supported: ['authorization_code', 'refresh_token'],
        code_challenge_methods_supported: ['S256'],
        token_endpoint_auth_methods_supported: CLIENT_AUTHENTICATION,
        token_endpoint_auth_signing_alg_values_supported: SIGNING_ALGORITHMS,
        revocation_endpoint_auth_methods_supported: CLIENT_AUTHENTICATION,
        revocation_endpoint_auth_signing_alg_values_supported: SIGNING_ALGORITHMS,
        authorization_response_iss_parameter_supported: true,
        client_id_metadata_document_supported:
          settings.oauth.metadata_documents ?? (settings.egress.public && lastFetchWorked),
      };
    },
  };
}
