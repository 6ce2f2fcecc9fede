import { afterAll, beforeAll, beforeEach } from 'vitest';
import { buildImage, imageRefusal } from '../harness/images.ts';
import { startDockerRig } from '../harness/rigs.ts';

/** For a whole file: an engine with the image freshly built, and with no container or volume. Filled in before the tests. */
export function rigWithImage() {
  const rig = { refusal: imageRefusal() };
  beforeAll(async () => {
    if (rig.refusal) return;
    Object.assign(rig, await startDockerRig({ forBuilding: true }));
    await rig.docker('container', 'prune', '--force');
    await rig.docker('network', 'prune', '--force');
    const volumes = await rig.docker('volume', 'ls', '--quiet');
    if (volumes) await rig.docker('volume', 'rm', ...volumes.split('\n'));
    rig.image = await buildImage(rig);
  });
  beforeEach((context) => context.skip(Boolean(rig.refusal), rig.refusal));
  afterAll(() => rig.stop?.());
  return rig;
}

/** Chromium's own sandbox shows as a further pid namespace and a second system call filter. */
export async function sandboxOf(rig, container) {
  const list = 'for p in /proc/[0-9]*; do echo $(tr "\\0" " " <$p/cmdline) $(cat $p/status); done 2>/dev/null; true';
  const processes = (await rig.docker('exec', container, 'sh', '-c', list)).split('\n');
  const depthOf = (line) => ({
    namespaces: /NSpid: ([\d ]+)/.exec(line)[1].trim().split(' ').length,
    filters: Number(/Seccomp_filters: (\d+)/.exec(line)[1]),
  });
  const running = (word) => processes.filter((line) => line.includes(word) && line.includes('NSpid')).map(depthOf);
  return { worker: running('worker.mjs').at(-1), renderers: running('--type=renderer') };
}
