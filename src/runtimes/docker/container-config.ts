import { join } from 'node:path';
import { POLICY_FOLDERS } from '../chromium-policy.ts';
import { IN_IMAGE, seccompProfile } from '../image.ts';
import type { Sandbox } from '../runtime.ts';
import type { EngineFacts } from './engine-facts.ts';
import { containerUid, type DockerSettings, type Mounter, type SharedFolder } from './shared-folder.ts';

export const LABELS = { hub: 'wheelhouse.hub', browser: 'wheelhouse.browser', generation: 'wheelhouse.generation' };

// Neither name holds the hub's id. A restored hub then finds its profiles, and the engine itself refuses a second
// container on one of them.
export const containerName = (browserId: string) => `wheelhouse-${browserId}`;
export const profileVolume = (browserId: string) => `wheelhouse-profile-${browserId}`;

/** The engine refuses a limit above what it has. */
export const cpuLimit = ({ docker, browser }: DockerSettings, facts: EngineFacts) =>
  Math.min(docker.max_cpus ?? browser.max_cpus, facts.cpus);

/** All that confines a container: a browser's, and the one that `check` tries. */
export function confined(settings: DockerSettings, facts: EngineFacts) {
  const uid = containerUid(settings);
  const memory = settings.browser.max_memory;
  return {
    Image: settings.docker.image,
    User: `${uid}:${uid}`,
    Env: [`HOME=${IN_IMAGE.temporary}/scratch`, 'LANG=C.UTF-8'],
    HostConfig: {
      NetworkMode: 'none',
      IpcMode: 'private',
      ReadonlyRootfs: true,
      CapDrop: ['ALL'],
      // Without Chromium's sandbox, the engine's own profile is enough.
      SecurityOpt: ['no-new-privileges', ...(settings.isolation === 'sandbox' ? [`seccomp=${seccompProfile()}`] : [])],
      Memory: memory,
      MemorySwap: memory,
      NanoCpus: facts.limitsCpu ? Math.round(cpuLimit(settings, facts) * 1e9) : 0,
      PidsLimit: settings.docker.max_pids,
      // Both count towards the memory limit, which is thus their only bound.
      ShmSize: memory,
      Tmpfs: { [IN_IMAGE.temporary]: `rw,nosuid,nodev,noexec,mode=1777,size=${memory}` },
      LogConfig: { Type: 'json-file', Config: { 'max-size': '1m', 'max-file': '2' } },
    },
  };
}

interface BrowserContainer extends Sandbox {
  hubId: string;
  folder: SharedFolder;
  mount: Mounter;
}

export function browserContainer(settings: DockerSettings, facts: EngineFacts, container: BrowserContainer) {
  const { hubId, browserId, generation, folder, mount } = container;
  const { HostConfig, ...config } = confined(settings, facts);
  const owner = { [LABELS.hub]: hubId, [LABELS.browser]: browserId };
  const Mounts = [
    { Type: 'volume', Source: profileVolume(browserId), Target: IN_IMAGE.profile, VolumeOptions: { Labels: owner } },
    mount(folder.sockets, IN_IMAGE.sockets, 'write'),
    mount(folder.boot, IN_IMAGE.fromHub, 'read'),
    mount(join(folder.boot, 'passwd'), '/etc/passwd', 'read'),
    ...POLICY_FOLDERS.map((target) => mount(join(folder.boot, 'policy'), target, 'read')),
  ];
  return {
    ...config,
    Cmd: ['node', IN_IMAGE.worker, `${IN_IMAGE.fromHub}/spec.json`],
    Labels: { ...owner, [LABELS.generation]: String(generation) },
    HostConfig: { ...HostConfig, Mounts },
  };
}
