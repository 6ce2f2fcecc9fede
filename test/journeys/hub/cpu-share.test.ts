import { existsSync, readFileSync } from 'node:fs';
import { availableParallelism, getPriority } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { findCpuCgroupParent } from '../../../src/runtimes/local/cpu-share.ts';
import { cgroupOf, findMemoryCgroupParent } from '../../../src/runtimes/local/memory-cap.ts';
import { startHub } from '../../harness/hub.ts';

vi.mock('../../../src/runtimes/local/cpu-share.ts', { spy: true });

const home = findCpuCgroupParent(findMemoryCgroupParent());

async function startBrowser(max_cpus) {
  const hub = await startHub({ settings: { browser: { max_cpus, headless_mode: true } } });
  onTestFinished(() => hub.close());
  const { id } = (await hub.api('POST', '/api/browsers', { name: 'default', persistent: true })).json;
  const pids = [...(await hub.services.browsers.runtime.hostPids(id)).values()];
  expect(pids.length).toBeGreaterThan(3);
  return { agent: await hub.connect(), id, pids };
}

test('a cgroup throttles a busy page, weighs less than the hub, and is removed with its browser', async ({ skip }) => {
  skip(!home, 'this machine delegates no cpu cgroup');
  const { agent, id } = await startBrowser(0.25);
  const cgroup = cgroupOf(home, id);
  const [weightFile, usual] = home.version === 2 ? ['cpu.weight', 100] : ['cpu.shares', 1024];
  expect(Number(readFileSync(join(cgroup, weightFile), 'utf8'))).toBeLessThan(usual / 2);
  const throttled = () => Number(/nr_throttled (\d+)/.exec(readFileSync(join(cgroup, 'cpu.stat'), 'utf8'))[1]);
  await agent.ok('browser_evaluate', { function: `() => void new Worker('data:text/javascript,for(;;);')` });
  const before = throttled();
  await expect.poll(throttled).toBeGreaterThan(before + 5);
  await agent.ok('browser_control', { action: 'stop' });
  expect(existsSync(cgroup)).toBe(false);
});

test("with no cgroup, every process runs on the browser's own cores, below the hub's priority", async ({ skip }) => {
  skip(availableParallelism() < 2, 'this machine has one core');
  findCpuCgroupParent.mockReturnValueOnce(undefined);
  const { pids } = await startBrowser(1);
  const living = pids.filter((pid) => existsSync(`/proc/${pid}`));
  const coresOf = (pid) => /^Cpus_allowed_list:\s*(.*)$/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1];
  expect([...new Set(living.map(coresOf))]).toEqual([expect.stringMatching(/^\d+$/)]);
  expect(Math.min(...living.map((pid) => getPriority(pid)))).toBeGreaterThan(getPriority());
});
