import { expect } from 'vitest';
import { startHub } from '../../harness/hub.ts';
import { startSite } from '../../harness/site.ts';

/** The site's own helpers for IndexedDB. */
const PAGE = `<h1>Shop</h1><input type=password id=password><script>
  const done = (request) => new Promise((resolve, reject) => {
    request.onsuccess = request.oncomplete = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
  const database = (name, version, upgrade) =>
    done(Object.assign(indexedDB.open(name, version), { onupgradeneeded: ({ target }) => upgrade(target.result) }));
  async function inStore(name, store, work) {
    const db = await database(name, undefined, (made) => made.createObjectStore(store));
    const transaction = db.transaction(store, 'readwrite');
    const [result] = await Promise.all([done(work(transaction.objectStore(store))), done(transaction)]);
    db.close();
    return result;
  }
  const keep = (key, value) => inStore('app', 'values', (store) => store.put(value, key));
  const kept = (key) => inStore('app', 'values', (store) => store.get(key));
</script>`;

/** A hub and a site. The site is `127.0.0.1` by default, and any name under `localhost` is another. */
export async function startCopyRig(settings = {}) {
  const site = await startSite({ '/': PAGE, '/cookies': (request) => `<p>${request.headers.cookie ?? 'none'}</p>` });
  const hub = await startHub({
    sites: [site],
    settings: { egress: { allow: [`*.localhost:${site.port}`] }, ...settings },
  });
  const agent = await hub.connect({ tools: 'core,storage,cdp' });
  const originOf = (host) => `http://${host}:${site.port}`;

  async function data(tool, args) {
    const reply = await hub.api('POST', `/api/tools/${tool}`, args);
    expect(reply.status, reply.text).toBe(200);
    return reply.json.data;
  }
  const open = (browser_id, host = '127.0.0.1', path = '/') =>
    data('browser_navigate', { browser_id, url: originOf(host) + path });
  const run = async (browser_id, script) =>
    (await data('browser_evaluate', { browser_id, function: String(script) })).value;

  return {
    site,
    hub,
    agent,
    person: (await hub.signIn()).api,
    originOf,
    data,
    open,
    /** Runs a function in the browser's current tab. */
    run,
    /** The same, in a new page of that host. */
    runAt: (browser_id, host, script) => open(browser_id, host).then(() => run(browser_id, script)),
    control: (action, args = {}) => data('browser_control', { action, ...args }),
    copy: (args = {}) => data('browser_control', { action: 'start', from: 'default', ...args }),
    refusal: (args = {}, by = agent) => by.fails('browser_control', { action: 'start', from: 'default', ...args }),
    names: async () => (await hub.api('GET', '/api/browsers')).json.items.map(({ name }) => name).sort(),
    sandboxes: async () => (await hub.services.browsers.runtime.list()).length,

    async removeCopies() {
      const { items } = (await hub.api('GET', '/api/browsers')).json;
      await Promise.all(items.map(({ id, name }) => name === 'default' || hub.api('DELETE', `/api/browsers/${id}`)));
    },

    async close() {
      await hub.close();
      await site.close();
    },
  };
}
