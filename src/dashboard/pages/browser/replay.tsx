import { ChevronFirst, ChevronLeft, ChevronRight, FastForward, ImageOff, Pause, Play } from 'lucide-react';
import type { BrowserView } from '../../../protocol/api/browsers.ts';
import type { ReplayStep } from '../../../protocol/api/journal.ts';
import { Curtain } from '../../screen/stage.tsx';
import { Button, IconButton } from '../../ui/button.tsx';
import { classes } from '../../ui/classes.ts';
import { Failure } from '../../ui/notice.tsx';
import { Clock } from '../../ui/time.tsx';
import { Outcome } from '../entries.tsx';
import { AskBeforeButton } from '../rules/ask-before.tsx';
import { hasScreen } from './no-screen.tsx';
import { Picture, thumbnailUrl } from './picture.tsx';
import type { Replay } from './use-replay.ts';

/** On a phone the timeline lies below the screen, so the chosen step may be out of sight. */
function reveal(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: 'nearest' });
}

function whyNoPicture({ headless }: BrowserView, { entry }: ReplayStep): string | undefined {
  if (headless) return 'A headless browser has no screen.';
  if (entry.kind !== 'call') return undefined;
  return 'The next step came before the screen was drawn, the screen showed another tab or was private, or the picture is no longer kept.';
}

interface ReplayFrameProps {
  browser: BrowserView;
  step: ReplayStep;
  /** The entries that are known to have a picture. */
  pictured: ReadonlySet<number>;
}

export function ReplayFrame({ browser, step, pictured }: ReplayFrameProps) {
  const { entry, next_id } = step;
  const none = (
    <Curtain icon={ImageOff} title="This step has no picture">
      <p className="max-w-md text-mist">{whyNoPicture(browser, step)}</p>
    </Curtain>
  );
  return (
    <div className="absolute inset-0 bg-deep">
      <div key={entry.id} ref={reveal} className="absolute inset-0 scroll-mt-24" />
      {/* Each step has its own element, so one step's picture never stands in for another's. The next loads unseen. */}
      {[entry.id, ...(next_id === null ? [] : [next_id])].map((id) => (
        <div key={`${id} ${pictured.has(id)}`} className={classes('absolute inset-0', id !== entry.id && 'hidden')}>
          <Picture
            src={thumbnailUrl(browser.id, id)}
            alt={id === entry.id ? `The screen after: ${entry.summary}` : ''}
            className="size-full object-contain"
            fallback={id === entry.id && none}
          />
        </div>
      ))}
      <div className="pointer-events-none absolute inset-0 border-2 border-sea" />
    </div>
  );
}

export function ReplayBar({ browser, replay }: { browser: BrowserView; replay: Replay }) {
  const { step, position, playing, goTo } = replay;
  const end = (
    <Button onClick={() => replay.select(undefined)}>{hasScreen(browser) ? 'Back to live' : 'End replay'}</Button>
  );
  if (replay.error) return <Failure error={replay.error} action={end} />;
  if (!step) return null;
  const { entry, total } = step;

  return (
    <section aria-label="Replay" className="border-t bg-sea-wash px-3 py-2">
      <div className="flex min-h-7 flex-wrap items-center gap-x-2.5 gap-y-1 pl-2">
        <p aria-live={playing ? 'off' : 'polite'} className="flex min-w-0 flex-1 basis-56 items-center gap-2.5">
          <span className="text-muted">
            <Clock at={entry.at} />
          </span>
          <span className="foreign truncate font-semibold">{entry.summary}</span>
          <Outcome entry={entry} />
        </p>
        <AskBeforeButton browser={browser} entry={entry} onOpen={replay.pause} />
      </div>
      <div className="mt-1 flex flex-wrap items-center gap-x-1">
        <IconButton label="First step" icon={ChevronFirst} onClick={() => goTo(1)} />
        <IconButton label="Earlier step" icon={ChevronLeft} onClick={() => goTo(position - 1)} />
        <IconButton
          label={playing ? 'Pause' : 'Play'}
          icon={playing ? Pause : Play}
          onClick={() => (playing ? replay.pause() : replay.play())}
        />
        <IconButton label="Later step" icon={ChevronRight} onClick={() => goTo(position + 1)} />
        <IconButton
          label="Faster"
          icon={FastForward}
          aria-pressed={replay.fast}
          onClick={() => replay.setFast(!replay.fast)}
        />
        <span className="flex min-w-0 flex-1 items-center max-sm:order-last max-sm:basis-full">
          <input
            type="range"
            aria-label="Step"
            min={1}
            max={total}
            value={position}
            onChange={({ target }) => goTo(target.valueAsNumber)}
            className="mx-2 h-8 min-w-0 flex-1 accent-sea"
          />
          <span className="mr-2 shrink-0 text-muted text-xs tabular-nums">
            {position} of {total}
          </span>
        </span>
        <span className="ml-auto">{end}</span>
      </div>
    </section>
  );
}
