import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createLogger } from '../../src/base/logger.ts';
import { settingsSchema } from '../../src/config/settings.ts';
import { startHub as start } from '../../src/hub.ts';
import { connectAgent } from './agent.ts';
import { rememberSession, withSessionKey } from './sessions.ts';
import { temporaryDatabase } from './temporary.ts';
import { TOOLSETS } from './tools.ts';
import { saveWorkerCoverage } from './worker-coverage.ts';

/** Calls a hub's API with `headers`, and a cookie's session key. Resolves with the status, the headers, and the body as `text` and `json`. */
export function apiCaller(url, headers) {
  return async (method, path, body = undefined) => {
    const response = await fetch(new URL(path, url), {
      method,
      headers: withSessionKey(body === undefined ? headers : { ...headers, 'content-type': 'application/json' }),
      body: body === undefined ? undefined : JSON.stringify(body),
      redirect: 'manual',
    });
    const text = await response.text();
    const json = response.headers.get('content-type')?.includes('json') ? JSON.parse(text) : undefined;
    return { status: response.status, headers: response.headers, text, json };
  };
}

/** Follows a sign-in link as a browser would. */
export async function cookieFrom(link) {
  return rememberSession(await fetch(link, { redirect: 'manual' }));
}

/** By data folder, so that a hub which is started again on one finds its store on PostgreSQL too. */
const databases = new Map();

/**
 * A real hub in this process, with public egress off and no spare. `sites` are allowed; `settings` are written as in
 * wheelhouse.yaml. Set HUB_LOG=1 to see its log.
 */
export async function startHub({ sites = [], settings: given = {}, dataDir: ownFolder = undefined } = {}) {
  const dataDir = ownFolder ?? mkdtempSync(join(tmpdir(), 'wheelhouse-test-'));
  const allow = [...sites.flatMap((site) => site.rules), ...(given.egress?.allow ?? [])];
  const written = {
    port: 0,
    database_url: ownFolder ? databases.get(ownFolder) : await temporaryDatabase(),
    ...given,
    browser: { warm_spares: 0, ...given.browser },
    egress: { ...given.egress, public: false, allow },
  };
  databases.set(dataDir, written.database_url);
  const log = [];
  const logger = createLogger('debug', {
    write(line) {
      log.push(line);
      if (process.env.HUB_LOG) process.stderr.write(line);
    },
  });
  const hub = await start({ ...settingsSchema.parse(written), data_dir: dataDir }, logger);
  const { services, url } = hub;
  const { people, tokens, links } = services.accounts;
  const agents = [];

  async function tokenFor(name = 'owner', options = {}) {
    return (await tokens.create({ account: await people.get(name), name: 'test', ...options })).token;
  }
  const token = await tokenFor('owner', { toolsets: [...TOOLSETS] });

  return {
    url,
    dataDir,
    services,
    routes: hub.routes,
    /** The hub's log lines so far. */
    log,
    /** The owner's, with every toolset. */
    token,
    tokenFor,
    /** With the owner's token. */
    api: apiCaller(url, { authorization: `Bearer ${token}` }),
    addUser: (name, role = 'operator') => people.add({ name, role }),
    signInLink: async (name = 'owner') => (await links.create(await people.get(name))).url,

    async connect({ token: own = token, tools = 'core', ...options } = {}) {
      const agent = await connectAgent(url, own, { tools, ...options });
      agents.push(agent);
      return agent;
    },

    async signIn(name = 'owner') {
      const cookie = await cookieFrom(await this.signInLink(name));
      return { cookie, headers: withSessionKey({ cookie }), api: apiCaller(url, { cookie, origin: url }) };
    },

    journal: async (filter = {}) => (await services.journal.list(filter, { limit: 5000 })).items.reverse(),

    /** With `leaveRunning`, as on SIGTERM: the folder and its browsers stay, for a hub started on `dataDir`. */
    async close({ leaveRunning = false } = {}) {
      await Promise.allSettled(agents.map((agent) => agent.close()));
      await hub.close({ sleep: false });
      if (leaveRunning) return;
      const { runtime } = services.browsers;
      for (const { browserId } of await runtime.list()) {
        await saveWorkerCoverage(dataDir, browserId);
        await runtime.stop(browserId);
      }
      rmSync(dataDir, { recursive: true, force: true });
    },
  };
}
