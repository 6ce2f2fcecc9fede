import { createHmac } from 'node:crypto';
import { afterAll, expect, test } from 'vitest';
import { startHub } from '../../harness/hub.ts';
import { startSite } from '../../harness/site.ts';
import { launchChromium, openDashboard } from './person.ts';

const received = [];
const [hub, chrome, neighbour] = await Promise.all([
  startHub(),
  launchChromium(),
  startSite({
    '/': ({ headers }) => {
      received.push(headers);
      return '<h1>Another port</h1>';
    },
  }),
]);
afterAll(() => Promise.all([chrome.close(), hub.close(), neighbour.close()]));

const owner = await openDashboard(chrome, hub, { name: null });
const link = await hub.signInLink();
const isSignedIn = (page) => page.getByRole('link', { name: 'Admin', exact: true }).waitFor();
await owner.page.goto(link);
await isSignedIn(owner.page);

test('a sign-in link leaves no key in the address, and a new tab or the used link is signed in too', async () => {
  expect(owner.page.url()).toBe(`${hub.url}/`);
  const tab = await owner.context.newPage();
  for (const address of ['/account', link]) {
    await tab.goto(address);
    await isSignedIn(tab);
  }
  await tab.close();
});

test('a server on another port is sent the cookie, and can do nothing with it', async () => {
  await owner.page.goto(neighbour.url());
  const [{ cookie }] = received;
  expect(cookie).toContain('session_token');
  expect(await owner.page.evaluate('localStorage.length')).toBe(0);

  const token = decodeURIComponent(cookie.split('=')[1]);
  const asNavigation = { accept: 'text/html', 'sec-fetch-dest': 'document', 'sec-fetch-site': 'none' };
  for (const more of [{}, asNavigation, { 'wheelhouse-session-key': '' }, { 'wheelhouse-session-key': token }]) {
    for (const path of ['/api/me', '/api/me?signature=', '/api/events', '/api/audit/export']) {
      expect((await fetch(hub.url + path, { headers: { cookie, ...more } })).status).toBe(401);
    }
  }
  const viewerPage = await fetch(`${hub.url}/api/vnc-proxy/nothing/vnc.html`, { headers: { cookie, ...asNavigation } });
  expect(await viewerPage.text()).toBe(await (await fetch(`${hub.url}/sign-in`)).text());
});

test('a link with a made-up key does not sign the person out', async () => {
  await owner.page.goto('/account#session_key=made-up');
  await isSignedIn(owner.page);
});

test('a signature is valid only for a GET of one path, with the cookie of its own session', async () => {
  const [own, other] = [await hub.signIn(), await hub.signIn()];
  const signed = (path) =>
    `?signature=${createHmac('sha256', own.headers['wheelhouse-session-key']).update(path).digest('hex')}`;
  const status = async (method, address, cookie) =>
    (await fetch(hub.url + address, { method, headers: { cookie } })).status;
  const address = `/api/tokens${signed('/api/tokens')}`;
  expect(await status('GET', address, own.cookie)).toBe(200);
  expect(await status('POST', address, own.cookie)).toBe(401);
  expect(await status('GET', address, other.cookie)).toBe(401);
  expect(await status('GET', address, '')).toBe(401);
  expect(await status('GET', `/api/me${signed('/api/tokens')}`, own.cookie)).toBe(401);
});
