import { type Generated, type Selectable, sql } from 'kysely';
import { createListeners } from '../base/listeners.ts';
import { shorten } from '../base/text.ts';
import { type Page, type PageQuery, toPage } from '../protocol/api/endpoint.ts';
import type { JournalEntry, JournalFilter, NamedEntry } from '../protocol/api/journal.ts';
import { maskAddresses, maskAddressesIn } from '../protocol/mask-addresses.ts';
import { numberInCursor } from '../store/pages.ts';
import type { Store } from '../store/store.ts';
import type { KindAndDetails } from './entry-details.ts';
import { createNames } from './names.ts';

/** Who did what an entry records. */
interface Actor {
  kind: 'agent' | 'person';
  account: { id: string; name: string };
  credential: { id: string; name: string };
}

export type NewEntry = KindAndDetails & {
  action: string;
  summary: string;
  /** `ok` unless given. */
  outcome?: string;
  /** Absent when the hub acted by itself. */
  caller?: Actor;
  browserId?: string;
  durationMs?: number;
  /** Names the worker event behind the entry, so that an event sent twice is recorded once. */
  eventKey?: string;
};

/** The journal, or the backlog in front of it. */
export interface Recorder {
  record(entry: NewEntry): Promise<unknown>;
}

export interface Journal {
  /** Resolves once the entry is committed, with undefined if its `eventKey` was already there. */
  record(entry: NewEntry): Promise<JournalEntry | undefined>;
  list(filter: JournalFilter, page: PageQuery): Promise<Page<JournalEntry>>;
  /** Adds the present names of each entry's browser and account. */
  withNames(entries: JournalEntry[]): Promise<NamedEntry[]>;
  /** Calls `listener` with each entry that this process records. Returns the way to stop. */
  follow(listener: (entry: JournalEntry) => void): () => void;
  /** Like `follow`, with the entries of every other replica too. */
  followEverywhere(listener: (entry: JournalEntry) => void): () => void;
}

export type JournalTable = Omit<JournalEntry, 'id' | 'details'> & {
  id: Generated<number>;
  details: string;
  event_key: string | null;
};

/** The name of a tool or an event, such as `browser_click` or `token.revoked`, as opposed to words to look for. */
const ACTION_NAME = /^[a-z0-9-]+(_[\w-]+|\.[a-z_]+)$/i;

/** Addresses are masked here too, for the entries that earlier releases stored as they were. */
export function toEntry({ event_key: _, details, ...row }: Selectable<JournalTable>): JournalEntry {
  return { ...row, summary: maskAddresses(row.summary), details: maskAddressesIn(JSON.parse(details)) };
}

function toRow({ caller, ...entry }: NewEntry) {
  return {
    at: Date.now(),
    kind: entry.kind,
    action: shorten(entry.action, 100),
    summary: shorten(maskAddresses(entry.summary), 1000),
    outcome: entry.outcome ?? 'ok',
    actor_kind: caller?.kind ?? ('system' as const),
    account_id: caller?.account.id ?? null,
    account_name: caller?.account.name ?? null,
    credential_id: caller?.credential.id ?? null,
    credential_name: caller?.credential.name ?? null,
    browser_id: entry.browserId ?? null,
    duration_ms: entry.durationMs === undefined ? null : Math.round(entry.durationMs),
    details: JSON.stringify(maskAddressesIn(entry.details ?? {})),
    event_key: entry.eventKey ?? null,
  };
}

/** Words are looked for in the action and in the summary, in any letter case. No index serves that. */
function matchesAction(text: string) {
  if (ACTION_NAME.test(text)) return sql<boolean>`action = ${text.toLowerCase()}`;
  const pattern = `%${text.replace(/[!%_]/g, '!$&')}%`;
  return sql<boolean>`lower(action || ' ' || summary) like lower(${pattern}) escape '!'`;
}

export function createJournal(store: Store): Journal {
  const db = store.db.withTables<{ journal: JournalTable }>();
  const names = createNames(store);
  const listeners = createListeners<JournalEntry>();
  const allReplicaListeners = createListeners<JournalEntry>();

  store.replicas.subscribe('journal', async (id) => {
    if (allReplicaListeners.isEmpty()) return;
    const query = db.selectFrom('journal').selectAll().where('id', '=', Number(id));
    const row = await query.executeTakeFirst().catch(() => undefined);
    if (row) allReplicaListeners.emit(toEntry(row));
  });

  function between(since: number | undefined, until: number | undefined) {
    const all = db.selectFrom('journal').selectAll();
    const later = since === undefined ? all : all.where('at', '>=', since);
    return until === undefined ? later : later.where('at', '<', until);
  }

  /** The entries after `lastId`, in the order of the index that serves the filter, so that no page needs a sort. */
  async function newestFirst(filter: JournalFilter, lastId: number | undefined) {
    const { since, until, outcome, kind, action, account_name } = filter;
    // The whole journal and a browser's timeline keep the order of writing, whatever a clock did.
    if (!outcome && (since ?? until ?? kind ?? action ?? account_name) === undefined) {
      const byId = db.selectFrom('journal').selectAll().orderBy('id', 'desc');
      return lastId === undefined ? byId : byId.where('id', '<', lastId);
    }
    const byTime = (end: number | undefined) => between(since, end).orderBy('at', 'desc').orderBy('id', 'desc');
    if (lastId === undefined) return byTime(until);
    // If retention has removed that entry, it has removed all older ones too.
    const { at = 0 } = (await db.selectFrom('journal').select('at').where('id', '=', lastId).executeTakeFirst()) ?? {};
    return byTime(Math.min(at + 1, until ?? at + 1)).where((row) =>
      row.or([row('at', '<', at), row('id', '<', lastId)]),
    );
  }

  return {
    async record(newEntry) {
      const row = await db
        .insertInto('journal')
        .values(toRow(newEntry))
        .onConflict((conflict) => conflict.column('event_key').doNothing())
        .returningAll()
        .executeTakeFirst();
      if (!row) return undefined;
      const entry = toEntry(row);
      listeners.emit(entry);
      allReplicaListeners.emit(entry);
      store.replicas.publish('journal', entry.id);
      return entry;
    },

    async list(filter, { limit, cursor }) {
      let query = (await newestFirst(filter, numberInCursor(cursor))).limit(limit + 1);
      if (filter.kind) query = query.where('kind', '=', filter.kind);
      if (filter.action) query = query.where(matchesAction(filter.action.trim()));
      if (filter.account_name) query = query.where('account_name', 'in', await names.usernamesFor(filter.account_name));
      if (filter.browser_id) query = query.where('browser_id', 'in', await names.browserIdsFor(filter.browser_id));
      // A literal, since only that lets the store see that its index of failures applies.
      if (filter.outcome === 'failed') query = query.where('outcome', '!=', sql.lit('ok'));
      else if (filter.outcome) query = query.where('outcome', '=', filter.outcome);
      return toPage((await query.execute()).map(toEntry), limit, (entry) => String(entry.id));
    },

    withNames: names.addTo,
    follow: listeners.add,
    followEverywhere: allReplicaListeners.add,
  };
}
