import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import Provider from 'oidc-provider';
import { afterAll, expect, test } from 'vitest';
import { startHub } from '../../harness/hub.ts';
import { createVisitor, signedIn } from '../../harness/visitor.ts';

const IDENTITIES = {
  newcomer: { name: 'Zoë Müller', email: 'Owner@team.example', email_verified: true },
  known: { email: 'kim@elsewhere.example', email_verified: true },
  pretender: { email: 'kim@elsewhere.example', email_verified: false },
  unverified: { email: 'una@team.example', email_verified: false },
  outsider: { email: 'oz@not-team.example', email_verified: true },
  squatted: { email: 'sq@team.example', email_verified: true },
  mailless: {},
  // What `id_token` or `userinfo` holds is given only there.
  entra: { email: 'en@team.example', id_token: { xms_edov: true } },
  okta: { email: 'ok@team.example', userinfo: { email_verified: true } },
  'entra-unverified': { email: 'eu@team.example', id_token: { xms_edov: false } },
  'entra-silent': { email: 'es@team.example' },
  contradicted: { email: 'co@team.example', id_token: { xms_edov: true, email_verified: false } },
  'other-address': { email: 'oa@team.example', userinfo: { email: 'oa@elsewhere.example', email_verified: true } },
  'no-address': { id_token: { email: 'na@team.example' }, userinfo: { email_verified: true } },
};

let serve = (_request, response) => response.writeHead(503).end();
const server = createServer((request, response) => serve(request, response));

function startProvider() {
  const key = generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ format: 'jwk' });
  const provider = new Provider(issuer, {
    clients: [
      { client_id: 'hub', client_secret: 'a+secret/with:signs', redirect_uris: [`${hub.url}/api/auth/callback/oidc`] },
    ],
    jwks: { keys: [key] },
    cookies: { keys: ['for this test alone'] },
    pkce: { required: () => true },
    ttl: { Interaction: 600, Session: 600, Grant: 600, AccessToken: 600, IdToken: 600 },
    claims: {
      openid: ['sub'],
      email: ['email', 'email_verified', 'xms_edov'],
      profile: ['preferred_username', 'name'],
    },
    features: { devInteractions: { enabled: false } },
    findAccount: (_, sub) => ({
      accountId: sub,
      claims: (use) => ({ sub, ...IDENTITIES[sub], ...IDENTITIES[sub][use] }),
    }),
    conformIdTokenClaims: false,
  });
  const callback = provider.callback();

  // Stands for the provider's own sign-in page: the visitor says who they are in a header.
  serve = async (request, response) => {
    if (!request.url.startsWith('/interaction/')) return callback(request, response);
    const accountId = request.headers['x-identity'];
    if (!IDENTITIES[accountId]) return provider.interactionFinished(request, response, { error: 'access_denied' });
    const grant = new provider.Grant({ accountId, clientId: 'hub' });
    grant.addOIDCScope('openid email profile');
    await provider.interactionFinished(request, response, {
      login: { accountId },
      consent: { grantId: await grant.save() },
    });
  };
}

/** Goes as far as the address that the provider sends the browser back to. */
async function visitProvider(visitor, identity, path = '/api/auth/oidc', next = '/requests?a=1') {
  const atProvider = createVisitor(issuer, { 'x-identity': identity });
  let url = new URL((await visitor.api('POST', path, { next })).body.url);
  while (url.origin === issuer) url = await atProvider.follow(url);
  return url;
}

async function signInAs(identity, next = undefined) {
  const visitor = createVisitor(hub.url);
  const landed = await visitor.follow(await visitProvider(visitor, identity, undefined, next));
  return { landed, error: landed.searchParams.get('error'), me: (await visitor.api('GET', '/api/me')).body };
}

await once(server.listen(0, '127.0.0.1'), 'listening');
const issuer = `http://127.0.0.1:${server.address().port}`;
const hub = await startHub({
  settings: {
    accounts: { passwords: false, sign_up_role: 'operator' },
    oidc: {
      issuer,
      client_id: 'hub',
      client_secret: 'a+secret/with:signs',
      name: 'Team ID',
      sign_up_domains: ['team.example'],
    },
  },
});
const whileDown = await createVisitor(hub.url).api('POST', '/api/auth/oidc');
startProvider();

afterAll(async () => {
  await hub.close();
  server.close().closeAllConnections();
});

test('a provider that is down gets a clear error, and is used as soon as it is up', async () => {
  expect(whileDown.body).toMatchObject({ error_code: 'unavailable', message: expect.stringContaining(issuer) });
  expect((await createVisitor(hub.url).api('POST', '/api/auth/oidc')).body.url).toContain(`${issuer}/auth?`);
});

test('with passwords off, only the provider is offered', async () => {
  const visitor = createVisitor(hub.url);
  expect((await visitor.api('GET', '/api/auth/methods')).body).toEqual({
    password: false,
    sign_up: false,
    oidc: { name: 'Team ID' },
  });
  expect((await visitor.api('POST', '/api/auth/sign-in', { name: 'owner', password: 'x' })).body.error_code).toBe(
    'failed_precondition',
  );
});

test('someone from an allowed domain gets a new account, and the same one next time', async () => {
  const { landed, me } = await signInAs('newcomer');
  expect(landed.href.split('#')[0]).toBe(`${hub.url}/requests?a=1`);
  expect(me).toMatchObject({ name: 'owner-2', role: 'operator', email: 'owner@team.example', oidc_linked: true });
  expect(me.display_name).toBe('Zoë Müller');
  const consentPage = '/consent?redirect_uri=http%3A%2F%2Flocalhost%3A1%2Fcb&state=a~b*c&sig=x%2By%3D';
  const again = await signInAs('newcomer', consentPage);
  expect([again.me.id, again.landed.href.split('#')[0]]).toEqual([me.id, `${hub.url}${consentPage}`]);

  await hub.services.accounts.people.disable(me.id);
  expect(await signInAs('newcomer')).toMatchObject({
    error: 'account_disabled',
    me: { error_code: 'unauthenticated' },
  });
});

test('an email leads to an account only if the provider verified it and an admin entered it', async () => {
  const { people } = hub.services.accounts;
  await people.add({ name: 'kim', role: 'admin', email: 'kim@elsewhere.example' });
  await people.add({ name: 'squatter', role: 'viewer', email: 'sq@team.example', emailUnverified: true });
  expect((await signInAs('pretender')).error).toBe('oidc_no_account');
  expect((await signInAs('squatted')).error).toBe('oidc_email_taken');
  expect((await signInAs('known')).me).toMatchObject({ name: 'kim', role: 'admin' });
});

test.each(['entra', 'okta'])(
  'an email that %s marks as verified with its own claim counts as verified',
  async (identity) => {
    expect((await signInAs(identity)).me).toMatchObject({ email: IDENTITIES[identity].email });
  },
);

test.each([
  ['entra-unverified', 'oidc_no_account'],
  ['entra-silent', 'oidc_no_account'],
  ['contradicted', 'oidc_no_account'],
  ['other-address', 'oidc_no_account'],
  ['no-address', 'oidc_no_account'],
  ['outsider', 'oidc_no_account'],
  ['unverified', 'oidc_no_account'],
  ['someone who cancels', 'oidc_failed'],
])('%s is sent back to the sign-in page', async (identity, error) => {
  const { landed, me } = await signInAs(identity);
  expect([landed.pathname, Object.fromEntries(landed.searchParams)]).toEqual([
    '/sign-in',
    { next: '/requests?a=1', error },
  ]);
  expect(me.error_code).toBe('unauthenticated');
});

test('a signed-in person can link an identity that has no email to their account', async () => {
  const person = await signedIn(hub, 'lee');
  expect((await person.follow(await visitProvider(person, 'mailless', '/api/me/oidc', '/account'))).href).toBe(
    `${hub.url}/account`,
  );
  expect((await signInAs('mailless')).me).toMatchObject({ name: 'lee', email: null });
});

test("the provider's callback signs in only the browser that began the sign-in, and redirects only to this hub", async () => {
  const [asker, other] = [createVisitor(hub.url), createVisitor(hub.url)];
  expect((await other.follow(await visitProvider(asker, 'known'))).searchParams.get('error')).toBe('oidc_failed');
  expect((await other.api('GET', '/api/me')).status).toBe(401);
  for (const next of [
    'https://elsewhere.example',
    '//elsewhere.example',
    '/\\elsewhere.example',
    '/\t/elsewhere.example',
  ]) {
    expect((await asker.api('POST', '/api/auth/oidc', { next })).status).toBe(400);
  }
});

test('the session key goes only to a page of the dashboard, never to a route that may redirect elsewhere', async () => {
  const visitor = createVisitor(hub.url);
  const landing = await visitor.follow(await visitProvider(visitor, 'okta', undefined, '/oauth2/authorize?a=1'));
  expect([landing.pathname, landing.search]).toEqual(['/', '']);
  expect((await visitor.api('GET', '/api/me')).status).toBe(200);
});
