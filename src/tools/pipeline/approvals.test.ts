import { expect, onTestFinished, test } from 'vitest';
import { temporaryFolder, temporaryStore } from '../../../test/harness/temporary.ts';
import { createAccounts } from '../../accounts/accounts.ts';
import { createLogger } from '../../base/logger.ts';
import { settingsSchema } from '../../config/settings.ts';
import { createNotifier } from '../../guard/notifier.ts';
import { createPolicy } from '../../guard/policy.ts';
import { createRequests } from '../../guard/requests.ts';
import { createRules } from '../../guard/rules.ts';
import { createJournal } from '../../journal/journal.ts';
import { approve } from './approve.ts';

const PAY = { sentence: 'Pay' };

async function world() {
  const store = await temporaryStore();
  const written = { policy: [{ tool: 'pay', decision: 'ask' }], limits: { decision_wait: '1ms' } };
  const settings = { ...settingsSchema.parse(written), data_dir: temporaryFolder() };
  const parts = {
    store,
    settings,
    journal: createJournal(store),
    logger: createLogger('silent'),
    publicUrl: 'http://hub.test',
  };
  const requests = createRequests({ ...parts, notifier: createNotifier(parts) });
  onTestFinished(requests.stop);
  const caller = await createAccounts(parts).localCaller();
  function pay({ args = {}, beforeCheck = async () => {} } = {}) {
    const clock = { deadline: Date.now() + 60_000 };
    const tool = { name: 'pay', toolsets: ['core'], policy: {}, audit: { arguments: [] } };
    const progress = { startedAt: Date.now(), checkedIntents: new Map(), facts: {} };
    const call = { tool, caller, args, clock, controller: new AbortController(), ...progress };
    const deps = { ...parts, requests, rules: createRules(parts), browsers: { find: async () => undefined } };
    return approve(call, { ...deps, policy: createPolicy(settings.policy, []) }, async (authorize) => {
      await beforeCheck();
      await authorize(PAY, PAY);
      return { text: 'Paid here.' };
    });
  }
  return { requests, pay, pending: () => requests.records.countPending(caller.account.id) };
}

test("a retry on a replica whose clock is behind gets the first retry's result, and asks nobody again", async () => {
  const { requests, pay, pending } = await world();
  const { request_id: id } = (await pay().catch((error) => error)).details;
  await requests.close(await requests.get(id), 'approved');
  const concurrentUse = { state: 'used', used_at: Date.now() - 2000, result: JSON.stringify({ text: 'Paid there.' }) };
  const reply = await pay({ beforeCheck: () => requests.records.change(id, 'approved', concurrentUse) });
  expect(reply.text).toContain('Paid there.');
  expect(await pending()).toBe(0);
});

test('concurrent calls cannot exceed the limit on pending requests', async () => {
  const { pay, pending } = await world();
  const errors = await Promise.all(Array.from({ length: 53 }, (_, n) => pay({ args: { n } }).catch((error) => error)));
  expect(errors.filter(({ code }) => code === 'resource_exhausted')).toHaveLength(3);
  expect(await pending()).toBe(50);
});
