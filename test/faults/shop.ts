import { text } from 'node:stream/consumers';
import { startSite } from '../harness/site.ts';

// Long enough for a fault to fall between a request and its answer.
const THINKING_MS = 150;

export const contentOf = (key) => `${key}\n`.repeat(3000);

const counter = (key, login) => `<title>Shop</title><h1>Login ${login}</h1><p id="kept"></p>
  <button id="order" onclick="send('/act')">Order ${key}</button><button id="pay" onclick="send('/act')">Pay ${key}</button>
  <button onclick="send('/transfer')">Transfer ${key}</button>
  <a id="invoice" href="/invoice?job=${key}">Invoice ${key}</a><p id="receipt"></p>
  <a href="/paid?job=${key}">Pay by link ${key}</a>
  <form method="post" action="/paid?job=${key}"><input name="memo" id="memo-${key}"><button>Pay by form ${key}</button></form>
  <script>
    kept.textContent = 'Kept ' + localStorage.login;
    async function send(path) {
      receipt.textContent = await (await fetch(path, { method: 'POST', body: '${key}' })).text();
    }
  </script>`;

/** A site that counts how often each key is acted on. A client's login is a number, in a cookie with no expiry. */
export async function startShop() {
  const acts = new Map();
  const logins = new Map();
  const emptyForms = [];
  const act = (key) => acts.set(key, (acts.get(key) ?? 0) + 1);
  async function actOnBody(request, response) {
    const key = await text(request).catch(() => 'cut off');
    act(key);
    setTimeout(() => response.end(`Done ${key}`), THINKING_MS);
  }
  const site = await startSite({
    '/': (request, _, { searchParams }) => {
      const [, login = 0] = new RegExp(`\\b${searchParams.get('client')}=(\\d+)`).exec(request.headers.cookie) ?? [];
      return counter(searchParams.get('job'), login);
    },
    '/sign-in'(_, response, { search, searchParams }) {
      const [client, login] = [searchParams.get('client'), Number(searchParams.get('login'))];
      // Once only, so that a tab which is loaded again cannot bring back a login that was lost.
      if (login > (logins.get(client) ?? 0)) {
        logins.set(client, login);
        response.setHeader('set-cookie', `${client}=${login}; HttpOnly`);
      }
      response.writeHead(303, { location: `/${search}` }).end();
    },
    '/act': actOnBody,
    '/transfer': actOnBody,
    // Any request for this page pays, a reload too.
    async '/paid'(request, response, { searchParams }) {
      const key = searchParams.get('job');
      act(key);
      if (request.method === 'POST' && (await text(request).catch(() => 'cut off')) === 'memo=') emptyForms.push(key);
      response.setHeader('cache-control', 'no-store');
      return `<h1>Done ${key}</h1>`;
    },
    '/invoice'(_, response, { searchParams }) {
      const key = searchParams.get('job');
      response.writeHead(200, { 'content-disposition': `attachment; filename=${key}.txt` }).end(contentOf(key));
    },
  });
  return { ...site, emptyForms, timesDone: (key) => acts.get(key) ?? 0 };
}
