import { Duplex } from 'node:stream';
import { expect, onTestFinished, test, vi } from 'vitest';
import { temporaryFolder, temporaryStore } from '../../test/harness/temporary.ts';
import { createAccounts } from '../accounts/accounts.ts';
import { createLogger } from '../base/logger.ts';
import { settingsSchema } from '../config/settings.ts';
import { createRules } from '../guard/rules.ts';
import { createJournal } from '../journal/journal.ts';
import { listSandboxProcesses } from '../protocol/commands/processes.ts';
import { LINK_VERSION } from '../protocol/worker-link.ts';
import { createBrowsers } from './browsers.ts';
import { versionLabel } from './link-versions.ts';

/** Sandboxes whose workers say yes to everything, with faults to order. */
function fakeRuntime() {
  const sandboxes = new Map();
  const runtime = {
    sandboxes,
    version: LINK_VERSION,
    nextRef: 1,
    listings: 0,
    listingFails: false,
    async start({ browserId, generation }) {
      sandboxes.set(browserId, { browserId, generation, version: runtime.version, streams: [] });
    },
    async list() {
      runtime.listings += 1;
      if (runtime.listingFails) throw new Error('The engine is down.');
      return [...sandboxes.values()];
    },
    async stop(browserId) {
      for (const stream of sandboxes.get(browserId)?.streams ?? []) stream.destroy();
      sandboxes.delete(browserId);
    },
    async dial(browserId) {
      const { generation, version, streams } = sandboxes.get(browserId);
      const say = (message) => stream.push(`${JSON.stringify(message)}\n`);
      const stream = new Duplex({
        read() {},
        write(line, _, done) {
          const { id, command } = JSON.parse(line);
          const reply = { type: 'result', id, value: command === 'list_parts' ? [] : {}, nextRef: runtime.nextRef };
          void Promise.resolve(runtime.delay).then(() => say(reply));
          done();
        },
      });
      streams.push(stream);
      say({ type: 'hello', version, browserId, generation });
      return stream;
    },
    isAlive: async (browserId) => sandboxes.has(browserId),
    destroy: (browserId) => runtime.stop(browserId),
    adopt: async () => undefined,
    close: async () => undefined,
    logs: async () => [],
  };
  return runtime;
}

async function world(cleanup_interval = '50ms', browser = {}) {
  const real = await temporaryStore();
  const spy = { transformQuery: vi.fn(({ node }) => node), transformResult: async ({ result }) => result };
  const otherHubs = new Set();
  const replicas = { ...real.replicas, anyHasLabel: async (label) => otherHubs.has(label) };
  const store = { ...real, replicas, db: real.db.withPlugin(spy) };
  const written = { browser: { warm_spares: 0, cleanup_interval, ...browser } };
  const settings = { ...settingsSchema.parse(written), data_dir: temporaryFolder() };
  const parts = {
    store,
    settings,
    journal: createJournal(store),
    logger: createLogger('silent'),
    publicUrl: 'http://hub.test',
  };
  const accounts = createAccounts(parts);
  const runtime = fakeRuntime();
  async function boot() {
    const browsers = createBrowsers({
      ...parts,
      people: accounts.people,
      rules: createRules(parts),
      createRuntime: () => runtime,
    });
    onTestFinished(() => browsers.close({ sleep: false }));
    await browsers.start();
    return browsers;
  }
  const browsers = await boot();
  const { id } = await browsers.launch(await accounts.localCaller(), { persistent: true, options: {} });
  return { runtime, browsers, id, boot, otherHubs, onQuery: spy.transformQuery };
}

const patiently = { timeout: 20_000 };

async function somePasses(runtime) {
  const before = runtime.listings;
  await expect.poll(() => runtime.listings, patiently).toBeGreaterThan(before + 3);
}

test('a failed listing of sandboxes stops nothing, and a successful one stops an orphaned sandbox', async () => {
  const { runtime, browsers, id } = await world();
  runtime.listingFails = true;
  const before = runtime.listings;
  await expect.poll(() => runtime.listings, patiently).toBeGreaterThan(before + 1);
  await runtime.start({ browserId: 'br_orphan', generation: 1 });
  await expect.poll(() => runtime.listings, patiently).toBeGreaterThan(before + 3);
  expect([...runtime.sandboxes.keys()]).toEqual([id, 'br_orphan']);
  runtime.listingFails = false;
  await expect.poll(() => [...runtime.sandboxes.keys()], patiently).toEqual([id]);
  expect(await browsers.get(id)).toMatchObject({ state: 'running', generation: 1 });
});

test('a broken connection to a running worker is reopened without restarting the worker', async () => {
  const { runtime, browsers, id } = await world();
  const { streams } = runtime.sandboxes.get(id);
  streams[0].destroy();
  await expect.poll(() => streams.length, patiently).toBe(2);
  expect(await browsers.get(id)).toMatchObject({ state: 'running', generation: 1 });
});

test('a sandbox that keeps dying is restarted, and its failures are counted for the back-off', async () => {
  const { runtime, browsers, id } = await world();
  const counts = [];
  for (const generation of [2, 3]) {
    await runtime.stop(id);
    await expect.poll(() => browsers.get(id), patiently).toMatchObject({ state: 'running', generation });
    counts.push((await browsers.get(id)).failures);
  }
  expect(counts).toEqual([1, 2]);
});

test('after a reboot browsers sleep until they are called', async () => {
  const { runtime, browsers, id, boot } = await world();
  await browsers.close({ sleep: false });
  await runtime.stop(id);
  const next = await boot();
  expect(await next.get(id)).toMatchObject({
    state: 'asleep',
    stateReason: 'Its sandbox was gone when the hub started.',
  });
  expect(await next.wake(id)).toMatchObject({ state: 'running', generation: 2 });
});

test('a worker of another link version is replaced, and its profile is kept', async () => {
  const { runtime, browsers, id, boot } = await world();
  await browsers.close({ sleep: false });
  runtime.sandboxes.get(id).version = LINK_VERSION - 1;
  const destroy = vi.spyOn(runtime, 'destroy');
  const next = await boot();
  await expect.poll(() => next.get(id), patiently).toMatchObject({ state: 'running', generation: 2 });
  expect(destroy).not.toHaveBeenCalled();
});

/** A hub that boots beside a replica of another link version, whose worker runs the browser. */
async function besideVersion(version) {
  const { runtime, browsers, id, boot, otherHubs } = await world();
  await browsers.close({ sleep: false });
  runtime.sandboxes.get(id).version = version;
  otherHubs.add(versionLabel(version));
  const hub = await boot();
  await somePasses(runtime);
  expect(await hub.get(id)).toMatchObject({ state: 'running', generation: 1 });
  return { hub, id, otherHubs, call: () => hub.send(id, listSandboxProcesses, { measure: false }) };
}

test("in a rolling upgrade, the newer hub restarts an older hub's worker only for a call", async () => {
  const { hub, id, call } = await besideVersion(LINK_VERSION - 1);
  expect(await call()).toEqual([]);
  expect(await hub.get(id)).toMatchObject({ state: 'running', generation: 2, failures: 0 });
});

test("the older hub leaves a newer hub's worker alone until that hub is gone, as after a rollback", async () => {
  const { hub, id, call, otherHubs } = await besideVersion(LINK_VERSION + 1);
  await expect(call()).rejects.toMatchObject({ code: 'unavailable', next: expect.stringContaining('repeat the call') });
  expect(await hub.get(id)).toMatchObject({ state: 'running', generation: 1 });
  otherHubs.clear();
  await expect.poll(() => hub.get(id), patiently).toMatchObject({ state: 'running', generation: 2 });
});

test("a hub of either version can stop the other's worker on request", async () => {
  const { hub, id } = await besideVersion(LINK_VERSION + 1);
  await hub.stop(id, { reason: 'Stopped.' });
  expect(await hub.get(id)).toMatchObject({ state: 'asleep' });
});

test('a hub that gives up on an old worker does not stop the replacement that another hub started', async () => {
  const { runtime, browsers, id, boot } = await world('1h');
  const [stale] = runtime.sandboxes.get(id).streams.splice(0);
  const failure = { error_code: 'timeout', message: 'No answer.', details: {} };
  stale.write = (line) =>
    stale.push(`${JSON.stringify({ type: 'failure', id: JSON.parse(line).id, failure, nextRef: 1 })}\n`);
  await (await boot()).restart(id, { reason: 'Restarted elsewhere.' });
  await expect(browsers.send(id, listSandboxProcesses, { measure: false })).rejects.toThrow('No answer.');
  await expect.poll(() => stale.destroyed, patiently).toBe(true);
  expect(await browsers.wake(id)).toMatchObject({ state: 'running', generation: 2, failures: 0 });
});

test('a call goes to the replacement worker that another hub started, though the old link is still open', async () => {
  const { runtime, browsers, id, boot } = await world('1h');
  const [stale] = runtime.sandboxes.get(id).streams.splice(0);
  stale.write = () => stale.destroy();
  await (await boot()).restart(id, { reason: 'Restarted elsewhere.' });
  expect(await browsers.send(id, listSandboxProcesses, { measure: false }, { seen: await browsers.get(id) })).toEqual(
    [],
  );
});

test('a store failure during a ping is not counted as a failure of the worker', async () => {
  const { runtime, browsers, id, onQuery } = await world();
  let refused = 0;
  onQuery.mockImplementation(({ node }) => {
    if (node.kind !== 'UpdateQueryNode' || !JSON.stringify(node).includes('ref_floor')) return node;
    refused += 1;
    throw new Error('The connection was reset.');
  });
  runtime.nextRef = 5000;
  await expect.poll(() => refused, patiently).toBeGreaterThan(2);
  expect(await browsers.get(id)).toMatchObject({ state: 'running', generation: 1 });
});

test('a long call through one hub keeps another from putting the browser to sleep', async () => {
  const { runtime, browsers, id, boot } = await world('1h', { idle_timeout: '20s' });
  vi.useFakeTimers({ toFake: ['Date', 'setInterval', 'clearInterval'] });
  onTestFinished(() => vi.useRealTimers());
  let answer;
  runtime.delay = new Promise((resolve) => {
    answer = resolve;
  });
  const call = browsers.send(id, listSandboxProcesses, { measure: false });
  vi.advanceTimersByTime(30_000);
  await vi.waitUntil(async () => Date.now() - (await browsers.get(id)).lastUsedAt < 20_000, patiently);
  answer();
  await call;
  expect(await (await boot()).get(id)).toMatchObject({ state: 'running' });
});

test('when sandboxes share an egress listener, reconciling makes no query about a healthy browser', async () => {
  const { runtime, browsers, id, onQuery } = await world();
  runtime.sharedEgress = true;
  await somePasses(runtime);
  onQuery.mockClear();
  await somePasses(runtime);
  expect(JSON.stringify(onQuery.mock.calls)).not.toContain(id);
  await runtime.stop(id);
  await expect.poll(() => browsers.get(id), patiently).toMatchObject({ state: 'running', generation: 2 });
});
