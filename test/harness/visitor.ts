/** A person's browser without the pages: it keeps cookies, says where it is, and follows no redirect by itself. */
export function createVisitor(origin, extraHeaders = {}) {
  const jar = new Map();
  const cookie = () => [...jar].map(([name, value]) => `${name}=${value}`).join('; ');

  async function request(address, init = {}) {
    const headers = { ...extraHeaders, cookie: cookie(), ...init.headers };
    const response = await fetch(new URL(address, origin), { ...init, headers, redirect: 'manual' });
    for (const line of response.headers.getSetCookie()) {
      const [, name, value] = /^([^=]+)=([^;]*)/.exec(line);
      if (value) jar.set(name, value);
      else jar.delete(name);
    }
    return response;
  }

  return {
    cookie,
    request,

    /** Where a GET is sent on to. */
    async follow(address) {
      const response = await request(address);
      const location = response.headers.get('location');
      if (!location) throw new Error(`${address} answered ${response.status}: ${await response.text()}`);
      return new URL(location, new URL(address, origin));
    },

    async api(method, path, body = undefined, headers = {}) {
      const response = await request(path, {
        method,
        headers: { origin, 'content-type': 'application/json', ...headers },
        body: JSON.stringify(body),
      });
      return { status: response.status, body: await response.json() };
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
