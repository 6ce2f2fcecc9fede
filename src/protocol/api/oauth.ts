import { defineEndpoint } from './endpoint.ts';

// These speak OAuth's own formats, errors included, so they name no schema of ours.

export const getResourceMetadata = defineEndpoint({
  method: 'GET',
  path: '/.well-known/oauth-protected-resource',
  summary: 'Say where tokens for this hub come from (RFC 9728)',
  access: 'public',
});

export const getTransportMetadata = defineEndpoint({
  method: 'GET',
  path: '/.well-known/oauth-protected-resource/:transport',
  summary: 'Say where tokens for `/mcp` or `/sse` come from (RFC 9728)',
  access: 'public',
});

export const getServerMetadata = defineEndpoint({
  method: 'GET',
  path: '/.well-known/oauth-authorization-server',
  summary: 'Describe the OAuth endpoints (RFC 8414)',
  access: 'public',
});

export const registerClient = defineEndpoint({
  method: 'POST',
  path: '/oauth2/register',
  summary: 'Register an OAuth client (RFC 7591), which grants it nothing yet',
  access: 'public',
});

export const authorizeClient = defineEndpoint({
  method: 'GET',
  path: '/oauth2/authorize',
  summary: 'Begin an authorization with PKCE: goes on to the consent page',
  access: 'public',
});

export const issueTokens = defineEndpoint({
  method: 'POST',
  path: '/oauth2/token',
  summary: 'Trade a code or a refresh token for new tokens',
  access: 'public',
});

export const revokeIssuedToken = defineEndpoint({
  method: 'POST',
  path: '/oauth2/revoke',
  summary: 'Give up a token, which ends its whole grant (RFC 7009)',
  access: 'public',
});
