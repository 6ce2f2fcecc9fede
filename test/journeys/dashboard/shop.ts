import { readFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { startSite } from '../../harness/site.ts';

export const LOGIN = { email: 'buyer@example.com', password: 'Tide&Compass-42!', code: '739204' };

const fixture = (name) => readFileSync(new URL(`../../fixtures/shop/${name}`, import.meta.url), 'utf8');

/** A shop whose checkout is behind a password and a one-time code. `payments` lists what it has been paid. */
export async function startShop() {
  const payments = [];
  const signedIn = (request) => request.headers.cookie?.includes('shop=open');
  const goTo = (response, location, headers = {}) => void response.writeHead(303, { location, ...headers }).end();

  const site = await startSite({
    '/shop/shop.css': (_, response) =>
      void response.writeHead(200, { 'content-type': 'text/css' }).end(fixture('shop.css')),
    '/shop/desk': fixture('desk.html'),
    '/shop/sign-in': fixture('sign-in.html'),
    '/shop/checkout': (request, response) =>
      signedIn(request) ? fixture('checkout.html') : goTo(response, '/shop/sign-in'),

    async '/shop/session'(request, response) {
      const form = new URLSearchParams(await text(request));
      if (Object.entries(LOGIN).some(([name, value]) => form.get(name) !== value)) return '<h1>Wrong details</h1>';
      goTo(response, '/shop/checkout', { 'set-cookie': 'shop=open; HttpOnly' });
    },

    async '/shop/pay'(request, response) {
      if (!signedIn(request)) return goTo(response, '/shop/sign-in');
      payments.push(await text(request));
      return '<link rel="stylesheet" href="shop.css"><title>Paid</title><header>Harbour Supply</header><main><h1>Thank you. Order 1042 is paid.</h1></main>';
    },
  });
  return { ...site, payments };
}
