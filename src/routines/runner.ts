// Works through runs in the background.
//
// 1. A hub claims a run by putting its own lease in place of `unclaimed`, or of a lease that is no longer renewed.
// 2. Each row goes from `pending` to `running` once, and is marked `in_flight` before each of its calls.
// 3. A row that the next holder finds in flight was cut off. It becomes `unknown`, and only a person can run it again.
// 4. When the run ends or stops, its results are written and the lease is given up.
import type { Accounts } from '../accounts/accounts.ts';
import { toWheelhouseError, WheelhouseError } from '../base/errors.ts';
import { newId } from '../base/ids.ts';
import { createKeyedMutex } from '../base/keyed-mutex.ts';
import type { Logger } from '../base/logger.ts';
import { repeat } from '../base/repeat.ts';
import type { Files } from '../browsers/files/files.ts';
import type { RunState } from '../protocol/api/routines.ts';
import { splitSeat } from '../protocol/seat.ts';
import type { Store } from '../store/store.ts';
import { saveResults } from './results-file.ts';
import { ACTIVE, type Notice, type Run, UNCLAIMED } from './run-records.ts';
import { type Hold, type RowDeps, runRow } from './run-row.ts';

const RENEW_MS = 5000;
const LEASE_MS = 30_000;
/** So many bad rows in a row mean that the site has changed, and not that the rows are wrong. */
const MAX_FAILURES_IN_A_ROW = 3;

export interface RunnerDeps extends RowDeps {
  store: Store;
  accounts: Accounts;
  files: Files;
  logger: Logger;
  /** Called when a run has paused, or come to rest. */
  onChange(runId: string): void;
}

/** `queued` leaves the run for the next hub. */
type Rest = { state: RunState; notice?: Notice };

const interrupted = () => new WheelhouseError('failed_precondition', 'The run was interrupted.');
const tabKey = (browserId: string, seat: string) => `routine tab/${browserId}/${splitSeat(seat).seat}`;

export type Runner = ReturnType<typeof createRunner>;

export function createRunner(deps: RunnerDeps) {
  const { records, store, accounts, logger, onChange } = deps;
  const tabs = createKeyedMutex(store.replicas.exclusively);
  /** What this hub works on, by lease. */
  const held = new Map<string, { runId: string; controller: AbortController; done: Promise<void> }>();
  let closing = false;

  function holdOn(run: Run, lease: string, controller: AbortController): Hold {
    let paused = false;
    return {
      run,
      signal: controller.signal,
      async check() {
        const now = await records.standing(run.id);
        if (now?.lease !== lease || !ACTIVE.includes(now.state)) controller.abort(interrupted());
        controller.signal.throwIfAborted();
        const ref = { kind: run.caller_kind, account: { id: run.account_id }, credential: { id: run.credential_id } };
        const caller = await accounts.current(ref);
        if (caller) return { ...caller, seat: run.seat };
        throw new WheelhouseError('unauthenticated', 'The token or sign-in that started the run is no longer valid.');
      },
      async setPaused(notice) {
        if (!notice && !paused) return;
        paused = notice !== undefined;
        await records.change(
          run.id,
          { lease, states: ACTIVE },
          { state: notice ? 'paused' : 'running', notice: notice ?? null },
        );
        onChange(run.id);
      },
    };
  }

  async function markCutOffRow({ id, lease }: Run): Promise<void> {
    const row = await records.firstRow(id, 'running');
    if (!row?.in_flight) return;
    const message = 'The hub stopped while this row was running, so it may or may not have had its effect.';
    const error = { code: 'outcome_unknown', message, row: row.number, step: row.progress.step + 1 };
    await records.changeRow(
      row,
      ['running'],
      {
        status: 'unknown',
        error,
        in_flight: 0,
        sealed_passwords: null,
        ended_at: Date.now(),
      },
      lease,
    );
  }

  async function runRows(hold: Hold): Promise<Rest> {
    const { run, signal } = hold;
    let failures: Notice[] = [];
    for (;;) {
      const row = (await records.firstRow(run.id, 'running')) ?? (await records.firstRow(run.id, 'pending'));
      if (!row) break;
      if (signal.aborted) return { state: 'queued' };
      const last = failures.at(-1);
      if (last && failures.length >= MAX_FAILURES_IN_A_ROW) {
        const message = `${failures.length} rows in a row did not succeed. The last: ${last.message}`;
        return { state: 'stopped', notice: { ...last, message } };
      }
      const begins = { status: 'running', started_at: Date.now() } as const;
      const isOurs = row.status === 'running' || (await records.changeRow(row, ['pending'], begins, run.lease));
      if (!isOurs) return { state: 'queued' };
      const end = await runRow(row, hold, deps, failures.length > 0);
      if (end.status === 'interrupted') return { state: 'queued' };
      if (end.status === 'stopped') return { state: 'stopped', notice: end.notice };
      failures = 'notice' in end ? [...failures, end.notice] : [];
    }
    const allWell = (await records.tally(run.id)).every(({ status }) => status === 'succeeded');
    return { state: allWell ? 'succeeded' : 'failed' };
  }

  async function writeResults(run: Run): Promise<Partial<Run>> {
    if (run.rows_file === null) return {};
    try {
      const { id, name } = await saveResults(run, records, deps.files);
      return { results_id: id, results_name: name };
    } catch (error) {
      // The rows are still in the store, and an earlier file would be out of date.
      logger.warn({ err: error, run_id: run.id }, "A run's results file was not written");
      return { results_id: null, results_name: null };
    }
  }

  async function rest(run: Run, lease: string, { state, notice }: Rest): Promise<void> {
    const standing = await records.standing(run.id);
    if (standing?.lease !== lease) return;
    const handedOn =
      state === 'queued' &&
      (await records.change(run.id, { lease, states: ACTIVE }, { state, notice: null, lease: UNCLAIMED }));
    if (handedOn) return;
    const atRest = { ...(await writeResults(run)), lease: null, notice: notice ?? null, ended_at: Date.now() };
    // A cancellation stands, unless nothing was left to cancel.
    const states = state === 'succeeded' || state === 'failed' ? undefined : ACTIVE;
    const ended = await records.change(run.id, { lease, states }, { ...atRest, state });
    if (!ended) await records.change(run.id, { lease }, atRest);
  }

  async function work(claimed: Run, lease: string, controller: AbortController): Promise<void> {
    await markCutOffRow(claimed);
    const end = await tabs.run(tabKey(claimed.browser_id, claimed.seat), async (): Promise<Rest> => {
      const run = await records.change(claimed.id, { lease, states: ACTIVE }, { state: 'running', notice: null });
      if (!run) return { state: 'queued' };
      try {
        return await runRows(holdOn(run, lease, controller));
      } catch (thrown) {
        logger.error({ err: thrown, run_id: run.id }, 'A run failed inside the hub');
        await markCutOffRow(run);
        const { code, message } = toWheelhouseError(thrown);
        return { state: 'stopped', notice: { code, message } };
      }
    });
    await rest(claimed, lease, end);
  }

  /** Takes the run from the holder of `from`, and works on it in the background. */
  async function claim(runId: string, from: string | null = UNCLAIMED): Promise<void> {
    const lease = newId('lease');
    const controller = new AbortController();
    const claiming = closing ? undefined : records.change(runId, { lease: from }, { lease, renewed_at: Date.now() });
    const done = Promise.resolve(claiming)
      .then((run) => run && work(run, lease, controller))
      // The lease then lapses, and the run is taken up again.
      .catch((error) => logger.error({ err: error, run_id: runId }, 'A run could not be stored'))
      .finally(() => {
        held.delete(lease);
        onChange(runId);
      });
    held.set(lease, { runId, controller, done });
    await claiming;
  }

  /** Renews this hub's leases, and takes up the runs that have no living holder. */
  async function tend(): Promise<void> {
    for (const { id, lease, renewed_at } of await records.leased()) {
      const own = held.get(lease ?? '');
      // With SQLite there is no other hub.
      const isFree = lease === UNCLAIMED || store.dialect === 'sqlite' || Date.now() - renewed_at > LEASE_MS;
      if (own) {
        const renewed = await records.change(id, { lease }, { renewed_at: Date.now() });
        if (renewed?.state === 'cancelled') own.controller.abort(interrupted());
      } else if (isFree) await claim(id, lease);
    }
  }

  function interruptHere(runId: unknown): void {
    for (const work of held.values()) if (work.runId === runId) work.controller.abort(interrupted());
  }
  const stopHearing = store.replicas.subscribe('run cancelled', interruptHere);
  const stopTending = repeat(RENEW_MS, logger, 'tend the runs of routines', tend);

  return {
    claim,
    tend,
    writeResults,

    /** Ends the run's waits. A call that is under way may finish. */
    interrupt(runId: string): void {
      interruptHere(runId);
      store.replicas.publish('run cancelled', runId);
    },

    /** Whether a run on this hub is using that client's current tab. */
    isUsingTab: (browserId: string, seat: string) => tabs.isBusy(tabKey(browserId, seat)),

    /** Leaves each run, after the step that it is in, for the next hub. */
    async close(): Promise<void> {
      closing = true;
      stopHearing();
      for (const { controller } of held.values()) controller.abort(interrupted());
      await stopTending();
      await Promise.all([...held.values()].map(({ done }) => done));
    },
  };
}
