import { Link, useNavigate, useSearch } from '@tanstack/react-router';
import { Download, SearchX } from 'lucide-react';
import { useState } from 'react';
import {
  JOURNAL_KINDS,
  type JournalFilter,
  journalFilterSchema,
  listAudit,
  type NamedEntry,
} from '../../../protocol/api/journal.ts';
import { exportAudit } from '../../../protocol/api/upkeep.ts';
import { urlOf } from '../../api/client.ts';
import { useList } from '../../api/queries.ts';
import { Button, buttonClasses } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Form, Select, TextField, type Values } from '../../ui/form.tsx';
import { formatDuration, humanize } from '../../ui/format.ts';
import { Listed } from '../../ui/loaded.tsx';
import { Empty, Facts, Section } from '../../ui/page.tsx';
import { type Column, Table } from '../../ui/table.tsx';
import { Clock } from '../../ui/time.tsx';
import { actorOf, describeOutcome, Outcome } from '../entries.tsx';
import { PersonName } from '../person-name.tsx';
import { asFacts } from '../values.ts';

export const auditSearchSchema = journalFilterSchema.catch({});

/** As a `datetime-local` field holds it. */
function toLocalTime(at: number | undefined): string | undefined {
  if (at === undefined || Number.isNaN(new Date(at).getTime())) return undefined;
  return new Date(at - new Date(at).getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

function filterOf(values: Values): JournalFilter {
  const time = (name: string) => new Date(values.text(name)).getTime() || undefined;
  return {
    kind: JOURNAL_KINDS.find((kind) => kind === values.text('kind')),
    outcome: values.optional('outcome'),
    action: values.optional('action'),
    account_name: values.optional('account_name'),
    browser_id: values.optional('browser_id'),
    since: time('since'),
    until: time('until'),
  };
}

function Filters({ filter }: { filter: JournalFilter }) {
  const navigate = useNavigate({ from: '/admin/audit' });
  return (
    <Form onSubmit={(values) => navigate({ search: filterOf(values) })}>
      <div className="grid grid-cols-2 items-end gap-x-3 gap-y-2 md:grid-cols-4">
        <Select name="kind" label="Kind" defaultValue={filter.kind}>
          <option value="">Any</option>
          {JOURNAL_KINDS.map((kind) => (
            <option key={kind} value={kind}>
              {humanize(kind)}
            </option>
          ))}
        </Select>
        <Select name="outcome" label="Outcome" defaultValue={filter.outcome}>
          <option value="">Any</option>
          <option value="ok">Succeeded</option>
          <option value="failed">Failed or refused</option>
        </Select>
        <TextField
          name="account_name"
          label="Account"
          placeholder="Name or email"
          maxLength={200}
          defaultValue={filter.account_name}
        />
        <TextField
          name="action"
          label="Action"
          maxLength={100}
          placeholder="Such as click"
          defaultValue={filter.action}
        />
        <TextField name="since" label="From" type="datetime-local" defaultValue={toLocalTime(filter.since)} />
        <TextField name="until" label="Until" type="datetime-local" defaultValue={toLocalTime(filter.until)} />
        <TextField
          name="browser_id"
          label="Browser"
          placeholder="Its name"
          maxLength={100}
          defaultValue={filter.browser_id}
        />
        <div className="flex gap-2 *:flex-1">
          <Button type="submit" look="primary">
            Filter
          </Button>
          <Button type="reset" onClick={() => navigate({ search: {} })}>
            Clear
          </Button>
        </div>
      </div>
    </Form>
  );
}

function EntryDialog({ entry, onClose }: { entry: NamedEntry; onClose(): void }) {
  const { browser_id: id, credential_id } = entry;
  const details = Object.entries(asFacts({ entry_id: entry.id, browser_id: id, credential_id, ...entry.details }));
  const factsOf = (ids: boolean) =>
    Object.fromEntries(
      details.filter(([name]) => name.endsWith('_id') === ids).map(([name, value]) => [humanize(name), value]),
    );
  return (
    <Dialog title="Audit entry" onClose={onClose}>
      <p className="foreign mb-3 font-semibold">{entry.summary}</p>
      <Facts
        facts={{
          ...{
            When: new Date(entry.at).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'long' }),
            Action: <code>{entry.action}</code>,
            Outcome: entry.outcome === 'ok' ? 'OK' : describeOutcome(entry.outcome),
          },
          ...{
            Took: entry.duration_ms !== null && formatDuration(entry.duration_ms),
            Account: entry.account_name && (
              <PersonName name={entry.account_name} displayName={entry.account_display_name ?? entry.account_name} />
            ),
          },
          Through: entry.credential_name,
          Browser: id && (
            <Link to="/browsers/$id" params={{ id }} search={{ step: entry.id }} className="link">
              {entry.browser_name ?? 'A removed browser'}
            </Link>
          ),
        }}
      />
      <div className="mt-3 border-t pt-3 has-[dl:empty]:hidden">
        <Facts facts={factsOf(false)} />
      </div>
      <details className="mt-2 text-xs">
        <summary className="mb-1 py-1 text-muted">Ids</summary>
        <Facts facts={factsOf(true)} />
      </details>
    </Dialog>
  );
}

export function AuditTab() {
  const filter = useSearch({ from: '/shell/admin/audit' });
  const entries = useList(listAudit, { query: { ...filter, limit: 50 } }, { keepWhileLoading: true });
  const [opened, setOpened] = useState<NamedEntry>();

  const columns: Column<NamedEntry>[] = [
    {
      title: 'What',
      cell: (entry) => (
        <button
          type="button"
          className="foreign line-clamp-2 min-h-6 text-left hover:underline max-md:font-semibold"
          onClick={() => setOpened(entry)}
        >
          {entry.summary}
        </button>
      ),
    },
    { title: 'Action', cell: ({ action }) => <code className="text-muted max-md:foreign">{action}</code> },
    {
      title: 'Browser',
      cell: ({ browser_name }) => browser_name && <span className="block max-w-40 truncate">{browser_name}</span>,
    },
    {
      title: 'Who',
      cell: (entry) => (
        <span className="block max-w-52 truncate" title={entry.account_name ?? undefined}>
          {entry.actor_kind === 'agent' && `${entry.account_display_name} / `}
          {actorOf(entry)}
        </span>
      ),
    },
    {
      title: 'Outcome',
      cell: (entry) => (entry.outcome === 'ok' ? <span className="text-muted">OK</span> : <Outcome entry={entry} />),
    },
    { title: 'When', cell: ({ at }) => <Clock at={at} /> },
  ];
  const exportAs = (format: 'csv' | 'jsonl', label: string) => (
    <a
      download
      href={urlOf(exportAudit, { query: { ...filter, format } })}
      aria-label={`Export as ${label}`}
      className={buttonClasses()}
    >
      <Download /> {label}
    </a>
  );
  return (
    <Section
      title="Audit log"
      about="Every call, decision and change. It never holds typed text or secrets. An export follows the filters."
      actions={
        <>
          {exportAs('csv', 'CSV')}
          {exportAs('jsonl', 'JSON lines')}
        </>
      }
    >
      <Filters key={JSON.stringify(filter)} filter={filter} />
      <Listed list={entries} empty={<Empty icon={SearchX} title="No entry matches" />}>
        {(rows) => <Table label="Audit log" rows={rows} keyOf={(entry) => entry.id} columns={columns} />}
      </Listed>
      {opened && <EntryDialog entry={opened} onClose={() => setOpened(undefined)} />}
    </Section>
  );
}
