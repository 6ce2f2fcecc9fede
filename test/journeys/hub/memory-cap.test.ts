import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { findMemoryCgroupParent } from '../../../src/runtimes/local/memory-cap.ts';
import { startHub } from '../../harness/hub.ts';
import { startSite } from '../../harness/site.ts';

vi.mock('../../../src/runtimes/local/memory-cap.ts', { spy: true });

const CAP_MB = 700;
// Bounded, so that a cap that does not hold fails the test and spares the machine.
const HOG = `async () => {
  window.kept = [];
  while (kept.length < ${CAP_MB / 50}) kept.push(new Uint8Array(50 * 2 ** 20).fill(1));
  await new Promise(() => {});
}`;
const cgroups = findMemoryCgroupParent();

/** Runs a tab out of memory. Only that tab is lost. */
async function overrunCap() {
  const site = await startSite({ '/': '<h1>Calm</h1>' });
  onTestFinished(() => site.close());
  const hub = await startHub({ sites: [site], settings: { browser: { max_memory: `${CAP_MB}MB` } } });
  onTestFinished(() => hub.close());
  const agent = await hub.connect();
  await agent.ok('browser_navigate', { url: site.url('/') });
  expect(await agent.fails('browser_evaluate', { function: HOG })).toContain('crashed');
  expect(await agent.ok('browser_navigate', { url: site.url('/') })).toContain('Calm');
  expect(await hub.journal({ action: 'browser.failed' })).toEqual([]);
  return { hub, agent };
}

test("a cgroup limits a browser's memory, and is removed with the browser", async ({ skip }) => {
  skip(!cgroups, 'this machine delegates no memory cgroup');
  const { agent } = await overrunCap();
  const { browser_id } = (await agent.call('browser_control', { action: 'get_state' })).json;
  const cgroup = join(cgroups.folder, `wheelhouse-${browser_id}`);
  expect(Number(readFileSync(join(cgroup, cgroups.limitFile), 'utf8'))).toBe(CAP_MB * 2 ** 20);
  await agent.ok('browser_control', { action: 'stop' });
  expect(existsSync(cgroup)).toBe(false);
});

test('with no cgroup, the watchdog kills the largest process', async () => {
  findMemoryCgroupParent.mockReturnValueOnce(undefined);
  const { hub } = await overrunCap();
  expect(hub.log.join('\n')).toContain('A browser is over browser.max_memory');
});
