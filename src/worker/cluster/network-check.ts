import { pause } from '../../base/waiting.ts';
import type { ClusterSpec } from '../../protocol/cluster-spec.ts';
import { connectWithin, type NetworkFinding } from '../../protocol/listener.ts';

const HUB_TIMEOUT_MS = 30_000;
// Some network plugins apply a policy a moment after the pod starts.
const POLICY_GRACE_MS = 5000;
const ATTEMPT_MS = 1000;
// One attempt could fail merely because it was led to a replica that has just died.
const ATTEMPTS = 6;

const canConnect = (host: string, port: number) =>
  connectWithin(host, port, ATTEMPT_MS).then(
    (socket) => Boolean(socket.destroy()),
    () => false,
  );

/** A failure to reach the test port counts only if the egress port answers both before and after. */
async function probePolicy({ hubHost, hubPort }: ClusterSpec): Promise<NetworkFinding | undefined> {
  if (!(await canConnect(hubHost, hubPort))) return undefined;
  const attempts = await Promise.all(Array.from({ length: ATTEMPTS }, () => canConnect(hubHost, hubPort + 1)));
  if (attempts.includes(true)) return 'open';
  return (await canConnect(hubHost, hubPort)) ? 'closed' : undefined;
}

/** Finds out whether the cluster enforces the NetworkPolicy on this pod. Throws if no browser may start. */
export async function checkNetwork(cluster: ClusterSpec): Promise<NetworkFinding> {
  for (const startedAt = Date.now(); ; await pause(250)) {
    const finding = await probePolicy(cluster);
    if (finding === 'closed' || (finding === 'open' && cluster.acceptOpenNetwork)) return finding;
    const waited = Date.now() - startedAt;
    if (finding === 'open' && waited > POLICY_GRACE_MS) {
      throw new Error(
        'The cluster does not enforce the NetworkPolicy, so this browser could get around the egress rules. ' +
          'Use a network plugin that enforces it, or set kubernetes.accept_open_network.',
      );
    }
    if (waited > HUB_TIMEOUT_MS) {
      throw new Error(`No hub answers at ${cluster.hubHost}, port ${cluster.hubPort}. Check kubernetes.hub_address.`);
    }
  }
}
