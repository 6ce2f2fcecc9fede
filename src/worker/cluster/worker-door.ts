import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { DOOR_SOCKET_OPTIONS, digestOf, knock, readWords, WORKER_DOOR_PORT } from '../../protocol/door.ts';
import type { DoorSpec } from '../../protocol/door-spec.ts';
import type { WorkerSpec } from '../../protocol/launch.ts';
import type { Channel } from '../../protocol/worker-link.ts';
import { tryNetwork } from './network-trial.ts';

const CHANNELS: string[] = ['worker', 'screen', 'files'] satisfies Channel[];

/** A pod's way in and out. Rejects if the pod's network is not fit for a browser. */
export async function prepareDoor({ browserId, generation, paths }: WorkerSpec, door: DoorSpec) {
  const finding = await tryNetwork(door);
  let credential: string | undefined;

  async function admit(hub: Socket): Promise<void> {
    const [channel = '', offered = ''] = await readWords(hub);
    if (digestOf(offered) !== door.credentialDigest || !CHANNELS.includes(channel)) return void hub.destroy();
    credential = offered;
    const inner = connect({ path: join(paths.sockets, `${channel}.sock`), allowHalfOpen: true });
    inner.on('error', () => hub.destroy());
    hub.on('close', () => inner.destroy());
    await once(inner, 'connect');
    hub.write(`${finding}\n`);
    hub.pipe(inner).pipe(hub);
  }

  return {
    /** Leads hubs that hold the credential to the worker's sockets. */
    async open(): Promise<void> {
      const server = createServer(DOOR_SOCKET_OPTIONS, (hub) => {
        hub.on('error', () => hub.destroy());
        admit(hub).catch(() => hub.destroy());
      });
      await once(server.listen(WORKER_DOOR_PORT), 'listening');
    },

    async dialProxy(): Promise<Socket> {
      if (!credential) throw new Error('No hub has knocked yet.');
      return (await knock(door.hubHost, door.hubPort, [browserId, generation, credential])).socket;
    },
  };
}
