import { statSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { bearer, cookieHeader, everythingStored, temporaryAccounts } from '../../test/harness/accounts.ts';
import { BUILT_IN_TOOLSETS } from '../tools/built-in.ts';
import { createRegistry } from '../tools/registry.ts';

afterEach(() => vi.useRealTimers());

function travel(ms) {
  vi.setSystemTime(Date.now() + ms);
}

const codeOf = ({ url }) => new URL(url).searchParams.get('code');

async function signIn(accounts, account) {
  const { cookies, key } = await accounts.signIn.byLink(codeOf(await accounts.links.create(account)), 'here');
  return new Headers({ cookie: cookieHeader(cookies), 'wheelhouse-session-key': key });
}

describe('people', () => {
  test('the owner account is created once, and is not recreated after another admin has replaced it', async () => {
    const { accounts, owner } = await temporaryAccounts();
    expect(owner).toMatchObject({ kind: 'person', account: { name: 'owner', role: 'admin' } });
    await accounts.people.add({ name: 'ada', role: 'admin' });
    await accounts.people.remove('owner');
    expect(await accounts.ensureOwner()).toEqual({ created: false });
    expect((await accounts.localCaller()).account.name).toBe('ada');
  });

  test('names and emails are unique regardless of case, and a name may not look like an id', async () => {
    const { people } = (await temporaryAccounts()).accounts;
    const ada = await people.add({ name: 'Ada', role: 'viewer', email: 'Ada@Example.com' });
    for (const key of [ada.id, 'ADA', 'ada@example.com']) expect(await people.find(key)).toEqual(ada);
    await expect(people.add({ name: 'ADA', role: 'viewer' })).rejects.toThrow('the name ada already');
    await expect(people.add({ name: 'bo', role: 'viewer', email: 'ada@example.com' })).rejects.toThrow('the email');
    for (const name of [ada.id, '', 'a b', 'a@b.c', '../x']) {
      await expect(people.add({ name, role: 'viewer' })).rejects.toMatchObject({ code: 'invalid_argument' });
    }
  });

  test('the last admin cannot be demoted, even when two admins step down at once', async () => {
    const { people } = (await temporaryAccounts()).accounts;
    await expect(people.disable('owner')).rejects.toThrow('only admin');
    await expect(people.remove('owner')).rejects.toThrow('only admin');
    await expect(people.setRole('owner', 'viewer')).rejects.toThrow('only admin');
    await people.add({ name: 'ada', role: 'admin' });
    const results = await Promise.allSettled([people.disable('owner'), people.setRole('ada', 'viewer')]);
    expect(results.map((result) => result.status).sort()).toEqual(['fulfilled', 'rejected']);
  });

  test('if a removal handler fails, the account is left disabled and the removal can be retried', async () => {
    const { people } = (await temporaryAccounts()).accounts;
    const ada = await people.add({ name: 'ada', role: 'operator' });
    const handler = vi.fn().mockRejectedValueOnce(new Error('busy'));
    people.onRemove(handler);
    await expect(people.remove('ada')).rejects.toThrow('busy');
    expect(await people.find('ada')).toMatchObject({ disabled: true });
    await people.remove('ada');
    expect(handler).toHaveBeenLastCalledWith(ada.id);
    expect(await people.find('ada')).toBeUndefined();
  });
});

describe('tokens', () => {
  test('a token has the limits it was created with, and its value is in neither the store nor the journal', async () => {
    const { accounts, owner, folder, store } = await temporaryAccounts();
    const plain = await accounts.tokens.create({ account: owner.account, name: 'plain' });
    const bound = await accounts.tokens.create({
      account: owner.account,
      name: 'b',
      browserId: 'br_1',
      toolsets: ['ops'],
    });
    const caller = await accounts.identify(bearer(plain.token));
    expect(caller).toMatchObject({ kind: 'agent', seat: plain.id, listedToolsets: ['core'] });
    expect(createRegistry(BUILT_IN_TOOLSETS).grantedTo(caller)).toEqual([
      'core',
      'unified',
      'vision',
      'pdf',
      'storage',
      'network',
      'emulation',
      'testing',
      'devtools',
      'routines',
      'vnc',
    ]);
    expect(await accounts.identify(bearer(bound.token))).toMatchObject({ browserId: 'br_1', toolsets: ['ops'] });
    const stored = await everythingStored(store);
    expect([stored.includes(plain.id), stored.includes(plain.token.slice(3))]).toEqual([true, false]);
    expect(statSync(join(folder, 'secret.key')).mode & 0o777).toBe(0o600);
  });

  test("a token's first use is recorded at once, and later uses once a minute", async () => {
    const { accounts, owner } = await temporaryAccounts();
    const { id, token } = await accounts.tokens.create({ account: owner.account, name: 't' });
    const lastUseAfter = async (ms) => {
      travel(ms);
      await accounts.identify(bearer(token));
      return (await accounts.tokens.get(id, owner)).last_used_at;
    };
    const first = await lastUseAfter(0);
    expect(first).toBe(Date.now());
    expect(await lastUseAfter(59_000)).toBe(first);
    expect(await lastUseAfter(2000)).toBe(first + 61_000);
  });

  test('rotation keeps limits and lifetime, and the old token works until the overlap ends', async () => {
    const { accounts, owner } = await temporaryAccounts();
    travel(0);
    const old = await accounts.tokens.create({
      account: owner.account,
      name: 't',
      toolsets: ['pdf'],
      expiresInMs: 100_000,
    });
    travel(50_000);
    const next = await accounts.tokens.rotate(old.id, owner, 10_000);
    expect(next).toMatchObject({ name: 't', toolsets: ['pdf'], expires_at: Date.now() + 100_000 });
    await expect(accounts.tokens.rotate(old.id, owner)).rejects.toMatchObject({ code: 'failed_precondition' });
    expect(await accounts.identify(bearer(old.token))).toBeDefined();
    travel(10_000);
    expect(await accounts.identify(bearer(old.token))).toBeUndefined();
    expect(await accounts.identify(bearer(next.token))).toBeDefined();
    travel(90_000);
    expect(await accounts.identify(bearer(next.token))).toBeUndefined();
  });

  test('paging lists every token once, including tokens made in the same millisecond', async () => {
    const { accounts, owner } = await temporaryAccounts();
    travel(0);
    for (const name of 'abc') await accounts.tokens.create({ account: owner.account, name });
    const first = await accounts.tokens.list(undefined, { limit: 2 });
    const second = await accounts.tokens.list(undefined, { limit: 2, cursor: first.next_cursor });
    expect([...first.items, ...second.items].map((token) => token.name).sort()).toEqual(['a', 'b', 'c']);
    expect(second.next_cursor).toBeNull();
  });
});

describe('links and sessions', () => {
  test.each(['http://127.0.0.1:1', 'https://hub.example'])('a link signs in once at %s', async (publicUrl) => {
    const { accounts, owner } = await temporaryAccounts({ publicUrl });
    const code = codeOf(await accounts.links.create(owner.account));
    const { cookies, key } = await accounts.signIn.byLink(code, 'here');
    expect(cookies[0]).toMatch(/HttpOnly.*SameSite=Lax/);
    expect(cookies[0].includes('; Secure')).toBe(publicUrl.startsWith('https'));
    const caller = await accounts.identify(
      new Headers({ cookie: cookieHeader(cookies), 'wheelhouse-session-key': key }),
    );
    expect(caller).toMatchObject({ kind: 'person', account: owner.account, seat: expect.stringMatching(/^ses_/) });
    expect(await accounts.signIn.byLink(code, 'here')).toBeUndefined();
  });

  test('of several concurrent uses of a link, only one signs in', async () => {
    const { accounts, owner } = await temporaryAccounts();
    const code = codeOf(await accounts.links.create(owner.account));
    const results = await Promise.all([1, 2, 3, 4].map(() => accounts.signIn.byLink(code, 'here')));
    expect(results.filter(Boolean)).toHaveLength(1);
  });

  test('a link lasts 15 minutes, and a session 30 days', async () => {
    const { accounts, owner } = await temporaryAccounts();
    const headers = await signIn(accounts, owner.account);
    const code = codeOf(await accounts.links.create(owner.account));
    travel(15 * 60_000);
    expect(await accounts.signIn.byLink(code, 'here')).toBeUndefined();
    expect(await accounts.identify(headers)).toBeDefined();
    travel(30 * 86_400_000);
    expect(await accounts.identify(headers)).toBeUndefined();
  });

  test('a session cookie needs a valid signature, and is ignored when the request also has an invalid token', async () => {
    const { accounts, owner } = await temporaryAccounts();
    const { cookie, ...key } = Object.fromEntries(await signIn(accounts, owner.account));
    const unsigned = cookie.slice(0, cookie.lastIndexOf('.'));
    for (const bad of [unsigned, `${unsigned}.${'A'.repeat(43)}%3D`, `${unsigned}.%`]) {
      expect(await accounts.identify(new Headers({ cookie: bad, ...key }))).toBeUndefined();
    }
    expect(await accounts.identify(new Headers({ cookie, ...key, authorization: 'Bearer wrong' }))).toBeUndefined();
    // A reverse proxy's own Basic sign-in is none of ours.
    expect(await accounts.identify(new Headers({ cookie, ...key, authorization: 'Basic YTpi' }))).toBeDefined();
  });
});

test('a watched credential is reported as ended only when another process revokes it or changes its account', async () => {
  const { accounts, folder } = await temporaryAccounts();
  const other = await temporaryAccounts({ folder });
  const watch = async (name, expiresInMs) => {
    const account = await accounts.people.add({ name, role: 'operator' });
    const { id, token } = await accounts.tokens.create({ account, name, expiresInMs });
    const callers = [await accounts.identify(bearer(token)), await accounts.identify(await signIn(accounts, account))];
    const watches = callers.map(accounts.watch);
    for (const { stop } of watches) onTestFinished(stop);
    return { id, watches };
  };
  const all = {};
  for (const name of ['kept', 'revoked', 'disabled', 'removed', 'demoted']) all[name] = await watch(name);
  all.expired = await watch('expired', 3_600_000);
  travel(3_600_000);
  await other.accounts.tokens.revoke(all.revoked.id, other.owner);
  await other.accounts.people.disable('disabled');
  await other.accounts.people.remove('removed');
  await other.accounts.people.setRole('demoted', 'viewer');
  const ended = () =>
    Object.entries(all).map(([name, { watches }]) => [name, ...watches.map(({ signal }) => signal.aborted)]);
  await expect.poll(ended, { timeout: 25_000 }).toEqual([
    ['kept', false, false],
    ['revoked', true, false],
    ['disabled', true, true],
    ['removed', true, true],
    ['demoted', true, true],
    ['expired', true, false],
  ]);
});

test.each([
  ['http://127.0.0.1:1', {}, true],
  ['https://hub.example', {}, true],
  ['http://hub.example', {}, false],
  ['https://hub.example', { enabled: false }, false],
])('at %s with %j, OAuth is offered: %s', async (publicUrl, oauth, offered) => {
  const { accounts } = await temporaryAccounts({ publicUrl, settings: { oauth } });
  // As a request arrives from behind a proxy that ends TLS.
  const challenge = accounts.challenge(`http://${new URL(publicUrl).host}/sse?tools=ops,"x`);
  const metadata = `, resource_metadata="${publicUrl}/.well-known/oauth-protected-resource/sse?tools=ops"`;
  expect(challenge).toBe(`Bearer realm="Wheelhouse"${offered ? metadata : ''}`);
  const registering = accounts
    .createOAuthServer(vi.fn())
    .register({ body: '{"redirect_uris":["https://a.example/"]}', address: 'here' });
  expect(
    await registering.then(
      ({ status }) => status,
      ({ code }) => code,
    ),
  ).toBe(offered ? 201 : 'not_found');
});
