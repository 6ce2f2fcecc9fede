import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { createLogger } from '../../src/base/logger.ts';
import { launchOf } from '../../src/browsers/sandbox-spec.ts';
import { settingsSchema } from '../../src/config/settings.ts';
import { createRuntime } from '../../src/runtimes/create-runtime.ts';
import { importLightImage } from '../harness/images.ts';
import { rigRefusal, startEngineRig } from '../harness/rigs.ts';
import { temporaryFolder } from '../harness/temporary.ts';
import { runtimeContract } from '../runtimes/contract.ts';

// Above the ids that a rootless engine can give a container, as those from a company's directory are.
const USER = 1_990_000;
const refusal = rigRefusal();

describe.each([
  { engine: 'podman', uid: 0, volume: 'sockets' },
  { engine: 'rootless-podman', uid: USER },
  { engine: 'rootless-docker', uid: USER },
])('the docker runtime on $engine', ({ engine, uid, volume }) => {
  let rig;
  let docker;

  beforeAll(async () => {
    if (refusal) return;
    rig = await startEngineRig(engine, uid);
    docker = { image: await importLightImage(rig) };
    if (volume) {
      await rig.docker('volume', 'create', volume);
      docker.sockets_volume = volume;
      docker.sockets_folder = await rig.docker('volume', 'inspect', '--format', '{{.Mountpoint}}', volume);
    }
    // The hub is the engine's user, since root would get past every wrong permission.
    process.setegid(uid);
    process.seteuid(uid);
  });

  afterAll(async () => {
    if (refusal) return;
    process.seteuid(0);
    process.setegid(0);
    await rig?.stop();
  });

  runtimeContract({
    refusal,
    settingsOf(hub) {
      const host = hub === 'blind' ? `unix://${join(rig.folder, 'no-engine.sock')}` : rig.host;
      return { runtime: 'docker', docker: { ...docker, host } };
    },
  });

  test.skipIf(refusal)('confines a container, and claims a memory limit only if the kernel has one', async () => {
    const written = { runtime: 'docker', docker: { ...docker, host: rig.host } };
    const settings = { ...settingsSchema.parse(written), data_dir: temporaryFolder() };
    const runtime = createRuntime(settings, createLogger('silent'));
    onTestFinished(() => runtime.destroy('br_a'));
    await runtime.start({
      ...launchOf(settings, { headless: true }).spec,
      browserId: 'br_a',
      generation: 1,
      firstRef: 1,
    });
    const inside = (line) => rig.docker('exec', 'wheelhouse-br_a', 'sh', '-c', `${line} 2>&1; true`);

    expect(await inside('cat /proc/1/status')).toMatch(/CapBnd:\s+0+\n.*NoNewPrivs:\s+1\nSeccomp:\s+2/s);
    expect((await inside('cat /proc/net/dev')).match(/\w+(?=:)/g)).toEqual(['lo']);
    expect(await inside('touch /app/new')).toContain('Read-only');
    // Podman's own seccomp profile allows both, and Docker's neither.
    expect(await inside('unshare --user true')).toBe('');
    expect(await inside('unshare --user --mount true')).toContain('not permitted');

    const limits = await inside('cat /sys/fs/cgroup/memory.max /sys/fs/cgroup/memory/memory.limit_in_bytes');
    const claimed = (await runtime.isolation()).boundaries.find(({ name }) => name === 'Memory').in_force;
    expect(claimed).toBe(limits.split('\n').includes(String(settings.browser.max_memory)));
  });
});
