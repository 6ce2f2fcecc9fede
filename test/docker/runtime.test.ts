// The runtime on the full image, with the hub on the engine's own machine.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { createLogger } from '../../src/base/logger.ts';
import { settingsSchema } from '../../src/config/settings.ts';
import { createRuntime } from '../../src/runtimes/create-runtime.ts';
import { seccompProfile } from '../../src/runtimes/image.ts';
import { startHub } from '../harness/hub.ts';
import { startSite } from '../harness/site.ts';
import { temporaryFolder } from '../harness/temporary.ts';
import { runtimeContract } from '../runtimes/contract.ts';
import { rigWithImage, sandboxOf } from './rig.ts';

const rig = rigWithImage();
const onRig = (docker = {}) => ({ runtime: 'docker', docker: { host: rig.host, image: rig.image, ...docker } });
const noEngine = () => `unix://${rig.folder}/no-engine.sock`;
const leftovers = async () =>
  [await rig.docker('ps', '--all', '--quiet'), await rig.docker('volume', 'ls', '--quiet')].join('');

function runtimeWith(written) {
  const settings = { ...settingsSchema.parse(written), data_dir: temporaryFolder() };
  return createRuntime(settings, createLogger('silent'));
}

describe('the contract', () => {
  runtimeContract({ refusal: rig.refusal, settingsOf: (hub) => onRig(hub === 'blind' ? { host: noEngine() } : {}) });
});

describe("a browser's container", () => {
  let site;
  let hub;
  let agent;
  let ids;
  const inside = (id, script) => rig.docker('exec', `wheelhouse-${id}`, 'sh', '-c', script);

  beforeAll(async () => {
    if (rig.refusal) return;
    site = await startSite({ '/': '<h1>Hello</h1>' });
    const settings = { ...onRig({ max_cpus: 1.5, max_pids: 900 }), browser: { max_memory: '700MB' } };
    hub = await startHub({ sites: [site], settings });
    agent = await hub.connect();
    await agent.ok('browser_navigate', { url: site.url() });
    await agent.ok('browser_control', { action: 'start', name: 'neighbour' });
    const { items } = (await hub.api('GET', '/api/browsers')).json;
    ids = Object.fromEntries(items.map(({ name, id }) => [name, id]));
  });

  afterAll(async () => {
    for (const id of Object.values(ids ?? {})) await hub.services.browsers.remove(id, { reason: 'Done.' });
    await hub?.close();
    await site?.close();
  });

  test('has no root, capability, network or writable system, as its kernel reports', async () => {
    const status = await inside(ids.default, 'cat /proc/1/status');
    expect(status).toMatch(/^Uid:(\t60900){4}$/m);
    expect(status).toMatch(/^CapBnd:\t0+$/m);
    expect(status).toMatch(/^NoNewPrivs:\t1$/m);
    expect(await inside(ids.default, 'ls /sys/class/net')).toBe('lo');
    const mounts = (await inside(ids.default, 'cat /proc/1/mounts')).split('\n').map((line) => line.split(' '));
    const writable = mounts.filter(([, , , options]) => options.startsWith('rw')).map(([, target]) => target);
    expect(writable.filter((path) => !/^\/(dev|proc|sys)\b/.test(path)).sort()).toEqual([
      '/profile',
      '/run/browser',
      '/tmp',
    ]);
  });

  test('has the limits that the settings name, and the hub says so', async () => {
    // The files of cgroup version 2, or those of version 1.
    const limit = (...files) => inside(ids.default, `cd /sys/fs/cgroup; cat ${files.join(' ')} 2>/dev/null; true`);
    expect(await limit('memory.max', 'memory/memory.limit_in_bytes')).toBe(String(700 * 1024 ** 2));
    expect(await limit('cpu.max', 'cpu/cpu.cfs_quota_us')).toMatch(/^150000\b/);
    expect(await limit('pids.max', 'pids/pids.max')).toBe('900');
    const { runtime, isolation } = (await hub.api('GET', '/api/system')).json;
    expect(runtime).toBe('docker');
    expect(isolation.boundaries.filter(({ in_force }) => !in_force)).toEqual([]);
    expect(JSON.stringify(isolation)).toMatch(/700 MB.*1\.5 of.*900 processes/);
  });

  test("holds its own sockets, and none of its neighbour's", async () => {
    const socketsOf = async (id) =>
      (await inside(id, 'find /run /profile -type s -printf "%i\\n" 2>/dev/null; true')).split('\n');
    const [own, others] = [await socketsOf(ids.default), await socketsOf(ids.neighbour)];
    expect(own).toHaveLength(4);
    expect(own.filter((inode) => others.includes(inode))).toEqual([]);
    expect(await inside(ids.default, 'cat /proc/1/mountinfo')).not.toContain(ids.neighbour);
  });

  test("runs pages inside Chromium's own sandbox", async () => {
    const { worker, renderers } = await sandboxOf(rig, `wheelhouse-${ids.default}`);
    expect(worker).toEqual({ namespaces: 1, filters: expect.any(Number) });
    expect(renderers).not.toEqual([]);
    for (const { namespaces, filters } of renderers) {
      expect(namespaces).toBeGreaterThan(worker.namespaces);
      expect(filters).toBeGreaterThan(worker.filters);
    }
  });

  test('loses only the page that passes the memory limit', async () => {
    const greedy = '() => { const held = []; for (;;) held.push(new Uint8Array(5e7).fill(1)); }';
    await agent.fails('browser_evaluate', { function: greedy });
    expect(await agent.ok('browser_navigate', { url: site.url() })).toContain('Hello');
    expect(await hub.services.browsers.runtime.list()).toContainEqual({ browserId: ids.default, generation: 1 });
  });

  test('comes back by itself when someone removes it', async () => {
    await rig.docker('rm', '--force', `wheelhouse-${ids.default}`);
    await expect
      .poll(() => hub.services.browsers.runtime.list())
      .toContainEqual({ browserId: ids.default, generation: 2 });
    expect(await agent.ok('browser_navigate', { url: site.url() })).toContain('Hello');
  });

  test('stops a restored copy of its hub from using its profile while it runs', async () => {
    const copy = runtimeWith(onRig());
    const spec = { browserId: ids.default, generation: 9, browserType: 'chromium', caCertificates: [] };
    await expect(copy.start(spec)).rejects.toThrow(/Another hub's container/);
    await expect(copy.destroy(ids.default)).rejects.toThrow(/in use/);
    expect(await agent.ok('browser_snapshot')).toContain('Hello');
  });

  test('says so when the image lacks the browser asked for, and leaves no volume', async () => {
    const before = await leftovers();
    const reply = await agent.fails('browser_control', { action: 'start', name: 'edge', browser_type: 'edge' });
    expect(reply).toContain('/opt/microsoft/msedge/msedge');
    expect(await leftovers()).toBe(before);
  });
});

describe('the seccomp profile', () => {
  function chromiumUnder(change) {
    const profile = JSON.parse(seccompProfile());
    const file = join(temporaryFolder(), 'seccomp.json');
    writeFileSync(file, JSON.stringify({ ...profile, syscalls: change(profile.syscalls) }));
    const confined = [
      '--network=none',
      '--cap-drop=ALL',
      '--security-opt=no-new-privileges',
      `--security-opt=seccomp=${file}`,
    ];
    const chromium = [
      'timeout',
      '-s',
      'KILL',
      '30',
      '/usr/lib/chromium/chromium',
      '--headless',
      '--dump-dom',
      'data:text/html,<p>Drawn',
    ];
    return rig.docker('run', '--rm', ...confined, rig.image, ...chromium);
  }
  const without = (name) => (rules) => rules.filter(({ names }) => names[0] !== name);
  const refusing = (flag) => (rules) =>
    rules.map((rule) =>
      rule.names[0] === 'clone' ? { ...rule, args: [{ ...rule.args[0], value: rule.args[0].value | flag }] } : rule,
    );

  test('is enough for Chromium', async () => {
    expect(await chromiumUnder((rules) => rules)).toContain('<p>Drawn');
  });

  test.each([
    ['unshare', without('unshare')],
    ['chroot', without('chroot')],
    ['clone with a user namespace', refusing(0x1000_0000)],
    ['clone with a pid namespace', refusing(0x2000_0000)],
    ['clone with a network namespace', refusing(0x4000_0000)],
  ])('is not enough without %s', async (_, change) => {
    // Chromium's own exit, or its trap on a failed check; neither the engine's refusal nor the time limit.
    await expect(chromiumUnder(change)).rejects.toMatchObject({
      code: expect.toBeOneOf([1, 132, 133, 134]),
      stdout: '',
    });
  });
});

describe('the checks', () => {
  test.each([
    ['no engine', () => ({ host: noEngine() }), 'engine', /did not answer.*this user may use/],
    ['no image', () => ({ image: 'wheelhouse:absent' }), 'image', /no image.*docker build -f deploy\/Dockerfile/],
    ['another image', () => ({ image: 'rig/busybox:1' }), 'image', /holds no Wheelhouse.*docker build/],
    [
      'a volume that does not exist',
      () => ({ sockets_volume: 'absent' }),
      'sockets',
      /does not exist.*docker volume ls/,
    ],
  ])('report %s, with its fix, and leave nothing behind', async (_, docker, name, words) => {
    const failure = (await runtimeWith(onRig(docker())).check()).find(({ ok }) => !ok);
    expect(failure.name).toBe(name);
    expect(`${failure.detail} ${failure.fix}`).toMatch(words);
    expect(await leftovers()).toBe('');
  });

  test('report a volume other than the one mounted on the sockets folder', async () => {
    await rig.docker('volume', 'create', 'elsewhere');
    const checks = await runtimeWith(onRig({ sockets_volume: 'elsewhere' })).check();
    await rig.docker('volume', 'rm', 'elsewhere');
    expect(checks.at(-1)).toMatchObject({
      name: 'sockets',
      ok: false,
      fix: expect.stringContaining('docker.sockets_volume'),
    });
  });

  test("under isolation none, a browser has Docker's own filter and no sandbox of Chromium's, and the hub says so", async () => {
    const hub = await startHub({ settings: { ...onRig(), isolation: 'none' } });
    try {
      await (await hub.connect()).ok('browser_snapshot');
      const [{ browserId }] = await hub.services.browsers.runtime.list();
      const { worker, renderers } = await sandboxOf(rig, `wheelhouse-${browserId}`);
      expect(worker.filters).toBeGreaterThan(0);
      expect(renderers[0].namespaces).toBe(1);
      const { sandboxed, boundaries } = (await hub.api('GET', '/api/system')).json.isolation;
      expect(sandboxed).toBe(false);
      expect(boundaries.filter(({ in_force }) => !in_force)).toMatchObject([{ name: "Chromium's own sandbox" }]);
    } finally {
      await hub.close();
    }
  });
});
