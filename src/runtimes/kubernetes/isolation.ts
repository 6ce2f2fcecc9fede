import type { Isolation } from '../../protocol/api/admin.ts';
import type { NetworkFinding } from '../../protocol/listener.ts';
import { profileBoundary } from '../profile-limit.ts';
import type { KubernetesSettings } from './manifests.ts';

type Boundary = Isolation['boundaries'][number];

const boundary = (name: string, in_force: boolean, detail: string): Boundary => ({ name, in_force, detail });

/** `finding` is that of running workers, if any runs. */
export function networkBoundary({ kubernetes }: KubernetesSettings, finding: NetworkFinding | undefined): Boundary {
  const network = (inForce: boolean, detail: string) => boundary('Network', inForce, detail);
  if (finding === 'open') {
    return network(
      false,
      'The cluster does not enforce the NetworkPolicy. Chromium is told to use the egress proxy, but nothing makes it.',
    );
  }
  if (finding === 'closed') {
    return network(true, 'Running browsers tried a port that the NetworkPolicy closes, and found it closed.');
  }
  return kubernetes.accept_open_network
    ? network(false, 'Not known while no browser runs. Browsers start even if the NetworkPolicy is not enforced.')
    : network(true, 'No browser runs. Each tries the NetworkPolicy first, and starts only if it is enforced.');
}

function systemCalls({ isolation, kubernetes }: KubernetesSettings): Boundary {
  if (isolation === 'none') return boundary('System calls', true, "The container runtime's own profile applies.");
  return kubernetes.seccomp_profile === 'unconfined'
    ? boundary('System calls', false, "The pod has no seccomp profile; only Chromium's own filter applies.")
    : boundary('System calls', true, `The nodes' seccomp profile ${kubernetes.seccomp_profile} applies.`);
}

export function describeIsolation(settings: KubernetesSettings, finding: NetworkFinding | undefined): Isolation {
  const sandboxed = settings.isolation === 'sandbox';
  const cores = settings.kubernetes.max_cpus ?? settings.browser.max_cpus;
  const megabytes = Math.round(settings.browser.max_memory / 1024 ** 2);
  return {
    sandboxed,
    boundaries: [
      boundary('Files and processes', true, 'Each browser has a read-only pod, with no service account token.'),
      networkBoundary(settings, finding),
      boundary("Chromium's own sandbox", sandboxed, sandboxed ? 'Pages run inside it.' : 'It is switched off.'),
      boundary('Managed policy', true, 'Chromium itself refuses file: and chrome: addresses.'),
      boundary('User', true, 'Browsers run as user 1000, with no capability and no way to gain one.'),
      systemCalls(settings),
      boundary('Memory', true, `Each browser's pod is limited to ${megabytes} MB.`),
      boundary('Processor', true, `Each browser's pod is limited to ${cores} cores.`),
      profileBoundary(Math.min(settings.browser.max_profile_size, settings.kubernetes.profile_size)),
    ],
  };
}
