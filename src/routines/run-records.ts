import type { Caller } from '../accounts/caller.ts';
import { seal, unseal } from '../base/seal.ts';
import { type PageQuery, toPage } from '../protocol/api/endpoint.ts';
import type { Output, RowStatus, RunNotice, RunState } from '../protocol/api/routines.ts';
import type { Routine } from '../protocol/routine.ts';
import { newestFirst, numberInCursor } from '../store/pages.ts';
import type { Store } from '../store/store.ts';
import type { Values } from './values.ts';

/** The states in which a hub works on a run, or is about to. */
export const ACTIVE: RunState[] = ['queued', 'running', 'paused'];

/** The lease of a run that any hub may take up. */
export const UNCLAIMED = 'unclaimed';

/** `candidates` are the elements nearest to a target that was not found, as snapshot lines. */
export type Notice = RunNotice & { candidates?: string };

/** How far a row has got. */
export interface Progress {
  /** The index of the step that is next, or under way. */
  step: number;
  /** The ids of its tabs, by the routine's labels. */
  tabs: Record<string, string>;
  outputs: Output[];
  /** If true, that step has sent its input, and did not end as it should. */
  acted?: boolean;
  /** The request that it waits on, if the step must not be called again for it. */
  awaits?: string;
  /** If true, steps were done by hand while the run was stopped, and it goes on from the page that they left. */
  followsRepair?: boolean;
}

export const NOT_BEGUN: Progress = { step: 0, tabs: {}, outputs: [] };

interface RunTable {
  id: string;
  account_id: string;
  routine: string;
  definition: string;
  browser_id: string;
  caller_kind: Caller['kind'];
  credential_id: string;
  started_by: string;
  seat: string;
  state: RunState;
  notice: string | null;
  rows_file: string | null;
  total: number;
  results_id: string | null;
  results_name: string | null;
  /** Held by the one hub that works on it. Null while it is at rest. */
  lease: string | null;
  renewed_at: number;
  created_at: number;
  /** When it last came to rest, in whichever state. */
  ended_at: number | null;
}

interface RowTable {
  run_id: string;
  number: number;
  status: RowStatus;
  params: string;
  sealed_passwords: string | null;
  progress: string;
  /** 1 from before a row's call is made until the row ends or waits. A hub that finds it so marks the row unknown. */
  in_flight: number;
  error: string | null;
  first_entry_id: number | null;
  last_entry_id: number | null;
  started_at: number | null;
  ended_at: number | null;
}

export type RunTables = { routine_runs: RunTable; routine_rows: RowTable };

export type Run = Omit<RunTable, 'definition' | 'notice'> & { definition: Routine; notice: Notice | null };
export type Row = Omit<RowTable, 'params' | 'progress' | 'error'> & {
  params: Values;
  progress: Progress;
  error: RunNotice | null;
};

const BATCH = 200;

const toRun = (row: RunTable): Run => ({
  ...row,
  definition: JSON.parse(row.definition),
  notice: JSON.parse(row.notice ?? 'null'),
});

const toRow = (row: RowTable): Row => ({
  ...row,
  params: JSON.parse(row.params),
  progress: JSON.parse(row.progress),
  error: JSON.parse(row.error ?? 'null'),
});

/** Objects are stored as JSON. */
function toColumns<Table>(fields: object): Table {
  const stored = (value: unknown) => (typeof value === 'object' && value !== null ? JSON.stringify(value) : value);
  return Object.fromEntries(Object.entries(fields).map(([name, value]) => [name, stored(value)])) as Table;
}

export type RunRecords = ReturnType<typeof createRunRecords>;

/** Runs and their rows in the store. Each change names the state that it starts from, so two hubs cannot both make it. */
export function createRunRecords(store: Store, key: Buffer) {
  const db = store.db.withTables<RunTables>();
  const runs = () => db.selectFrom('routine_runs').selectAll();
  const rowsOf = (runId: string) => db.selectFrom('routine_rows').where('run_id', '=', runId);
  const sealPasswords = (runId: string, passwords: Values) =>
    Object.keys(passwords).length > 0 ? seal(key, runId, JSON.stringify(passwords)) : null;

  return {
    async insert(run: Run, rows: Values[]): Promise<void> {
      const isPassword = ([name]: [string, string]) => run.definition.params[name]?.password;
      const toStored = (values: Values, number: number) =>
        toColumns<RowTable>({
          run_id: run.id,
          number,
          status: 'pending',
          params: Object.fromEntries(Object.entries(values).filter((entry) => !isPassword(entry))),
          sealed_passwords: sealPasswords(run.id, Object.fromEntries(Object.entries(values).filter(isPassword))),
          progress: NOT_BEGUN,
          in_flight: 0,
        });
      await db.transaction().execute(async (tx) => {
        await tx.insertInto('routine_runs').values(toColumns<RunTable>(run)).execute();
        for (let start = 0; start < rows.length; start += BATCH) {
          const batch = rows.slice(start, start + BATCH).map((values, index) => toStored(values, start + index + 1));
          await tx.insertInto('routine_rows').values(batch).execute();
        }
      });
    },

    async get(id: string): Promise<Run | undefined> {
      const row = await runs().where('id', '=', id).executeTakeFirst();
      return row && toRun(row);
    },

    /** The little that is looked at before each step. */
    standing: (id: string) =>
      db.selectFrom('routine_runs').select(['state', 'lease']).where('id', '=', id).executeTakeFirst(),

    list(accountId: string, filter: { routine?: string; browserId?: string }, page: PageQuery) {
      let query = runs().where('account_id', '=', accountId);
      if (filter.routine !== undefined) query = query.where('routine', '=', filter.routine);
      if (filter.browserId !== undefined) query = query.where('browser_id', '=', filter.browserId);
      return newestFirst(query, 'routine_runs', page, toRun);
    },

    /** The runs that are not at rest. */
    leased: () =>
      db
        .selectFrom('routine_runs')
        .select(['id', 'account_id', 'lease', 'renewed_at'])
        .where('lease', '>', '')
        .orderBy('created_at')
        .execute(),

    /** Undefined if the run's state or lease is another. */
    async change(id: string, from: { states?: RunState[]; lease?: string | null }, changes: Partial<Run>) {
      let query = db.updateTable('routine_runs').set(toColumns<Partial<RunTable>>(changes)).where('id', '=', id);
      if (from.states) query = query.where('state', 'in', from.states);
      if (from.lease !== undefined) query = query.where('lease', from.lease === null ? 'is' : '=', from.lease);
      const row = await query.returningAll().executeTakeFirst();
      return row && toRun(row);
    },

    async firstRow(runId: string, status: RowStatus): Promise<Row | undefined> {
      const query = rowsOf(runId).selectAll().where('status', '=', status).orderBy('number').limit(1);
      const row = await query.executeTakeFirst();
      return row && toRow(row);
    },

    async rows(runId: string, { limit, cursor }: PageQuery, status?: RowStatus) {
      const after = rowsOf(runId)
        .selectAll()
        .where('number', '>', numberInCursor(cursor) ?? 0);
      const rows = await (status ? after.where('status', '=', status) : after)
        .orderBy('number')
        .limit(limit + 1)
        .execute();
      return toPage(rows.map(toRow), limit, ({ number }) => String(number));
    },

    /** False if the row's status is another, or the run's lease is not `lease`. */
    async changeRow(
      { run_id, number }: Pick<Row, 'run_id' | 'number'>,
      from: RowStatus[],
      changes: Partial<Row>,
      lease?: string | null,
    ) {
      let query = db
        .updateTable('routine_rows')
        .set(toColumns<Partial<RowTable>>(changes))
        .where('run_id', '=', run_id)
        .where('number', '=', number)
        .where('status', 'in', from);
      if (lease)
        query = query.where('run_id', 'in', db.selectFrom('routine_runs').select('id').where('lease', '=', lease));
      return (await query.executeTakeFirstOrThrow()).numUpdatedRows > 0;
    },

    /** For each status, how many rows have it and where their journal entries lie. */
    tally: (runId: string) =>
      rowsOf(runId)
        .select(({ fn }) => [
          'status',
          fn.countAll().as('count'),
          fn.min('first_entry_id').as('first'),
          fn.max('last_entry_id').as('last'),
        ])
        .groupBy('status')
        .execute(),

    /** A row's values, passwords included. */
    valuesOf: ({ run_id, params, sealed_passwords: sealed }: Row): Values => ({
      ...params,
      ...(sealed && JSON.parse(unseal(key, run_id, sealed))),
    }),

    /** A row that is still to run, and has no passwords. */
    async rowWithoutPasswords(runId: string): Promise<Row | undefined> {
      const open = rowsOf(runId).selectAll().where('status', 'in', ['pending', 'running']);
      const row = await open.where('sealed_passwords', 'is', null).limit(1).executeTakeFirst();
      return row && toRow(row);
    },

    /** Gives these passwords to the rows that are still to run and have none. */
    async supplyPasswords(runId: string, passwords: Values): Promise<void> {
      await db
        .updateTable('routine_rows')
        .set({ sealed_passwords: sealPasswords(runId, passwords) })
        .where('run_id', '=', runId)
        .where('status', 'in', ['pending', 'running'])
        .where('sealed_passwords', 'is', null)
        .execute();
    },

    /** Of the runs that came to rest before `cutoff`. A row that ends forgets its own at once. */
    async forgetPasswords(cutoff: number): Promise<number> {
      const resting = db.selectFrom('routine_runs').select('id').where('ended_at', '<', cutoff);
      const { numUpdatedRows } = await db
        .updateTable('routine_rows')
        .set({ sealed_passwords: null })
        .where('run_id', 'in', resting)
        .where('sealed_passwords', 'is not', null)
        .executeTakeFirstOrThrow();
      return Number(numUpdatedRows);
    },

    /** One at a time, since each takes its rows with it. */
    async removeOlderThan(cutoff: number, signal: AbortSignal): Promise<number> {
      const old = await db.selectFrom('routine_runs').select('id').where('ended_at', '<', cutoff).execute();
      for (const { id } of old) {
        if (signal.aborted) break;
        await db.deleteFrom('routine_runs').where('id', '=', id).where('ended_at', '<', cutoff).execute();
      }
      return old.length;
    },
  };
}

/** For a restored store: the hub that the backup was made from may have gone on to run any row that was still open. */
export async function closeRestoredRuns(store: Store): Promise<void> {
  const db = store.db.withTables<RunTables>();
  const error: RunNotice = { code: 'outcome_unknown', message: 'It may have run after the backup was made.' };
  const open = db.selectFrom('routine_rows').select('run_id').where('status', 'in', ['pending', 'running']);
  await db
    .updateTable('routine_runs')
    .set({ state: 'failed', notice: null, lease: null, ended_at: Date.now() })
    .where('id', 'in', open)
    .execute();
  await db
    .updateTable('routine_rows')
    .set({ status: 'unknown', error: JSON.stringify(error), sealed_passwords: null, in_flight: 0 })
    .where('status', 'in', ['pending', 'running'])
    .execute();
}
