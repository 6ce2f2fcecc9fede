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
export async function apiServerAddresses(api: Api): Promise<string[]> {
  const slice = await api.json<EndpointSlice>('GET', API_ENDPOINTS);
  const addresses = (slice?.endpoints ?? []).flatMap((endpoint) => endpoint.addresses);
  return addresses.flatMap((address) => (slice?.ports ?? []).map(({ port }) => hostAndPort(address, port)));
}

/**
 * Addresses that pages can never reach, whatever `egress.allow` says. Pod addresses change too often to list, so the
 * hubs' and workers' ports are blocked on every address.
 */
export function internalAddressRules({ port, kubernetes }: KubernetesSettings, apiUrl: string | undefined): string[] {
  const egressPorts = [kubernetes.egress_port, Number(kubernetes.hub_address?.split(':').at(-1))].filter(Boolean);
  const ports = [port, ...egressPorts.flatMap((each) => [each, each + 1]), WORKER_LISTENER_PORT, KUBELET_PORT];
  return [...[...new Set(ports)].filter(Boolean).map((each) => `*:${each}`), ...(apiUrl ? [apiUrl] : [])];
}
