import { expect, test } from 'vitest';
import { temporaryStore } from '../../test/harness/temporary.ts';
import { createLeaseStore } from './lease-store.ts';

const person = (name) => ({
  kind: 'person',
  account: { id: name, name, role: 'operator' },
  credential: { id: name, name },
});

test('of many replicas that claim a screen at once, one gets it', async () => {
  const store = await temporaryStore();
  const claims = ['a', 'b', 'c'].map((name) => createLeaseStore(store, 1000).claim('screen', person(name), false));
  const [winner, ...others] = (await Promise.all(claims)).filter(Boolean);
  expect(others).toEqual([]);
  expect(await createLeaseStore(store, 1000).current('screen')).toEqual(winner);
});

test('a lease that is ending has no driver but still blocks agents, and an old lease cannot change the next', async () => {
  const leases = createLeaseStore(await temporaryStore(), 1000);
  const first = await leases.giveToViewer(await leases.claim('screen', person('a'), true), 'viewer');
  await leases.beginEnding(first, { why: 'lapsed' });
  expect(await leases.current('screen')).toMatchObject({
    private: true,
    viewerId: undefined,
    ending: { why: 'lapsed' },
  });
  expect(await leases.claim('screen', person('b'), false)).toBeUndefined();
  await leases.free(first);

  const second = await leases.claim('screen', person('b'), false);
  expect(second.epoch).toBe(first.epoch + 1);
  expect(await leases.beginEnding(first, { why: 'handed_back' })).toBeUndefined();
  expect(await leases.giveToViewer(first, 'viewer')).toBeUndefined();
  expect(await leases.current('screen')).toEqual(second);
});
