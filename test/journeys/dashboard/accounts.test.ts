import { readFileSync } from 'node:fs';
import { afterAll, afterEach, describe, expect, test } from 'vitest';
import { PAGES } from '../../../src/protocol/api/dashboard.ts';
import { apiCaller, startHub } from '../../harness/hub.ts';
import { plainOAuthClient } from '../../harness/oauth.ts';
import { startSite } from '../../harness/site.ts';
import { launchChromium, openDashboard } from './person.ts';

const PASSWORD = 'a long enough password';

const elsewhere = await startSite({ '/callback': 'Back at the app', '/authorize': 'At the provider' });
const issuer = elsewhere.origin;
elsewhere.page((_, response) => {
  const endpoints = {
    authorization_endpoint: `${issuer}/authorize`,
    token_endpoint: `${issuer}/token`,
    jwks_uri: `${issuer}/keys`,
  };
  const discovery = { issuer, ...endpoints, id_token_signing_alg_values_supported: ['RS256'] };
  response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(discovery));
}, '/.well-known/openid-configuration');

const [hub, chrome] = await Promise.all([
  startHub({ settings: { accounts: { sign_up: true }, oidc: { issuer, client_id: 'hub', name: 'Team ID' } } }),
  launchChromium(),
]);
const owner = await openDashboard(chrome, hub, { permissions: ['clipboard-read', 'clipboard-write'] });
const guest = await openDashboard(chrome, hub, { name: null });

afterEach(async () => {
  await guest.context.clearCookies();
  expect([...owner.problems.splice(0), ...guest.problems.splice(0)]).toEqual([]);
});
afterAll(() => Promise.all([chrome.close(), hub.close(), elsewhere.close()]));

const whoIs = async (token) =>
  (await apiCaller(hub.url, { authorization: `Bearer ${token}` })('GET', '/api/me')).json.name;
const shownInDialog = () => owner.page.getByRole('dialog').locator('pre').innerText();

describe('what the hub serves', () => {
  test('every page is public, cannot be framed, and allows no inline or third-party content', async () => {
    for (const { path } of PAGES) {
      const { status, headers } = await apiCaller(hub.url, {})('GET', path.replace(/:\w+/, 'x'));
      expect(status, path).toBe(200);
      expect(headers.get('content-security-policy')).toMatch(/^default-src 'none';.*frame-ancestors 'none'/);
      expect(headers.get('content-security-policy')).not.toMatch(/unsafe|\*|https?:/);
    }
  });

  test('the browser enforces that policy, and these tests would detect a violation', async () => {
    await guest.page.goto('/sign-in');
    await expect(guest.page.evaluate(() => Object.assign(document.body, { innerHTML: '<b>x</b>' }))).rejects.toThrow(
      'TrustedHTML',
    );
    await guest.page.evaluate((url) => fetch(url).catch(() => 'refused'), elsewhere.url());
    await expect.poll(() => guest.problems.join()).toContain('connect-src');
    expect(elsewhere.requests).not.toContain('GET /');
    guest.problems.length = 0;
  });

  test('assets are compressed and cached as immutable, and no other file is served', async () => {
    const [script] = /\/assets\/[\w-]+\.js/.exec((await hub.api('GET', '/')).text);
    const { headers } = await hub.api('GET', script);
    expect([headers.get('content-encoding'), headers.get('cache-control')]).toEqual([
      'gzip',
      expect.stringContaining('immutable'),
    ]);
    expect((await hub.api('GET', '/assets/licenses.txt')).text).toContain('@novnc/novnc');
    expect((await hub.api('GET', '/assets/..%2Findex.html')).status).toBe(404);
  });
});

describe('signing in', () => {
  async function signIn(name, password) {
    await guest.field('Name or email').fill(name);
    await guest.field('Password').fill(password);
    await guest.button('Sign in').click();
  }

  test('a person sets a password, and signing in with it returns to the page that they asked for', async () => {
    await owner.page.goto('/account');
    await owner.field('New password').fill(PASSWORD);
    await owner.button('Set password').click();
    await owner.sees('Your password is saved.');

    await guest.page.goto('/admin/audit?kind=account');
    await signIn('owner', 'not the password');
    await guest.page.getByRole('alert').waitFor();
    await expect.poll(() => guest.field('Name or email').inputValue()).toBe('owner');
    await signIn('owner', PASSWORD);
    await guest.heading('Audit log').waitFor();
    await expect.poll(() => guest.field('Kind').inputValue()).toBe('account');

    await guest.choose('owner', 'Sign out');
    await guest.heading('Sign in').waitFor();
    expect((await guest.context.request.get('/api/me')).status()).toBe(401);
  });

  test('the sign-in page leads to the identity provider, and explains its refusal', async () => {
    await guest.page.goto('/sign-in');
    await guest.button('Continue with Team ID').click();
    await guest.sees('At the provider');
    const asked = new URL(guest.page.url()).searchParams;
    await guest.page.goto(`${asked.get('redirect_uri')}?error=access_denied&state=${asked.get('state')}`);
    await guest.sees('Your identity provider did not sign you in');
  });

  test('someone signs up under their real name, is not redirected to another site, and signs in with that name', async () => {
    await guest.page.goto(`/sign-up?next=${encodeURIComponent(`/\\127.0.0.1:${elsewhere.port}/`)}`);
    await guest.field('Name').fill('Søren Ñíguez');
    await guest.field('Password').fill(PASSWORD);
    await guest.button('Make the account').click();
    await guest.sees('Nothing is shared with you yet');
    await expect.poll(() => guest.link('Admin').count()).toBe(0);
    await expect.poll(() => guest.button('New browser').count()).toBe(0);

    await guest.page.goto('/account');
    await guest.field('Display name').fill('Søren N.');
    await guest.button('Save name').click();
    await guest.choose('Søren N.', 'Sign out');
    await signIn('Søren Ñíguez', PASSWORD);
    await guest.button('Søren N.').waitFor();
  });

  test('an admin invites someone, changes their role, and by disabling them signs them out', async () => {
    await owner.page.goto('/admin/people');
    await owner.button('Invite').click();
    await owner.confirm('Make the link');
    await guest.page.goto(await shownInDialog());
    await owner.confirm('Close');
    await guest.field('Name').fill('ada');
    await guest.field('Password (optional)').fill(PASSWORD);
    await guest.button('Accept the invitation').click();
    await guest.button('New browser').waitFor();

    await owner.field('Role of ada').selectOption('admin');
    await owner.confirm('Change role');
    await expect.poll(async () => (await hub.services.accounts.people.get('ada')).role).toBe('admin');
    await owner.choose('Actions for ada', 'Disable');
    await owner.confirm('Disable');
    await guest.sees('Your account is disabled');

    await owner.choose('Actions for ada', 'Remove');
    await owner.confirm('Remove');
    await owner.field('Role of ada').waitFor({ state: 'detached' });
  });

  test('an app is allowed with the chosen tools after a sign-in on the way, and disconnected', async () => {
    const app = await plainOAuthClient(hub, { client_name: 'Expenses', redirect_uris: [elsewhere.url('/callback')] });
    await guest.page.goto(app.address());
    await signIn('owner', PASSWORD);
    await guest.field('Tools').selectOption('chosen');
    await guest.field('pdf').check();
    await guest.button('Allow').click();
    await guest.sees('Back at the app');
    const { access_token } = await app.trade(new URL(guest.page.url()).searchParams.get('code'));
    expect(await whoIs(access_token)).toBe('owner');

    await owner.page.goto('/access/apps');
    await owner.sees('core, pdf');
    await owner.button('Disconnect Expenses').click();
    await owner.confirm('Disconnect');
    await owner.sees('No connected apps');
    expect(await whoIs(access_token)).toBeUndefined();
  });
});

test('an empty dashboard shows the guide: two clicks copy a working set-up, and it then shows as connected', async () => {
  await owner.page.goto('/');
  await owner.button('Cursor').click();
  await owner.button('Fill in a new token').click();
  await owner.button('Copy the set-up').click();
  await owner.button('Copied the set-up').waitFor();
  await owner.sees('Waiting for its first call');
  const { url, headers } = JSON.parse(await owner.page.evaluate(() => navigator.clipboard.readText())).mcpServers
    .wheelhouse;
  expect(url).toBe(`${hub.url}/mcp`);

  const agent = await hub.connect({ token: headers.Authorization.replace('Bearer ', '') });
  expect(await agent.toolNames()).toContain('browser_snapshot');
  await owner.sees(/^Connected$/);
});

test('a token is made by keyboard alone, rotated and revoked', async () => {
  await owner.page.goto('/access');
  await owner.button('New token').press('Enter');
  await owner.page.getByRole('dialog').waitFor();
  await owner.page.keyboard.type('Nightly\n');
  const first = await shownInDialog();
  expect(await whoIs(first)).toBe('owner');
  await owner.page.keyboard.press('Escape');
  await expect.poll(() => owner.page.evaluate(() => document.activeElement.textContent)).toBe('New token');

  await owner.button('Rotate Nightly').click();
  await owner.field('The old token stops working').selectOption('At once');
  await owner.confirm('Rotate');
  const second = await shownInDialog();
  await owner.confirm('Done');
  expect([await whoIs(first), await whoIs(second)]).toEqual([undefined, 'owner']);

  // The newer comes first, once the list has it.
  await expect.poll(() => owner.button('Revoke Nightly').count()).toBe(2);
  await owner.button('Revoke Nightly').first().click();
  await owner.confirm('Revoke');
  await expect.poll(() => whoIs(second)).toBeUndefined();
});

test('a secret is stored after a mistake, edited without its value, not overwritten by name, and removed', async () => {
  async function add(seed) {
    await owner.field('Name').fill('shop');
    await owner.field('Sites').fill('shop.example.com');
    await owner.field('Password').fill(PASSWORD);
    await owner.field('Seed for one-time codes').fill(seed);
    await owner.confirm('Save');
  }
  await owner.page.goto('/access/secrets');
  await owner.button('New secret').click();
  await add('not base32!');
  await owner.page.getByRole('dialog').getByRole('alert').waitFor();
  await expect.poll(() => owner.field('Password').inputValue()).toBe(PASSWORD);
  await add('JBSWY3DPEHPK3PXP');
  await owner.sees('{{totp:shop}}');

  await owner.button('New secret').click();
  await add('');
  await owner.sees('You have a secret named shop.');
  await owner.confirm('Cancel');

  await owner.button('Edit shop').click();
  await owner.field('Forget the seed').check();
  await owner.field('Allow it in any field').check();
  await owner.confirm('Save');
  await owner.page.getByText('{{totp:shop}}').waitFor({ state: 'detached' });
  await owner.sees('{{secret:shop}}');
  await owner.page.getByRole('cell', { name: 'Any', exact: true }).waitFor();

  await owner.button('Remove shop').click();
  await owner.confirm('Remove');
  await owner.sees('No secrets');
});

test('the audit log filters, shows an entry in full, and exports what is filtered', async () => {
  await hub.services.journal.record({
    kind: 'attempt',
    action: 'drill',
    summary: 'A fire drill',
    details: { deck: 'aft' },
  });
  await owner.page.goto('/admin/audit');
  await owner.field('Action').fill('drill');
  await owner.button('Filter').click();
  await expect.poll(() => owner.page.locator('tbody tr').count()).toBe(1);
  await owner.button('A fire drill').click();
  await owner.sees('aft');
  await owner.confirm('Close');

  const [download] = await Promise.all([
    owner.page.waitForEvent('download'),
    owner.link('Export as JSON lines').click(),
  ]);
  expect(JSON.parse(readFileSync(await download.path(), 'utf8'))).toMatchObject({ summary: 'A fire drill' });
});

test('with isolation off, every page says so', async () => {
  const bare = await startHub({ settings: { isolation: 'none' } });
  const person = await openDashboard(chrome, bare);
  try {
    await person.page.goto('/admin/isolation');
    await person.sees('Not in force');
    await person.link('Access').click();
    await person.sees('Isolation is off.');
    expect(await person.violations()).toEqual([]);
    await expect.poll(() => owner.page.getByText('Isolation is off.').count()).toBe(0);
  } finally {
    await person.close();
    await bare.close();
  }
});
