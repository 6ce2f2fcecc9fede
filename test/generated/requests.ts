import { outlineOf } from '../../src/config/outline.ts';
import { fitting, fittingOrSpoiled, oddText, orOdd } from '../harness/generated.ts';
import { fc } from '../harness/seeded.ts';

const mostly = (...meaningful) => fc.oneof({ arbitrary: fc.constantFrom(...meaningful), weight: 2 }, oddText);
const some = (fields) => fc.record(fields, { requiredKeys: [], noNullPrototype: true });
const joined = (...parts) => fc.tuple(...parts).map((all) => all.join(''));
const escaped = (value) => encodeURIComponent(value.toWellFormed());
const asForm = (fields) => new URLSearchParams(fields ?? {}).toString();

/** What the word before a path's parameter says that it names: a kind of the cast's things, or the names themselves. */
const NAMED_BY = {
  browsers: 'browser',
  'vnc-proxy': 'browser',
  observations: 'browser',
  files: 'file',
  requests: 'request',
  rules: 'rule',
  routines: 'routine',
  'routine-runs': 'run',
  tokens: 'token',
  secrets: 'secret',
  invitations: 'invitation',
  people: 'person',
  shares: 'person',
  grants: 'grant',
  tools: ['browser_files', 'browser_control'],
  mcp: ['check_vnc_status'],
  parts: ['worker', 'display'],
  thumbnails: ['1', '9007199254740993'],
  'allowed-addresses': ['site.invalid:443'],
};

async function pathsFor({ path }, cast) {
  const words = path.split('/');
  const parts = [];
  for (const [index, word] of words.entries()) {
    const kind = NAMED_BY[words[index - 1]] ?? ['none'];
    if (!word.startsWith(':')) parts.push(fc.constant(word));
    else {
      const real = Array.isArray(kind) ? kind : [await cast.make(kind, 'admin')];
      parts.push(
        fc.oneof({ arbitrary: mostly(...real).map(escaped), weight: 9 }, fc.constantFrom('%', '%ff', '%c0%80')),
      );
    }
  }
  return fc.tuple(...parts).map((all) => all.join('/'));
}

const mcpMessage = fc.record({
  jsonrpc: fc.constant('2.0'),
  id: fc.oneof(fc.nat(), oddText),
  method: mostly('initialize', 'ping', 'tools/list', 'tools/call', 'notifications/cancelled', 'server/discover'),
  params: some({
    name: mostly('browser_files'),
    arguments: fitting({}),
    cursor: oddText,
    _meta: fitting({}),
    protocolVersion: orOdd('2025-06-18'),
  }),
});

// No client id is an address, which the hub would fetch, and nothing follows a redirect.
const redirect = fc.oneof(joined(fc.constant('https://site.invalid/'), oddText), orOdd('https://site.invalid/'));
const oauthFields = (clientId) =>
  fc
    .record({
      client_id: mostly(clientId),
      response_type: mostly('code'),
      grant_type: mostly('authorization_code', 'refresh_token', 'client_credentials'),
      redirect_uri: redirect,
      code_challenge: mostly('a'.repeat(43)),
      code_challenge_method: mostly('S256'),
      ...Object.fromEntries(
        ['code', 'code_verifier', 'refresh_token', 'token', 'state'].map((name) => [name, oddText]),
      ),
    })
    .chain((fields) => some({ scope: oddText, resource: oddText }).map((more) => ({ ...fields, ...more })));

const multipart = joined(
  fc.constant('--edge\r\nContent-Disposition: form-data; name="file"; filename="'),
  oddText,
  fc.constantFrom('"\r\n\r\nbytes\r\n--edge--\r\n', '"\r\n\r\ncut short', '"'),
);

const typed = (type, bodies) => bodies.map((body) => ({ type, body }));
const json = (values) =>
  typed(
    'application/json',
    fittingOrSpoiled(values).map((value) => JSON.stringify(value)),
  );
const anyBody = fc.oneof(
  typed('multipart/form-data; boundary=edge', multipart),
  typed('multipart/form-data', oddText),
  typed('application/json', oddText),
);

function bodiesFor({ method, path, body }, names, oauth) {
  if (method === 'GET' || method === 'DELETE') return fc.constant({});
  const usually = (arbitrary) => fc.oneof({ arbitrary, weight: 9 }, anyBody);
  if (body) return usually(json(fitting(outlineOf(body), names)));
  if (path === '/mcp' || path === '/messages') return usually(json(mcpMessage));
  if (path === '/oauth2/register')
    return usually(
      json(fc.record({ redirect_uris: fc.array(redirect, { minLength: 1, maxLength: 2 }), client_name: oddText })),
    );
  return path.startsWith('/oauth2/') ? usually(typed('application/x-www-form-urlencoded', oauth.map(asForm))) : anyBody;
}

const headerText = oddText.map((value) => value.replace(/[^ -~\x80-\xff]/g, '').slice(0, 300));
const oddHeader = fc.oneof(
  ...Object.entries({
    authorization: ['', 'Bearer ', 'Basic '],
    cookie: ['', 'wheelhouse.session_token='],
    origin: ['', 'http://'],
    range: ['', 'bytes=', 'bytes=0-'],
    accept: [''],
    'last-event-id': [''],
    'x-forwarded-for': [''],
    'mcp-protocol-version': ['', '2026-07-28'],
  }).map(([name, starts]) => fc.record({ [name]: joined(fc.constantFrom(...starts), headerText) })),
);

/** Requests for one route, by an admin, from its schemas where it has them. */
export async function requestsFor(endpoint, cast) {
  const { method, path, query, access } = endpoint;
  const real = (kind) => cast.make(kind, 'admin');
  const names = {
    name: fc.oneof(
      fc.nat().map((number) => `name-${number}`),
      oddText,
    ),
    browser_id: mostly(await real('browser')),
    password: orOdd('long enough to pass'),
    origins: fc.array(orOdd('https://site.invalid'), { maxLength: 2 }),
    host: orOdd('site.invalid'),
    proxy_server: fc.constantFrom('http://', 'not an address'),
    type: orOdd('note'),
    cursor: orOdd('1', '1e3', '9007199254740993', '1.5', '1:a'),
    ...(path === '/api/consent' && { request: mostly(await real('consent')) }),
  };
  const registration = { redirect_uris: ['https://site.invalid/'], token_endpoint_auth_method: 'none' };
  const client = path.startsWith('/oauth2/') && (await cast.hub.api('POST', '/oauth2/register', registration)).json;
  const oauth = oauthFields(client?.client_id ?? '');
  const withoutSchema = path === '/oauth2/authorize' ? oauth : some({ code: oddText, next: oddText });
  const queries = query ? fittingOrSpoiled(fitting(outlineOf(query), names)) : withoutSchema;
  const byToken = access !== 'public' && !access.person && /mcp|sse|messages|tools/.test(path);
  const credential = cast.headersOf({ name: 'admin', by: byToken ? 'token' : 'cookie' });
  return fc
    .tuple(
      await pathsFor(endpoint, cast),
      queries,
      bodiesFor(endpoint, names, oauth),
      fc.oneof({ arbitrary: fc.constant({}), weight: 5 }, oddHeader),
    )
    .map(([at, fields, { type, body }, odd]) => ({
      method,
      path: `${at}?${asForm(Array.isArray(fields) ? {} : fields)}`,
      headers: { ...credential, ...(type && { 'content-type': type }), ...odd },
      body,
    }));
}
