import { counted } from '../base/counted.ts';
import { shorten } from '../base/text.ts';
import type { RowView, RunView } from '../protocol/api/routines.ts';

const MAX_LISTED_ROWS = 20;

export const valuesOf = ({ params }: RowView) =>
  Object.entries(params)
    .map(([name, value]) => `${name}=${value}`)
    .join(', ');

export function outputLines({ outputs }: RowView): string[] {
  return outputs.flatMap(({ name, value, files = [] }) => {
    const read = value === undefined ? [] : [typeof value === 'string' ? value : JSON.stringify(value)];
    return `${name}: ${[...read, ...files].join(', ')}`.split('\n');
  });
}

/** Why a row has not succeeded. */
export function problemOf(run: RunView, row: RowView): string {
  const notice = row.error ?? run.notice;
  if (notice) return `${notice.step ? `Step ${notice.step}: ` : ''}${notice.message}`;
  return row.status === 'unknown' ? 'It was cut off midway.' : `The run is ${run.state}.`;
}

/** Such as `12 of 50 rows succeeded, 1 failed`. */
export function tally({ counts, total }: RunView): string {
  const others = (['failed', 'unknown'] as const).flatMap((status) =>
    counts[status] ? `${counts[status]} ${status}` : [],
  );
  return [`${counts.succeeded} of ${counted(total, 'row')} succeeded`, ...others].join(', ');
}

/** What has happened between two looks at a run. `sentences` are the routine's steps, where they are known. */
export function progressLines(before: RunView | undefined, run: RunView, sentences: string[], hubUrl: string) {
  const lines: string[] = [];
  if (run.rows_file === null) {
    const reached = run.state === 'succeeded' ? run.step_count : (run.at?.step ?? 0);
    for (let step = (before?.at?.step ?? 0) + 1; step <= reached; step++) {
      lines.push(`Step ${step} of ${run.step_count}${sentences[step - 1] ? `: ${sentences[step - 1]}` : ''}`);
    }
  } else if (before && tally(before) !== tally(run)) {
    lines.push(tally(run));
  }
  const isNew = run.state !== before?.state || run.notice?.message !== before.notice?.message;
  if (isNew && run.state === 'queued') lines.push('Waiting for another run in that browser.');
  if (isNew && run.state === 'paused') {
    const { message = '', request_id: request } = run.notice ?? {};
    lines.push(
      `Waiting for a person. ${message} ${hubUrl}${request ? `/requests/${request}` : `/browsers/${run.browser_id}`}`,
    );
  }
  return lines;
}

export function summaryLines(run: RunView, rows: RowView[]): string[] {
  const hasRows = run.rows_file !== null;
  const troubled = rows.filter(({ status }) => status === 'failed' || status === 'unknown');
  const problems = troubled
    .slice(0, MAX_LISTED_ROWS)
    .map(
      (row) =>
        `${hasRows ? `Row ${row.number} (${shorten(valuesOf(row), 80)}) ${row.status}. ` : ''}${problemOf(run, row)}`,
    );
  const { notice } = run;
  const place = [hasRows && notice?.row && `row ${notice.row}`, notice?.step && `step ${notice.step}`].filter(Boolean);
  const isTold = troubled.some(({ error }) => error?.message === notice?.message) && !hasRows;
  return [
    ...(hasRows ? [] : rows.flatMap(outputLines)),
    ...problems,
    troubled.length > MAX_LISTED_ROWS && `And ${counted(troubled.length - MAX_LISTED_ROWS, 'more row')}.`,
    notice && !isTold && `${place.length > 0 ? `At ${place.join(', ')}: ` : ''}${notice.message}`,
    `Run ${run.id} of ${run.routine}: ${run.state}.${hasRows ? ` ${tally(run)}.` : ''}`,
    run.counts.unknown > 0 &&
      'An unknown row may or may not have taken effect. Look at the site, and judge it in the dashboard.',
    (run.state === 'stopped' || run.state === 'cancelled') && `To go on: wheelhouse routine resume ${run.id}`,
  ].filter((line) => typeof line === 'string');
}
