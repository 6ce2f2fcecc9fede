import { Readable } from 'node:stream';
import { sql } from 'kysely';
import { vi } from 'vitest';
import { WheelhouseError } from '../../../src/base/errors.ts';
import { startHub } from '../../harness/hub.ts';
import { plainOAuthClient } from '../../harness/oauth.ts';
import { TOOLSETS } from '../../harness/tools.ts';
import { signedIn } from '../../harness/visitor.ts';

/** In the name of everything that the account `other` owns, and so in no reply to a stranger. */
export const MARKER = 'of-another-account';

const ROLES = {
  viewer: 'viewer',
  operator: 'operator',
  admin: 'admin',
  other: 'operator',
  watcher: 'operator',
  driver: 'operator',
  guest: 'viewer',
};
const SHARES = { watcher: 'watch', driver: 'control', guest: 'control' };

/**
 * Who tries each entry, by what, and on whose things. `reach` is how far that should get them with a browser, and
 * `manages` whether with the owner's tokens and grants.
 */
export const CALLERS = [
  { name: 'viewer', by: 'cookie', on: 'viewer', reach: 'watch', manages: true },
  { name: 'viewer', by: 'token', on: 'viewer', reach: 'watch' },
  { name: 'operator', by: 'cookie', on: 'operator', reach: 'own', manages: true },
  { name: 'operator', by: 'token', on: 'operator', reach: 'own' },
  { name: 'admin', by: 'cookie', on: 'admin', reach: 'own', manages: true },
  { name: 'admin', by: 'token', on: 'admin', reach: 'own' },
  { name: 'operator', by: 'grant', on: 'operator', reach: 'own' },
  { name: 'operator', by: 'cookie', on: 'other' },
  { name: 'operator', by: 'token', on: 'other' },
  { name: 'admin', by: 'token', on: 'other' },
  { name: 'other', by: 'token bound to another browser', on: 'other' },
  { name: 'driver', by: 'token', on: 'other' },
  { name: 'watcher', by: 'cookie', on: 'other', reach: 'watch' },
  { name: 'guest', by: 'cookie', on: 'other', reach: 'watch' },
  { name: 'driver', by: 'cookie', on: 'other', reach: 'control' },
  { name: 'admin', by: 'cookie', on: 'other', reach: 'own', manages: true },
].map((caller) => ({ ...caller, role: ROLES[caller.name] }));

/** A hub with those accounts. Its browsers fail to start at once: whoever gets as far as that was let in. */
export async function startCast() {
  const hub = await startHub({ settings: { limits: { decision_wait: '1ms' } } });
  const { accounts, browsers, files, requests, routines, store } = hub.services;
  // Thousands of calls are journalled here, and none of it need survive a power cut.
  if (store.dialect === 'sqlite') await sql`pragma synchronous = off`.execute(store.db);
  const starts = vi
    .spyOn(browsers.runtime, 'start')
    .mockRejectedValue(new WheelhouseError('unavailable', 'Not today.'));
  const client = await plainOAuthClient(hub, { client_name: 'client' });
  const people = {};
  for (const [name, role] of Object.entries(ROLES)) people[name] = await signedIn(hub, name, role);

  let count = 0;
  const label = (owner) => `${owner === 'other' ? MARKER : owner}-${++count}`;
  const asPerson = (owner) => accounts.localCaller(owner);
  const newToken = (owner, limits = {}) =>
    accounts.tokens.create({ account: people[owner].account, name: label(owner), toolsets: [...TOOLSETS], ...limits });

  async function newBrowser(owner, name = label(owner)) {
    // A viewer can own a browser only from a time when it was an operator.
    const caller = { ...(await asPerson(owner)), account: { ...people[owner].account, role: 'operator' } };
    const { id } = await browsers.create(caller, { name, persistent: true, options: {} });
    for (const [name, level] of Object.entries(owner === 'other' ? SHARES : {}))
      await browsers.shares.put(id, people[name].account, level);
    return id;
  }

  const routineOf = (owner) => ({
    version: 1,
    name: label(owner),
    params: {},
    steps: [{ action: 'back', result: {} }],
  });
  const standing = {};
  const THINGS = {
    async browser(owner) {
      if (!standing[owner] || !(await browsers.get(standing[owner]))) standing[owner] = await newBrowser(owner);
      return standing[owner];
    },
    async file(owner) {
      const bytes = Readable.from([Buffer.from(label(owner))]);
      return (await files.save({ browserId: await THINGS.browser(owner), name: label(owner), source: 'upload', bytes }))
        .id;
    },
    async request(owner) {
      const caller = await accounts.identify(new Headers({ authorization: `Bearer ${tokens.token[owner]}` }));
      const summary = label(owner);
      return (
        await requests.open({
          kind: 'question',
          caller,
          summary,
          callKey: summary,
          browserId: await THINGS.browser(owner),
        })
      ).id;
    },
    async rule(owner) {
      const rule = { name: label(owner), decision: 'ask', action: 'browser_hover', words: [], requests: [] };
      const scope = { ownerId: people[owner].account.id, browserId: null };
      return (await hub.services.rules.add(await asPerson(owner), scope, { ...rule, sites: ['a.example'] })).id;
    },
    token: async (owner) => (await newToken(owner)).id,
    async grant(owner) {
      const { access_token } = await (await plainOAuthClient(hub, { client_name: label(owner) })).connect(
        people[owner],
      );
      return (await accounts.identify(new Headers({ authorization: `Bearer ${access_token}` }))).credential.id;
    },
    secret: async (owner) =>
      (await accounts.secrets.put(await asPerson(owner), label(owner), { origins: ['a.example'], password: 'p' })).name,
    routine: async (owner) => (await routines.saved.put(people[owner], routineOf(owner))).name,
    async run(owner) {
      const definition = routineOf(owner);
      const place = { account_id: people[owner].account.id, browser_id: await THINGS.browser(owner), seat: 'seat' };
      const by = { caller_kind: 'agent', credential_id: 'token', started_by: owner };
      const ended = { state: 'succeeded', total: 0, created_at: Date.now(), renewed_at: 0 };
      const run = { id: `run_${++count}`, routine: definition.name, definition, ...place, ...by, ...ended };
      await routines.records.insert(run, []);
      return run.id;
    },
    invitation: async () => (await accounts.invitations.create({ role: 'viewer' }, await asPerson('owner'))).id,
    person: async () => (await hub.addUser(label('person'))).id,
    consent: async () => (await people.viewer.follow(client.address())).search.slice(1),
    fresh: async () => label('new'),
  };

  const tokens = {
    'token bound to another browser': {
      other: (await newToken('other', { browserId: await newBrowser('other', 'bound') })).token,
    },
    grant: { operator: (await client.connect(people.operator, { toolsets: [...TOOLSETS] })).access_token },
    token: {},
  };
  for (const name of Object.keys(ROLES)) tokens.token[name] = (await newToken(name)).token;
  for (const make of Object.values(THINGS)) await make('other');

  return {
    hub,
    starts,
    tokenOf: ({ name, by }) => tokens[by][name],
    headersOf: ({ name, by }) =>
      by === 'cookie' ? people[name].headers() : { authorization: `Bearer ${tokens[by][name]}` },
    make: (kind, owner) => THINGS[kind](owner),

    async signInAgain() {
      for (const name of Object.keys(ROLES)) people[name] = await signedIn(hub, name);
    },
  };
}
