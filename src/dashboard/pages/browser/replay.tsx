import { ChevronLeft, ChevronRight, ImageOff, Pause, Play } from 'lucide-react';
import { useEffect, useEffectEvent, useState } from 'react';
import type { JournalEntry } from '../../../protocol/api/journal.ts';
import { Curtain } from '../../screen/stage.tsx';
import { Button, IconButton } from '../../ui/button.tsx';
import { Clock } from '../../ui/time.tsx';
import { Outcome } from '../entries.tsx';
import { Picture } from './picture.tsx';
import { thumbnailUrl } from './timeline.tsx';

const STEP_MS = 1200;

/** On a phone the timeline lies below the screen, so the chosen step may be out of sight. */
function reveal(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: 'nearest' });
}

export function ReplayFrame({ browserId, entry }: { browserId: string; entry: JournalEntry }) {
  return (
    <div className="absolute inset-0 bg-deep">
      <div key={entry.id} ref={reveal} className="absolute inset-0 scroll-mt-24" />
      <Picture
        src={thumbnailUrl(browserId, entry.id)}
        alt={`The screen after: ${entry.summary}`}
        className="size-full object-contain"
        fallback={<Curtain icon={ImageOff} title="No picture was kept of this step" />}
      />
      <div className="pointer-events-none absolute inset-0 border-2 border-sea" />
    </div>
  );
}

interface ReplayBarProps {
  /** Newest first. */
  entries: JournalEntry[];
  entry: JournalEntry;
  live: boolean;
  onStep(step: number | undefined): void;
}

export function ReplayBar({ entries, entry, live, onStep }: ReplayBarProps) {
  const [playing, setPlaying] = useState(false);
  const last = entries.length;
  const position = last - entries.indexOf(entry);
  const goTo = (wanted: number) => onStep((entries[last - wanted] ?? entry).id);

  const advance = useEffectEvent(() => (position < last ? goTo(position + 1) : setPlaying(false)));
  useEffect(() => {
    if (!playing) return;
    const timer = setInterval(advance, STEP_MS);
    return () => clearInterval(timer);
  }, [playing]);

  const togglePlaying = () => {
    if (!playing && position === last) goTo(1);
    setPlaying(!playing);
  };
  return (
    <section aria-label="Replay" className="border-t bg-sea-wash px-3 py-2">
      <p aria-live="polite" className="flex items-center gap-2.5 px-2">
        <span className="text-muted">
          <Clock at={entry.at} />
        </span>
        <span className="foreign truncate font-semibold">{entry.summary}</span>
        <Outcome entry={entry} />
      </p>
      <div className="mt-1 flex items-center gap-x-1">
        <IconButton label="Earlier step" icon={ChevronLeft} onClick={() => goTo(position - 1)} />
        <IconButton label={playing ? 'Pause' : 'Play'} icon={playing ? Pause : Play} onClick={togglePlaying} />
        <IconButton label="Later step" icon={ChevronRight} onClick={() => goTo(position + 1)} />
        <input
          type="range"
          aria-label="Step"
          min={1}
          max={last}
          value={position}
          onChange={({ target }) => goTo(target.valueAsNumber)}
          className="mx-2 h-8 min-w-0 flex-1 accent-sea"
        />
        <span className="mr-2 text-muted text-xs tabular-nums max-sm:hidden">
          {position} of {last}
        </span>
        <Button onClick={() => onStep(undefined)}>{live ? 'Back to live' : 'End replay'}</Button>
      </div>
    </section>
  );
}
