import type { Store } from '../store/store.ts';
import type { EndReason, Lease } from './lease.ts';

export interface Ending {
  why: EndReason;
  note?: string;
}

/** While a lease ends, neither its viewer nor agents may act: the worker is still collecting what was typed. */
export type StoredLease = Lease & { ending: Ending | undefined; generation: number };

interface LeaseRow {
  screen_id: string;
  epoch: number;
  /** Of the browser, whose next worker would know nothing of this takeover. */
  generation: number;
  /** A free row stays, to remember the epoch. */
  state: 'held' | 'ending' | 'free';
  holder: string;
  viewer_id: string | null;
  private: 0 | 1;
  taken_at: number;
  expires_at: number;
  ending: string | null;
}

function toLease(row: LeaseRow): StoredLease {
  return {
    screenId: row.screen_id,
    epoch: row.epoch,
    generation: row.generation,
    holder: JSON.parse(row.holder),
    viewerId: row.viewer_id ?? undefined,
    private: row.private === 1,
    takenAt: row.taken_at,
    expiresAt: row.expires_at,
    ending: row.ending === null ? undefined : JSON.parse(row.ending),
  };
}

// A lease that is still ending after this long was left by a hub that died, and is finished by another.
const ENDING_MS = 15_000;

const TOPIC = 'control lease';

export type LeaseStore = ReturnType<typeof createLeaseStore>;

/** Each change is one compare-and-swap, and gives undefined when another came first. */
export function createLeaseStore(store: Store, lapseMs: number) {
  const db = store.db.withTables<{ control_leases: LeaseRow }>();
  const listeners = new Set<(screenId: string, lease: Lease | undefined) => void>();

  function announce(row: LeaseRow | undefined): StoredLease | undefined {
    if (!row) return undefined;
    const lease = toLease(row);
    for (const listener of listeners) listener(row.screen_id, row.state === 'free' ? undefined : lease);
    store.replicas.publish(TOPIC, row.screen_id);
    return lease;
  }

  const swap = ({ screenId, epoch }: Lease, from: LeaseRow['state'], changes: Partial<LeaseRow>) =>
    db
      .updateTable('control_leases')
      .set(changes)
      .where((row) => row.and({ screen_id: screenId, epoch, state: from }))
      .returningAll()
      .executeTakeFirst();

  const taken = () => db.selectFrom('control_leases').selectAll().where('state', 'in', ['held', 'ending']);

  return {
    async current(screenId: string): Promise<StoredLease | undefined> {
      const row = await taken().where('screen_id', '=', screenId).executeTakeFirst();
      return row && toLease(row);
    },

    async lastHolder(screenId: string): Promise<Lease['holder'] | undefined> {
      const row = await db
        .selectFrom('control_leases')
        .selectAll()
        .where('screen_id', '=', screenId)
        .executeTakeFirst();
      return row && toLease(row).holder;
    },

    list: async (): Promise<StoredLease[]> => (await taken().execute()).map(toLease),

    async claim(screenId: string, { kind, account, credential }: Lease['holder'], inPrivate: boolean, generation = 0) {
      const fresh = {
        generation,
        state: 'held',
        holder: JSON.stringify({ kind, account, credential }),
        viewer_id: null,
        private: inPrivate ? 1 : 0,
        taken_at: Date.now(),
        expires_at: Date.now() + Math.max(lapseMs, ENDING_MS),
        ending: null,
      } as const;
      const row = await db
        .insertInto('control_leases')
        .values({ screen_id: screenId, epoch: 1, ...fresh })
        .onConflict((conflict) =>
          conflict
            .column('screen_id')
            .doUpdateSet((old) => ({ ...fresh, epoch: old('control_leases.epoch', '+', 1) }))
            .where('control_leases.state', '=', 'free'),
        )
        .returningAll()
        .executeTakeFirst();
      return announce(row);
    },

    setPrivate: async (lease: Lease, inPrivate: boolean) =>
      announce(await swap(lease, 'held', { private: inPrivate ? 1 : 0 })),

    giveToViewer: async (lease: Lease, viewerId: string | undefined) =>
      announce(await swap(lease, 'held', { viewer_id: viewerId ?? null, expires_at: Date.now() + lapseMs })),

    async renew(lease: Lease): Promise<void> {
      await swap(lease, 'held', { expires_at: Date.now() + lapseMs });
    },

    async beginEnding(lease: Lease, ending: Ending) {
      const changes = { viewer_id: null, ending: JSON.stringify(ending), expires_at: Date.now() + ENDING_MS };
      return announce(await swap(lease, 'held', { state: 'ending', ...changes }));
    },

    free: async (lease: Lease) => announce(await swap(lease, 'ending', { state: 'free' })),

    async forget(screenId: string): Promise<void> {
      await db.deleteFrom('control_leases').where('screen_id', '=', screenId).execute();
    },

    /** Calls the listener as soon as this process has stored a change. */
    onWrite(listener: (screenId: string, lease: Lease | undefined) => void): void {
      listeners.add(listener);
    },

    /** Best effort: calls the listener when another replica changes a lease. Returns the function that unsubscribes. */
    onReplicaWrite: (listener: (screenId: string) => void) =>
      store.replicas.subscribe(TOPIC, (screenId) => listener(String(screenId))),
  };
}
