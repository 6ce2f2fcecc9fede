import { hostAndPort } from '../../protocol/address-rule.ts';
import { WORKER_LISTENER_PORT } from '../../protocol/listener.ts';
import type { Api } from './api.ts';
import type { KubernetesSettings } from './manifests.ts';

const KUBELET_PORT = 10_250;
const API_ENDPOINTS = '/apis/discovery.k8s.io/v1/namespaces/default/endpointslices/kubernetes';

interface EndpointSlice {
  endpoints: { addresses: string[] }[] | null;
  ports: { port: number }[] | null;
}

/** Rules for the API servers themselves, which stand behind the one address that the hub is told. */
export async function apiServersOf(api: Api): Promise<string[]> {
  const slice = await api.json<EndpointSlice>('GET', API_ENDPOINTS);
  const addresses = (slice?.endpoints ?? []).flatMap((endpoint) => endpoint.addresses);
  return addresses.flatMap((address) => (slice?.ports ?? []).map(({ port }) => hostAndPort(address, port)));
}

/**
 * What no egress rule opens. Replicas and workers come and go faster than any list of their addresses could follow,
 * so their ports are closed on every address.
 */
export function ownRules({ port, kubernetes }: KubernetesSettings, apiUrl: string | undefined): string[] {
  const egressPorts = [kubernetes.egress_port, Number(kubernetes.hub_address?.split(':').at(-1))].filter(Boolean);
  const ports = [port, ...egressPorts.flatMap((each) => [each, each + 1]), WORKER_LISTENER_PORT, KUBELET_PORT];
  return [...[...new Set(ports)].filter(Boolean).map((each) => `*:${each}`), ...(apiUrl ? [apiUrl] : [])];
}
