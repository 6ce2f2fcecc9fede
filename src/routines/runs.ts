// What callers do with runs: start, look at, wait for, cancel, resume and judge them.
import { type EventEmitter, once } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import type { Caller } from '../accounts/caller.ts';
import { WheelhouseError } from '../base/errors.ts';
import { newId } from '../base/ids.ts';
import { createKeyedMutex } from '../base/keyed-mutex.ts';
import { shorten } from '../base/text.ts';
import { withTimeout } from '../base/waiting.ts';
import type { Requests } from '../guard/requests.ts';
import type { Journal } from '../journal/journal.ts';
import type { Routine } from '../protocol/routine.ts';
import type { Store } from '../store/store.ts';
import type { RecentSteps } from './recent-steps.ts';
import { planResume } from './repair.ts';
import { ACTIVE, NOT_BEGUN, type Row, type Run, type RunRecords, UNCLAIMED } from './run-records.ts';
import type { Runner } from './runner.ts';
import type { SavedRoutines } from './saved-routines.ts';
import { isRepeatable } from './step-kinds.ts';
import { createValueCheck, requireKnownParams, type Values } from './values.ts';

const MAX_ACTIVE_PER_ACCOUNT = 50;
/** A change on this hub is heard at once; one on another replica, this much later. */
const POLL_MS = 500;

interface Deps {
  store: Store;
  records: RunRecords;
  recent: RecentSteps;
  saved: SavedRoutines;
  requests: Requests;
  journal: Journal;
  runner(): Runner;
  /** Emits a run's id when it pauses or comes to rest. */
  changes: EventEmitter;
}

export interface ResumeOptions {
  from?: number;
  keep?: boolean;
  /** If true, the row at which the run stopped counts as failed. */
  skip?: boolean;
  passwords: Values;
}

export const noSuchRun = (id: string) =>
  new WheelhouseError('not_found', `There is no run ${JSON.stringify(shorten(id, 100))}.`, {
    next: 'Check the run_id.',
  });

const runBy = ({ kind, credential, account }: Caller) => ({
  caller_kind: kind,
  credential_id: credential.id,
  started_by: kind === 'person' ? account.name : credential.name,
});

export const isAtRest = (run: Run) => run.lease === null;

export function createRuns({ store, records, recent, saved, requests, journal, runner, changes }: Deps) {
  const mutex = createKeyedMutex(store.replicas.exclusively);
  /** Runs `work` on the run as it stands once no other caller is changing it. */
  const changing = <T>({ id }: Run, work: (run: Run) => Promise<T>) =>
    mutex.run(`routine run/${id}`, async () => work(await load(id)));

  async function load(id: string): Promise<Run> {
    const run = await records.get(id);
    if (!run) throw noSuchRun(id);
    return run;
  }

  async function requireRoom(accountId: string): Promise<void> {
    const active = (await records.leased()).filter(({ account_id }) => account_id === accountId);
    if (active.length < MAX_ACTIVE_PER_ACCOUNT) return;
    throw new WheelhouseError('resource_exhausted', `${MAX_ACTIVE_PER_ACCOUNT} runs are already under way or queued.`, {
      next: 'Wait for them, or give many rows to one run.',
      details: { limit: 'active runs', max: MAX_ACTIVE_PER_ACCOUNT },
    });
  }

  async function requirePasswords({ id, definition }: Run, passwords: Values): Promise<void> {
    requireKnownParams(definition, passwords);
    const other = Object.keys(passwords).find((name) => !definition.params[name]?.password);
    if (other) {
      throw new WheelhouseError(
        'invalid_argument',
        `A run keeps the values that it began with, so ${other} cannot be given.`,
        {
          next: 'Leave it out, or start a new run.',
        },
      );
    }
    const names = Object.keys(definition.params).filter((name) => definition.params[name]?.password);
    const row = names.length > 0 && (await records.rowWithoutPasswords(id));
    if (!row) return;
    const faults = createValueCheck(definition, [...names, ...Object.keys(row.params)])({
      ...row.params,
      ...passwords,
    });
    if (faults.length === 0) return records.supplyPasswords(id, passwords);
    throw new WheelhouseError('invalid_argument', `The run no longer has its passwords: ${faults.join('; ')}.`, {
      next: `Resume with ${names.join(', ')} in \`params\`.`,
    });
  }

  /** Moves the row at which the run rests to where it goes on. Resolves with the routine to go on with. */
  async function prepareRow(caller: Caller, run: Run, row: Row, options: ResumeOptions): Promise<Routine> {
    const { definition: routine } = run;
    const isOurs = ({ credential_id: id, actor_kind }: { credential_id: string; actor_kind: string }) =>
      actor_kind === 'person' || id === run.credential_id || id === caller.credential.id;
    const since = (await recent.ofBrowser(run.browser_id)).filter(
      (step) => step.at >= Number(run.ended_at) && isOurs(step),
    );
    const byHand = since.map(({ step }) => step);
    const onlyFilledIn =
      !row.progress.acted && !row.progress.awaits && routine.steps.slice(0, row.progress.step).every(isRepeatable);
    // A cancelled row that had only filled in a page starts again, since that page may be long gone.
    const startsAgain = run.state === 'cancelled' && onlyFilledIn && routine.steps[0]?.action === 'navigate';
    const from = options.from ?? (startsAgain && byHand.length === 0 ? 1 : undefined);
    const progress =
      row.progress.awaits && routine.steps[row.progress.step]?.action !== 'ask_human'
        ? { ...row.progress, acted: true }
        : row.progress;
    const plan = planResume({ routine, progress, values: records.valuesOf(row), byHand }, { ...options, from });
    if (options.keep) {
      const current = await saved.get(run.account_id, run.routine);
      if (!isDeepStrictEqual(current.routine, routine)) {
        throw new WheelhouseError(
          'failed_precondition',
          `The saved routine ${run.routine} is not the one that this run began with.`,
          {
            next: 'Resume without `keep`.',
          },
        );
      }
      await saved.put(caller, plan.routine, { revision: current.revision });
    }
    await records.changeRow(row, ['running'], { progress: plan.progress });
    return plan.routine;
  }

  return {
    /** The run, if it is the caller's to see. */
    async get(caller: Caller, id: string): Promise<Run> {
      const run = await load(id);
      if (run.account_id === caller.account.id && (caller.browserId ?? run.browser_id) === run.browser_id) return run;
      throw noSuchRun(id);
    },

    /** `rows` have been checked, and the caller may control the browser. */
    async start(
      caller: Caller,
      wanted: { routine: Routine; browserId: string; rows: Values[]; rowsFile?: string },
    ): Promise<Run> {
      await requireRoom(caller.account.id);
      const now = Date.now();
      const run: Run = {
        id: newId('run'),
        account_id: caller.account.id,
        routine: wanted.routine.name,
        definition: wanted.routine,
        browser_id: wanted.browserId,
        ...runBy(caller),
        seat: caller.seat,
        state: 'queued',
        notice: null,
        rows_file: wanted.rowsFile ?? null,
        total: wanted.rows.length,
        results_id: null,
        results_name: null,
        lease: UNCLAIMED,
        renewed_at: now,
        created_at: now,
        ended_at: null,
      };
      await records.insert(run, wanted.rows);
      await runner().claim(run.id);
      return run;
    },

    /** The run once `isDone`, or as it stands at `until`. */
    async waitFor(id: string, until: number, signal: AbortSignal, isDone: (run: Run) => boolean): Promise<Run> {
      for (;;) {
        const leftMs = until - Date.now();
        const nextLook = withTimeout(signal, Math.max(0, Math.min(leftMs, POLL_MS)));
        const changed = once(changes, id, { signal: nextLook }).catch(() => undefined);
        const run = await load(id);
        if (isDone(run) || leftMs <= 0) return run;
        await changed;
        signal.throwIfAborted();
      }
    },

    /** The step that is under way may finish. A run that has ended stays as it is. */
    cancel: (caller: Caller, given: Run) =>
      changing(given, async ({ id }) => {
        const waiting = await records.change(
          id,
          { states: ['queued'] },
          { state: 'cancelled', lease: null, ended_at: Date.now() },
        );
        const run = waiting ?? (await records.change(id, { states: [...ACTIVE, 'stopped'] }, { state: 'cancelled' }));
        runner().interrupt(id);
        const request = await requests.get(run?.notice?.request_id ?? '');
        if (request?.state === 'pending') await requests.close(request, 'cancelled', { by: caller });
      }),

    /** From here on its steps are the caller's, who may control its browser. A run that is under way stays as it is. */
    resume: (caller: Caller, given: Run, options: ResumeOptions) =>
      changing(given, async (run) => {
        if (ACTIVE.includes(run.state)) return;
        if (!isAtRest(run)) {
          throw new WheelhouseError('failed_precondition', 'The run is still ending its last step.', {
            next: 'Resume it in a moment.',
          });
        }
        const begun = await records.firstRow(run.id, 'running');
        const next = begun ?? (await records.firstRow(run.id, 'pending'));
        if (!next) return;
        if (!begun && (options.keep || options.skip || options.from !== undefined)) {
          throw new WheelhouseError('failed_precondition', 'The run rests between two rows, and not at a step.', {
            next: 'Resume without `from`, `keep` and `skip`.',
          });
        }
        await requireRoom(run.account_id);
        await requirePasswords(run, options.passwords);
        let { definition } = run;
        if (begun && options.skip) {
          const error = {
            code: 'failed_precondition',
            message: `Skipped. ${run.notice?.message ?? ''}`.trim(),
            row: begun.number,
            step: begun.progress.step + 1,
          };
          await records.changeRow(begun, ['running'], {
            status: 'failed',
            error,
            sealed_passwords: null,
            ended_at: Date.now(),
          });
        } else if (begun) definition = await prepareRow(caller, run, begun, options);
        const queued = { state: 'queued', notice: null, lease: UNCLAIMED, ended_at: null } as const;
        await records.change(run.id, { lease: null }, { ...queued, ...runBy(caller), definition });
        await runner().claim(run.id);
      }),

    /** A person's word on a row that did not succeed. `pending` lets it run again. */
    judge: (caller: Caller, given: Run, number: number, status: 'succeeded' | 'failed' | 'pending') =>
      changing(given, async (run) => {
        const anew = { progress: NOT_BEGUN, error: null, started_at: null, ended_at: null };
        const verdict =
          status === 'pending' ? anew : { ...(status === 'succeeded' && { error: null }), sealed_passwords: null };
        if (!isAtRest(run)) {
          throw new WheelhouseError('failed_precondition', 'The run is under way.', {
            next: 'Judge its rows once it has ended, or cancel it first.',
          });
        }
        if (
          !(await records.changeRow({ run_id: run.id, number }, ['unknown', 'failed', 'running'], {
            ...verdict,
            status,
          }))
        ) {
          throw new WheelhouseError(
            'failed_precondition',
            `The run has no row ${number} that is unknown, has failed or has stopped.`,
          );
        }
        const statuses = (await records.tally(run.id)).map((count) => count.status);
        const open = statuses.includes('pending') || statuses.includes('running');
        const ended = statuses.every((each) => each === 'succeeded') ? 'succeeded' : 'failed';
        const state = !open ? ended : run.state === 'cancelled' ? 'cancelled' : 'stopped';
        const notice = statuses.includes('running') ? run.notice : null;
        await records.change(run.id, { lease: null }, { state, notice, ...(await runner().writeResults(run)) });
        const summary = `Marked row ${number} of a run of ${run.routine} as ${status}`;
        const details = { run_id: run.id, row: number, status };
        await journal.record({
          kind: 'account',
          action: 'routine.row_judged',
          summary,
          caller,
          browserId: run.browser_id,
          details,
        });
      }),
  };
}
