import { afterAll, afterEach, describe, expect, test, vi } from 'vitest';
import { startHub } from '../../harness/hub.ts';
import { createVisitor, signedIn } from '../../harness/visitor.ts';

const PASSWORD = 'correct horse 电池';

const hub = await startHub({ settings: { trusted_proxies: ['127.0.0.1'], accounts: { sign_in_attempts: 2 } } });
const admin = await signedIn(hub, 'owner');
afterAll(() => hub.close());
afterEach(() => vi.useRealTimers());

// Each is someone else as far as the hub can tell, so that one test's wrong guesses do not count against the next.
let visitors = 0;
const stranger = () => createVisitor(hub.url, { 'x-forwarded-for': `192.0.2.${++visitors}` });
const signIn = (visitor, name, password = PASSWORD) => visitor.api('POST', '/api/auth/sign-in', { name, password });
const nameOf = async (visitor) => (await visitor.api('GET', '/api/me')).body.name;

async function withPassword(name) {
  const person = await signedIn(hub, name);
  expect((await person.api('PUT', '/api/me/password', { password: PASSWORD })).status).toBe(200);
  return person;
}

describe('sign-in links', () => {
  test('the first GET signs in, a HEAD does not use the link up, and a second GET says that it is used', async () => {
    await admin.api('POST', '/api/people', { name: 'Linda', role: 'viewer' });
    const { url } = (await admin.api('POST', '/api/people/linda/link')).body;
    const [first, second] = [stranger(), stranger()];
    await first.request(url, { method: 'HEAD' });
    expect(first.cookie()).toBe('');
    expect((await first.follow(url)).pathname).toBe('/');
    expect((await first.api('GET', '/api/me')).body).toMatchObject({ name: 'linda', kind: 'person', email: null });
    expect((await second.follow(url)).search).toBe('?error=link_expired');
    expect(second.cookie()).toBe('');
  });

  test('a person can sign in another device by link, sign out there, and sign out everywhere else', async () => {
    const desk = await signedIn(hub, 'dora');
    const [phone, tablet] = [stranger(), stranger()];
    for (const device of [phone, tablet]) await device.follow((await desk.api('POST', '/api/me/link')).body.url);
    const copied = createVisitor(hub.url);
    const session = phone.headers();
    await phone.api('POST', '/api/auth/sign-out');
    expect(phone.cookie()).toBe('');
    expect((await copied.api('GET', '/api/me', undefined, session)).status).toBe(401);
    expect(await nameOf(tablet)).toBe('dora');
    await desk.api('DELETE', '/api/me/sessions');
    expect([await nameOf(desk), await nameOf(tablet)]).toEqual(['dora', undefined]);
  });
});

describe('passwords', () => {
  test('a wrong password and an unknown name get the same answer, and neither is journalled as typed', async () => {
    await withPassword('paula');
    const visitor = stranger();
    const wrong = await signIn(visitor, 'paula', 'wrong password');
    expect(wrong.status).toBe(401);
    expect(await signIn(visitor, 'typed-in-the-wrong-field')).toEqual(wrong);
    expect((await signIn(visitor, ' PAULA ')).status).toBe(200);
    expect(await nameOf(visitor)).toBe('paula');
    const journal = JSON.stringify(await hub.services.journal.list({ kind: 'account' }, { limit: 500 }));
    expect(journal).toContain('A sign-in as paula was refused');
    expect(journal).not.toMatch(/wrong password|wrong-field|correct horse/);
  });

  test('a change needs the old password, except just after a link, and ends the other sessions', async () => {
    const first = await withPassword('carl');
    const second = stranger();
    await signIn(second, 'carl');
    const change = (visitor, current_password) =>
      visitor.api('PUT', '/api/me/password', { password: 'another long one', current_password });
    expect([(await change(first)).status, (await change(second, 'not the one')).status]).toEqual([400, 400]);
    expect((await change(second, PASSWORD)).status).toBe(200);
    expect([await nameOf(first), await nameOf(second)]).toEqual([undefined, 'carl']);
    expect((await signIn(stranger(), 'carl')).status).toBe(401);

    const phone = stranger();
    await phone.follow((await second.api('POST', '/api/me/link')).body.url);
    expect([await nameOf(phone), (await change(phone)).status]).toEqual(['carl', 400]);

    const forgetful = await signedIn(hub, 'carl');
    const needsOld = async () => (await forgetful.api('GET', '/api/me')).body.needs_current_password;
    expect(await needsOld()).toBe(false);
    vi.setSystemTime(Date.now() + 15 * 60_000);
    expect(await needsOld()).toBe(true);
  });

  test('parallel guesses hit the rate limit, which does not affect another address and resets later', async () => {
    await withPassword('gus');
    const guesser = stranger();
    const guesses = await Promise.all(['a', 'b', 'c', 'd'].map((guess) => signIn(guesser, 'gus', guess)));
    expect(guesses.map(({ status }) => status).sort()).toEqual([401, 401, 429, 429]);
    expect((await signIn(guesser, 'gus')).body).toMatchObject({
      error_code: 'resource_exhausted',
      details: { limit: 'accounts.sign_in_attempts', retry_after_seconds: expect.any(Number) },
    });
    const owner = stranger();
    for (let time = 0; time < 3; time++) expect((await signIn(owner, 'gus')).status).toBe(200);
    vi.setSystemTime(Date.now() + 15 * 60_000);
    expect((await signIn(guesser, 'gus')).status).toBe(200);
  });

  test('a disabled account is signed out, cannot sign in, and can once it is enabled', async () => {
    const person = await withPassword('dan');
    await admin.api('PATCH', `/api/people/${person.account.id}`, { disabled: true });
    expect((await signIn(stranger(), 'dan')).body.message).toBe('This account is disabled.');
    expect((await admin.api('POST', '/api/people/dan/link')).body.error_code).toBe('failed_precondition');
    const enabled = await admin.api('PATCH', '/api/people/dan', { disabled: false, role: 'viewer' });
    expect(enabled.body).toMatchObject({ disabled: false, role: 'viewer' });
    expect(await nameOf(person)).toBeUndefined();
    expect((await signIn(stranger(), 'dan')).status).toBe(200);
  });
});

describe('invitations', () => {
  const invite = async (inviter, body) => {
    const invitation = (await inviter.api('POST', '/api/invitations', body)).body;
    return { ...invitation, code: invitation.url.split('/invite/')[1] };
  };
  const read = (code) => stranger().api('GET', `/api/auth/invitation?code=${code}`);
  const accept = (visitor, code, name) =>
    visitor.api('POST', '/api/auth/invitation', { code, name, password: PASSWORD });

  test('an invitation stays open after a read or a name that is taken, and only one of two who accept gets in', async () => {
    const { code } = await invite(admin, { role: 'operator', email: 'Ivy@example.com' });
    expect((await read(code)).body).toMatchObject({ role: 'operator', email: 'ivy@example.com', invited_by: 'owner' });
    expect((await accept(stranger(), code, 'owner')).body.details).toEqual({ field: 'name' });
    const answers = await Promise.all(['ivy', 'ivo'].map((name) => accept(stranger(), code, name)));
    expect(answers.map(({ status }) => status).sort()).toEqual([200, 404]);
    const visitor = stranger();
    await signIn(visitor, 'ivy@example.com');
    expect((await visitor.api('GET', '/api/me')).body).toMatchObject({ role: 'operator', has_password: true });
    expect(
      (await admin.api('POST', '/api/invitations', { role: 'viewer', email: 'ivy@example.com' })).body.message,
    ).toMatch('already');
  });

  test('an invitation ends when it is withdrawn, when its creator is no longer an admin, and after 7 days', async () => {
    const leaver = await signedIn(hub, 'leaver', 'admin');
    const [withdrawn, orphaned, old] = [
      await invite(admin, { role: 'admin' }),
      await invite(leaver, { role: 'admin' }),
      await invite(admin, { role: 'admin' }),
    ];
    await admin.api('DELETE', `/api/invitations/${withdrawn.id}`);
    await admin.api('PATCH', '/api/people/leaver', { role: 'viewer' });
    expect((await admin.api('GET', '/api/invitations')).body.items.map(({ id }) => id)).toEqual([old.id]);
    vi.setSystemTime(Date.now() + 6 * 86_400_000);
    for (const { code } of [withdrawn, orphaned]) expect((await accept(stranger(), code, 'late')).status).toBe(404);
    vi.setSystemTime(Date.now() + 86_400_000);
    expect((await accept(stranger(), old.code, 'late')).status).toBe(404);
  });
});

describe('open sign-up', () => {
  const signUp = (visitor, more = {}) =>
    visitor.api('POST', '/api/auth/sign-up', { name: 'sam', password: PASSWORD, ...more });

  test('is off by default', async () => {
    expect((await stranger().api('GET', '/api/auth/methods')).body).toEqual({
      password: true,
      sign_up: false,
      oidc: null,
    });
    expect((await signUp(stranger())).status).toBe(403);
  });

  test('when on, gives the configured role and no other', async ({ onTestFinished }) => {
    const open = await startHub({ settings: { accounts: { sign_up: true } } });
    onTestFinished(() => open.close());
    const visitor = createVisitor(open.url);
    expect([
      (await signUp(visitor, { role: 'admin' })).status,
      (await signUp(visitor, { password: 'short' })).status,
    ]).toEqual([400, 400]);
    await signUp(visitor);
    expect((await visitor.api('GET', '/api/me')).body).toMatchObject({ name: 'sam', role: 'viewer' });
  });
});

test('a page on another origin can neither write with the cookie nor sign someone in', async () => {
  await withPassword('vic');
  for (const origin of ['https://elsewhere.example', 'http://127.0.0.1:1', 'null']) {
    expect((await admin.api('POST', '/api/tokens', { name: 'forged' }, { origin })).status).toBe(403);
    expect(
      (await stranger().api('POST', '/api/auth/sign-in', { name: 'vic', password: PASSWORD }, { origin })).status,
    ).toBe(403);
  }
  expect(JSON.stringify((await admin.api('GET', '/api/tokens')).body)).not.toContain('forged');
});

test("better-auth's other routes are not served", async () => {
  for (const path of ['/api/auth/sign-up/email', '/api/auth/update-user', '/oauth2/create-client', '/oauth2/consent']) {
    expect((await admin.request(path, { method: 'POST', headers: { origin: hub.url } })).status).toBe(404);
  }
});
