import { messageOf, WheelhouseError } from '../../base/errors.ts';
import type { NetworkFinding } from '../../protocol/listener.ts';
import type { Check } from '../runtime.ts';
import type { Api } from './api.ts';
import { apiServerAddresses } from './internal-addresses.ts';
import { networkBoundary } from './isolation.ts';
import type { KubernetesSettings } from './manifests.ts';

const REQUIRED_PERMISSIONS = {
  pods: ['create', 'get', 'list', 'delete'],
  'pods/log': ['get'],
  secrets: ['create'],
  persistentvolumeclaims: ['create', 'get', 'delete'],
};

export const noHubAddress = () =>
  new WheelhouseError(
    'failed_precondition',
    "kubernetes.hub_address is not set, so browsers' pods cannot find a hub.",
    {
      next: 'Set it to the HOST:PORT of a Service that leads to kubernetes.egress_port. The Helm chart does.',
    },
  );

async function missingPermissions(api: Api, namespace: string): Promise<string[]> {
  const rights = Object.entries(REQUIRED_PERMISSIONS).flatMap(([what, verbs]) => verbs.map((verb) => ({ what, verb })));
  const reviews = rights.map(async ({ what, verb }) => {
    const [resource, subresource] = what.split('/');
    const body = { spec: { resourceAttributes: { namespace, verb, resource, subresource } } };
    const path = '/apis/authorization.k8s.io/v1/selfsubjectaccessreviews';
    const review = await api.json<{ status: { allowed: boolean } }>('POST', path, { body });
    return review?.status.allowed ? [] : [`${verb} ${what}`];
  });
  return (await Promise.all(reviews)).flat();
}

async function attempt(name: string, fix: string, work: () => Promise<string>): Promise<Check> {
  try {
    return { name, ok: true, detail: await work() };
  } catch (error) {
    return { name, ok: false, detail: messageOf(error), fix };
  }
}

export async function checkKubernetesRuntime(
  settings: KubernetesSettings,
  api: Api,
  networkFindingOfWorkers: () => Promise<NetworkFinding | undefined>,
): Promise<Check[]> {
  const { namespace, hub_address } = settings.kubernetes;
  const cluster = await attempt('cluster', 'Check kubernetes.api_url and kubernetes.credentials_folder.', async () => {
    const version = await api.json<{ gitVersion: string }>('GET', '/version');
    return `Kubernetes ${version?.gitVersion} answers at ${api.url}.`;
  });
  if (!cluster.ok) return [cluster];
  return [
    cluster,
    await attempt('rights', "Give the service account the Helm chart's two roles.", async () => {
      const missing = await missingPermissions(api, namespace);
      if (missing.length > 0) throw new Error(`In the namespace ${namespace} the hub may not ${missing.join(', ')}.`);
      await apiServerAddresses(api);
      return `The hub may manage pods, their Secrets and volume claims in the namespace ${namespace}.`;
    }),
    await attempt('network', noHubAddress().next ?? '', async () => {
      if (!hub_address) throw noHubAddress();
      return networkBoundary(settings, await networkFindingOfWorkers()).detail;
    }),
  ];
}
