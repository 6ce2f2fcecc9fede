import type { Duplex } from 'node:stream';
import type { WebSocket } from 'ws';
import type { Accounts } from '../../accounts/accounts.ts';
import type { Caller } from '../../accounts/caller.ts';
import { counted } from '../../base/counted.ts';
import { toWheelhouseError } from '../../base/errors.ts';
import type { Logger } from '../../base/logger.ts';
import { repeat } from '../../base/repeat.ts';
import type { Recorder } from '../../journal/journal.ts';
import { EXPOSE_CLOSE, type ExposeEvent, type ExposeQuery } from '../../protocol/api/expose.ts';
import { type Closure, createTunnel, errorWithCode, type Target } from '../../protocol/tunnel.ts';
import { LEASE_MS, type PortRecords } from './records.ts';

export interface HeldTunnelDeps {
  logger: Logger;
  journal: Recorder;
  accounts: Pick<Accounts, 'watch'>;
  records: PortRecords;
}

const CHECK_EVERY_MS = 1000;
const TRY_AGAIN = 1013;

const ENDINGS: Record<number, string> = {
  [EXPOSE_CLOSE.stopped]: 'the command was stopped',
  [EXPOSE_CLOSE.accessEnded]: 'its access ended',
  [EXPOSE_CLOSE.superseded]: 'a port was released, or taken by a newer connection',
};

export type HeldTunnel = ReturnType<typeof holdTunnel>;

/** A command's tunnel, on the hub that it is connected to. Its ports have been claimed under `id`. */
export function holdTunnel(deps: HeldTunnelDeps, id: string, caller: Caller, query: ExposeQuery, webSocket: WebSocket) {
  const { logger, journal, accounts, records } = deps;
  const { ports, machine } = query;
  const tunnel = createTunnel(webSocket);
  const browserOf = new Map<Duplex, string>();
  const uses = new Map<string, Promise<void>>();
  const what = `${ports.map((port) => `localhost:${port}`).join(', ')} of ${machine}`;
  const startedAt = Date.now();
  let connections = 0;

  const tell = (event: ExposeEvent) => webSocket.send(JSON.stringify(event));

  async function recordUse(browserId: string, port: number): Promise<void> {
    const browser = await records.browserName(browserId);
    const summary = `Connected to localhost:${port} of ${machine}, through wheelhouse expose`;
    const details = { port, machine };
    await journal.record({ kind: 'browser', action: 'expose.used', summary, caller, browserId, details });
    tell({ event: 'used', browser, port });
  }

  /** Reads the store, because a port or a share may have been changed through another replica. */
  async function recheck(): Promise<void> {
    const rows = await records.heldBy(id);
    const lost = ports.find((port) => !rows.some((row) => row.port === port));
    if (lost) return tunnel.close(EXPOSE_CLOSE.superseded, `Port ${lost} was released, or taken by another command.`);
    const shared = await records.sharedForControl([...new Set(browserOf.values())]);
    for (const [socket, browserId] of browserOf) if (shared.includes(browserId)) socket.destroy();
    if (rows.some((row) => row.connected_until - Date.now() < LEASE_MS * 0.7)) await records.renew(id);
  }

  const watch = accounts.watch(caller);
  watch.signal.addEventListener('abort', () => {
    const { code, message } = toWheelhouseError(watch.signal.reason);
    tunnel.close(code === 'unavailable' ? TRY_AGAIN : EXPOSE_CLOSE.accessEnded, message.slice(0, 120));
  });
  const stopChecking = repeat(CHECK_EVERY_MS, logger, 'check on an exposed port', recheck);

  async function announce(): Promise<void> {
    const browserId = caller.browserId;
    const browser = browserId && (await records.browserName(browserId));
    const summary = `Exposed ${what} to ${browser ? `the browser ${browser}` : `the browsers of ${caller.account.name}`}`;
    const details = { ports, machine };
    await journal.record({ kind: 'account', action: 'expose.started', summary, caller, browserId, details });
    tell({ event: 'exposed', account: caller.account.name, browser });
  }
  const announced = announce().catch((error) => {
    logger.warn({ err: error }, 'An exposed port could not be journalled');
    tunnel.close(TRY_AGAIN, 'The journal could not be written.');
  });

  async function finish({ code }: Closure): Promise<void> {
    watch.stop();
    await Promise.all([announced, stopChecking()]);
    const reason = ENDINGS[code] ?? 'the connection was lost';
    await Promise.all([
      records.disconnect(id, code in ENDINGS),
      journal.record({
        kind: 'account',
        action: 'expose.ended',
        summary: `Stopped exposing ${what} after ${counted(connections, 'connection')}: ${reason}`,
        caller,
        browserId: caller.browserId,
        durationMs: Date.now() - startedAt,
        details: { ports, machine, connections, reason },
      }),
    ]);
  }

  return {
    accountId: caller.account.id,
    recheck,
    close: tunnel.close,
    isOpen: tunnel.isOpen,
    /** Resolves once the tunnel has closed, and that has been recorded. */
    finished: tunnel.closed
      .then(finish)
      .catch((error) => logger.warn({ err: error }, 'The end of an exposed port was not recorded')),

    /** The browser has been found to be one that the port serves. Nothing reaches the app before the journal knows. */
    async open(browserId: string, target: Target): Promise<Duplex> {
      if (!ports.includes(target.port)) throw errorWithCode('EACCES');
      const key = `${browserId} ${target.port}`;
      const use = uses.get(key) ?? announced.then(() => recordUse(browserId, target.port));
      uses.set(key, use);
      await use.catch((error) => {
        uses.delete(key);
        throw error;
      });
      const socket = await tunnel.open(target);
      connections += 1;
      browserOf.set(socket, browserId);
      return socket.once('close', () => browserOf.delete(socket));
    },
  };
}
