import { useEffect, useState } from 'react';
import { fetchFile, listFiles } from '../../../protocol/api/files.ts';
import {
  judgeRow,
  listRunRows,
  type Output,
  type RowStatus,
  type RowView,
  type RunView,
} from '../../../protocol/api/routines.ts';
import { call, urlOf } from '../../api/client.ts';
import { useChange, useList } from '../../api/queries.ts';
import { useHasRole } from '../../shell/signed-in.tsx';
import { Status, type Tone } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { FormDialog } from '../../ui/dialog.tsx';
import { Select, type Values } from '../../ui/form.tsx';
import { humanize, unmask } from '../../ui/format.ts';
import { Listed } from '../../ui/loaded.tsx';
import { Facts, Section } from '../../ui/page.tsx';
import { isUnderWay, ReplayLink } from './run-list.tsx';

const STATUSES: Record<RowStatus, [Tone, string]> = {
  pending: ['neutral', 'Not run yet'],
  running: ['info', 'Under way'],
  succeeded: ['good', 'Succeeded'],
  failed: ['bad', 'Failed'],
  unknown: ['warn', 'Unknown'],
};

const VERDICTS = {
  succeeded: 'It took effect',
  failed: 'It did not; leave it',
  pending: 'It did not; run it again when I resume',
};
const isVerdict = (text: string): text is keyof typeof VERDICTS => text in VERDICTS;
const isStatus = (text: string): text is RowStatus => text in STATUSES;

function VerdictDialog({ run, row, onClose }: { run: RunView; row: RowView; onClose(): void }) {
  const judge = async (values: Values) => {
    const status = values.text('status');
    if (isVerdict(status))
      await call(judgeRow, { params: { id: run.id, number: String(row.number) }, body: { status } });
  };
  const action = useChange(judge, { inline: true, onDone: onClose });
  return (
    <FormDialog
      title={`Row ${row.number}`}
      submit="Save"
      action={action}
      onClose={onClose}
      onSubmit={(values) => action.mutate(values)}
    >
      <Select
        name="status"
        label="What became of it?"
        required
        hint="Look at the site first. A row that took effect and runs again is done twice."
      >
        <option value="">Choose</option>
        {Object.entries(VERDICTS).map(([status, words]) => (
          <option key={status} value={status}>
            {words}
          </option>
        ))}
      </Select>
    </FormDialog>
  );
}

function OutputValue({ output: { value, files = [] }, browserId }: { output: Output; browserId: string }) {
  const stored = useList(
    listFiles,
    { params: { id: browserId }, query: { limit: 500 } },
    { enabled: files.length > 0 },
  ).data;
  return (
    <>
      {value !== undefined && (
        <span className="line-clamp-[12] whitespace-pre-line">
          {unmask(typeof value === 'string' ? value : JSON.stringify(value))}
        </span>
      )}
      {files.map((name) => {
        const id = stored?.find((file) => file.name === name)?.id;
        return (
          <a
            key={name}
            download
            href={id && urlOf(fetchFile, { params: { id } })}
            className={id ? 'link block' : 'block'}
          >
            {name}
          </a>
        );
      })}
    </>
  );
}

function Row({ run, row }: { run: RunView; row: RowView }) {
  const [judging, setJudging] = useState(false);
  const { number, status, params, outputs, error } = row;
  const isStopped = status === 'running' && !isUnderWay(run);
  const [tone, word] = isStopped ? (['warn', 'Stopped midway'] as const) : STATUSES[status];
  const mayJudge = useHasRole('operator') && (isStopped || status === 'unknown' || status === 'failed');
  const facts = [
    ...Object.entries(params).map(([name, value]) => [humanize(name), unmask(value)]),
    ...outputs.map((output) => [
      `From ${humanize(output.name).toLowerCase()}`,
      <OutputValue key={output.name} output={output} browserId={run.browser_id} />,
    ]),
  ];
  return (
    <li className="flex flex-col gap-1.5 p-3">
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
        {run.rows_file !== null && <span className="font-semibold tabular-nums">Row {number}</span>}
        <Status tone={tone}>{word}</Status>
        <span className="ml-auto flex gap-1.5">
          {mayJudge && (
            <Button size="small" aria-label={`Judge row ${number}`} onClick={() => setJudging(true)}>
              Judge
            </Button>
          )}
          {run.rows_file !== null && (
            <ReplayLink browserId={run.browser_id} entryId={row.first_entry_id} of={`row ${number}`} />
          )}
        </span>
      </div>
      {error && (
        <p className="foreign whitespace-pre-line">
          {error.step !== undefined && <strong>Step {error.step}: </strong>}
          {unmask(error.message)}
        </p>
      )}
      {facts.length > 0 && <Facts facts={Object.fromEntries(facts)} />}
      {judging && <VerdictDialog run={run} row={row} onClose={() => setJudging(false)} />}
    </li>
  );
}

export function RunRows({ run }: { run: RunView }) {
  const [status, setStatus] = useState<RowStatus>();
  const rows = useList(
    listRunRows,
    { params: { id: run.id }, query: { status, limit: 50 } },
    { keepWhileLoading: true },
  );
  const { refetch } = rows;
  const progress = JSON.stringify(run.counts);
  useEffect(() => void (progress && refetch()), [progress, refetch]);

  const filter = run.total > 1 && (
    <Select
      bare
      label="Show"
      value={status ?? ''}
      onChange={({ target: { value } }) => setStatus(isStatus(value) ? value : undefined)}
    >
      <option value="">All rows</option>
      {Object.entries(STATUSES).map(([value, [, word]]) => (
        <option key={value} value={value}>
          {word} ({isStatus(value) && run.counts[value]})
        </option>
      ))}
    </Select>
  );
  return (
    <Section title={run.rows_file === null ? 'Result' : 'Rows'} actions={filter}>
      <Listed list={rows} empty={<p className="text-muted">No such rows.</p>}>
        {(items) => (
          <ol className="card divide-y">
            {items.map((row) => (
              <Row key={row.number} run={run} row={row} />
            ))}
          </ol>
        )}
      </Listed>
    </Section>
  );
}
