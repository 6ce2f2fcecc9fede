import type { ExpressionBuilder, Generated, Selectable, Updateable } from 'kysely';
import type { Keys } from '../accounts/keys.ts';
import { newId } from '../base/ids.ts';
import type { ShareLevel } from '../protocol/api/browsers.ts';
import { type Page, type PageQuery, toPage } from '../protocol/api/endpoint.ts';
import type { LaunchOptions } from '../protocol/launch.ts';
import { eraseOldRows } from '../store/erase-old-rows.ts';
import type { Store } from '../store/store.ts';
import { type Browser, type BrowserState, DEFAULT_BROWSER, type ShareAudience } from './browser.ts';
import { decodeOptions, encodeOptions, holdsPlainPassword } from './stored-options.ts';

interface BrowserRow {
  id: string;
  owner_id: string | null;
  name: string;
  /** 1 for the browser that was named `default`, and is still its owner's default under another name. */
  renamed_default: Generated<number>;
  persistent: number;
  options: string;
  allowed_addresses: string;
  unread_account: string | null;
  /** JSON: the seats that closed their tabs while it was not running. */
  closed_seats: string | null;
  state: BrowserState;
  state_reason: string | null;
  state_changed_at: number;
  generation: number;
  /** A hash of the settings that it was last started with, by which a spare is matched. */
  launch_key: string | null;
  headless: number;
  ref_floor: number;
  failures: number;
  retry_at: number | null;
  copying_until: number | null;
  created_at: number;
  last_used_at: number;
}

export type BrowserTables = {
  browsers: BrowserRow;
  browser_shares: { browser_id: string; account_id: string; level: ShareLevel; read_only_tokens: number };
  people: { id: string; name: string; display_name: string | null };
};

/** A browser with what only its lifecycle needs. A spare's `ownerId` is empty. */
export interface BrowserRecord extends Browser {
  stateChangedAt: number;
  launchKey: string | null;
  refFloor: number;
  closedSeats: string[];
  failures: number;
  retryAt: number | null;
}

export interface NewBrowser {
  ownerId: string;
  name: string;
  persistent: boolean;
  options: LaunchOptions;
  copyingUntil?: number;
}

export interface Quota {
  perAccount: number;
  total: number;
}

const AWAKE: BrowserState[] = ['starting', 'running'];

function recordOf(row: Selectable<BrowserRow>, key: Buffer): BrowserRecord {
  return {
    id: row.id,
    name: row.name,
    isDefault: row.name === DEFAULT_BROWSER || row.renamed_default === 1,
    ownerId: row.owner_id ?? '',
    persistent: row.persistent === 1,
    headless: row.headless === 1,
    options: decodeOptions(key, row.options),
    allowedAddresses: JSON.parse(row.allowed_addresses),
    pendingTakeoverSummary: row.unread_account,
    state: row.state,
    stateReason: row.state_reason,
    stateChangedAt: row.state_changed_at,
    copyingUntil: row.copying_until,
    generation: row.generation,
    launchKey: row.launch_key,
    refFloor: row.ref_floor,
    closedSeats: JSON.parse(row.closed_seats ?? '[]'),
    failures: row.failures,
    retryAt: row.retry_at,
    createdAt: row.created_at,
    lastUsedAt: row.last_used_at,
  };
}

type Changes = Updateable<Omit<BrowserRow, 'options'>> & { options?: LaunchOptions };

export type BrowserRecords = ReturnType<typeof createBrowserRecords>;

/** Queries on the browsers table. State changes are compare-and-swap. */
export function createBrowserRecords(store: Store, { secrets: key }: Keys) {
  const toRecord = (row: Selectable<BrowserRow>) => recordOf(row, key);
  const maybeRecord = (row: Selectable<BrowserRow> | undefined) => row && toRecord(row);
  const db = store.db.withTables<BrowserTables>();
  const browsers = () => db.selectFrom('browsers').selectAll();

  function sharedIds(accountId: string, audience: ShareAudience) {
    const shares = db.selectFrom('browser_shares').select('browser_id').where('account_id', '=', accountId);
    return audience === 'tokens' ? shares.where('read_only_tokens', '=', 1) : shares;
  }

  const awakeBesides = (id: string, ownerId?: string) =>
    db
      .selectFrom('browsers')
      .select((eb) => eb.fn.countAll<number>().as('count'))
      .where('state', 'in', AWAKE)
      .where('id', '!=', id)
      .where('owner_id', ownerId ? '=' : 'is not', ownerId ?? null);

  // Two statements that run at once in PostgreSQL would not count each other's rows.
  const oneAtATime = <T>(claim: () => Promise<T>) => store.replicas.exclusively('browser quota', claim);

  /** A condition inside the claiming statement, so that two starts cannot both take the last slot. */
  const withinQuota = (eb: ExpressionBuilder<BrowserTables, 'browsers'>, id: string, ownerId: string, quota: Quota) =>
    eb.and([eb(awakeBesides(id, ownerId), '<', quota.perAccount), eb(awakeBesides(id), '<', quota.total)]);

  const unchanged = ({ id, state, generation }: BrowserRecord, changes: Updateable<BrowserRow>) =>
    db
      .updateTable('browsers')
      .set({ ...changes, state_changed_at: Date.now() })
      .where((eb) => eb.and({ id, state, generation }))
      .returningAll();

  return {
    get: async (id: string) => maybeRecord(await browsers().where('id', '=', id).executeTakeFirst()),

    /** `default` also finds the default browser after it has been renamed. */
    async byName(ownerId: string, name: string): Promise<BrowserRecord | undefined> {
      const renamed = name === DEFAULT_BROWSER;
      const query = browsers()
        .where('owner_id', '=', ownerId)
        .where((eb) => eb.or([eb('name', '=', name), ...(renamed ? [eb('renamed_default', '=', 1)] : [])]));
      return maybeRecord(await query.executeTakeFirst());
    },

    /** Other people's browsers that this account's read-only tokens may read. */
    sharedWithTokensOf: async (accountId: string) =>
      (await browsers().where('id', 'in', sharedIds(accountId, 'tokens')).orderBy('id').execute()).map(toRecord),

    ownedBy: async (ownerId: string) => (await browsers().where('owner_id', '=', ownerId).execute()).map(toRecord),

    spares: async () => (await browsers().where('owner_id', 'is', null).execute()).map(toRecord),

    /** The browsers that the reconcile loop may have to act on: all but persistent, sleeping ones. */
    async unsettled(): Promise<BrowserRecord[]> {
      const query = browsers().where((eb) =>
        eb.or([eb('state', '!=', 'asleep'), eb('persistent', '=', 0), eb('copying_until', 'is not', null)]),
      );
      return (await query.execute()).map(toRecord);
    },

    /** By id. Without `ownerId`, everyone's. */
    async page(scope: { ownerId?: string; sharedWith?: ShareAudience }, page: PageQuery): Promise<Page<BrowserRecord>> {
      const { ownerId, sharedWith } = scope;
      const rows = await browsers()
        .where((eb) => {
          if (ownerId === undefined) return eb('owner_id', 'is not', null);
          return eb.or([
            eb('owner_id', '=', ownerId),
            ...(sharedWith ? [eb('id', 'in', sharedIds(ownerId, sharedWith))] : []),
          ]);
        })
        .where('id', '>', page.cursor ?? '')
        .orderBy('id')
        .limit(page.limit + 1)
        .execute();
      return toPage(rows.map(toRecord), page.limit, (browser) => browser.id);
    },

    /** Undefined when the owner already has a browser of that name. With no `browser`, adds a spare. */
    async insert(browser: NewBrowser | undefined, headless: boolean): Promise<BrowserRecord | undefined> {
      const now = Date.now();
      const row = await db
        .insertInto('browsers')
        .values({
          id: newId('br'),
          owner_id: browser?.ownerId ?? null,
          name: browser?.name ?? 'spare',
          persistent: Number(browser?.persistent ?? false),
          options: encodeOptions(key, browser?.options ?? {}),
          allowed_addresses: '[]',
          state: 'asleep',
          state_reason: 'It has not been started yet.',
          state_changed_at: now,
          generation: 0,
          headless: Number(headless),
          ref_floor: 1,
          failures: 0,
          copying_until: browser?.copyingUntil,
          created_at: now,
          last_used_at: now,
        })
        .onConflict((conflict) => conflict.columns(['owner_id', 'name']).doNothing())
        .returningAll()
        .executeTakeFirst();
      return maybeRecord(row);
    },

    /** Undefined when the spare has gone to another, the name is taken or the quota is full. */
    async takeSpare(id: string, browser: NewBrowser, quota: Quota): Promise<BrowserRecord | undefined> {
      const { ownerId, name } = browser;
      const now = Date.now();
      const claim = db
        .updateTable('browsers')
        .set({
          owner_id: ownerId,
          name,
          persistent: Number(browser.persistent),
          options: encodeOptions(key, browser.options),
          copying_until: browser.copyingUntil,
        })
        .set({ created_at: now, last_used_at: now })
        .where('id', '=', id)
        .where('owner_id', 'is', null)
        .where('state', 'in', AWAKE)
        .where((eb) => eb.not(eb.exists(browsers().where('owner_id', '=', ownerId).where('name', '=', name))))
        .where((eb) => withinQuota(eb, id, ownerId, quota))
        .returningAll();
      return maybeRecord(await oneAtATime(() => claim.executeTakeFirst()));
    },

    /** Claims the next generation. Undefined when the record has changed or the quota is full. */
    async claimStart(from: BrowserRecord, launch: { key: string; headless: boolean }, quota: Quota) {
      const claim = unchanged(from, {
        state: 'starting',
        state_reason: null,
        generation: from.generation + 1,
        launch_key: launch.key,
        headless: Number(launch.headless),
        retry_at: null,
        last_used_at: Date.now(),
      });
      const guarded = from.ownerId ? claim.where((eb) => withinQuota(eb, from.id, from.ownerId, quota)) : claim;
      return maybeRecord(await oneAtATime(() => guarded.executeTakeFirst()));
    },

    async countAwake(besidesId: string, ownerId?: string): Promise<number> {
      return Number((await awakeBesides(besidesId, ownerId).executeTakeFirstOrThrow()).count);
    },

    move: async (from: BrowserRecord, changes: Updateable<BrowserRow> & { state: BrowserState }) =>
      maybeRecord(await unchanged(from, changes).executeTakeFirst()),

    async update(id: string, { options, ...changes }: Changes): Promise<void> {
      const row = { ...changes, options: options && encodeOptions(key, options) };
      await db.updateTable('browsers').set(row).where('id', '=', id).execute();
    },

    /** Encrypts the proxy passwords that version 0.1.0 stored. A migration could not, having no key. */
    async encryptPlainPasswords(): Promise<void> {
      const candidates = await browsers().where('options', 'like', '%@%').execute();
      const plain = candidates.filter(({ options }) => holdsPlainPassword(options));
      for (const { id, options } of plain) {
        const encoded = encodeOptions(key, decodeOptions(key, options));
        await db
          .updateTable('browsers')
          .set({ options: encoded })
          .where((eb) => eb.and({ id, options }))
          .execute();
      }
      if (plain.length > 0) await eraseOldRows(store);
    },

    /** For a figure that only ever rises. */
    async raise(id: string, column: 'ref_floor' | 'last_used_at', value: number): Promise<void> {
      await db.updateTable('browsers').set(column, value).where('id', '=', id).where(column, '<', value).execute();
    },

    async delete(id: string): Promise<void> {
      await db.deleteFrom('browsers').where('id', '=', id).execute();
    },
  };
}
