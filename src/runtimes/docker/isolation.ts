import type { Isolation } from '../../protocol/api/admin.ts';
import { profileBoundary } from '../profile-limit.ts';
import { cpuLimit } from './container-config.ts';
import type { EngineInfo } from './engine-info.ts';
import { containerUid, type DockerSettings } from './shared-folder.ts';

type Boundary = Isolation['boundaries'][number];

const always = (name: string, detail: string): Boundary => ({ name, in_force: true, detail });

function engineBoundaries(settings: DockerSettings, engineInfo: EngineInfo): Boundary[] {
  const lacking = engineInfo.rootless
    ? 'This rootless engine cannot enforce it. Limits need cgroup v2, with the controller delegated to its user.'
    : 'This Docker engine cannot enforce it: see the warnings of `docker info`.';
  const given = (name: string, supported: boolean, detail: string): Boundary => ({
    name,
    in_force: supported,
    detail: supported ? detail : lacking,
  });
  const filter =
    settings.isolation === 'sandbox'
      ? "A seccomp profile adds to Docker's default only what Chromium's own sandbox needs."
      : "The engine's own seccomp profile applies.";
  const megabytes = Math.round(settings.browser.max_memory / 1024 ** 2);
  return [
    given('System calls', engineInfo.seccomp, filter),
    given('Memory', engineInfo.limitsMemory, `Each browser is held to ${megabytes} MB by a cgroup.`),
    given(
      'Processor',
      engineInfo.limitsCpu,
      `Each browser is held to ${cpuLimit(settings, engineInfo)} of the engine's cores.`,
    ),
    given(
      'Processes',
      engineInfo.limitsPids,
      `Each browser is held to ${settings.docker.max_pids} processes and threads.`,
    ),
  ];
}

/** `engineInfo` is missing while the engine does not answer. */
export function describeIsolation(settings: DockerSettings, engineInfo: EngineInfo | undefined): Isolation {
  const sandboxed = settings.isolation === 'sandbox';
  const unknown = { name: 'Limits', in_force: false, detail: 'Not known: the Docker engine does not answer.' };
  return {
    sandboxed,
    boundaries: [
      always('Files and processes', 'Each browser has a read-only container, with its own profile and sockets alone.'),
      always('Network', 'A browser has no network of its own: the egress proxy is its only way out.'),
      {
        name: "Chromium's own sandbox",
        in_force: sandboxed,
        detail: sandboxed ? 'Pages run inside it.' : 'It is switched off.',
      },
      always('Managed policy', 'Chromium itself refuses file: and chrome: addresses.'),
      always(
        'User',
        `Browsers run as user ${containerUid(settings, engineInfo)}, with no capability and no way to gain one.`,
      ),
      ...(engineInfo ? engineBoundaries(settings, engineInfo) : [unknown]),
      profileBoundary(settings.browser.max_profile_size),
    ],
  };
}
