import { once } from 'node:events';
import { expect, test } from 'vitest';
import { VIEWER_CLOSE } from '../../../src/protocol/api/screens.ts';
import { startHub } from '../../harness/hub.ts';
import { PAPER, sharedWheel } from './wheel-rig.ts';

const rig = sharedWheel();
const IMPATIENT = {
  limits: { control_lapse: '3s', request_lifetime: '2s' },
  browser: { idle_timeout: '3s', cleanup_interval: '100ms' },
};

const stateOf = async () => (await rig.hub.services.browsers.get(rig.browserId)).state;

test('control survives a hub restart, the idle limit, a handoff’s timeout and a still screen, and expires once its viewer has left', async () => {
  await rig.show('<input aria-label="Code" autofocus oninput="tell(this.value)">');
  const first = await rig.drive({ private: true });
  // With no click: in a browser that has just started, the keyboard must not be left in the address bar.
  await first.type('1');
  await rig.heard('1');

  const { dataDir } = rig.hub;
  await rig.hub.close({ leaveRunning: true });
  await rig.attach(await startHub({ sites: [rig.site], dataDir, settings: IMPATIENT }));
  expect(await (await rig.watch({ token: rig.hub.token })).colourAt(rig.paper)).toBe('#000000');
  const replaced = await rig.watch(rig.owner, first.id);
  const again = await rig.watch(rig.owner, first.id);
  expect(await replaced.closed).toBe(VIEWER_CLOSE.replaced);
  expect(await again.colourAt(rig.paper)).toBe(PAPER);

  const handoff = rig.agent.ok('ask_human', { action: 'handoff', reason: 'Enter the code' });
  const handoffs = () => rig.hub.services.requests.records.pendingHandoffs(rig.browserId);
  await expect.poll(handoffs).toHaveLength(1);
  const [{ id, created_at }] = await handoffs();

  // The first keep-alive comes after the limits have passed.
  await once(again.socket, 'ping');
  await expect.poll(() => Date.now() - created_at).toBeGreaterThan(2000);
  expect((await rig.hub.services.requests.get(id)).state).toBe('pending');
  expect(await stateOf()).toBe('running');
  await again.type('2');
  await rig.heard('12');

  again.close();
  await expect.poll(() => rig.events).toMatchObject([{ type: 'ended', why: 'lapsed', summary: 'Filled in "Code"' }]);
  expect(await handoff).toContain('left without handing it back');
  await expect.poll(stateOf).toBe('asleep');
});
