import {
  Ban,
  Bot,
  Download,
  File,
  Hand,
  KeyRound,
  ListOrdered,
  type LucideIcon,
  Play,
  Power,
  ShipWheel,
  Wrench,
} from 'lucide-react';
import { useEffect, useRef } from 'react';
import { hostAndPort } from '../../../protocol/address-rule.ts';
import { allowAddress, type BrowserView } from '../../../protocol/api/browsers.ts';
import { fetchFile } from '../../../protocol/api/files.ts';
import type { JournalEntry } from '../../../protocol/api/journal.ts';
import { urlOf } from '../../api/client.ts';
import { useAction } from '../../api/queries.ts';
import { useHasRole } from '../../shell/signed-in.tsx';
import { Badge } from '../../ui/badge.tsx';
import { Button, buttonClasses } from '../../ui/button.tsx';
import { classes } from '../../ui/classes.ts';
import { formatDuration } from '../../ui/format.ts';
import { Listed } from '../../ui/loaded.tsx';
import { Empty } from '../../ui/page.tsx';
import { Clock } from '../../ui/time.tsx';
import { actorOf, Outcome } from '../entries.tsx';
import { SaveStepsButton } from '../routines/save-steps.tsx';
import { thumbnailUrl } from './picture.tsx';
import { StepFacts } from './step-facts.tsx';
import type { Replay } from './use-replay.ts';
import type { Timeline } from './use-timeline.ts';

const KINDS: Record<JournalEntry['kind'], [icon: LucideIcon, colour: string]> = {
  call: [Bot, 'text-sea'],
  attempt: [Wrench, 'text-sea'],
  browser: [Power, 'text-muted'],
  blocked: [Ban, 'text-bad'],
  download: [Download, 'text-muted'],
  request: [Hand, 'text-brass-ink'],
  screen: [ShipWheel, 'text-brass-ink'],
  account: [KeyRound, 'text-muted'],
};

/** Nothing opens the hub itself, what `egress.deny` names or an exposed port. A cloud's metadata is not for one click. */
const FINAL_REFUSALS: unknown[] = ['own', 'denied', 'metadata', 'exposed'];

function AllowAddress({ browser, entry }: { browser: BrowserView; entry: JournalEntry }) {
  const action = useAction(allowAddress);
  const admin = useHasRole('admin');
  const { host, port, cause } = entry.details;
  if (typeof host !== 'string' || typeof port !== 'number' || FINAL_REFUSALS.includes(cause)) return null;
  const address = hostAndPort(host, port);
  if (browser.allowed_addresses.includes(address)) return <Badge tone="good">Now allowed</Badge>;
  if (!admin) return <span className="text-muted text-xs">An admin can allow it here.</span>;
  return (
    <Button
      size="small"
      aria-label={`Allow for this browser: ${address}`}
      busy={action.isPending}
      onClick={() => action.mutate({ params: { id: browser.id }, body: { host, port } })}
    >
      Allow for this browser
    </Button>
  );
}

function FetchFile({ entry: { details } }: { entry: JournalEntry }) {
  if (typeof details.file_id !== 'string') return null;
  return (
    <a
      download
      href={urlOf(fetchFile, { params: { id: details.file_id } })}
      className={buttonClasses({ size: 'small' })}
    >
      Save the file
    </a>
  );
}

interface RowProps {
  browser: BrowserView;
  entry: JournalEntry;
  pictured: boolean;
  selected: boolean;
  onSelect(): void;
}

function Row({ browser, entry, pictured, selected, onSelect }: RowProps) {
  const row = useRef<HTMLLIElement>(null);
  useEffect(() => {
    // On a phone the list is below the screen, and following it would scroll the replay out of sight.
    if (selected && window.innerWidth >= 1024) row.current?.scrollIntoView({ block: 'nearest' });
  }, [selected]);
  const [Icon, colour] = entry.action.startsWith('file.') ? [File, 'text-muted'] : KINDS[entry.kind];

  return (
    <li ref={row} className={classes(selected && 'bg-sea-wash')}>
      <button
        type="button"
        aria-pressed={selected}
        onClick={onSelect}
        className="flex w-full items-start gap-2.5 px-4 py-2 text-left -outline-offset-2 hover:bg-ink/4"
      >
        <Icon className={classes('mt-0.5', colour)} />
        <span className="min-w-0 flex-1">
          <span className={classes('foreign', selected ? 'block' : 'line-clamp-2')}>{entry.summary}</span>
          <span className="mt-0.5 flex flex-wrap items-center gap-x-2.5 text-muted text-xs">
            <Clock at={entry.at} />
            {entry.actor_kind !== 'system' && <span className="max-w-32 truncate">{actorOf(entry)}</span>}
            {entry.duration_ms !== null && <span className="tabular-nums">{formatDuration(entry.duration_ms)}</span>}
            {entry.kind !== 'blocked' && <Outcome entry={entry} />}
          </span>
        </span>
        {pictured && (
          <img
            src={thumbnailUrl(browser.id, entry.id)}
            alt=""
            loading="lazy"
            className="h-10 w-16 shrink-0 rounded-sm border object-cover object-top"
          />
        )}
      </button>
      <div className="flex flex-col items-start gap-2 pr-4 pb-2 pl-10.5 text-xs empty:hidden">
        {entry.kind === 'blocked' && <AllowAddress browser={browser} entry={entry} />}
        {entry.kind === 'download' && browser.access !== 'watch' && <FetchFile entry={entry} />}
        {selected && <StepFacts entry={entry} />}
      </div>
    </li>
  );
}

interface TimelinePanelProps {
  browser: BrowserView;
  timeline: Timeline;
  replay: Replay;
}

export function TimelinePanel({ browser, timeline, replay }: TimelinePanelProps) {
  const chosen = replay.step?.entry;
  const rowOf = (entry: JournalEntry) => (
    <Row
      key={entry.id}
      browser={browser}
      entry={entry}
      pictured={timeline.pictured.has(entry.id)}
      selected={entry.id === chosen?.id}
      onSelect={() => replay.select(entry.id === chosen?.id ? undefined : entry.id)}
    />
  );
  return (
    <Listed list={timeline} empty={<Empty icon={ListOrdered} title="Nothing has happened yet" />}>
      {(entries) => (
        <>
          <div className="-my-1.5 flex flex-wrap gap-2">
            <Button size="small" icon={Play} onClick={() => replay.play({ fromStart: true })}>
              Play from the start
            </Button>
            <SaveStepsButton browser={browser} />
          </div>
          {chosen && !entries.some(({ id }) => id === chosen.id) && (
            <ol aria-label="The chosen step, which is older than those below" className="-mx-4 border-y">
              {rowOf(chosen)}
            </ol>
          )}
          <ol aria-label="Timeline, newest first" className="-mx-4 divide-y border-y">
            {entries.map(rowOf)}
          </ol>
        </>
      )}
    </Listed>
  );
}
