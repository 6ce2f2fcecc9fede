// One row of a run, from the step that it has reached to its end.
import type { Caller } from '../accounts/caller.ts';
import { toWheelhouseError, WheelhouseError } from '../base/errors.ts';
import { shorten } from '../base/text.ts';
import type { Journal } from '../journal/journal.ts';
import { compareResults } from '../protocol/compare-results.ts';
import { locatorRefusalSchema } from '../protocol/locator.ts';
import type { Step, StepResult } from '../protocol/step.ts';
import { FIRST_TAB } from './build-routine.ts';
import { withAnswers } from './held-answers.ts';
import { outputOf, storedDownloads, withRowFile } from './outputs.ts';
import { performStep, type StepDeps } from './perform-step.ts';
import { closeOpenedTabs, leaveFailedPage, tabsAfter, tabsBefore } from './row-tabs.ts';
import type { Notice, Row, Run, RunRecords } from './run-records.ts';
import { isRepeatable } from './step-kinds.ts';
import { parameterUses } from './step-texts.ts';
import type { CallOutcome } from './tool-calls.ts';
import { fillStep, type Values } from './values.ts';

export interface RowDeps extends StepDeps {
  records: RunRecords;
  journal: Journal;
}

/** The hub's hold on the run that the row belongs to. */
export interface Hold {
  run: Run;
  /** Aborts when the run is cancelled, its lease is lost, or the hub shuts down. */
  signal: AbortSignal;
  /** The caller as it stands now. Throws if it is gone, or `signal` has aborted. */
  check(): Promise<Caller>;
  /** Says why the run waits, or that it no longer does. */
  setPaused(notice: Notice | undefined): Promise<void>;
}

/** `stopped` and `interrupted` leave the row at its step, for the run to go on from there. */
export type RowEnd =
  { status: 'succeeded' | 'interrupted' } | { status: 'failed' | 'unknown' | 'stopped'; notice: Notice };

interface Failure {
  error: WheelhouseError;
  /** If true, the step may have sent input. */
  acted: boolean;
}

/** The browser or the page was lost, so nobody saw how the step ended. */
const wasCutOff = ({ error: { code, details }, acted }: Failure) =>
  code === 'outcome_unknown' ||
  (code === 'unavailable' && !details.outage) ||
  (acted && (code === 'timeout' || code === 'internal' || code === 'unauthenticated' || code === 'unavailable'));

/** What a failed step means for its row. A fault that the row's own values cannot explain would fail every row. */
function judge(failure: Failure, run: Run, index: number): 'failed' | 'unknown' | 'stopped' {
  const { steps, params } = run.definition;
  const { code, details } = failure.error;
  const usesUpTo = steps.slice(0, index + 1).map((step) => parameterUses(step, Object.keys(params)));
  const usedValues = usesUpTo.flat().length > 0;
  const didNotLoad = details.error === 'NavigationFailed' && steps[index]?.action === 'navigate';
  if (wasCutOff(failure) && !didNotLoad) {
    return index === 0 && !failure.acted ? 'stopped' : 'unknown';
  }
  if (run.rows_file === null || !usedValues || code === 'unauthenticated' || details.outage) return 'stopped';
  // A browser that restarted between two steps has lost what the row had entered.
  if (details.error === 'PageChanged' || details.error === 'TabNotFound') return 'unknown';
  const pickedByValue = usesUpTo[index]?.some(({ kind }) => kind === 'target');
  return locatorRefusalSchema.safeParse(details).success && !pickedByValue ? 'stopped' : 'failed';
}

/** What followed a step, from all its calls. If its own call was made before a restart, only the answer is known. */
function resultOf(step: Step, reported: Step[]): StepResult {
  const steps = [{ ...step, result: {} }, ...reported];
  const result = withAnswers(steps.map((each) => ({ step: each }))).at(-1)?.step.result ?? {};
  // A tab that was at the address already has arrived too.
  return step.action === 'navigate' && step.result.navigated ? { ...result, navigated: true } : result;
}

function withoutPasswords(text: string, { definition }: Run, values: Values): string {
  const passwords = Object.entries(values).filter(([name]) => definition.params[name]?.password);
  return passwords.reduce((masked, [, password]) => masked.replaceAll(password, '•••'), text);
}

export async function runRow(row: Row, hold: Hold, deps: RowDeps, followsFailure: boolean): Promise<RowEnd> {
  const { records, tools, journal } = deps;
  const { run, signal } = hold;
  const { steps, params } = run.definition;
  const values = records.valuesOf(row);
  let { progress, first_entry_id, last_entry_id } = row;
  progress = { ...progress, acted: undefined };

  async function save(changes: Partial<Row>): Promise<void> {
    if (await records.changeRow(row, ['running'], { progress, first_entry_id, last_entry_id, ...changes }, run.lease))
      return;
    throw new WheelhouseError('failed_precondition', 'Another hub has taken over the run.');
  }

  function noteEntry({ entryId }: CallOutcome): void {
    first_entry_id ??= entryId ?? null;
    last_entry_id = entryId ?? last_entry_id;
  }

  const showPause = (notice?: Notice) =>
    hold.setPaused(notice && { ...notice, row: row.number, step: progress.step + 1 });
  const optionsFor = (caller: Caller, finishesOnTakeover = false) => ({
    caller,
    browserId: run.browser_id,
    runStep: { runId: run.id, row: row.number, step: Math.min(progress.step + 1, steps.length), finishesOnTakeover },
  });
  const call = async (tool: string, args: Record<string, unknown>) =>
    tools.call(tool, args, optionsFor(await hold.check()));

  /** Moves `progress` past the step, or says why not. */
  async function advance(saved: Step): Promise<Failure | undefined> {
    const step = fillStep(run.total > 1 ? withRowFile(saved, steps, row.number) : saved, values);
    const sendsData = step.action === 'navigate' && parameterUses(saved, Object.keys(params)).length > 0;
    const since = Date.now();
    const reported: Step[] = [];
    let acted = progress.awaits !== undefined;
    try {
      const opensRow = progress.step === 0 && step.action === 'navigate' && !acted;
      if (opensRow && followsFailure) await leaveFailedPage(call);
      // An address that differs from the tab's only after its # would leave the last row's page in place.
      else if (opensRow && String(step.value).includes('#')) await call('browser_navigate', { url: 'about:blank' });
      progress.tabs = await tabsBefore(step, progress.tabs, call);
      // An action is refused on a page that another client has changed since its caller last looked.
      if (progress.followsRepair) await call('browser_snapshot', { tab_id: progress.tabs[step.tab ?? FIRST_TAB] });
      const outcome = await performStep(
        step,
        {
          signal,
          sendsData,
          awaits: progress.awaits,
          afterCall(outcome) {
            noteEntry(outcome);
            reported.push(...outcome.steps);
          },
          showPause,
          async beforeCall() {
            const options = optionsFor(await hold.check(), sendsData || !isRepeatable(step));
            await hold.setPaused(undefined);
            await save({ in_flight: 1 });
            return { ...options, tabId: step.action === 'open_tab' ? undefined : progress.tabs[step.tab ?? FIRST_TAB] };
          },
          async park(notice, awaits) {
            progress.awaits = awaits;
            acted = awaits !== undefined;
            await save({ in_flight: 0 });
            await showPause(notice);
          },
        },
        deps,
      );
      await hold.setPaused(undefined);
      acted = outcome.begun;
      progress.awaits = undefined;
      progress.tabs = tabsAfter(step, reported[0], progress.tabs);
      if (outcome.error) return { error: outcome.error, acted };
      const result = resultOf(step, reported);
      const differences = compareResults(step.result, result, Object.values(values));
      if (outcome.data.answer === 'no') differences.push('The person answered no.');
      if (differences.length > 0)
        return { error: new WheelhouseError('failed_precondition', differences.join(' ')), acted };
      const expected = { browserId: run.browser_id, since, count: result.downloads?.length ?? 0 };
      const outputs = outputOf(progress.step, result, await storedDownloads(journal, expected, signal));
      progress = { step: progress.step + 1, tabs: progress.tabs, outputs: [...progress.outputs, ...outputs] };
      return undefined;
    } catch (thrown) {
      return { error: toWheelhouseError(thrown), acted };
    }
  }

  async function end(status: 'succeeded' | 'failed' | 'unknown', notice?: Notice): Promise<void> {
    const error = notice ? { code: notice.code, message: notice.message, row: notice.row, step: notice.step } : null;
    await save({ status, error, in_flight: 0, sealed_passwords: null, ended_at: Date.now() });
    if (run.total > 1) await closeOpenedTabs(progress.tabs, call).catch(() => undefined);
  }

  for (let step = steps[progress.step]; step; step = steps[progress.step]) {
    const failure = await advance(step);
    if (!failure) continue;
    const { error, acted } = failure;
    progress.acted = (acted && !progress.awaits && !isRepeatable(step)) || undefined;
    // A cancellation or a shutdown may be why the step failed.
    await hold.check().catch(() => undefined);
    const status = signal.aborted && !(acted && !progress.awaits) ? 'interrupted' : judge(failure, run, progress.step);
    if (status === 'interrupted') {
      await save({ in_flight: 0 });
      return { status };
    }
    const isRefusal = locatorRefusalSchema.safeParse(error.details).success;
    const notice = {
      code: error.code,
      message: shorten(withoutPasswords(error.message, run, values), 2000),
      row: row.number,
      step: progress.step + 1,
      candidates: isRefusal ? shorten(String(error.details.dom_snapshot ?? ''), 8000) : undefined,
    };
    await (status === 'stopped' ? save({ in_flight: 0 }) : end(status, notice));
    return { status, notice };
  }
  await end('succeeded');
  return { status: 'succeeded' };
}
