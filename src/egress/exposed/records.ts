import type { Caller } from '../../accounts/caller.ts';
import { createKeyedMutex } from '../../base/keyed-mutex.ts';
import type { ExposeQuery, ListedPort } from '../../protocol/api/expose.ts';
import type { Store } from '../../store/store.ts';
import { portTaken, tooManyPorts } from './errors.ts';

/** A hub that dies says nothing, so a row counts as connected only while its hub renews it. */
export const LEASE_MS = 15_000;
/** For this long after its command has gone, a port gives an error and does not mean the hub's machine. */
const RESERVED_MS = 24 * 3_600_000;
const MAX_PORTS_PER_ACCOUNT = 100;
const ALL_BROWSERS = '';

export interface PortRow {
  account_id: string;
  port: number;
  browser_id: string;
  command_id: string;
  tunnel_id: string;
  machine: string;
  credential_name: string;
  replica_host: string | null;
  replica_port: number | null;
  connected_until: number;
  ended: number;
}

type Tables = {
  exposed_ports: PortRow;
  browsers: { id: string; name: string; owner_id: string | null };
  browser_shares: { browser_id: string; level: string };
};

export function stateOf({ ended, connected_until }: PortRow): ListedPort['state'] {
  if (ended) return 'ended';
  return connected_until > Date.now() ? 'connected' : 'disconnected';
}

export type PortRecords = ReturnType<typeof createPortRecords>;

/** Which command serves which port of which account. */
export function createPortRecords(store: Store) {
  const db = store.db.withTables<Tables>();
  const mutex = createKeyedMutex((key, work) => store.replicas.exclusively(`exposed ports/${key}`, work));

  const reserved = () =>
    db
      .selectFrom('exposed_ports')
      .selectAll('exposed_ports')
      .where('connected_until', '>', Date.now() - RESERVED_MS);

  function visibleTo({ account, browserId }: Caller): Promise<PortRow[]> {
    const own = reserved().where('account_id', '=', account.id).orderBy('port');
    return (browserId ? own.where('browser_id', 'in', [ALL_BROWSERS, browserId]) : own).execute();
  }

  /** A token that is bound to one browser must not change what the others reach. */
  function removable({ account, browserId }: Caller, ports: number[], from: Pick<typeof db, 'deleteFrom'> = db) {
    const own = from.deleteFrom('exposed_ports').where('account_id', '=', account.id).where('port', 'in', ports);
    return browserId ? own.where('browser_id', '=', browserId) : own;
  }

  async function requireFree(caller: Caller, { ports, command, replace }: ExposeQuery): Promise<void> {
    const others = (await visibleTo(caller)).filter(
      (row) => stateOf(row) === 'connected' && row.command_id !== command,
    );
    for (const row of others.filter(({ port }) => ports.includes(port))) {
      const mayReplace = !caller.browserId || row.browser_id === caller.browserId;
      if (!replace || !mayReplace) throw portTaken(row, mayReplace);
    }
    const kept = others.filter(({ port }) => !ports.includes(port));
    if (kept.length + ports.length > MAX_PORTS_PER_ACCOUNT) throw tooManyPorts(MAX_PORTS_PER_ACCOUNT);
  }

  const ofTunnel = (tunnelId: string) => db.updateTable('exposed_ports').where('tunnel_id', '=', tunnelId);

  return {
    visibleTo,

    /** Takes all of the ports or none. */
    claim: (caller: Caller, query: ExposeQuery, tunnel: Pick<PortRow, 'tunnel_id' | 'replica_host' | 'replica_port'>) =>
      mutex.run(caller.account.id, async () => {
        await requireFree(caller, query);
        const rows = query.ports.map((port) => ({
          ...tunnel,
          port,
          account_id: caller.account.id,
          browser_id: caller.browserId ?? ALL_BROWSERS,
          command_id: query.command,
          machine: query.machine,
          credential_name: caller.credential.name,
          connected_until: Date.now() + LEASE_MS,
          ended: 0,
        }));
        await db.transaction().execute(async (transaction) => {
          await removable(caller, query.ports, transaction).execute();
          await transaction
            .deleteFrom('exposed_ports')
            .where('account_id', '=', caller.account.id)
            .where('connected_until', '<', Date.now() - RESERVED_MS)
            .execute();
          await transaction.insertInto('exposed_ports').values(rows).execute();
        });
      }),

    /** False if the caller has no such port. */
    release: async (caller: Caller, port: number) =>
      (await removable(caller, [port]).returning('port').execute()).length > 0,

    /** By the browser's owner, and never by whoever is using it. */
    find: (browserId: string, port: number): Promise<PortRow | undefined> =>
      reserved()
        .innerJoin('browsers', 'browsers.owner_id', 'account_id')
        .where('browsers.id', '=', browserId)
        .where('port', '=', port)
        .where('browser_id', 'in', [ALL_BROWSERS, browserId])
        .orderBy('browser_id', 'desc')
        .executeTakeFirst(),

    heldBy: (tunnelId: string): Promise<PortRow[]> =>
      db.selectFrom('exposed_ports').selectAll().where('tunnel_id', '=', tunnelId).execute(),

    renew: (tunnelId: string) =>
      ofTunnel(tunnelId)
        .set({ connected_until: Date.now() + LEASE_MS })
        .execute(),

    disconnect: (tunnelId: string, ended: boolean) =>
      ofTunnel(tunnelId)
        .set({ connected_until: Date.now(), ended: Number(ended) })
        .execute(),

    /** Those of the browsers that another account may drive. */
    async sharedForControl(browserIds: string[]): Promise<string[]> {
      if (browserIds.length === 0) return [];
      const shares = db.selectFrom('browser_shares').select('browser_id').where('level', '=', 'control');
      return (await shares.where('browser_id', 'in', browserIds).execute()).map(({ browser_id }) => browser_id);
    },

    browserName: async (id: string) =>
      (await db.selectFrom('browsers').select('name').where('id', '=', id).executeTakeFirst())?.name ?? id,
  };
}
