import { SESSION_KEY_HEADER } from '../../src/protocol/session-key.ts';
import { sessionKeyIn } from './sessions.ts';

/** A person's browser without the pages: it keeps cookies and the session key, says where it is, and follows no redirect by itself. */
export function createVisitor(origin, extraHeaders = {}) {
  const jar = new Map();
  const cookie = () => [...jar].map(([name, value]) => `${name}=${value}`).join('; ');
  let key = '';
  const headers = () => ({ cookie: cookie(), [SESSION_KEY_HEADER]: key });

  async function request(address, init = {}) {
    const sent = { ...extraHeaders, ...headers(), ...init.headers };
    const response = await fetch(new URL(address, origin), { ...init, headers: sent, redirect: 'manual' });
    key = sessionKeyIn(response) ?? key;
    for (const line of response.headers.getSetCookie()) {
      const [, name, value] = /^([^=]+)=([^;]*)/.exec(line);
      if (value) jar.set(name, value);
      else jar.delete(name);
    }
    return response;
  }

  return {
    cookie,
    headers,
    request,

    /** Where a GET is sent on to. */
    async follow(address) {
      const response = await request(address);
      const location = response.headers.get('location');
      if (!location) throw new Error(`${address} answered ${response.status}: ${await response.text()}`);
      return new URL(location, new URL(address, origin));
    },

    async api(method, path, body = undefined, more = {}) {
      const response = await request(path, {
        method,
        headers: { origin, 'content-type': 'application/json', ...more },
        body: JSON.stringify(body),
      });
      const answer = await response.json();
      key = answer.session_key ?? key;
      return { status: response.status, body: answer };
    },
  };
}

/** A visitor who has come in by a sign-in link. The account is added if it is not there. */
export async function signedIn(hub, name, role = 'operator') {
  const { people, links } = hub.services.accounts;
  const account = (await people.find(name)) ?? (await people.add({ name, role }));
  const visitor = createVisitor(hub.url);
  await visitor.follow((await links.create(account)).url);
  return { ...visitor, account };
}
