import type { Updateable } from 'kysely';
import type { Page, PageQuery } from '../protocol/api/endpoint.ts';
import type { RequestView } from '../protocol/api/requests.ts';
import { newestFirst } from '../store/pages.ts';
import type { Store } from '../store/store.ts';

/** In place of a tool's name, on the approval of an HTTP request that is held in a browser. */
export const HELD_REQUEST = 'request';

export interface HumanRequestRecord {
  id: string;
  kind: RequestView['kind'];
  state: RequestView['state'];
  summary: string;
  private: number;
  account_id: string;
  account_name: string;
  credential_id: string;
  credential_name: string;
  browser_id: string | null;
  tool: string | null;
  /** JSON, of those arguments that are safe to show. */
  arguments: string;
  /** JSON. */
  intent: string | null;
  /** The intent's content, encrypted since it may hold a password, and kept only while the request is pending. */
  sealed_content: string | null;
  /** A keyed hash of the caller, the tool and all of its arguments. */
  call_key: string;
  /** A keyed hash of the call's resolved target. */
  target_key: string;
  pending_key: string | null;
  created_at: number;
  expires_at: number;
  decided_at: number | null;
  decided_by: string | null;
  note: string | null;
  /** When an approval's call ran, or when the agent was given a handoff's or a question's answer. */
  used_at: number | null;
  /** An approved call's result as JSON, or a handoff's summary of what the person did. */
  result: string | null;
}

export const intentOf = ({ intent }: HumanRequestRecord): RequestView['intent'] => JSON.parse(intent ?? 'null');

type Tables = {
  requests: HumanRequestRecord;
  browsers: { id: string; owner_id: string | null };
  browser_shares: { browser_id: string; account_id: string };
};

export interface RequestFilter {
  /** Only those that this account made, or that are about a browser which it owns or shares. */
  visibleTo?: string;
  browserId?: string;
  pendingOnly: boolean;
}

export function createRequestRecords(store: Store) {
  const db = store.db.withTables<Tables>();
  const requests = () => db.selectFrom('requests').selectAll();

  return {
    get: (id: string) => requests().where('id', '=', id).executeTakeFirst(),

    /** Newest first. */
    ofCall: (callKey: string) =>
      requests().where('call_key', '=', callKey).orderBy('created_at', 'desc').limit(50).execute(),

    pendingHandoffs: (browserId: string) =>
      requests()
        .where((eb) => eb.and({ browser_id: browserId, state: 'pending' as const, kind: 'handoff' as const }))
        .execute(),

    pendingHeldRequests: (browserId: string) =>
      requests()
        .where((eb) => eb.and({ browser_id: browserId, state: 'pending' as const, tool: HELD_REQUEST }))
        .execute(),

    pendingWithSummary: (accountId: string, credentialId: string, summary: string) =>
      requests()
        .where((eb) =>
          eb.and({ state: 'pending' as const, account_id: accountId, credential_id: credentialId, summary }),
        )
        .orderBy('created_at', 'desc')
        .limit(1)
        .executeTakeFirst(),

    async countPending(accountId: string): Promise<number> {
      const { count } = await db
        .selectFrom('requests')
        .select((eb) => eb.fn.countAll<number>().as('count'))
        .where((eb) => eb.and({ state: 'pending' as const, account_id: accountId }))
        .executeTakeFirstOrThrow();
      return Number(count);
    },

    /** Those that wait for a person, and approvals that wait to be used, past their time. */
    overdue: () =>
      requests()
        .where('state', 'in', ['pending', 'approved'])
        .where('expires_at', '<=', Date.now())
        .where((eb) => eb.or([eb('state', '=', 'pending'), eb('kind', '=', 'approval')]))
        .execute(),

    async page(
      { visibleTo, browserId, pendingOnly }: RequestFilter,
      page: PageQuery,
    ): Promise<Page<HumanRequestRecord>> {
      let query = requests();
      if (pendingOnly) query = query.where('state', '=', 'pending').where('expires_at', '>', Date.now());
      if (browserId) query = query.where('browser_id', '=', browserId);
      if (visibleTo) {
        const shared = db.selectFrom('browser_shares').select('browser_id').where('account_id', '=', visibleTo);
        const owned = db.selectFrom('browsers').select('id').where('owner_id', '=', visibleTo);
        query = query.where((eb) =>
          eb.or([eb('account_id', '=', visibleTo), eb('browser_id', 'in', shared), eb('browser_id', 'in', owned)]),
        );
      }
      return newestFirst(query, 'requests', page, (request) => request);
    },

    /** Undefined when the same request is already pending. */
    insert: (request: HumanRequestRecord) =>
      db
        .insertInto('requests')
        .values(request)
        .onConflict((conflict) => conflict.column('pending_key').doNothing())
        .returningAll()
        .executeTakeFirst(),

    /** Changes a request only if it is still in the state `from`: this is what makes deciding and using atomic. */
    change: (id: string, from: HumanRequestRecord['state'], changes: Updateable<HumanRequestRecord>) =>
      db
        .updateTable('requests')
        .set(changes.state ? { ...changes, pending_key: null, sealed_content: null } : changes)
        .where((eb) => eb.and({ id, state: from }))
        .returningAll()
        .executeTakeFirst(),

    /** A result may hold page text, so it is kept no longer than a retry needs it. */
    async forgetResults(usedBefore: number): Promise<void> {
      const stale = db.updateTable('requests').where('state', '=', 'used').where('used_at', '<', usedBefore);
      await stale.where('result', 'is not', null).set('result', null).execute();
    },

    async deleteOlderThan(cutoff: number): Promise<void> {
      await db.deleteFrom('requests').where('created_at', '<', cutoff).where('expires_at', '<', Date.now()).execute();
    },
  };
}
