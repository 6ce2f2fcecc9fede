import { printable, shorten } from '../base/text.ts';
import type { RowView, RunView } from '../protocol/api/routines.ts';
import { outputLines, problemOf, valuesOf } from './routine-report.ts';

/** XML 1.0 cannot hold control characters or half a surrogate pair, not even as references. */
const escaped = (text: string) =>
  printable(text)
    .replace(/[\p{Cs}\ufffe\uffff]/gu, '\ufffd')
    .replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);

const attributes = (values: Record<string, string | number>) =>
  Object.entries(values)
    .map(([name, value]) => ` ${name}="${escaped(String(value))}"`)
    .join('');

const secondsBetween = (start: number | null, end: number | null) => (start && end ? (end - start) / 1000 : 0);

/** JUnit's word for a row that did not succeed. A row at which the run stopped has failed, as far as CI can tell. */
function verdictOf(run: RunView, { status, number }: RowView) {
  if (status === 'succeeded') return undefined;
  if (status === 'unknown') return 'error';
  // A run that stops between two rows must not look green.
  const stoppedHere = run.state === 'stopped' && number === (run.notice?.row ?? run.at?.row ?? 1);
  return status === 'pending' && !stoppedHere ? 'skipped' : 'failure';
}

function testCase(run: RunView, row: RowView): string[] {
  const name = run.rows_file === null ? run.routine : `row ${row.number}: ${shorten(valuesOf(row), 200)}`;
  const verdict = verdictOf(run, row);
  const message = verdict === 'skipped' ? 'It has not run.' : problemOf(run, row);
  const outputs = outputLines(row).map(escaped);
  return [
    `    <testcase${attributes({ classname: run.routine, name, time: secondsBetween(row.started_at, row.ended_at) })}>`,
    ...(verdict ? [`      <${verdict}${attributes({ message })}>${escaped(message)}</${verdict}>`] : []),
    ...(outputs.length > 0 ? [`      <system-out>${outputs.join('\n')}</system-out>`] : []),
    '    </testcase>',
  ];
}

/** A run as one test suite, with a test case for each row. */
export function toJunitXml(run: RunView, rows: RowView[]): string {
  const count = (verdict: string) => rows.filter((row) => verdictOf(run, row) === verdict).length;
  const time = secondsBetween(run.created_at, run.ended_at ?? Date.now());
  const totals = { tests: rows.length, failures: count('failure'), errors: count('error'), time };
  const timestamp = new Date(run.created_at).toISOString().slice(0, 19);
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites${attributes(totals)}>`,
    `  <testsuite${attributes({ name: run.routine, ...totals, skipped: count('skipped'), timestamp })}>`,
    ...rows.flatMap((row) => testCase(run, row)),
    '  </testsuite>',
    '</testsuites>',
    '',
  ].join('\n');
}
