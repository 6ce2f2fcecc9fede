import { expect, test } from 'vitest';
import { setUpEndpoint } from './endpoint-rig.ts';

const rig = setUpEndpoint({}, { browser: { idle_timeout: '1s', cleanup_interval: '100ms', headless_mode: true } });

test('an idle CDP client keeps its own browser awake, and no other', async () => {
  const stateOf = async (name) =>
    (await rig.hub.api('GET', '/api/browsers')).json.items.find((browser) => browser.name === name).state;
  const client = await rig.raw();
  // This one is used later, so it would not be the first to sleep.
  await rig.agent.ok('browser_control', { action: 'start', name: 'unused' });
  await expect.poll(() => stateOf('unused')).toBe('asleep');
  expect(await stateOf('default')).toBe('running');
  client.socket.close();
  await expect.poll(() => stateOf('default')).toBe('asleep');
});
