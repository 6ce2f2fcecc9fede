import { expect, test } from 'vitest';
import { setUpEndpoint } from './endpoint-rig.ts';

const rig = setUpEndpoint({}, { browser: { headless_mode: true } });

test('a client that connects to a frozen Chromium is told to try again, and then gets in', async () => {
  await rig.agent.ok('browser_snapshot');
  const [{ parts }] = (await rig.owner.api('GET', '/api/admin/browsers')).json.items;
  process.kill(parts.find(({ name }) => name === 'chromium').pid, 'SIGSTOP');
  // Once in a while the freeze is noticed first, and the client then waits for the new Chromium.
  const refusal = await rig.raw().then(
    () => undefined,
    (error) => error.message,
  );
  if (refusal) expect(refusal).toMatch(/^503 .*Chromium ended during the call.*Try again shortly/);
  const client = await rig.raw();
  expect((await client.send('Browser.getVersion')).product).toContain('Chrome');
});
