import Papa from 'papaparse';
import { asSpreadsheetText } from '../base/spreadsheet-text.ts';
import type { Files } from '../browsers/files/files.ts';
import type { Output } from '../protocol/api/routines.ts';
import { isJsonName } from './rows-file.ts';
import type { Row, Run, RunRecords } from './run-records.ts';

const PAGE = 100;

/** Page by page, so that memory does not grow with the rows. */
async function* rowsOf(run: Run, records: RunRecords): AsyncIterable<Row[]> {
  let cursor: string | undefined;
  do {
    const { items, next_cursor } = await records.rows(run.id, { limit: PAGE, cursor });
    yield items;
    cursor = next_cursor ?? undefined;
  } while (cursor);
}

export function outputText({ value, files = [] }: Output): string {
  const read = value === undefined ? [] : [typeof value === 'string' ? value : JSON.stringify(value)];
  return [...read, ...files].join('\n');
}

/** The row at which a run rests has not failed, and is not running either. */
const statusOf = ({ status }: Row) => (status === 'running' ? 'stopped' : status);
const errorOf = ({ error }: Row) => (error ? `${error.step ? `Step ${error.step}: ` : ''}${error.message}` : '');

async function* csvLines(run: Run, records: RunRecords): AsyncIterable<string> {
  const params = Object.entries(run.definition.params).flatMap(([name, { password }]) => (password ? [] : name));
  const names = new Set<string>();
  for await (const rows of rowsOf(run, records)) {
    for (const { name } of rows.flatMap(({ progress }) => progress.outputs)) names.add(name);
  }
  const outputs = [...names].sort((one, other) => one.localeCompare(other, 'en', { numeric: true }));
  // A routine may have a parameter called status.
  const own = (title: string) => (params.includes(title) ? `run_${title}` : title);
  const write = (lines: string[][]) => `${Papa.unparse(lines.map((cells) => cells.map(asSpreadsheetText)))}\r\n`;
  // Without the mark, Excel reads UTF-8 as the local code page.
  yield `\ufeff${write([[own('row'), ...params, own('status'), own('error'), ...outputs.map(own)]])}`;
  for await (const rows of rowsOf(run, records)) {
    yield write(
      rows.map((row) => {
        const given = new Map(row.progress.outputs.map((output) => [output.name, outputText(output)]));
        const cells = params.map((name) => row.params[name] ?? '');
        return [
          String(row.number),
          ...cells,
          statusOf(row),
          errorOf(row),
          ...outputs.map((name) => given.get(name) ?? ''),
        ];
      }),
    );
  }
}

async function* jsonLines(run: Run, records: RunRecords): AsyncIterable<string> {
  for await (const rows of rowsOf(run, records)) {
    for (const row of rows) {
      const { number, params, progress } = row;
      const record = {
        row: number,
        params,
        status: statusOf(row),
        error: errorOf(row) || undefined,
        outputs: progress.outputs,
      };
      yield `${number === 1 ? '[' : ','}\n${JSON.stringify(record)}`;
    }
  }
  yield '\n]\n';
}

/** Each row with its status and outputs, in the browser's files and in the format that the rows came in. */
export function saveResults(run: Run, records: RunRecords, files: Files) {
  const isJson = isJsonName(run.rows_file ?? '');
  async function* bytes() {
    for await (const text of (isJson ? jsonLines : csvLines)(run, records)) yield Buffer.from(text);
  }
  const name = `${run.routine}-results-${run.id.slice(-6)}.${isJson ? 'json' : 'csv'}`;
  return files.save({ browserId: run.browser_id, name, source: 'saved', bytes: bytes() });
}
