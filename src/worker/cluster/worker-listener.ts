import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect, type Socket } from 'node:net';
import { join } from 'node:path';
import type { ClusterSpec } from '../../protocol/cluster-spec.ts';
import type { WorkerSpec } from '../../protocol/launch.ts';
import {
  createListener,
  handshake,
  type Identity,
  WORKER_LISTENER_PORT,
  writeFinding,
} from '../../protocol/listener.ts';
import type { Channel } from '../../protocol/worker-link.ts';
import { checkNetwork } from './network-check.ts';

const CHANNELS: string[] = ['worker', 'screen', 'files'] satisfies Channel[];

/** The pod's TLS listener, and its connections to the egress proxy. Rejects if the pod's network is not fit for a browser. */
export async function joinCluster({ browserId, generation, paths }: WorkerSpec, cluster: ClusterSpec) {
  const credential = readFileSync(cluster.credentialFile, 'utf8');
  const finding = await checkNetwork(cluster);

  function forward(hub: Socket, { channel }: Identity): void {
    const inner = connect({ path: join(paths.sockets, `${channel}.sock`), allowHalfOpen: true });
    inner.on('error', () => hub.destroy());
    hub.on('close', () => inner.destroy());
    inner.once('connect', () => {
      writeFinding(hub, finding);
      hub.pipe(inner).pipe(hub);
    });
  }

  return {
    /** Forwards authenticated hubs' connections to the worker's unix sockets. */
    async listen(): Promise<void> {
      const server = createListener(({ channel }) => (CHANNELS.includes(channel) ? credential : undefined), forward);
      await once(server.listen(WORKER_LISTENER_PORT), 'listening');
    },

    dialProxy: () =>
      handshake(cluster.hubHost, cluster.hubPort, { channel: 'egress', browserId, generation }, credential),
  };
}
