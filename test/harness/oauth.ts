import { createHash, randomUUID } from 'node:crypto';
import { createVisitor } from './visitor.ts';

export const REDIRECT = 'http://localhost:1/callback';

/** Takes an authorization address through the consent page. Gives what it showed, and what the client is sent. */
export async function consentTo(person, address, decision = {}) {
  const request = (await person.follow(address)).search.slice(1);
  const shown = await person.api('GET', `/api/consent?${new URLSearchParams({ request })}`);
  const decided = await person.api('POST', '/api/consent', { request, allow: true, ...decision });
  if (decided.status !== 200) throw new Error(`${JSON.stringify(decided.body)} for ${request}`);
  return { shown: shown.body, url: decided.body.url, answer: new URL(decided.body.url).searchParams };
}

/** An OAuth client that is stepped through by hand, for what the official ones would never send. */
export async function plainOAuthClient(hub, { client_id = undefined, ...metadata } = {}) {
  const redirect_uri = metadata.redirect_uris?.[0] ?? REDIRECT;
  const registration = {
    client_name: 'Plain',
    redirect_uris: [redirect_uri],
    token_endpoint_auth_method: 'none',
    ...metadata,
  };
  const registered = client_id
    ? { body: { client_id } }
    : await createVisitor(hub.url).api('POST', '/oauth2/register', registration);
  const identity = { client_id: registered.body.client_id };
  const code_verifier = `${randomUUID()}${randomUUID()}`;
  const code_challenge = createHash('sha256').update(code_verifier).digest('base64url');
  const formOf = (fields) => new URLSearchParams(Object.entries(fields).filter(([, value]) => value !== undefined));

  async function post(path, fields) {
    const response = await fetch(`${hub.url}${path}`, { method: 'POST', body: formOf({ ...identity, ...fields }) });
    return { status: response.status, ...JSON.parse((await response.text()) || '{}') };
  }

  const address = (more = {}) =>
    `/oauth2/authorize?${formOf({ ...identity, response_type: 'code', redirect_uri, state: 'a b&c', code_challenge, code_challenge_method: 'S256', ...more })}`;
  const trade = (code, more = {}) =>
    post('/oauth2/token', { grant_type: 'authorization_code', code, code_verifier, redirect_uri, ...more });

  return {
    registered,
    address,
    trade,
    refresh: (refresh_token) => post('/oauth2/token', { grant_type: 'refresh_token', refresh_token }),
    revoke: (token, more = {}) => post('/oauth2/revoke', { token, ...more }),
    connect: async (person, decision = {}) => trade((await consentTo(person, address(), decision)).answer.get('code')),
  };
}

/** What an application gives the official clients: somewhere to keep things, and a way to open a browser. */
export function officialProvider(more = {}) {
  const kept = {};
  return {
    redirectUrl: REDIRECT,
    clientMetadata: {
      client_name: 'Official',
      redirect_uris: [REDIRECT],
      grant_types: ['authorization_code', 'refresh_token'],
      response_types: ['code'],
      token_endpoint_auth_method: 'none',
    },
    clientInformation: () => kept.client,
    saveClientInformation: (client) => Object.assign(kept, { client }),
    tokens: () => kept.tokens,
    saveTokens: (tokens) => Object.assign(kept, { tokens }),
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: (verifier) => Object.assign(kept, { verifier }),
    discoveryState: () => kept.discovery,
    saveDiscoveryState: (discovery) => Object.assign(kept, { discovery }),
    invalidateCredentials: (what) => delete kept[what],
    redirectToAuthorization(url) {
      this.sentTo = url;
    },
    ...more,
  };
}
