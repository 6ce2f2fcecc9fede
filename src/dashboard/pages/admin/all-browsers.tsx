import { Link } from '@tanstack/react-router';
import { AppWindow } from 'lucide-react';
import { controlBrowserPart, listAllBrowsers } from '../../../protocol/api/admin.ts';
import type { BrowserView } from '../../../protocol/api/browsers.ts';
import type { Part } from '../../../protocol/commands/processes.ts';
import { formatSize } from '../../../protocol/file-name.ts';
import { useAction, useList } from '../../api/queries.ts';
import { Button } from '../../ui/button.tsx';
import { humanize, plural } from '../../ui/format.ts';
import { Listed } from '../../ui/loaded.tsx';
import { Empty, Section } from '../../ui/page.tsx';
import { Table } from '../../ui/table.tsx';
import { BrowserMenu } from '../browser/browser-menu.tsx';
import { Health, isAwake, Traits } from '../browser/health.tsx';
import { NewBrowserButton } from '../browser/new-browser.tsx';
import { PartState } from '../browser/parts.tsx';

const MEASURE_MS = 3000;

const memoryOf = (parts: Part[]) => parts.reduce((sum, part) => sum + (part.memory_bytes ?? 0), 0);

function PartActions({ browser, part }: { browser: BrowserView; part: Part }) {
  const control = useAction(controlBrowserPart);
  const button = (action: 'stop' | 'restart', label: string) => (
    <Button
      size="small"
      aria-label={`${label} ${humanize(part.name)} of ${browser.name}`}
      busy={control.isPending && control.variables.body.action === action}
      onClick={() => control.mutate({ params: { id: browser.id, part: part.name }, body: { action } })}
    >
      {label}
    </Button>
  );
  // Stopping the worker stops the whole browser, which its menu does, asking first where that would remove it.
  const stoppable = part.state !== 'stopped' && part.name !== 'worker';
  return (
    <>
      {stoppable && button('stop', 'Stop')}
      {button('restart', part.state === 'stopped' ? 'Start' : 'Restart')}
    </>
  );
}

function BrowserRow({ browser }: { browser: BrowserView }) {
  const memory = memoryOf(browser.parts);
  return (
    <li className="card">
      <div className="flex items-center gap-2 py-1.5 pr-1.5 pl-3">
        <div className="flex min-w-0 flex-1 flex-wrap items-center gap-x-3">
          <Link to="/browsers/$id" params={{ id: browser.id }} className="foreign font-bold text-base hover:underline">
            {browser.name}
          </Link>
          <span className="foreign text-muted">{browser.owner.display_name}</span>
          <Health browser={browser} />
          <Traits browser={browser} />
          {!isAwake(browser) && <span className="foreign text-muted">{browser.state_reason}</span>}
        </div>
        {memory > 0 && <span className="whitespace-nowrap text-muted tabular-nums">{formatSize(memory)}</span>}
        <BrowserMenu browser={browser} />
      </div>
      {browser.parts.length > 0 && (
        <div className="*:rounded-t-none *:border-x-0 *:border-b-0 md:[&_table]:table-fixed md:[&_th:nth-child(2)]:w-1/3">
          <Table
            label={`Parts of ${browser.name}`}
            rows={browser.parts}
            keyOf={(part) => part.name}
            columns={[
              { title: 'Part', cell: (part) => <span className="font-semibold">{humanize(part.name)}</span> },
              { title: 'State', cell: (part) => <PartState part={part} /> },
              { title: 'PID', kind: 'number', cell: (part) => part.pid },
              {
                title: 'Memory',
                kind: 'number',
                cell: (part) => part.memory_bytes !== null && formatSize(part.memory_bytes),
              },
              {
                title: 'CPU',
                kind: 'number',
                cell: (part) => part.cpu_percent !== null && `${Math.round(part.cpu_percent)}%`,
              },
              { title: 'Actions', kind: 'actions', cell: (part) => <PartActions browser={browser} part={part} /> },
            ]}
          />
        </div>
      )}
    </li>
  );
}

function summaryOf(browsers: BrowserView[]): string {
  const memory = memoryOf(browsers.flatMap((browser) => browser.parts));
  const awake = `${browsers.filter(isAwake).length} of ${plural(browsers.length, 'browser')} running`;
  return memory > 0 ? `${awake}, in ${formatSize(memory)} of memory.` : `${awake}.`;
}

export function AllBrowsersTab() {
  const browsers = useList(listAllBrowsers, {}, { every: MEASURE_MS });
  return (
    <Section
      title="All browsers"
      about={browsers.data?.length ? summaryOf(browsers.data) : undefined}
      actions={<NewBrowserButton oneOff />}
    >
      <Listed list={browsers} empty={<Empty icon={AppWindow} title="Nobody has a browser yet" />}>
        {(items) => (
          <ul aria-label="All browsers" className="flex flex-col gap-3">
            {items.map((browser) => (
              <BrowserRow key={browser.id} browser={browser} />
            ))}
          </ul>
        )}
      </Listed>
    </Section>
  );
}
