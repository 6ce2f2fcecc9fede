import { afterAll, describe, expect, test } from 'vitest';
import { TOOLS as OFFERED, TOOLSETS } from '../../harness/tools.ts';
import { CALLERS, startCast } from './cast.ts';
import { createProbe } from './probe.ts';
import { ROUTES } from './table.ts';
import { isPlainPageTool, TOOL_ROWS, usualRowOf } from './tool-rows.ts';

const ROLES = ['viewer', 'operator', 'admin'];
const NEEDS = ['watch', 'control', 'own'];
const OTHER_WORDS = ['anyone', 'person', 'inspect', 'copy', 'account', 'holder', 'private', 'routine', 'asker'];

const cast = await startCast();
const { hub } = cast;
const { send, prepare, observe } = createProbe(cast);
afterAll(() => hub.close());

const ON_THEIR_OWN = CALLERS.filter(({ on }) => on !== 'other');
const admin = (by) => ON_THEIR_OWN.find((caller) => caller.name === 'admin' && caller.by === by);

const withOnly = {};
for (const toolset of TOOLSETS) {
  withOnly[toolset] = { authorization: `Bearer ${await hub.tokenFor('admin', { toolsets: [toolset] })}` };
}

function parseRule(rule) {
  const words = rule.split(' ');
  const unknown = words.filter((word) => ![...ROLES, ...NEEDS, ...OTHER_WORDS].includes(word));
  if (unknown.length > 0) throw new Error(`The table has no word "${unknown[0]}".`);
  return { least: words[0], person: words.includes('person'), need: words.slice(1).find((word) => word !== 'person') };
}

function expected({ least, person, need }, caller) {
  if (ROLES.indexOf(caller.role) < ROLES.indexOf(least) || (person && caller.by !== 'cookie')) return 'denied';
  if (need === 'account') return caller.manages ? 'admitted' : 'hidden';
  if (need === 'holder' && !caller.manages) return 'hidden';
  if (need === 'holder') return caller.name === caller.on ? 'admitted' : 'denied';
  if (need === 'private') return caller.name === caller.on && caller.reach ? 'admitted' : 'hidden';
  if (need === 'routine' && caller.name !== caller.on) return 'hidden';
  if (need === 'routine') return caller.reach || least === 'viewer' ? 'admitted' : 'denied';
  if (need === 'asker') return caller.name === caller.on && caller.by === 'token' ? 'admitted' : 'hidden';
  if (need && !caller.reach) return 'hidden';
  if (need === 'copy') return caller.name === caller.on ? 'admitted' : 'denied';
  if (need === 'inspect') return caller.name === caller.on || caller.reach !== 'watch' ? 'admitted' : 'denied';
  return NEEDS.indexOf(caller.reach) < NEEDS.indexOf(need) ? 'denied' : 'admitted';
}

/** Gives all that went otherwise than the rule says, so that one failure shows the whole row. */
async function tryAsEveryone(rule, sample) {
  const wrong = [];
  for (const caller of rule.need ? CALLERS : ON_THEIR_OWN) {
    const [wanted, seen] = [expected(rule, caller), await observe(sample, caller)];
    if (seen !== wanted)
      wrong.push(`${caller.name} by ${caller.by}, on what ${caller.on} owns: ${seen}, not ${wanted}`);
  }
  return wrong;
}

async function expectUnauthenticated(sample, headers) {
  const answer = await send((await prepare(sample, 'other')).real, headers);
  expect(answer).toMatchObject({ status: 401, challenge: expect.stringMatching(/^Bearer /) });
}

function expectSameNames(entries, real) {
  expect(
    real.filter((name) => !entries.includes(name)),
    'These need an entry in table.ts',
  ).toEqual([]);
  expect(
    entries.filter((name) => !real.includes(name)),
    'These entries name nothing',
  ).toEqual([]);
}

describe('routes', () => {
  test('every route has a row in the table, and every row a route', () => {
    const listed = ROUTES.map(([route]) => route);
    const served = hub.routes.map(({ endpoint }) => `${endpoint.method} ${endpoint.path}`);
    expectSameNames(listed, served);
  });

  test.for(ROUTES)(
    '%s admits exactly the callers of the rule "%s"',
    async ([route, written, { at, sets, ...more } = {}]) => {
      const [method, pattern] = route.split(' ');
      const path = at ?? pattern.replace('/api/browsers/:id', '/api/browsers/{browser}').replace(':type', '{browser}');
      const sample = { method, path, ...more };
      const rule = parseRule(written);
      const foreignPage = { ...cast.headersOf(admin('cookie')), origin: 'http://127.0.0.1:1' };
      const { real } = await prepare(sample, 'admin');
      expect((await send(real, foreignPage)).status).toBe(403);

      if (rule.least === 'anyone') {
        // No credential opens more of a public route than none does.
        for (const headers of [{}, ...ON_THEIR_OWN.map(cast.headersOf)]) {
          const { status, reply } = await send(real, headers);
          expect(`${status} ${reply}`).toMatch(new RegExp(sample.ends ?? '^200'));
        }
        return;
      }
      await expectUnauthenticated(sample, {});
      await expectUnauthenticated(sample, { authorization: 'Bearer wh_wrong' });
      // What a server on another port of the host has, and can make up.
      const stolen = { cookie: foreignPage.cookie, origin: cast.hub.url, 'sec-fetch-site': 'same-origin' };
      await expectUnauthenticated(sample, stolen);
      const wrong = await tryAsEveryone(rule, sample);
      if (sample.signsOut) await cast.signInAgain();
      expect(wrong).toEqual([]);
      if (rule.person) return;

      const admitted = [];
      for (const toolset of sets ? TOOLSETS : ['ops']) {
        if ((await observe(sample, admin('token'), withOnly[toolset])) === 'admitted') admitted.push(toolset);
      }
      expect(admitted.join(' '), 'The toolsets that are enough').toBe(sets ?? 'ops');
      if (!sets) expect(rule.need, 'A route that names a browser must name its toolsets').toBeUndefined();
    },
  );
});

describe('tools', async () => {
  const rows = [];
  for (const [toolsets, entries] of Object.entries(TOOL_ROWS)) {
    const others = TOOLSETS.filter((toolset) => !toolsets.split(' ').includes(toolset));
    const outsider = toolsets === 'any' ? undefined : await hub.tokenFor('admin', { toolsets: others });
    for (const [name, rule, args = {}, sample = {}] of entries) rows.push([name, rule, { args, sample, outsider }]);
  }

  test('every tool has a row in the table, and every row a tool', () => {
    const listed = rows.map(([name]) => name);
    const offered = OFFERED.map(({ name }) => name);
    expectSameNames(listed, offered);
  });

  test('the row that a plain page tool gets by default has the rule that the table gives such tools', () => {
    const plain = OFFERED.filter(isPlainPageTool);
    expect(plain.map(({ name }) => name)).toEqual(expect.arrayContaining(['browser_click', 'browser_verify_url']));
    const written = rows.map(([name, rule]) => `${name}: ${rule}`);
    const usual = plain.map(usualRowOf).map(([name, rule]) => `${name}: ${rule}`);
    expect(usual.filter((row) => !written.includes(row))).toEqual([]);
  });

  test.for(rows)(
    '%s admits exactly the callers of the rule "%s"',
    async ([name, written, { args, sample: more, outsider }]) => {
      const rule = parseRule(written);
      const namesBrowser = /\{(browser|request)\}/.test(JSON.stringify(args));
      const body = rule.need && !namesBrowser ? { browser_id: '{browser}', ...args } : args;
      const sample = { method: 'POST', path: `/api/tools/${name}`, body, ...more };
      await expectUnauthenticated(sample, {});
      if (outsider) {
        const seen = await observe(sample, admin('token'), { authorization: `Bearer ${outsider}` });
        expect(seen, 'A token for every other toolset').toBe('denied');
      }
      expect(await tryAsEveryone(rule, sample)).toEqual([]);
    },
  );

  test.for(['wait', 'handoff'])('a token for ops alone reaches no browser by ask_human: %s', async (action) => {
    const sample = {
      method: 'POST',
      path: '/api/tools/ask_human',
      body: { action, reason: 'a', browser_id: '{browser}' },
    };
    expect(await observe(sample, admin('token'), withOnly.ops)).toBe('denied');
  });

  test.for(ROLES)('over MCP, the role %s sees only the tools that it may call', async (role) => {
    const agent = await hub.connect({ token: cast.tokenOf({ name: role, by: 'token' }), tools: TOOLSETS.join() });
    const unlisted = OFFERED.filter((tool) => tool.aliasOf).map(({ name }) => name);
    const callable = rows
      .filter(
        ([name, written]) => ROLES.indexOf(parseRule(written).least) <= ROLES.indexOf(role) && !unlisted.includes(name),
      )
      .map(([name]) => name);
    const saved = await hub.services.routines.saved.all((await hub.services.accounts.people.get(role)).id);
    const own = role === 'viewer' ? [] : saved.map(({ name }) => `routine_${name}`);
    expect((await agent.toolNames()).sort()).toEqual([...new Set(callable), ...own].sort());
  });
});
