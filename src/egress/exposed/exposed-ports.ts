import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { type WebSocket, WebSocketServer } from 'ws';
import type { Caller } from '../../accounts/caller.ts';
import { loadKeys } from '../../accounts/keys.ts';
import { WheelhouseError } from '../../base/errors.ts';
import { newId } from '../../base/ids.ts';
import { createListeners } from '../../base/listeners.ts';
import { backoffMs, pause } from '../../base/waiting.ts';
import type { Settings } from '../../config/settings.ts';
import { hostAndPort } from '../../protocol/address-rule.ts';
import type { ExposeQuery, ListedPort } from '../../protocol/api/expose.ts';
import { SOCKET_OPTIONS, type Target } from '../../protocol/tunnel.ts';
import type { Store } from '../../store/store.ts';
import type { Destination } from '../rules.ts';
import { appUnreachable, commandAway, commandEnded, released, replicaAway, sharedBrowser } from './errors.ts';
import { type HeldTunnel, type HeldTunnelDeps, holdTunnel } from './held-tunnel.ts';
import { createPortRecords, type PortRow, stateOf } from './records.ts';
import { createReplicaLink } from './replica-link.ts';
import { createUnwrapper, secureToApp } from './tls.ts';

// Long enough for a command to come back, so that a page loading meanwhile only seems slow.
const RECONNECT_WAIT_MS = 10_000;
const GOING_AWAY = 1001;
const CHANGED = 'exposed ports';

interface Change {
  accountId: string;
  ports: number[];
}

type Deps = Omit<HeldTunnelDeps, 'records'> & { settings: Settings; store: Store };

export type ExposedPorts = ReturnType<typeof createExposedPorts>;

/** The ports that `wheelhouse expose` has opened on people's own machines, and the way to each. */
export function createExposedPorts(deps: Deps) {
  const { settings, logger, store, journal } = deps;
  const keys = loadKeys(settings);
  const records = createPortRecords(store);
  const tunnels = new Map<string, HeldTunnel>();
  const heldHere = (id: string) => (tunnels.get(id)?.isOpen() ? tunnels.get(id) : undefined);
  const replicaLink = createReplicaLink(settings, keys, heldHere);
  const webSockets = new WebSocketServer({ noServer: true, clientTracking: false, ...SOCKET_OPTIONS });
  const changes = createListeners<number[]>();
  const startedAt = Date.now();
  let closed = false;

  async function applyChange({ accountId, ports }: Change): Promise<void> {
    changes.emit(ports);
    const affected = [...tunnels.values()].filter((tunnel) => tunnel.accountId === accountId && tunnel.isOpen());
    // One that fails is checked again within a second.
    await Promise.allSettled(affected.map((tunnel) => tunnel.recheck()));
  }
  const unsubscribe = store.replicas.subscribe(CHANGED, (change) => void applyChange(change as Change));

  function announceChange(change: Change): Promise<void> {
    store.replicas.publish(CHANGED, change);
    return applyChange(change);
  }

  const replicaOf = ({ replica_host: host, replica_port: port }: PortRow) =>
    host && port ? { host, port } : undefined;

  /** Undefined if no hub that can be reached holds the row's tunnel. */
  async function open(row: PortRow, browserId: string, target: Target): Promise<Duplex | undefined> {
    const held = heldHere(row.tunnel_id);
    if (held) return held.open(browserId, target);
    const replica = replicaOf(row);
    if (!replica || stateOf(row) !== 'connected') return undefined;
    const link = await replicaLink.connect(replica, row.tunnel_id, browserId).catch((error) => {
      logger.debug({ err: error, replica }, 'The replica that holds an exposed port did not answer');
    });
    if (!link) return undefined;
    const hangUp = () => link.close(GOING_AWAY);
    try {
      return (await link.open(target)).once('close', hangUp);
    } catch (error) {
      hangUp();
      throw error;
    }
  }

  async function connect(first: PortRow, browserId: string, to: Destination, signal: AbortSignal): Promise<Duplex> {
    const target: Target = { port: to.port, family: to.host === '127.0.0.1' ? 4 : 6 };
    const askedAt = Date.now();
    let row: PortRow | undefined = first;
    for (let tries = 1; row; tries += 1) {
      if (row.ended) throw commandEnded(to, row);
      const socket = await open(row, browserId, target);
      if (socket) return socket;
      const missedSince = Math.min(askedAt, Math.max(row.connected_until, startedAt));
      if (Date.now() > missedSince + RECONNECT_WAIT_MS) {
        // A row that is still being renewed has a living hub.
        const replica = row.connected_until > first.connected_until && replicaOf(row);
        throw replica && stateOf(row) === 'connected'
          ? replicaAway(row, hostAndPort(replica.host, replica.port))
          : commandAway(to, row);
      }
      await pause(backoffMs(tries, 50, 500), signal);
      row = await records.find(browserId, to.port);
    }
    throw released(to);
  }

  return {
    unwrap: createUnwrapper(keys),
    replicaPort: replicaLink.port,
    /** Listeners hear of ports that may now lead elsewhere, for some account. Returns the way to stop. */
    onChange: changes.add,
    isExposed: async (browserId: string, port: number) => (await records.find(browserId, port)) !== undefined,

    /** The way to a port, if the browser's owner has exposed it. Throws if this browser may not use it. */
    async find(browserId: string, to: Destination) {
      const row = await records.find(browserId, to.port);
      if (!row) return undefined;
      if ((await records.sharedForControl([browserId])).length > 0) throw sharedBrowser(to);
      return async (secure: boolean, signal: AbortSignal): Promise<Duplex> => {
        try {
          const socket = await connect(row, browserId, to, signal);
          if (signal.aborted) socket.destroy();
          signal.throwIfAborted();
          return secure ? await secureToApp(socket, to.host) : socket;
        } catch (error) {
          throw appUnreachable(to, row, error);
        }
      };
    },

    /** Throws, before the socket is taken over, if the ports cannot be had. */
    async accept(caller: Caller, query: ExposeQuery, request: IncomingMessage, head: Buffer): Promise<void> {
      const id = newId('tun');
      const replica = store.dialect === 'postgres' ? await replicaLink.address(request.socket) : undefined;
      const place = { tunnel_id: id, replica_host: replica?.host ?? null, replica_port: replica?.port ?? null };
      await records.claim(caller, query, place);
      await announceChange({ accountId: caller.account.id, ports: query.ports });
      let webSocket: WebSocket | undefined;
      if (closed) request.socket.destroy();
      // With no `verifyClient`, the callback runs before this returns, or never.
      webSockets.handleUpgrade(request, request.socket, head, (accepted) => {
        webSocket = accepted;
      });
      if (!webSocket) return void (await records.disconnect(id, false));
      const tunnel = holdTunnel({ ...deps, records }, id, caller, query, webSocket);
      tunnels.set(id, tunnel);
      void tunnel.finished.then(() => tunnels.delete(id));
    },

    async list(caller: Caller): Promise<ListedPort[]> {
      return (await records.visibleTo(caller)).map((row) => {
        const { port, machine, credential_name } = row;
        return { port, machine, state: stateOf(row), credential_name, browser_id: row.browser_id || null };
      });
    },

    async release(caller: Caller, port: number): Promise<void> {
      if (!(await records.release(caller, port))) {
        const to = caller.browserId ? "this token's browser alone" : `the browsers of ${caller.account.name}`;
        throw new WheelhouseError('not_found', `Port ${port} is not exposed to ${to}.`, {
          next: 'See the ports with `wheelhouse expose --list`.',
        });
      }
      const summary = `Released localhost:${port}`;
      await journal.record({ kind: 'account', action: 'expose.released', summary, caller, details: { ports: [port] } });
      await announceChange({ accountId: caller.account.id, ports: [port] });
    },

    async close(): Promise<void> {
      closed = true;
      unsubscribe();
      replicaLink.close();
      for (const tunnel of tunnels.values()) tunnel.close(GOING_AWAY, 'The hub is stopping.');
      await Promise.all([...tunnels.values()].map(({ finished }) => finished));
    },
  };
}
