import { afterAll, beforeAll, expect } from 'vitest';
import { startHub } from '../../harness/hub.ts';
import { startSite } from '../../harness/site.ts';

export const requestIdIn = (reply) => /req_\w+/.exec(reply)[0];

/** A hub with this policy, a site, an agent with every toolset and a signed-in person, for the tests of one file. */
export function setUpGuardedHub(pages, policy, limits = { decision_wait: '100ms' }) {
  const rig = {
    decide: (id, decision = 'approve') => rig.person('POST', `/api/requests/${id}/decision`, { decision }),
    request: async (id) => (await rig.person('GET', `/api/requests/${id}`)).json,
    pending: async () => (await rig.person('GET', '/api/requests')).json.items,
    open: (path) => rig.agent.ok('browser_navigate', { url: rig.site.url(path) }),

    /** Makes a call that must be held, and gives the id of its request. */
    async held(tool, args) {
      const reply = await rig.agent.fails(tool, args);
      expect(reply).toContain('approval_pending');
      return requestIdIn(reply);
    },
  };
  beforeAll(async () => {
    rig.site = await startSite(pages);
    rig.hub = await startHub({ sites: [rig.site], settings: { policy, limits } });
    rig.agent = await rig.hub.connect();
    rig.person = (await rig.hub.signIn()).api;
  });
  afterAll(async () => {
    await rig.hub.close();
    await rig.site.close();
  });
  return rig;
}
