// What a caller is told of a run.
import { counted } from '../../base/counted.ts';
import { type ErrorCode, WheelhouseError } from '../../base/errors.ts';
import { escapePageText, fence } from '../../base/untrusted.ts';
import type { Output, RunView } from '../../protocol/api/routines.ts';
import { FIRST_TAB } from '../../routines/build-routine.ts';
import { describeStep } from '../../routines/describe-step.ts';
import { outputText } from '../../routines/results-file.ts';
import type { Row, Run } from '../../routines/run-records.ts';
import { viewRun } from '../../routines/run-views.ts';
import { isAtRest } from '../../routines/runs.ts';
import { fillStep } from '../../routines/values.ts';
import { waitingEnds } from '../pipeline/call.ts';
import type { ToolContext, ToolResult } from '../tool.ts';

export const RUN_SERVICES = ['routines', 'requests', 'files', 'browsers'] as const;
export type RunContext = ToolContext<(typeof RUN_SERVICES)[number]>;

/** What is left of a call for its reply, which may hold a snapshot. */
const REPLY_MS = 4000;
const ROWS_SHOWN = 5;

/** A token with only the `routines` toolset learns how a run went, and nothing else of the page. */
const seesPages = (context: RunContext) => context.mayCall('browser_routine');

function tallyOf({ total, counts: { succeeded, failed, unknown, pending, running } }: RunView): string {
  const rest = [
    failed && `${failed} failed`,
    unknown && `${unknown} unknown`,
    pending + running && `${pending + running} to go`,
  ];
  return [`${succeeded} of ${counted(total, 'row')} succeeded`, ...rest.filter(Boolean)].join(', ');
}

function outputLines(outputs: Output[]): string[] {
  return outputs.map(
    (output) => `${output.name}${output.value === undefined ? ', saved as' : ''}:\n${fence(outputText(output))}`,
  );
}

function resultsLine({ rows_file, results_file }: RunView): string[] {
  if (results_file) return [`Each row's status and outputs are in the file ${JSON.stringify(results_file.name)}.`];
  return rows_file ? ["No results file was written. The dashboard's Routines page has each row."] : [];
}

function stepLine({ definition: { steps } }: Run, number: number, row: Row | undefined): string {
  const step = steps[number - 1];
  const words = step ? `: ${escapePageText(describeStep(row ? fillStep(step, row.params) : step))}` : '';
  return `step ${number} of ${steps.length}${words}`;
}

function underWay(run: Run, view: RunView, context: RunContext): string {
  const { id, state, notice, rows_file } = view;
  const how = seesPages(context) ? 'browser_routine (action "status")' : `routine_${run.routine} as before, but`;
  const link = notice?.request_id && `Give your user this link: ${context.services.requests.urlOf(notice.request_id)}`;
  return [
    `${run.routine} is ${state}${rows_file ? `: ${tallyOf(view)}` : ''}. run_id: ${id}`,
    state === 'paused' && notice && `It waits for a person: ${escapePageText(notice.message)}`,
    link,
    `It goes on by itself, so do not start it again. To wait for it, call ${how} with that run_id.`,
  ]
    .filter(Boolean)
    .join('\n');
}

function howToResume(run: Run, row: Row | undefined): string {
  const resume = `browser_routine (action "resume", run_id "${run.id}")`;
  if (!row) return `Put right what the rows have in common, then call ${resume}. Failed rows are not run again.`;
  const number = row.progress.step + 1;
  const skip = run.rows_file ? ', skip: true gives up this row' : '';
  const state = row.progress.acted ? 'That step was tried, and may have taken effect.' : 'That step is still to do.';
  return `${state} Do it by hand in this tab, then call ${resume}. keep: true saves your repair in the routine${skip}, and from: ${number} runs the step again instead.`;
}

async function pageAt(run: Run, row: Row | undefined, context: RunContext): Promise<string | undefined> {
  const tab_id = row?.progress.tabs[run.definition.steps[row.progress.step]?.tab ?? FIRST_TAB];
  const page = await context.invoke('browser_snapshot', { browser_id: run.browser_id, tab_id }).catch(() => undefined);
  return page && 'text' in page ? page.text : undefined;
}

async function stopped(run: Run, view: RunView, context: RunContext): Promise<WheelhouseError> {
  const {
    code = 'failed_precondition',
    message = 'Rows are left to run.',
    row: number,
    step,
    candidates,
  } = run.notice ?? {};
  const row = await context.services.routines.records.firstRow(run.id, 'running');
  const where = row && step ? ` at ${run.rows_file ? `row ${number}, ` : ''}${stepLine(run, step, row)}` : '';
  const lines = [`${run.routine} stopped${where}`, fence(message)];
  if (run.rows_file) lines.push(`${tallyOf(view)}.`, ...resultsLine(view));
  const details = { run_id: run.id, state: run.state, row: number, step };
  // These two codes would tell an agent that its own call is held.
  const own = (code === 'approval_pending' || code === 'human_in_control' ? 'failed_precondition' : code) as ErrorCode;
  if (!seesPages(context)) {
    const next = `Tell your user, who can look at run ${run.id} in the dashboard. The steps before that one were done.`;
    return new WheelhouseError(own, lines.join('\n'), { next, details });
  }
  const shown = [candidates && `Nearest to what it sought:\n${candidates}`, await pageAt(run, row, context)];
  return new WheelhouseError(own, lines.join('\n'), {
    next: howToResume(run, row),
    details: { ...details, dom_snapshot: shown.filter(Boolean).join('\n') || undefined },
  });
}

async function failed(run: Run, view: RunView, context: RunContext): Promise<WheelhouseError> {
  const { records } = context.services.routines;
  const some = async (status: 'failed' | 'unknown') =>
    (await records.rows(run.id, { limit: ROWS_SHOWN }, status)).items;
  const rows = [...(await some('unknown')), ...(await some('failed'))];
  const rowLine = ({ number, status, error }: Row) =>
    `${run.rows_file ? `Row ${number}, ` : ''}${status}${error?.step ? ` at step ${error.step}` : ''}: ${error?.message ?? ''}`;
  const head = run.rows_file ? `${run.routine} has ended: ${tallyOf(view)}.` : `${run.routine} did not succeed.`;
  const isUnknown = view.counts.unknown > 0;
  return new WheelhouseError(
    isUnknown ? 'outcome_unknown' : 'failed_precondition',
    [`${head} run_id: ${run.id}`, fence(rows.map(rowLine).join('\n')), ...resultsLine(view)].join('\n'),
    {
      next: isUnknown
        ? "Do not repeat an unknown row: it may have taken effect. A person checks the site, and judges it on the dashboard's Routines page."
        : 'A failed row did its earlier steps, and may have sent its form. Check that before you run it again.',
      details: { run_id: run.id, state: run.state, counts: view.counts, results_file: view.results_file },
    },
  );
}

/** A run that has stopped or failed is thrown. */
export async function runReply(run: Run, context: RunContext, notes: string[] = []): Promise<ToolResult> {
  const { records } = context.services.routines;
  const view = await viewRun(run, records);
  const { id: run_id, ...facts } = view;
  const reply = (lines: string[], more = {}) => ({
    text: [...lines, ...notes].join('\n'),
    data: { run_id, ...facts, ...more },
  });
  if (!isAtRest(run)) return reply([underWay(run, view, context)]);
  if (run.state === 'stopped') throw await stopped(run, view, context);
  if (run.state === 'failed') throw await failed(run, view, context);
  if (run.state === 'cancelled') {
    const where = view.at ? ` Row ${view.at.row} got as far as step ${view.at.step}.` : '';
    return reply([`${run.routine} was cancelled: ${tallyOf(view)}.${where} run_id: ${run_id}`, ...resultsLine(view)]);
  }
  if (run.rows_file)
    return reply([`${run.routine} has ended: ${tallyOf(view)}. run_id: ${run_id}`, ...resultsLine(view)]);
  const outputs = (await records.firstRow(run.id, 'succeeded'))?.progress.outputs ?? [];
  return reply(
    [`${run.routine} succeeded: ${counted(run.definition.steps.length, 'step')}.`, ...outputLines(outputs)],
    { outputs },
  );
}

/** Waits as long as the call may, but for a person only as long as any call does. */
export function untilRest({ id }: Run, context: RunContext, atMostMs = context.limits.call_timeout): Promise<Run> {
  const { deadline, limits, signal, services } = context;
  const patience = waitingEnds(context, limits);
  const until = Math.min(Date.now() + atMostMs, deadline - Math.min(REPLY_MS, limits.call_timeout / 4));
  function isDone(run: Run): boolean {
    if (run.state !== 'paused') return isAtRest(run);
    // A client that can open links shows the request to its user.
    if (run.notice?.request_id) context.note({ request_id: run.notice.request_id });
    return Date.now() >= patience;
  }
  return services.routines.runs.waitFor(id, until, signal, isDone);
}
