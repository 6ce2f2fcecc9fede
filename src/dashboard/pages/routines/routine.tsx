import { useNavigate, useParams } from '@tanstack/react-router';
import { FileCode, FileDown, Pencil, Play } from 'lucide-react';
import { useState } from 'react';
import { deleteRoutine, exportPlaywrightTest, getRoutine, type RoutineView } from '../../../protocol/api/routines.ts';
import { call, hasCode } from '../../api/client.ts';
import { useAction, useApi } from '../../api/queries.ts';
import { useHasRole } from '../../shell/signed-in.tsx';
import { ActionsMenu } from '../../ui/actions-menu.tsx';
import { Button } from '../../ui/button.tsx';
import { humanize, unmask } from '../../ui/format.ts';
import { Loaded, useSteadyError } from '../../ui/loaded.tsx';
import { MenuItem } from '../../ui/menu.tsx';
import { Facts, Page, Section } from '../../ui/page.tsx';
import { MissingPage } from '../lost.tsx';
import { RoutineEditor } from './editor.tsx';
import { saveToDevice } from './local-files.tsx';
import { RunDialog } from './run-dialog.tsx';
import { RunList } from './run-list.tsx';
import { StepList } from './step-list.tsx';

function Parameters({ params }: Pick<RoutineView, 'params'>) {
  const facts = Object.entries(params).map(([name, { default: usual, password, description }]) => [
    humanize(name),
    <>
      {usual === undefined ? (
        <span className="text-muted">{password ? 'A password, asked for at each run' : 'Asked for at each run'}</span>
      ) : (
        <span className="line-clamp-4 whitespace-pre-line">{unmask(usual) || 'Empty'}</span>
      )}
      {description && <span className="block text-muted text-xs">{description}</span>}
    </>,
  ]);
  if (facts.length === 0) return null;
  return (
    <Section title="Parameters" about="A run that gives no other value uses these.">
      <div className="card p-3">
        <Facts facts={Object.fromEntries(facts)} />
      </div>
    </Section>
  );
}

function RoutineMenu({ routine: { name, yaml } }: { routine: RoutineView }) {
  const navigate = useNavigate();
  const test = useAction(exportPlaywrightTest, { onDone: ({ source }) => saveToDevice(`${name}.spec.ts`, source) });
  return (
    <ActionsMenu
      subject={name}
      busy={test.isPending}
      remove={() => call(deleteRoutine, { params: { name } }).then(() => navigate({ to: '/routines' }))}
      warning="Agents and scripts can no longer run it. Its past runs stay."
    >
      <MenuItem icon={FileDown} onSelect={() => saveToDevice(`${name}.yaml`, yaml)}>
        Download as YAML
      </MenuItem>
      <MenuItem icon={FileCode} onSelect={() => test.mutate({ params: { name } })}>
        Download as a Playwright test
      </MenuItem>
    </ActionsMenu>
  );
}

function RoutineDetails({ routine }: { routine: RoutineView }) {
  const [mode, setMode] = useState<'running' | 'editing'>();
  const close = () => setMode(undefined);
  const actions = useHasRole('operator') && mode !== 'editing' && (
    <>
      <Button look="primary" icon={Play} onClick={() => setMode('running')}>
        Run
      </Button>
      <Button icon={Pencil} onClick={() => setMode('editing')}>
        Edit
      </Button>
      <RoutineMenu routine={routine} />
    </>
  );
  return (
    <Page
      title={routine.name}
      about={routine.description && <span className="foreign">{routine.description}</span>}
      actions={actions}
    >
      {mode === 'editing' ? (
        <RoutineEditor routine={routine} onClose={close} />
      ) : (
        <>
          <Section title="Steps">
            <StepList routine={routine} />
          </Section>
          <Parameters params={routine.params} />
          <RunList routine={routine.name} />
        </>
      )}
      {mode === 'running' && <RunDialog routine={routine} onClose={close} />}
    </Page>
  );
}

export function RoutinePage() {
  const { name } = useParams({ from: '/shell/routines/$name' });
  const routine = useApi(getRoutine, { params: { name } });
  if (hasCode(useSteadyError(routine), 'not_found')) {
    return <MissingPage title="No such routine" about="It was removed, or it belongs to another account." />;
  }
  if (routine.data) return <RoutineDetails routine={routine.data} />;
  return (
    <Page title="Routine">
      <Loaded query={routine}>{() => null}</Loaded>
    </Page>
  );
}
