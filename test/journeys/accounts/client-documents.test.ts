import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:https';
import tls from 'node:tls';
import { auth } from '@modelcontextprotocol/client';
import { auth as authV1 } from '@modelcontextprotocol/sdk/client/auth.js';
import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import { bearer } from '../../harness/accounts.ts';
import { startHub } from '../../harness/hub.ts';
import { consentTo, officialProvider, plainOAuthClient, REDIRECT } from '../../harness/oauth.ts';
import { signedIn } from '../../harness/visitor.ts';

// A document must be at a public name, so in this process every name leads to the server below, and none to real DNS.
vi.mock('node:dns/promises', async (original) => ({
  ...(await original()),
  lookup: async () => [{ address: '127.0.0.1', family: 4 }],
}));

const NAME = 'client.example.com';

let connections = 0;
const requested = [];

function serveDocument(request, response) {
  requested.push(request.url);
  if (request.url === '/moved.json') return response.writeHead(302, { location: '/target.json' }).end();
  const document = {
    client_id: `https://${request.headers.host}${request.url === '/impostor.json' ? '/other.json' : request.url}`,
    client_name: request.url === '/huge.json' ? 'x'.repeat(100_000) : 'Published',
    redirect_uris: [REDIRECT],
    grant_types: ['authorization_code', 'refresh_token'],
    token_endpoint_auth_method: 'none',
  };
  response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(document));
}

const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout - -subj /CN=${NAME} -addext subjectAltName=DNS:${NAME}`;
const pem = execFileSync('openssl', request.split(' '), { stdio: 'pipe' });
const server = createServer({ key: pem, cert: pem }, serveDocument).on('connection', () => connections++);
await once(server.listen(0, '127.0.0.1'), 'listening');
const port = server.address().port;
// Node 20 has no other way to trust a certificate once it has started.
const { createSecureContext } = tls;
vi.spyOn(tls, 'createSecureContext').mockImplementation((options) => createSecureContext({ ...options, ca: pem }));
const hub = await startHub({
  settings: {
    egress: { allow: [`${NAME}:${port}`, `misnamed.example.com:${port}`] },
    oauth: { metadata_documents: true },
  },
});
const ada = await signedIn(hub, 'ada');

afterAll(async () => {
  await hub.close();
  server.close().closeAllConnections();
});

async function errorFor(client_id) {
  const landed = await ada.follow((await plainOAuthClient(hub, { client_id })).address());
  return [landed.pathname, landed.searchParams.get('error')];
}

test.each([
  ['v1', authV1],
  ['v2', auth],
])('the %s client is identified by its metadata document, with no registration', async (version, authorize) => {
  const clientMetadataUrl = `https://${NAME}:${port}/${version}.json`;
  const provider = officialProvider({ clientMetadataUrl });
  const serverUrl = `${hub.url}/mcp`;
  expect(await authorize(provider, { serverUrl })).toBe('REDIRECT');
  const { shown, answer } = await consentTo(ada, provider.sentTo);
  expect(shown).toMatchObject({ client_name: 'Published', client_host: `${NAME}:${port}` });
  await authorize(provider, { serverUrl, authorizationCode: answer.get('code'), iss: answer.get('iss') });
  const caller = await hub.services.accounts.identify(bearer(provider.tokens().access_token));
  expect(caller).toMatchObject({ account: { name: 'ada' }, credential: { name: 'Published' } });
  expect((await ada.api('GET', '/api/grants')).body.items[0].client_id).toBe(clientMetadataUrl);
});

test.each(['unlisted.example.com', '127.0.0.1', 'localhost'])(
  'no connection is made to %s, which the rules do not allow',
  async (host) => {
    const before = connections;
    expect(await errorFor(`https://${host}:${port}/client.json`)).toEqual(['/consent', 'invalid_client']);
    expect(connections).toBe(before);
  },
);

test.each(['/moved.json', '/impostor.json', '/huge.json'])('%s is fetched and refused', async (path) => {
  expect(await errorFor(`https://${NAME}:${port}${path}`)).toEqual(['/consent', 'invalid_client']);
  expect(requested.at(-1)).toBe(path);
});

test('a certificate for another name is refused before any request is sent', async () => {
  const before = connections;
  expect(await errorFor(`https://misnamed.example.com:${port}/misnamed.json`)).toEqual(['/consent', 'invalid_client']);
  expect([connections, requested.includes('/misnamed.json')]).toEqual([before + 1, false]);
});

test('a hub that cannot fetch documents does not offer them, so clients register', async () => {
  const closed = await startHub();
  onTestFinished(() => closed.close());
  async function chosenId() {
    const provider = officialProvider({ clientMetadataUrl: `https://${NAME}:${port}/v2.json` });
    await auth(provider, { serverUrl: `${closed.url}/mcp` });
    return [new URL(provider.sentTo).searchParams.get('client_id'), provider.sentTo];
  }
  expect((await chosenId())[0]).not.toContain(NAME);

  // As behind a firewall: the rules would let the fetch out, but it fails.
  closed.services.settings.egress.public = true;
  const [offered, address] = await chosenId();
  expect(offered).toContain(NAME);
  await (await signedIn(closed, 'ada')).follow(address);
  expect((await chosenId())[0]).not.toContain(NAME);
});
