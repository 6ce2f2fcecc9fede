import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { connectAgent } from '../harness/agent.ts';
import { startSite } from '../harness/site.ts';
import { cgroupsOf, descriptorsOf, filesBelow, processesOf } from './census.ts';
import { choicesOf, FORM, report } from './form.ts';
import { startTarget } from './target.ts';
import { expectNothingLeft } from './verdict.ts';

const HEAP_OF = fileURLToPath(new URL('heap-of.mjs', import.meta.url));
const REQUESTS = 20;
const HEAVY = `<h1>Heavy</h1><p id="state"></p><script>
  for (let line = 0; line < 50; line++) console.log(location.search, line, { text: 'x'.repeat(500) });
  Promise.all(Array.from({ length: ${REQUESTS} }, async (_, n) => (await fetch('/data' + location.search + n)).text()))
    .then(() => (state.textContent = 'Loaded'));
</script>`;

async function hubWithAgent(options) {
  const site = await startSite({ '/': '<h1>Light</h1>', '/heavy': HEAVY, '/data': 'x'.repeat(5000) });
  onTestFinished(site.close);
  const target = await startTarget(site, options);
  const agent = await connectAgent(target.url, (await target.must('POST', '/api/tokens', { name: 'leaks' })).token);
  onTestFinished(agent.close);
  return { site, target, agent };
}

/** The least of some readings, since the hub holds whole screens while it makes the last call's thumbnail. */
async function leastHeld([program, ...args]) {
  const readings = [];
  while (readings.length < 4) readings.push(JSON.parse((await promisify(execFile)(program, args)).stdout));
  return readings.sort((a, b) => a.held - b.held)[0];
}

const partOf = (browserId, part) => processesOf(browserId).find((each) => each.part === part);

test(`${FORM.cycles} starts and stops, some by SIGKILL, leave no process, socket or temporary file`, async () => {
  const { site, target, agent } = await hubWithAgent();
  const choices = choicesOf('cycles');
  const ids = [];

  async function cycle(killed) {
    const { id } = await target.must('POST', '/api/browsers', { persistent: choices.below(2) === 0 });
    ids.push(id);
    expect(await agent.ok('browser_navigate', { browser_id: id, url: site.url() })).toContain('Light');
    if (killed) process.kill(partOf(id, killed).pid, 'SIGKILL');
    await target.must('POST', `/api/browsers/${id}/stop`);
    expect({ processes: processesOf(id), cgroups: cgroupsOf(id) }).toEqual({ processes: [], cgroups: [] });
  }

  const atStart = descriptorsOf(target.hub().pid);
  const kills = [undefined, 'worker', 'chromium', 'display', 'bubblewrap'];
  while (ids.length < FORM.cycles) for (const killed of choices.shuffled(kills)) await cycle(killed);

  // SQLite opens its side files when it needs them, and Node keeps one descriptor in reserve from its first child on.
  const lasting = (descriptors) => descriptors.filter((name) => !/wheelhouse\.db-|^\/dev\/null$/.test(name));
  await expect.poll(() => lasting(descriptorsOf(target.hub().pid))).toEqual(lasting(atStart));
  expect(filesBelow(target.folder).filter((path) => /\.(sock|new)$/.test(path))).toEqual([]);
  report('Starts and stops', {
    cycles: ids.length,
    descriptors: [atStart, descriptorsOf(target.hub().pid)].map((all) => all.length),
  });
  await expectNothingLeft(target, ids);
});

test(`over ${FORM.navigations} navigations of a heavy page, hub and worker memory level off`, async ({ skip }) => {
  skip(process.getuid() !== 0, "entering a sandbox's network needs root");
  // Logs this short are full early, so that all later growth is a leak.
  const settings = { limits: { log_entries: FORM.full ? 1000 : 100 } };
  const { site, target, agent } = await hubWithAgent({ settings, nodeFlags: ['--inspect=127.0.0.1:0'] });
  const { id } = await target.must('POST', '/api/browsers', { name: 'default' });
  const worker = String(partOf(id, 'worker').pid);
  // Opens its inspector, on the loopback of its own sandbox.
  process.kill(Number(worker), 'SIGUSR1');
  const probes = {
    hub: [process.execPath, HEAP_OF, /ws:\/\/([^/]+)/.exec(target.log())[1]],
    worker: ['nsenter', '--target', worker, '--net', process.execPath, HEAP_OF, '127.0.0.1:9229'],
  };
  const samples = { hub: [], worker: [] };

  for (let number = 1; number <= FORM.navigations; number++) {
    await agent.ok('browser_navigate', { url: site.url(`/heavy?${number}-`) });
    await agent.ok('browser_wait_for', { text: 'Loaded' });
    if (number % (FORM.navigations / 4) > 0) continue;
    for (const [name, probe] of Object.entries(probes)) samples[name].push(await leastHeld(probe));
  }

  expect(site.requests.filter((line) => line.includes('/data'))).toHaveLength(FORM.navigations * REQUESTS);
  for (const [name, taken] of Object.entries(samples)) {
    const [heldMb, residentMb] = ['held', 'resident'].map((kind) =>
      taken.map((each) => Math.round(each[kind] / 1e5) / 10),
    );
    report(`Memory of the ${name}, at each quarter`, { heldMb, residentMb });
    // What work in progress holds goes away, and a leak does not.
    const gained = async () => (await leastHeld(probes[name])).held / 1e6 - heldMb[1];
    await expect
      .poll(gained, { message: `MB that the ${name} gained in the second half`, timeout: 30_000 })
      .toBeLessThan(3);
  }
});
