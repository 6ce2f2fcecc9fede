import { Link, useNavigate } from '@tanstack/react-router';
import { FileUp, Play, Repeat } from 'lucide-react';
import { useState } from 'react';
import { listRoutines, type RoutineSummary } from '../../../protocol/api/routines.ts';
import { useList } from '../../api/queries.ts';
import { useHasRole } from '../../shell/signed-in.tsx';
import { Button } from '../../ui/button.tsx';
import { Listed } from '../../ui/loaded.tsx';
import { Empty, Page } from '../../ui/page.tsx';
import { Table } from '../../ui/table.tsx';
import { Relative } from '../../ui/time.tsx';
import { ImportDialog } from './import-dialog.tsx';
import { RunDialog } from './run-dialog.tsx';
import { RunList } from './run-list.tsx';

function Name({ routine: { name, description } }: { routine: RoutineSummary }) {
  return (
    <>
      <Link to="/routines/$name" params={{ name }} className="link foreign font-semibold">
        {name}
      </Link>
      {description && <p className="foreign line-clamp-2 text-muted text-xs">{description}</p>}
    </>
  );
}

export function RoutinesPage() {
  const routines = useList(listRoutines, {});
  const navigate = useNavigate();
  const mayChange = useHasRole('operator');
  const [importing, setImporting] = useState(false);
  const [running, setRunning] = useState<RoutineSummary>();

  const runButton = (routine: RoutineSummary) =>
    mayChange && (
      <Button size="small" icon={Play} aria-label={`Run ${routine.name}`} onClick={() => setRunning(routine)}>
        Run
      </Button>
    );
  return (
    <Page
      title="Routines"
      about="Tasks that worked once, and now run without a model, under the same rules and approvals."
      actions={
        mayChange && (
          <Button icon={FileUp} onClick={() => setImporting(true)}>
            Import
          </Button>
        )
      }
    >
      <Listed
        list={routines}
        empty={
          <Empty icon={Repeat} title="No routines">
            Ask an agent to save what it has just done. Or open a browser, take the wheel to show the task, and press
            “Save as a routine” above its timeline.
          </Empty>
        }
      >
        {(rows) => (
          <Table
            label="Routines"
            rows={rows}
            keyOf={({ id }) => id}
            columns={[
              { title: 'Name', cell: (routine) => <Name routine={routine} /> },
              {
                title: 'Asks for',
                cell: ({ params }) => <span className="foreign">{Object.keys(params).join(', ') || 'Nothing'}</span>,
              },
              { title: 'Changed', cell: ({ updated_at }) => <Relative at={updated_at} /> },
              { title: 'Steps', kind: 'number', cell: ({ step_count }) => step_count },
              { title: 'Actions', kind: 'actions', cell: runButton },
            ]}
          />
        )}
      </Listed>
      {routines.data && <RunList />}
      {running && <RunDialog routine={running} onClose={() => setRunning(undefined)} />}
      {importing && (
        <ImportDialog
          onDone={({ name }) => navigate({ to: '/routines/$name', params: { name } })}
          onClose={() => setImporting(false)}
        />
      )}
    </Page>
  );
}
