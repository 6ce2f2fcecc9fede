import { Ellipsis, type LucideIcon, Play, Power, PowerOff, RefreshCw, RotateCw, Server, Square } from 'lucide-react';
import { useState } from 'react';
import type { UnitChange, UnitStatus, UnitSummary } from '../../../protocol/ops-replies.ts';
import { useHasRole } from '../../shell/signed-in.tsx';
import { Button, IconButton } from '../../ui/button.tsx';
import { Dialog, FormDialog } from '../../ui/dialog.tsx';
import { TextField } from '../../ui/form.tsx';
import { Menu, MenuItem } from '../../ui/menu.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Empty, Section } from '../../ui/page.tsx';
import { type Column, Table } from '../../ui/table.tsx';
import { ApprovalHint, ToolResult } from './approval-hint.tsx';
import { RefreshButton } from './refresh-button.tsx';
import { useToolChange, useToolRead } from './tool-calls.ts';
import { UnitFacts, UnitState } from './unit-status.tsx';

interface Action {
  verb: string;
  icon: LucideIcon;
  tool: string;
  args: Record<string, unknown>;
  interrupts?: boolean;
}

const CONTROL = 'service_control_service';
const START: Action = { verb: 'Start', icon: Play, tool: CONTROL, args: { action: 'start' } };
const RESTART: Action = {
  verb: 'Restart',
  icon: RotateCw,
  tool: CONTROL,
  args: { action: 'restart' },
  interrupts: true,
};
const RELOAD: Action = { verb: 'Reload', icon: RefreshCw, tool: CONTROL, args: { action: 'reload' } };
const STOP: Action = { verb: 'Stop', icon: Square, tool: CONTROL, args: { action: 'stop' }, interrupts: true };
const ENABLE: Action = { verb: 'Enable', icon: Power, tool: 'service_set_enabled', args: { enabled: true } };
const DISABLE: Action = { verb: 'Disable', icon: PowerOff, tool: 'service_set_enabled', args: { enabled: false } };

function StatusDialog({ unit, onClose }: { unit: string; onClose(): void }) {
  const status = useToolRead<UnitStatus>('service_get_status', { unit_name: unit });
  return (
    <Dialog title={unit} onClose={onClose}>
      <ToolResult query={status}>{(data) => <UnitFacts status={data} />}</ToolResult>
    </Dialog>
  );
}

function ChangeDialog({
  unit,
  action,
  onDone,
  onClose,
}: {
  unit: string;
  action: Action;
  onDone(): void;
  onClose(): void;
}) {
  const change = useToolChange(action.tool, onDone);
  const changed = change.data?.result as UnitChange | undefined;
  if (changed) {
    return (
      <Dialog title={unit} onClose={onClose}>
        <div className="flex flex-col gap-4">
          <Notice tone={changed.success ? 'good' : 'bad'} title={changed.message} />
          <UnitFacts status={changed} health={changed.health} />
        </div>
      </Dialog>
    );
  }
  return (
    <FormDialog
      title={`${action.verb} ${unit}?`}
      submit={action.verb}
      look={action.interrupts ? 'danger' : 'primary'}
      action={change}
      onClose={onClose}
      onSubmit={(values) => change.mutate({ unit_name: unit, ...action.args, reason: values.optional('reason') })}
    >
      <TextField name="reason" label="Reason" maxLength={500} hint="Optional. It goes in the audit log." />
      <ApprovalHint heldBy={change.heldBy} />
    </FormDialog>
  );
}

function UnitActions({ unit, onChoose }: { unit: UnitSummary; onChoose(action?: Action): void }) {
  const isOperator = useHasRole('operator');
  const isAdmin = useHasRole('admin');
  const isDown = unit.state === 'inactive' || unit.state === 'failed';
  const actions = [
    ...(isDown ? [START] : [RESTART, RELOAD, STOP]),
    ...(isAdmin ? [unit.enabled ? DISABLE : ENABLE] : []),
  ];
  return (
    <>
      <Button
        size="small"
        className="self-center"
        aria-label={`Status of ${unit.unit_name}`}
        onClick={() => onChoose()}
      >
        Status
      </Button>
      {isOperator && (
        <Menu trigger={<IconButton label={`Change ${unit.unit_name}`} icon={Ellipsis} />}>
          {actions.map((action) => (
            <MenuItem key={action.verb} icon={action.icon} onSelect={() => onChoose(action)}>
              {action.verb}
            </MenuItem>
          ))}
        </Menu>
      )}
    </>
  );
}

const COLUMNS: Column<UnitSummary>[] = [
  {
    title: 'Unit',
    cell: ({ unit_name, description }) => (
      <>
        <p className="foreign font-semibold">{unit_name}</p>
        {description !== unit_name && <p className="foreign text-muted text-xs">{description}</p>}
      </>
    ),
  },
  { title: 'State', cell: (unit) => <UnitState unit={unit} /> },
  { title: 'At boot', cell: ({ enabled }) => (enabled ? 'Enabled' : 'Not enabled') },
];

export function ServicesTab() {
  const list = useToolRead<{ services: UnitSummary[]; note?: string }>('service_list_services');
  const [chosen, setChosen] = useState<{ unit: string; action?: Action }>();
  const close = () => setChosen(undefined);
  const actions = (unit: UnitSummary) => (
    <UnitActions unit={unit} onChoose={(action) => setChosen({ unit: unit.unit_name, action })} />
  );
  return (
    <Section
      title="Services"
      about="The systemd units that the settings allow."
      actions={<RefreshButton query={list} />}
    >
      <ToolResult query={list}>
        {({ services }) =>
          services.length === 0 ? (
            <Empty icon={Server} title="No units are allowed">
              An admin can name them in <code>tools.service.allowed_units</code>.
            </Empty>
          ) : (
            <Table<UnitSummary>
              label="Services"
              rows={services}
              keyOf={(unit) => unit.unit_name}
              columns={[...COLUMNS, { title: 'Actions', kind: 'actions', cell: actions }]}
            />
          )
        }
      </ToolResult>
      {list.data?.note && <Notice title="There are more units than one list holds." />}
      {chosen?.action && (
        <ChangeDialog unit={chosen.unit} action={chosen.action} onDone={() => void list.refetch()} onClose={close} />
      )}
      {chosen && !chosen.action && <StatusDialog unit={chosen.unit} onClose={close} />}
    </Section>
  );
}
