import { Cpu, Search } from 'lucide-react';
import { useState } from 'react';
import { formatSize } from '../../../protocol/file-name.ts';
import type { ProcessPage, ProcessSummary } from '../../../protocol/ops-replies.ts';
import { useHasRole } from '../../shell/signed-in.tsx';
import { Button } from '../../ui/button.tsx';
import { Form, Select, TextField } from '../../ui/form.tsx';
import { Empty, Section } from '../../ui/page.tsx';
import { type Column, Table } from '../../ui/table.tsx';
import { Relative } from '../../ui/time.tsx';
import { ToolResult } from './approval-hint.tsx';
import { DetailsDialog, nameOf, SignalDialog } from './process-dialogs.tsx';
import { RefreshButton } from './refresh-button.tsx';
import { useToolRead } from './tool-calls.ts';

const PAGE_SIZE = 50;

interface Filter {
  name?: string;
  user?: string;
  sort: string;
  offset: number;
}

const COLUMNS: Column<ProcessSummary>[] = [
  {
    title: 'Process',
    cell: ({ name, command }) => (
      <>
        <p className="foreign font-semibold">{name}</p>
        <p className="foreign line-clamp-2 font-mono text-muted text-xs">{command}</p>
      </>
    ),
  },
  { title: 'User', cell: ({ user }) => <span className="whitespace-nowrap">{user}</span> },
  { title: 'Pid', kind: 'number', cell: ({ pid }) => pid },
  { title: 'CPU', kind: 'number', cell: ({ cpu_percent }) => `${cpu_percent}%` },
  { title: 'Memory', kind: 'number', cell: ({ memory_bytes }) => formatSize(memory_bytes) },
  { title: 'Started', cell: ({ start_time }) => <Relative at={start_time} /> },
];

function FilterForm({ onChange }: { onChange(filter: Filter): void }) {
  return (
    <Form
      onSubmit={(values) => {
        const name = values.optional('name');
        // A person who types `php` also means `php-fpm`.
        const glob = name === undefined || /[*?]/.test(name) ? name : `*${name}*`;
        onChange({ name: glob, user: values.optional('user'), sort: values.text('sort'), offset: 0 });
      }}
    >
      <div className="grid grid-cols-2 items-end gap-2 md:flex">
        <TextField name="name" label="Name" maxLength={250} />
        <TextField name="user" label="User" maxLength={100} />
        <Select name="sort" label="Order" onChange={(event) => event.currentTarget.form?.requestSubmit()}>
          <option value="cpu">Most CPU first</option>
          <option value="memory">Most memory first</option>
          <option value="pid">By pid</option>
        </Select>
        <Button type="submit" icon={Search}>
          Filter
        </Button>
      </div>
    </Form>
  );
}

function Pager({ page, offset, onMove }: { page: ProcessPage; offset: number; onMove(offset: number): void }) {
  if (offset === 0 && page.next_offset === undefined) return null;
  return (
    <div className="flex items-center justify-center gap-3">
      <Button disabled={offset === 0} onClick={() => onMove(Math.max(0, offset - PAGE_SIZE))}>
        Previous
      </Button>
      <span className="text-muted tabular-nums">
        {offset + 1} to {offset + page.processes.length} of {page.total_count}
      </span>
      <Button disabled={page.next_offset === undefined} onClick={() => onMove(page.next_offset ?? 0)}>
        Next
      </Button>
    </div>
  );
}

export function ProcessesTab() {
  const [filter, setFilter] = useState<Filter>({ sort: 'cpu', offset: 0 });
  const list = useToolRead<ProcessPage>('process_list_processes', { ...filter, limit: PAGE_SIZE });
  const [reading, setReading] = useState<ProcessSummary>();
  const [signalling, setSignalling] = useState<ProcessSummary>();
  const isOperator = useHasRole('operator');

  const actions = (process: ProcessSummary) => (
    <>
      <Button size="small" aria-label={`Details of ${nameOf(process)}`} onClick={() => setReading(process)}>
        Details
      </Button>
      {isOperator && (
        <Button size="small" aria-label={`Signal ${nameOf(process)}`} onClick={() => setSignalling(process)}>
          Signal
        </Button>
      )}
    </>
  );
  return (
    <Section title="Processes" about="Those of the allowed users and names." actions={<RefreshButton query={list} />}>
      <FilterForm onChange={setFilter} />
      <ToolResult query={list}>
        {(page) => (
          <>
            {page.processes.length === 0 ? (
              <Empty icon={Cpu} title="No processes to show">
                Only those in <code>tools.process.allowed_users</code> or <code>allowed_names</code> are listed.
              </Empty>
            ) : (
              <Table<ProcessSummary>
                label="Processes"
                rows={page.processes}
                keyOf={({ pid }) => pid}
                columns={[...COLUMNS, { title: 'Actions', kind: 'actions', cell: actions }]}
              />
            )}
            <Pager page={page} offset={filter.offset} onMove={(offset) => setFilter({ ...filter, offset })} />
          </>
        )}
      </ToolResult>
      {reading && <DetailsDialog process={reading} onClose={() => setReading(undefined)} />}
      {signalling && (
        <SignalDialog
          process={signalling}
          onDone={() => void list.refetch()}
          onClose={() => setSignalling(undefined)}
        />
      )}
    </Section>
  );
}
