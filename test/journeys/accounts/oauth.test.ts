import { generateKeyPairSync, randomUUID, sign } from 'node:crypto';
import * as v2 from '@modelcontextprotocol/client';
import { UnauthorizedError } from '@modelcontextprotocol/sdk/client/auth.js';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { SSEClientTransport } from '@modelcontextprotocol/sdk/client/sse.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { afterAll, afterEach, describe, expect, test, vi } from 'vitest';
import { bearer } from '../../harness/accounts.ts';
import { startHub } from '../../harness/hub.ts';
import { consentTo, officialProvider, plainOAuthClient, REDIRECT } from '../../harness/oauth.ts';
import { createVisitor, signedIn } from '../../harness/visitor.ts';

const HOUR_MS = 3_600_000;

const hub = await startHub();
const ada = await signedIn(hub, 'ada');
afterAll(() => hub.close());
afterEach(() => vi.useRealTimers());

const travel = (ms) => vi.setSystemTime(Date.now() + ms);
const works = async (token) => (await fetch(`${hub.url}/api/me`, { headers: bearer(token) })).ok;
const grantsOf = async (person) => (await person.api('GET', '/api/grants')).body.items;

const v1 = { Client, UnauthorizedError };

test.each([
  ['v1', '/mcp', v1, StreamableHTTPClientTransport],
  ['v2', '/mcp', v2, v2.StreamableHTTPClientTransport],
  ['v1', '/sse', v1, SSEClientTransport],
])(
  'the %s client connects to %s by address alone, refreshes, and is disconnected',
  async (version, path, sdk, Transport) => {
    const person = await signedIn(hub, `${version}-${path.slice(1)}`);
    const authProvider = officialProvider();
    // Not the name in the hub's public URL, as people type it.
    const address = new URL(`${hub.url.replace('127.0.0.1', 'localhost')}${path}?tools=core,pdf`);
    const listTools = async (transport = new Transport(address, { authProvider })) => {
      const client = new sdk.Client({ name: 'test', version: '1' });
      try {
        await client.connect(transport);
        return (await client.listTools()).tools.map(({ name }) => name);
      } finally {
        await client.close();
      }
    };

    const first = new Transport(address, { authProvider });
    await expect(listTools(first)).rejects.toThrow(sdk.UnauthorizedError);
    const { shown, answer } = await consentTo(person, authProvider.sentTo, { toolsets: ['core', 'pdf'] });
    expect(shown).toEqual({
      client_name: 'Official',
      client_host: null,
      redirect_to: 'http://localhost:1',
      redirect_is_local: true,
      toolsets: ['core', 'pdf'],
    });
    await first.finishAuth(version === 'v2' ? answer : answer.get('code'));
    expect(await listTools()).toContain('browser_snapshot');

    const before = authProvider.tokens();
    travel(HOUR_MS + 1000);
    expect(await works(before.access_token)).toBe(false);
    expect(await listTools()).toContain('browser_snapshot');
    expect(authProvider.tokens().refresh_token).not.toBe(before.refresh_token);

    const [grant, ...others] = await grantsOf(person);
    expect([grant, others]).toMatchObject([
      { name: 'Official', toolsets: ['core', 'pdf'], last_used_at: expect.any(Number) },
      [],
    ]);
    await person.api('DELETE', `/api/grants/${grant.id}`);
    await expect(listTools()).rejects.toThrow(sdk.UnauthorizedError);
  },
);

describe('consent', () => {
  test('consent is asked every time, and the tokens are limited to the browser and toolsets that were picked', async () => {
    const browser = await hub.services.browsers.resolve(
      await hub.services.accounts.localCaller('ada'),
      undefined,
      'own',
    );
    const client = await plainOAuthClient(hub);
    const narrow = await client.connect(ada, { browser_id: browser.name, toolsets: ['pdf'] });
    const wide = await client.connect(ada);
    const refreshed = await client.refresh(narrow.refresh_token);
    const callerOf = ({ access_token }) => hub.services.accounts.identify(bearer(access_token));
    expect(await callerOf(refreshed)).toMatchObject({
      kind: 'agent',
      browserId: browser.id,
      toolsets: ['pdf'],
      seat: (await callerOf(narrow)).seat,
    });
    expect(await callerOf(wide)).toMatchObject({ browserId: undefined, listedToolsets: ['core'] });
    const bo = await signedIn(hub, 'bo', 'admin');
    await expect(client.connect(bo, { browser_id: browser.id })).rejects.toThrow('not_found');
  });

  test('a refusal goes back to the client with its state', async () => {
    const { answer } = await consentTo(ada, (await plainOAuthClient(hub)).address(), { allow: false });
    expect(Object.fromEntries(answer)).toMatchObject({ error: 'access_denied', state: 'a b&c', iss: hub.url });
    expect(answer.has('code')).toBe(false);
  });

  test('a request that was altered, or is too old, is neither shown nor allowed', async () => {
    const request = (await ada.follow((await plainOAuthClient(hub)).address())).search.slice(1);
    const statuses = async (text) => [
      (await ada.api('GET', `/api/consent?${new URLSearchParams({ request: text })}`)).status,
      (await ada.api('POST', '/api/consent', { request: text, allow: true })).status,
    ];
    expect(await statuses(request.replace('callback', 'elsewhere'))).toEqual([400, 400]);
    travel(601_000);
    expect(await statuses(request)).toEqual([400, 400]);
  });

  test.each([
    [{ code_challenge: undefined, code_challenge_method: undefined }, REDIRECT, 'invalid_request'],
    [{ code_challenge_method: 'plain' }, REDIRECT, 'invalid_request'],
    [{ resource: 'https://elsewhere.example/mcp' }, REDIRECT, 'invalid_target'],
    [{ resource: 'http://127.0.0.1:1/mcp' }, REDIRECT, 'invalid_target'],
    [{ redirect_uri: 'https://elsewhere.example/callback' }, '/consent', 'invalid_redirect'],
    [{ client_id: 'unknown' }, '/consent', 'invalid_client'],
  ])('a request with %j gets an error instead of a question', async (change, page, error) => {
    const landed = await ada.follow((await plainOAuthClient(hub)).address(change));
    expect([`${landed.origin}${landed.pathname}`, landed.searchParams.get('error')]).toEqual([
      new URL(page, hub.url).href,
      error,
    ]);
  });
});

describe('registration', () => {
  test.each([
    ['cursor://anysphere.cursor-mcp/oauth/callback', 'cursor:', true],
    ['http://127.0.0.1:33418/', 'http://127.0.0.1:33418', true],
    ['https://chat.example/api/callback', 'https://chat.example', false],
  ])('accepts the redirect %s', async (uri, redirect_to, redirect_is_local) => {
    const client = await plainOAuthClient(hub, { redirect_uris: [uri], scope: 'openid something', logo_uri: '' });
    const { shown, url, answer } = await consentTo(ada, client.address({ scope: 'something' }));
    expect([shown, url.split('?')[0]]).toMatchObject([{ redirect_to, redirect_is_local }, uri]);
    expect(await client.trade(answer.get('code'))).toMatchObject({
      token_type: 'Bearer',
      refresh_token: expect.any(String),
    });
  });

  test.each(['javascript:alert(1)', 'javascript://a/%0aalert(1)', 'data:text/html,a', 'http://chat.example/callback'])(
    'refuses %s',
    async (uri) => {
      expect((await plainOAuthClient(hub, { redirect_uris: [uri] })).registered.status).toBe(400);
    },
  );

  test('a client with a key must sign with it, and each assertion works once', async () => {
    const [own, other] = [1, 2].map(() => generateKeyPairSync('ec', { namedCurve: 'P-256' }));
    const jwks = { keys: [{ ...own.publicKey.export({ format: 'jwk' }), kid: 'k', alg: 'ES256' }] };
    const client = await plainOAuthClient(hub, { token_endpoint_auth_method: 'private_key_jwt', jwks });
    expect(client.registered).toMatchObject({ status: 201 });
    const { client_id } = client.registered.body;
    function assertion({ privateKey: key }, aud) {
      const iat = Math.floor(Date.now() / 1000);
      const claims = { iss: client_id, sub: client_id, aud, jti: randomUUID(), iat, exp: iat + 60 };
      const parts = [{ alg: 'ES256', kid: 'k' }, claims].map((part) =>
        Buffer.from(JSON.stringify(part)).toString('base64url'),
      );
      const signature = sign('sha256', Buffer.from(parts.join('.')), { key, dsaEncoding: 'ieee-p1363' });
      return {
        client_assertion_type: 'urn:ietf:params:oauth:client-assertion-type:jwt-bearer',
        client_assertion: [...parts, signature.toString('base64url')].join('.'),
      };
    }
    const trade = async (proof) => client.trade((await consentTo(ada, client.address())).answer.get('code'), proof);
    const good = assertion(own, `${hub.url}/oauth2/token`);
    expect(await trade(good)).toMatchObject({ status: 200 });
    expect(await trade(assertion(own, hub.url))).toMatchObject({ status: 200 });
    for (const bad of [{}, good, assertion(other, hub.url), assertion(own, 'https://elsewhere.example')]) {
      expect(await trade(bad)).toMatchObject({ error: 'invalid_client' });
    }
  });

  test('a client with a secret must send it', async () => {
    const client = await plainOAuthClient(hub, { token_endpoint_auth_method: 'client_secret_post' });
    const code = (await consentTo(ada, client.address())).answer.get('code');
    expect((await client.trade(code)).error).toBe('invalid_client');
    expect((await client.trade(code, { client_secret: client.registered.body.client_secret })).status).toBe(200);
  });
});

describe('tokens', () => {
  test('a code needs its PKCE verifier and works once, and reusing it revokes its tokens', async () => {
    const client = await plainOAuthClient(hub);
    const code = (await consentTo(ada, client.address())).answer.get('code');
    expect((await client.trade(code, { code_verifier: 'v'.repeat(43) })).error).toBe('invalid_grant');
    expect((await client.trade(code, { resource: 'https://elsewhere.example' })).error).toBe('invalid_target');
    const fresh = (await consentTo(ada, client.address())).answer.get('code');
    const { access_token, refresh_token } = await client.trade(fresh);
    expect([await works(access_token), await works(refresh_token)]).toEqual([true, false]);
    expect((await client.trade(fresh)).error).toBe('invalid_grant');
    expect(await works(access_token)).toBe(false);
  });

  test('a refresh token may be reused at once, but a later reuse revokes the grant', async () => {
    const client = await plainOAuthClient(hub);
    const { refresh_token } = await client.connect(ada);
    const [next, ...others] = await Promise.all([1, 2, 3].map(() => client.refresh(refresh_token)));
    expect(await works(next.access_token)).toBe(true);
    expect(others.map(({ access_token }) => access_token)).toEqual([next.access_token, next.access_token]);
    const endings = async () =>
      (await hub.journal({ action: 'grant.revoked' })).filter(
        ({ details }) => details.client_id === client.registered.body.client_id,
      );
    expect(await endings()).toEqual([]);
    travel(31_000);
    expect((await client.refresh(refresh_token)).error).toBe('invalid_grant');
    expect(await endings()).toMatchObject([{ details: { reason: 'refresh_token_reused' } }]);
    expect(await works(next.access_token)).toBe(false);
  });

  test.each(['access_token', 'refresh_token'])('only its own client revokes a grant, by its %s', async (kind) => {
    const client = await plainOAuthClient(hub);
    const tokens = await client.connect(ada);
    await (await plainOAuthClient(hub)).revoke(tokens[kind]);
    expect(await works(tokens.access_token)).toBe(true);
    for (const _ of ['first', 'again'])
      expect((await client.revoke(tokens[kind], { token_type_hint: 'access_token' })).status).toBe(200);
    expect([await works(tokens.access_token), (await client.refresh(tokens.refresh_token)).error]).toEqual([
      false,
      'invalid_grant',
    ]);
  });

  test('a grant outlasts the session that made it, and stops while its account is disabled', async () => {
    const [client, cy] = [await plainOAuthClient(hub), await signedIn(hub, 'cy')];
    const first = await client.connect(cy);
    await cy.api('POST', '/api/auth/sign-out');
    const { access_token, refresh_token } = await client.refresh(first.refresh_token);
    expect(await works(access_token)).toBe(true);
    await hub.services.accounts.people.disable('cy');
    expect([await works(access_token), (await client.refresh(refresh_token)).error]).toEqual([false, 'invalid_grant']);
  });

  test('clean-up deletes a client that nobody allowed, and keeps those in use', async () => {
    const [used, unused] = [await plainOAuthClient(hub), await plainOAuthClient(hub)];
    const { refresh_token } = await used.connect(ada);
    travel(8 * 24 * HOUR_MS);
    await hub.services.accounts.sweep();
    expect(await works((await used.refresh(refresh_token)).access_token)).toBe(true);
    expect((await ada.follow(unused.address())).searchParams.get('error')).toBe('invalid_client');
  });
});

test('with discovery off, nothing points a client at OAuth', async ({ onTestFinished }) => {
  const quiet = await startHub({ settings: { oauth: { discovery: false } } });
  onTestFinished(() => quiet.close());
  const visitor = createVisitor(quiet.url);
  expect((await visitor.request('/mcp', { method: 'POST' })).headers.get('www-authenticate')).toBe(
    'Bearer realm="Wheelhouse"',
  );
  for (const name of [
    'oauth-protected-resource',
    'oauth-protected-resource/mcp',
    'oauth-authorization-server',
    'openid-configuration',
  ]) {
    expect((await visitor.request(`/.well-known/${name}`)).status).toBe(404);
  }
});
