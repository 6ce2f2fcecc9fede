import { lookup } from 'node:dns/promises';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { pause } from '../../base/waiting.ts';
import type { ClusterSpec } from '../../protocol/cluster-spec.ts';
import { handshake, type NetworkFinding, readFinding, WORKER_LISTENER_PORT } from '../../protocol/listener.ts';
import type { Channel } from '../../protocol/worker-link.ts';
import type { EgressHandler, Runtime, SandboxSpec } from '../runtime.ts';
import { keepLog, lastLines } from '../sandbox-log.ts';
import { createApi } from './api.ts';
import { checkKubernetesRuntime, noHubAddress } from './checks.ts';
import { createCredentials } from './credentials.ts';
import { createEgressListener } from './egress-listener.ts';
import { apiServerAddresses, internalAddressRules } from './internal-addresses.ts';
import { describeIsolation } from './isolation.ts';
import { browserPod, CREDENTIAL_FILE, type KubernetesSettings } from './manifests.ts';
import { createPods, isPodAlive, POLL_MS, sandboxOf } from './pods.ts';

const WORKERS_SAMPLED = 5;

/** A pod for each browser, and a volume claim for each persistent profile. */
export function createKubernetesRuntime(settings: KubernetesSettings, onEgress: EgressHandler): Runtime {
  const { kubernetes } = settings;
  const api = createApi(kubernetes);
  const credentials = createCredentials(settings.data_dir);
  const pods = createPods(api, settings, credentials.hubId);
  const listener = createEgressListener(kubernetes.egress_port, credentials, onEgress);
  const logOf = (browserId: string) => join(settings.data_dir, 'pod-logs', `${browserId}.log`);
  let apiServers: string[] | undefined;

  /** Looks up the API servers first, so that the proxy blocks them from the first connection. */
  async function openListener(): Promise<void> {
    apiServers ??= await apiServerAddresses(api);
    await listener.open();
  }

  async function clusterSpec(): Promise<ClusterSpec> {
    const [, host, port] = /^\[?(.+?)\]?:(\d+)$/.exec(kubernetes.hub_address ?? '') ?? [];
    if (!host) throw noHubAddress();
    return {
      // The NetworkPolicy leaves a pod no name server.
      hubHost: (await lookup(host)).address,
      hubPort: Number(port),
      credentialFile: CREDENTIAL_FILE,
      acceptOpenNetwork: kubernetes.accept_open_network,
    };
  }

  /** The pod is looked up each time, because its address may have passed to another. */
  async function connectTo(browserId: string, channel: Channel) {
    const pod = await pods.find(browserId);
    if (!pod || !isPodAlive(pod)) throw new Error('The browser has no running pod.');
    try {
      if (!pod.status.podIP) throw new Error("The browser's pod has no address yet.");
      const identity = { channel, ...sandboxOf(pod.metadata) };
      const socket = await handshake(pod.status.podIP, WORKER_LISTENER_PORT, identity, credentials.of(identity));
      return { socket, finding: await readFinding(socket) };
    } catch (error) {
      // The caller retries at once, so this pause limits the load on the API server.
      await pause(POLL_MS);
      throw error;
    }
  }

  async function networkFindingOfWorkers(): Promise<NetworkFinding | undefined> {
    const some = (await pods.list().catch(() => [])).slice(0, WORKERS_SAMPLED);
    const connections = await Promise.all(
      some.map(({ browserId }) => connectTo(browserId, 'files').catch(() => undefined)),
    );
    for (const connection of connections) connection?.socket.destroy();
    return (['open', 'closed'] as const).find((finding) =>
      connections.some((connection) => connection?.finding === finding),
    );
  }

  async function stop(browserId: string): Promise<void> {
    const pod = await pods.find(browserId);
    if (!pod) return;
    const output = async (lines: number) => (await pods.output(pod, lines)).map((line) => `${line}\n`).join('');
    if (!pod.metadata.deletionTimestamp) await keepLog(logOf(browserId), output);
    await pods.remove(pod);
  }

  async function start(spec: SandboxSpec): Promise<void> {
    const manifest = browserPod(settings, credentials.hubId(), spec, await clusterSpec());
    await openListener();
    const existing = await pods.find(spec.browserId);
    if (existing && isPodAlive(existing) && sandboxOf(existing.metadata).generation === spec.generation) return;
    if (existing) await stop(spec.browserId);
    if (!spec.throwAway) await pods.ensureClaim(spec.browserId);
    await pods.create(manifest, credentials.of(spec));
  }

  return {
    check: () => checkKubernetesRuntime(settings, api, networkFindingOfWorkers),
    isolation: async () => describeIsolation(settings, await networkFindingOfWorkers()),
    ownAddresses: () => [...internalAddressRules(settings, api.url), ...(apiServers ?? [])],
    start,
    adopt: openListener,
    sharedEgress: true,
    stop,
    async list() {
      apiServers = await apiServerAddresses(api);
      // A replica lists before it is ready, and may be handed any pod's traffic from then on.
      await openListener();
      return pods.list();
    },
    async isAlive(browserId) {
      const pod = await pods.find(browserId);
      return pod !== undefined && isPodAlive(pod);
    },
    async destroy(browserId) {
      await stop(browserId);
      await pods.removeClaim(browserId);
      await rm(logOf(browserId), { force: true });
    },
    // Left half open, a link would not notice that its worker has ended.
    dial: async (browserId, channel) =>
      Object.assign((await connectTo(browserId, channel)).socket, { allowHalfOpen: false }),
    async logs(browserId, lines) {
      const pod = await pods.find(browserId);
      const live = pod ? await pods.output(pod, lines) : [];
      return [...(await lastLines(logOf(browserId), lines)), ...live].slice(-lines);
    },
    hostPids: async () => new Map(),
    async close() {
      listener.close();
      api.close();
    },
  };
}
