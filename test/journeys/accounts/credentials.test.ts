import { afterAll, expect, test } from 'vitest';
import { bearer } from '../../harness/accounts.ts';
import { startHub } from '../../harness/hub.ts';
import { plainOAuthClient } from '../../harness/oauth.ts';
import { signedIn } from '../../harness/visitor.ts';

const hub = await startHub();
const admin = await signedIn(hub, 'owner');
afterAll(() => hub.close());

const works = async (token) => (await fetch(`${hub.url}/api/me`, { headers: bearer(token) })).ok;
const newToken = async (person, more = {}) => (await person.api('POST', '/api/tokens', { name: 'ci', ...more })).body;

test('a token is made, shows its first use, is rotated with an overlap and is revoked', async () => {
  const ada = await signedIn(hub, 'ada');
  const first = await newToken(ada, { browser_id: 'default', toolsets: ['core'], expires_in_ms: 86_400_000 });
  const limits = { name: 'ci', browser_id: expect.stringMatching(/^br_/), toolsets: ['core'] };
  expect(first).toMatchObject({ ...limits, last_used_at: null, expires_at: first.created_at + 86_400_000 });
  expect(await (await hub.connect({ token: first.token })).toolNames()).toContain('browser_snapshot');
  expect((await ada.api('GET', `/api/tokens/${first.id}`)).body.last_used_at).toEqual(expect.any(Number));

  const second = (await ada.api('POST', `/api/tokens/${first.id}/rotate`)).body;
  const third = (await ada.api('POST', `/api/tokens/${second.id}/rotate`, { overlap_ms: 0 })).body;
  expect(third).toMatchObject(limits);
  expect(await Promise.all([first, second, third].map(({ token }) => works(token)))).toEqual([true, false, true]);

  await ada.api('DELETE', `/api/tokens/${first.id}`);
  expect(await works(first.token)).toBe(false);
  const listed = (await ada.api('GET', '/api/tokens')).body.items;
  expect(listed.map(({ id }) => id).sort()).toEqual([second.id, third.id].sort());
  const everythingKept = JSON.stringify([listed, await hub.journal(), hub.log]);
  expect([first, second, third].filter(({ token }) => everythingKept.includes(token))).toEqual([]);
});

test('a secret is stored, listed without its value, and removed', async () => {
  const sue = await signedIn(hub, 'sue');
  const stored = await sue.api('PUT', '/api/secrets/shop', { origins: ['shop.example/login'], password: 'hunter2' });
  expect(stored.body).toMatchObject({ name: 'shop', origins: ['https://shop.example'], forms: ['secret'] });
  const listed = (await sue.api('GET', '/api/secrets')).body;
  expect(listed.items).toEqual([stored.body]);
  expect(JSON.stringify([listed, await hub.journal(), hub.log])).not.toContain('hunter2');
  await sue.api('DELETE', '/api/secrets/shop');
  expect((await sue.api('GET', '/api/secrets')).body.items).toEqual([]);
});

test('removing an account removes its browsers and credentials, and a new account of that name gets none', async () => {
  const rex = await signedIn(hub, 'rex');
  const { token, browser_id } = await newToken(rex, { browser_id: 'default' });
  const { access_token } = await (await plainOAuthClient(hub)).connect(rex);
  await rex.api('PUT', '/api/secrets/shop', { origins: ['shop.example'], password: 'hunter2' });
  expect((await admin.api('DELETE', '/api/people/rex')).status).toBe(200);
  const namesake = await signedIn(hub, 'rex');
  expect([await works(token), await works(access_token), (await rex.api('GET', '/api/me')).status]).toEqual([
    false,
    false,
    401,
  ]);
  expect(await hub.services.browsers.get(browser_id)).toBeUndefined();
  for (const list of ['tokens', 'grants', 'secrets'])
    expect((await namesake.api('GET', `/api/${list}`)).body.items).toEqual([]);
});

test('an open stream ends when its credential does, for any reason, and other streams stay open', async () => {
  const streams = {};
  const ending = [];
  const leaving = new AbortController();

  async function open(name, path, headers) {
    const response = await fetch(`${hub.url}${path}`, { headers, signal: leaving.signal });
    expect(response.headers.get('content-type'), name).toContain('text/event-stream');
    streams[name] = 'open';
    void response
      .text()
      .catch(() => {})
      .then(() => Object.assign(streams, { [name]: 'ended' }));
  }

  async function withToken(name, end) {
    const person = await signedIn(hub, name);
    const { id, token } = await newToken(person);
    await open(name, '/sse', bearer(token));
    ending.push(() => end(person, id));
  }

  async function withGrant(name, end) {
    const [person, client] = [await signedIn(hub, name), await plainOAuthClient(hub)];
    const tokens = await client.connect(person);
    await open(name, '/sse', bearer(tokens.access_token));
    ending.push(() => end(person, client, tokens));
  }

  await withToken('kept-token', () => {});
  await withGrant('kept-grant', (_, client, tokens) => client.refresh(tokens.refresh_token));
  await withToken('revoked', (person, id) => person.api('DELETE', `/api/tokens/${id}`));
  await withToken('rotated', (person, id) => person.api('POST', `/api/tokens/${id}/rotate`, { overlap_ms: 0 }));
  await withToken('disabled', () => admin.api('PATCH', '/api/people/disabled', { disabled: true }));
  await withToken('demoted', () => admin.api('PATCH', '/api/people/demoted', { role: 'viewer' }));
  await withToken('removed', () => admin.api('DELETE', '/api/people/removed'));
  await withGrant('given-up', (_, client, tokens) => client.revoke(tokens.access_token));
  await withGrant('disconnected', async (person) =>
    person.api('DELETE', `/api/grants/${(await person.api('GET', '/api/grants')).body.items[0].id}`),
  );
  const leaver = await signedIn(hub, 'signed-out');
  await open('signed-out', '/api/events', leaver.headers());
  ending.push(() => leaver.api('POST', '/api/auth/sign-out'));

  const stillOpen = () => Object.keys(streams).filter((name) => streams[name] === 'open');
  expect(stillOpen()).toEqual(Object.keys(streams));
  for (const end of ending) await end();
  await expect.poll(stillOpen).toEqual(['kept-token', 'kept-grant']);
  leaving.abort();
});
