import { Link, useParams } from '@tanstack/react-router';
import { Download, Play, Square } from 'lucide-react';
import { useState } from 'react';
import { fetchFile } from '../../../protocol/api/files.ts';
import { cancelRun, getRoutine, getRun, type RunView, resumeRun } from '../../../protocol/api/routines.ts';
import { call, hasCode, urlOf } from '../../api/client.ts';
import { useAction, useApi, useChange } from '../../api/queries.ts';
import { useHasRole } from '../../shell/signed-in.tsx';
import { Button, buttonClasses } from '../../ui/button.tsx';
import { FormDialog } from '../../ui/dialog.tsx';
import { Checkbox, Select, type Values } from '../../ui/form.tsx';
import { formatDuration, unmask } from '../../ui/format.ts';
import { Loaded, useSteadyError } from '../../ui/loaded.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Facts, Page } from '../../ui/page.tsx';
import { Clock } from '../../ui/time.tsx';
import { MissingPage } from '../lost.tsx';
import { ParamField, paramValues } from './run-dialog.tsx';
import { isUnderWay, progressOf, ReplayLink, RunStatus } from './run-list.tsx';
import { RunRows } from './run-rows.tsx';

/** The end of a run is no journal entry of its own. */
const REFRESH_MS = 1000;

function ResumeDialog({ run, onClose }: { run: RunView; onClose(): void }) {
  const routine = useApi(getRoutine, { params: { name: run.routine } }).data;
  const passwords = Object.entries(routine?.params ?? {}).filter(([, { password }]) => password);
  const midway = run.counts.running > 0;
  const resume = (values: Values) => {
    const given = Object.entries(
      paramValues(
        values,
        passwords.map(([name]) => name),
      ),
    ).filter(([, value]) => value);
    const body = {
      from: Number(values.text('from')) || undefined,
      keep: values.checked('keep'),
      params: given.length > 0 ? Object.fromEntries(given) : undefined,
    };
    return call(resumeRun, { params: { id: run.id }, body });
  };
  const action = useChange(resume, { inline: true, onDone: onClose });
  const sentences = routine?.step_count === run.step_count ? routine.sentences : [];
  const numbers = Array.from({ length: run.step_count }, (_, index) => index + 1);
  return (
    <FormDialog
      title="Resume the run"
      submit="Resume"
      action={action}
      onClose={onClose}
      onSubmit={(values) => action.mutate(values)}
    >
      <p>Rows that have ended are not run again.</p>
      {midway && (
        <>
          <Select name="from" label="Go on from">
            <option value="">Where it stopped, or after what was done by hand</option>
            {numbers.map((number) => (
              <option key={number} value={number}>
                {[`Step ${number}`, sentences[number - 1]].filter(Boolean).join(': ')}
              </option>
            ))}
          </Select>
          <Checkbox
            name="keep"
            label="Keep what was done by hand"
            hint="It replaces the step that stopped, in this run and in the routine."
          />
        </>
      )}
      {passwords.map(([name, param]) => (
        <ParamField key={name} name={name} param={param} required={false} />
      ))}
    </FormDialog>
  );
}

function RunNotice({ run: { notice, state, rows_file, browser_id } }: { run: RunView }) {
  if (!notice || (state !== 'paused' && state !== 'stopped')) return null;
  const place = [rows_file && notice.row && `row ${notice.row}`, notice.step && `step ${notice.step}`].filter(Boolean);
  const title = `${state === 'paused' ? 'Waiting' : 'Stopped'}${place.length > 0 ? ` at ${place.join(', ')}` : ''}`;
  return (
    <Notice tone="warn" title={title}>
      <p className="whitespace-pre-line">{unmask(notice.message)}</p>
      {state === 'stopped' && <p>Put it right in the browser, by hand if need be, and then resume.</p>}
      <Link
        to="/browsers/$id"
        params={{ id: browser_id }}
        search={{ request: notice.request_id }}
        className={`${buttonClasses()} mt-2`}
      >
        {notice.request_id ? 'Open the request' : 'Open the browser'}
      </Link>
    </Notice>
  );
}

function RunActions({ run }: { run: RunView }) {
  const cancel = useAction(cancelRun);
  const [resuming, setResuming] = useState(false);
  const { state, counts, results_file: results } = run;
  const mayChange = useHasRole('operator');
  const hasWorkLeft = !isUnderWay(run) && counts.pending + counts.running > 0;
  return (
    <>
      {mayChange && hasWorkLeft && (
        <Button look="primary" icon={Play} onClick={() => setResuming(true)}>
          Resume
        </Button>
      )}
      {mayChange && (isUnderWay(run) || state === 'stopped') && (
        <Button icon={Square} busy={cancel.isPending} onClick={() => cancel.mutate({ params: { id: run.id } })}>
          Cancel the run
        </Button>
      )}
      {results && (
        <a download href={urlOf(fetchFile, { params: { id: results.id } })} className={buttonClasses()}>
          <Download />
          Results
        </a>
      )}
      {resuming && <ResumeDialog run={run} onClose={() => setResuming(false)} />}
    </>
  );
}

function RunDetails({ run }: { run: RunView }) {
  const { counts, total, routine, created_at, ended_at } = run;
  const facts = {
    State: (
      <span role="status">
        <RunStatus run={run} />
      </span>
    ),
    Progress: progressOf(run),
    Routine: (
      <Link to="/routines/$name" params={{ name: routine }} className="link">
        {routine}
      </Link>
    ),
    File: run.rows_file,
    Started: (
      <>
        <Clock at={created_at} />, by {run.started_by}
      </>
    ),
    Took: ended_at && formatDuration(ended_at - created_at),
    Browser: (
      <span className="flex flex-wrap items-center gap-3">
        <Link to="/browsers/$id" params={{ id: run.browser_id }} className="link">
          Watch it live
        </Link>
        <ReplayLink browserId={run.browser_id} entryId={run.first_entry_id} of="this run" />
      </span>
    ),
  };
  return (
    <Page title={`Run of ${routine}`} actions={<RunActions run={run} />}>
      <RunNotice run={run} />
      <div className="card flex flex-col gap-3 p-3">
        <Facts facts={facts} />
        {run.rows_file !== null && isUnderWay(run) && (
          <progress
            aria-label="Rows that have ended"
            max={total}
            value={total - counts.pending - counts.running}
            className="h-2 w-full accent-sea"
          />
        )}
      </div>
      <RunRows run={run} />
    </Page>
  );
}

export function RunPage() {
  const { id } = useParams({ from: '/shell/runs/$id' });
  const [underWay, setUnderWay] = useState(false);
  const run = useApi(getRun, { params: { id } }, { every: underWay && REFRESH_MS });
  if (run.data && isUnderWay(run.data) !== underWay) setUnderWay(!underWay);
  if (hasCode(useSteadyError(run), 'not_found')) {
    return <MissingPage title="No such run" about="It is no longer kept, or it belongs to another account." />;
  }
  if (run.data) return <RunDetails run={run.data} />;
  return (
    <Page title="Run">
      <Loaded query={run}>{() => null}</Loaded>
    </Page>
  );
}
