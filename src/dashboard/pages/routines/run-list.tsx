import { Link } from '@tanstack/react-router';
import { listRuns, type RunState, type RunView } from '../../../protocol/api/routines.ts';
import { useList } from '../../api/queries.ts';
import { Status, type Tone } from '../../ui/badge.tsx';
import { buttonClasses } from '../../ui/button.tsx';
import { plural } from '../../ui/format.ts';
import { Listed } from '../../ui/loaded.tsx';
import { Section } from '../../ui/page.tsx';
import { Table } from '../../ui/table.tsx';
import { Clock } from '../../ui/time.tsx';

const STATES: Record<RunState, [Tone, string]> = {
  queued: ['neutral', 'Waiting its turn'],
  running: ['info', 'Running'],
  paused: ['warn', 'Waiting for a person'],
  stopped: ['warn', 'Stopped'],
  succeeded: ['good', 'Succeeded'],
  failed: ['bad', 'Failed'],
  cancelled: ['neutral', 'Cancelled'],
};
const REFRESH_MS = 5000;

export const isUnderWay = ({ state }: RunView) => state === 'queued' || state === 'running' || state === 'paused';

export function RunStatus({ run }: { run: RunView }) {
  const [tone, word] = STATES[run.state];
  return <Status tone={tone}>{word}</Status>;
}

export function progressOf({ rows_file, state, at, step_count, counts, total }: RunView): string {
  if (rows_file === null) {
    return at && state !== 'succeeded' ? `Step ${at.step} of ${step_count}` : plural(step_count, 'step');
  }
  const { succeeded, failed, unknown } = counts;
  return [
    `${succeeded} of ${plural(total, 'row')} succeeded`,
    failed && `${failed} failed`,
    unknown && `${unknown} unknown`,
  ]
    .filter(Boolean)
    .join(', ');
}

/** Opens the browser's timeline at the first step of a run or a row. */
export function ReplayLink({ browserId, entryId, of }: { browserId: string; entryId: number | null; of: string }) {
  if (entryId === null) return null;
  return (
    <Link
      to="/browsers/$id"
      params={{ id: browserId }}
      search={{ step: entryId }}
      aria-label={`Replay ${of}`}
      className={buttonClasses({ size: 'small' })}
    >
      Replay
    </Link>
  );
}

/** The runs of one routine, or of all. */
export function RunList({ routine }: { routine?: string }) {
  const runs = useList(listRuns, { query: { routine, limit: 20 } }, { every: REFRESH_MS });
  const opener = (run: RunView) => (
    <Link to="/runs/$id" params={{ id: run.id }} className="link foreign font-semibold">
      {routine === undefined && `${run.routine}, `}
      <Clock at={run.created_at} />
    </Link>
  );
  return (
    <Section title="Runs">
      <Listed list={runs} empty={<p className="text-muted">Nothing has run yet.</p>}>
        {(rows) => (
          <Table
            label="Runs, newest first"
            rows={rows}
            keyOf={({ id }) => id}
            columns={[
              { title: 'Run', cell: opener },
              { title: 'State', cell: (run) => <RunStatus run={run} /> },
              { title: 'Progress', cell: progressOf },
              { title: 'Started by', cell: ({ started_by }) => <span className="foreign">{started_by}</span> },
              {
                title: 'Replay',
                kind: 'actions',
                cell: (run) => (
                  <ReplayLink
                    browserId={run.browser_id}
                    entryId={run.first_entry_id}
                    of={`this run of ${run.routine}`}
                  />
                ),
              },
            ]}
          />
        )}
      </Listed>
    </Section>
  );
}
