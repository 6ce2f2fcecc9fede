import type { RowView, RunView } from '../protocol/api/routines.ts';
import type { Row, Run, RunRecords } from './run-records.ts';

export async function viewRun(run: Run, records: RunRecords): Promise<RunView> {
  const { id, routine, state, browser_id, started_by, rows_file, total, created_at, ended_at } = run;
  const tally = await records.tally(id);
  const row = await records.firstRow(id, 'running');
  const counts = { pending: 0, running: 0, succeeded: 0, failed: 0, unknown: 0 };
  for (const { status, count } of tally) counts[status] = Number(count);
  const entryIds = tally
    .flatMap(({ first, last }) => [first, last])
    .flatMap((entry) => (entry === null ? [] : Number(entry)));
  const stepCount = run.definition.steps.length;
  const { candidates: _, ...notice } = run.notice ?? { code: '', message: '' };
  return {
    id,
    routine,
    state,
    browser_id,
    started_by,
    rows_file,
    total,
    counts,
    step_count: stepCount,
    at: row ? { row: row.number, step: Math.min(row.progress.step + 1, stepCount) } : null,
    notice: run.notice && notice,
    results_file: run.results_id && run.results_name ? { id: run.results_id, name: run.results_name } : null,
    first_entry_id: entryIds.length > 0 ? Math.min(...entryIds) : null,
    last_entry_id: entryIds.length > 0 ? Math.max(...entryIds) : null,
    created_at,
    ended_at,
  };
}

export function viewRow(row: Row): RowView {
  const { number, status, params, progress, error, first_entry_id, last_entry_id, started_at, ended_at } = row;
  return {
    number,
    status,
    params,
    outputs: progress.outputs,
    error,
    first_entry_id,
    last_entry_id,
    started_at,
    ended_at,
  };
}
