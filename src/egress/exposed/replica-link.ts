import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import { networkInterfaces } from 'node:os';
import type { Duplex } from 'node:stream';
import { WebSocket, WebSocketServer } from 'ws';
import type { Keys } from '../../accounts/keys.ts';
import { messageOf, WheelhouseError } from '../../base/errors.ts';
import type { Settings } from '../../config/settings.ts';
import { addressOf } from '../../protocol/address-rule.ts';
import { createListener, handshake, type Identity } from '../../protocol/listener.ts';
import { createTunnel, SOCKET_OPTIONS, type Tunnel } from '../../protocol/tunnel.ts';
import type { Destination } from '../rules.ts';
import type { HeldTunnel } from './held-tunnel.ts';

// A command's tunnel ends at one replica, and a browser's traffic may arrive at any.
//
// 1. The replica that holds a tunnel opens a listener, and writes its address into the ports' rows.
// 2. Another replica connects there for each connection of a browser. The TLS handshake names the tunnel and the
//    browser, and its pre-shared key is derived from the data folder's.
// 3. Inside runs a tunnel too, with one stream, so that a break is told from the app's own close.

const HANDSHAKE_MS = 10_000;
const GOING_AWAY = 1001;

/** An address of this machine for other machines: the one at which the command arrived, unless that was loopback. */
function hostForReplicas(listening: string, arrivedAt: string): string {
  if (listening !== '0.0.0.0' && listening !== '::') return listening;
  const arrived = addressOf(arrivedAt);
  if (arrived && arrived.range() !== 'loopback') return arrived.toString();
  const interfaces = Object.values(networkInterfaces()).flat();
  return interfaces.find((each) => each?.family === 'IPv4' && !each.internal)?.address ?? '127.0.0.1';
}

export function createReplicaLink(
  settings: Pick<Settings, 'host' | 'replica_port'>,
  keys: Pick<Keys, 'secrets'>,
  heldHere: (tunnelId: string) => HeldTunnel | undefined,
) {
  const credentialOf = ({ channel, browserId }: Identity) =>
    createHmac('sha256', keys.secrets).update(`tunnel ${channel} ${browserId}`).digest('hex');
  const webSockets = new WebSocketServer({ noServer: true, clientTracking: false, ...SOCKET_OPTIONS });
  const identities = new WeakMap<Duplex, Identity>();
  let listening: Promise<unknown> | undefined;

  const upgrades = createServer().on('upgrade', (request, socket, head) => {
    const identity = identities.get(socket);
    const held = identity && heldHere(identity.channel);
    if (!held) return void socket.destroy();
    webSockets.handleUpgrade(request, socket, head, (webSocket) => {
      const passOnBreak = (error: Error): unknown => error instanceof WheelhouseError && link.close(GOING_AWAY);
      const link = createTunnel(webSocket, async (target) =>
        (await held.open(identity.browserId, target)).once('error', passOnBreak),
      );
    });
  });
  const listener = createListener(
    (identity) => heldHere(identity.channel) && credentialOf(identity),
    (socket, identity) => {
      identities.set(socket, identity);
      upgrades.emit('connection', socket);
    },
  );
  const port = () => (listener.address() as AddressInfo | null)?.port ?? 0;

  return {
    /** 0 until it listens. */
    port,

    /** Starts to listen, if it has not yet. `command` is the connection that has brought a tunnel. */
    async address(command: Socket): Promise<Destination> {
      listening ??= once(listener.listen(settings.replica_port, settings.host), 'listening');
      await listening.catch((cause) => {
        listening = undefined;
        throw new WheelhouseError('unavailable', `The hub cannot listen for its replicas: ${messageOf(cause)}`, {
          next: 'Ask an admin to set replica_port to a free port.',
        });
      });
      return { host: hostForReplicas(settings.host, command.localAddress ?? ''), port: port() };
    },

    async connect(replica: Destination, tunnelId: string, browserId: string): Promise<Tunnel> {
      const identity = { channel: tunnelId, browserId, generation: 0 };
      const socket = await handshake(replica.host, replica.port, identity, credentialOf(identity));
      const options = { ...SOCKET_OPTIONS, handshakeTimeout: HANDSHAKE_MS, createConnection: () => socket };
      const webSocket = new WebSocket('ws://replica/', options);
      const link = createTunnel(webSocket);
      await once(webSocket, 'open');
      return link;
    },

    close: () => void listener.close(),
  };
}
