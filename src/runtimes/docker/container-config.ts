import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { POLICY_FOLDERS } from '../chromium-policy.ts';
import { IN_IMAGE, seccompProfile } from '../image.ts';
import type { Sandbox } from '../runtime.ts';
import { workerEnvironment } from '../worker-environment.ts';
import type { EngineInfo } from './engine-info.ts';
import { containerUid, type DockerSettings, type SharedFolder, type Sharing } from './shared-folder.ts';

export const LABELS = { hub: 'wheelhouse.hub', browser: 'wheelhouse.browser', generation: 'wheelhouse.generation' };

// Neither name holds the hub's id. A restored hub then finds its profiles, and the engine itself refuses a second
// container on one of them.
export const containerName = (browserId: string) => `wheelhouse-${browserId}`;
export const profileVolume = (browserId: string) => `wheelhouse-profile-${browserId}`;

/** The engine refuses a limit above what it has. */
export const cpuLimit = ({ docker, browser }: DockerSettings, engineInfo: EngineInfo) =>
  Math.min(docker.max_cpus ?? browser.max_cpus, engineInfo.cpus);

/** Docker takes only the profile itself, and Podman only the path of a file on its machine. */
function seccompOption(engineInfo: EngineInfo, folder: SharedFolder, sharing: Sharing): string {
  if (!engineInfo.podman) return `seccomp=${seccompProfile()}`;
  writeFileSync(folder.seccomp, seccompProfile());
  return `seccomp=${sharing.pathOnEngine(folder.seccomp)}`;
}

/** The user, limits and security options of a browser's container and of the probe's. Its `folder` must exist. */
export function baseContainerConfig(
  settings: DockerSettings,
  engineInfo: EngineInfo,
  folder: SharedFolder,
  sharing: Sharing,
) {
  const uid = containerUid(settings, engineInfo);
  const memory = settings.browser.max_memory;
  return {
    Image: settings.docker.image,
    User: `${uid}:${uid}`,
    Env: Object.entries(workerEnvironment(`${IN_IMAGE.temporary}/scratch`)).map((pair) => pair.join('=')),
    HostConfig: {
      NetworkMode: 'none',
      IpcMode: 'private',
      ReadonlyRootfs: true,
      CapDrop: ['ALL'],
      // Without Chromium's sandbox, the engine's own profile is enough.
      SecurityOpt: [
        'no-new-privileges',
        ...(settings.isolation === 'sandbox' ? [seccompOption(engineInfo, folder, sharing)] : []),
      ],
      // Podman starts no container with a limit that it cannot enforce.
      ...(engineInfo.limitsMemory && { Memory: memory, MemorySwap: memory }),
      ...(engineInfo.limitsCpu && { NanoCpus: Math.round(cpuLimit(settings, engineInfo) * 1e9) }),
      ...(engineInfo.limitsPids && { PidsLimit: settings.docker.max_pids }),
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
  sharing: Sharing;
}

export function browserContainer(settings: DockerSettings, engineInfo: EngineInfo, container: BrowserContainer) {
  const { hubId, browserId, generation, folder, sharing } = container;
  const { mount } = sharing;
  const { HostConfig, ...config } = baseContainerConfig(settings, engineInfo, folder, sharing);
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
