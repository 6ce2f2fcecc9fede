import { text } from 'node:stream/consumers';
import { startSite } from './site.ts';

export const PASSWORD = 'correct horse battery';

const SIGN_IN = `<title>Sign in</title><form method="post" action="/sign-in">
  <label>User <input name="user"></label><label>Password <input name="password" type="password"></label>
  <button>Sign in</button></form>`;

// The login lives in three places, as it does on real sites. `stored` shows what the last two hold.
const home = (user, fresh) => `<title>Orders</title><h1>Signed in as ${user}</h1><p id="stored">reading</p>
  <form id="order"><label>Item <input name="item"></label>
    <label>Size <select name="size"><option>Small<option>Large</select></label><button>Order</button></form>
  <p id="result"></p>
  <script>
    order.onsubmit = async (event) => {
      event.preventDefault();
      const response = await fetch('/order', { method: 'POST', body: new URLSearchParams(new FormData(order)) });
      result.textContent = await response.text();
    };
    const opening = indexedDB.open('members');
    opening.onupgradeneeded = () => opening.result.createObjectStore('keys');
    opening.onsuccess = () => {
      const work = opening.result.transaction('keys', 'readwrite');
      if (${fresh}) {
        localStorage.key_ = 'local-${user}';
        work.objectStore('keys').put('indexed-${user}', 'key');
      }
      const reading = work.objectStore('keys').get('key');
      work.oncomplete = () => (stored.textContent = 'Stored: ' + localStorage.key_ + ', ' + reading.result);
    };
  </script>`;

/** A site with a sign-in, whose cookie has no expiry, and an order form behind it. */
export async function startMembersSite(options = {}) {
  const orders = [];
  const justSignedIn = new Set();
  const userOf = (request) => /\buser=(\w+)/.exec(request.headers.cookie ?? '')?.[1];
  const site = await startSite(
    {
      '/': (request) => (userOf(request) ? home(userOf(request), justSignedIn.delete(userOf(request))) : SIGN_IN),
      async '/sign-in'(request, response) {
        const form = new URLSearchParams(await text(request));
        if (form.get('password') !== PASSWORD) return '<h1>Wrong password</h1>';
        justSignedIn.add(form.get('user'));
        response.writeHead(303, { location: '/', 'set-cookie': `user=${form.get('user')}; HttpOnly` }).end();
      },
      '/sign-out': (_, response) =>
        void response.writeHead(303, { location: '/', 'set-cookie': 'user=; Max-Age=0' }).end(),
      async '/order'(request, response) {
        const form = new URLSearchParams(await text(request));
        orders.push(`${userOf(request)}: ${form.get('size')} ${form.get('item')}`);
        response.end(`Order ${orders.length} placed`);
      },
    },
    options,
  );

  /** Resolves once the page has stored its keys. */
  async function signIn(agent, user, where = {}) {
    await agent.ok('browser_navigate', { url: site.url(), ...where });
    await agent.ok('browser_type', { target: '[name=user]', text: user, ...where });
    await agent.ok('browser_type', { target: '[name=password]', text: PASSWORD, submit: true, ...where });
    await agent.ok('browser_wait_for', { text: `Stored: local-${user}, indexed-${user}`, ...where });
  }

  return { ...site, orders, signIn };
}
