import { LoaderCircle, Lock, type LucideIcon, Maximize, MonitorOff, ZoomIn, ZoomOut } from 'lucide-react';
import { type ReactNode, type SyntheticEvent, useEffect, useRef, useState } from 'react';
import { IconButton } from '../ui/button.tsx';
import { classes } from '../ui/classes.ts';
import { ControlBar } from './control-bar.tsx';
import { DrivingTools } from './driving-tools.tsx';
import { FileChooserBar } from './file-chooser-bar.tsx';
import { type Mark, TargetMark } from './target-mark.tsx';
import { useConnection } from './use-connection.ts';
import { useInput } from './use-input.ts';
import type { Wheel } from './use-wheel.ts';

const PHONE_WIDTH = 640;

interface CurtainProps {
  icon: LucideIcon;
  title: string;
  children?: ReactNode;
}

/** Covers the screen and says why there is nothing to see. */
export function Curtain({ icon: Icon, title, children }: CurtainProps) {
  return (
    <div className="absolute inset-0 flex flex-col items-center justify-center gap-2 bg-deep/85 p-4 text-center text-foam backdrop-blur-xs **:outline-foam">
      <Icon className={classes('size-6 text-mist', Icon === LoaderCircle && 'animate-spin')} />
      <p className="foreign font-bold text-base">{title}</p>
      {children}
    </div>
  );
}

function curtainFor({ status, error }: Wheel, connected: boolean, needsReload: boolean): ReactNode {
  if (needsReload) return <Curtain icon={MonitorOff} title="Reload the page to see the screen" />;
  if (!status && error) return <Curtain icon={MonitorOff} title={error.message} />;
  if (status && !status.accessible) return <Curtain icon={MonitorOff} title={status.message} />;
  if (status?.blank) {
    return (
      <Curtain icon={Lock} title="This screen is private for now">
        <p className="text-mist">It comes back when {status.controller?.account_display_name} hands the wheel back.</p>
      </Curtain>
    );
  }
  return !connected && <Curtain icon={LoaderCircle} title="Connecting to the screen" />;
}

interface StageProps {
  wheel: Wheel;
  mayForce?: boolean;
  marks?: Mark[];
  /** Shown in place of the live screen. */
  cover?: ReactNode;
  /** Bars under the screen. */
  children?: ReactNode;
  className?: string;
}

/** A live screen under the bar that says who has control, with what a person needs to drive it. */
export function Stage({ wheel, mayForce = false, marks = [], cover, ...rest }: StageProps) {
  const stage = useRef<HTMLElement>(null);
  const viewport = useRef<HTMLDivElement>(null);
  const frame = useRef<HTMLDivElement>(null);
  const keyboardButton = useRef<HTMLButtonElement>(null);
  const { rfb, size, needsReload } = useConnection(frame, wheel);
  const driven = wheel.driving ? rfb : undefined;
  const input = useInput(frame, driven);

  const curtain = cover || curtainFor(wheel, rfb !== undefined, needsReload);
  const shownMarks = curtain || wheel.status?.controller ? [] : marks;
  const [zoomChoice, setZoomChoice] = useState<boolean>();
  // Fitted to a phone, a marked button would be too small to read, and a field too small to tap.
  const needsDetail = window.innerWidth < PHONE_WIDTH && (shownMarks.length > 0 || wheel.driving);
  const zoomed = !curtain && (zoomChoice ?? needsDetail);
  const focus = shownMarks[0]?.box ?? { x: 0, y: 0, width: size.width, height: size.height * 0.8 };
  const [focusX, focusY] = [focus.x + focus.width / 2, focus.y + focus.height / 2];
  useEffect(() => {
    const view = viewport.current;
    if (zoomed) view?.scrollTo(focusX - view.clientWidth / 2, focusY - view.clientHeight / 2);
  }, [zoomed, focusX, focusY]);
  const ratio = size.width / size.height;
  // Kept from noVNC, a drag pans the zoomed screen, and a tap still arrives as a click.
  const keepTouch = (event: SyntheticEvent) => zoomed && event.stopPropagation();

  return (
    <section
      ref={stage}
      aria-label="Screen"
      className={classes('flex min-h-0 min-w-0 flex-col overflow-hidden bg-surface', rest.className)}
    >
      <ControlBar wheel={wheel} mayForce={mayForce}>
        {!curtain && (
          <IconButton
            label={zoomed ? 'Fit the screen' : 'Show at actual size'}
            icon={zoomed ? ZoomOut : ZoomIn}
            onClick={() => setZoomChoice(!zoomed)}
          />
        )}
        {!curtain && document.fullscreenEnabled && (
          <IconButton
            label="Full screen"
            icon={Maximize}
            onClick={() =>
              document.fullscreenElement ? document.exitFullscreen() : stage.current?.requestFullscreen()
            }
          />
        )}
      </ControlBar>
      <div
        className={classes(
          'relative w-full shrink grow bg-deep',
          zoomed ? 'min-h-[42dvh]' : 'min-h-[min(15rem,50dvh)]',
        )}
        style={{ aspectRatio: ratio }}
      >
        <div
          ref={viewport}
          tabIndex={zoomed ? 0 : undefined}
          className={classes(
            'absolute inset-0 flex -outline-offset-2 [container-type:size]',
            zoomed ? 'overflow-auto' : 'overflow-hidden',
          )}
          onTouchStartCapture={keepTouch}
          onTouchMoveCapture={keepTouch}
          onTouchEndCapture={keepTouch}
          onKeyDownCapture={(event) => {
            if (event.key !== 'F8') return;
            event.stopPropagation();
            keyboardButton.current?.focus();
          }}
        >
          <div
            className="relative m-auto shrink-0 overflow-hidden"
            style={{
              aspectRatio: ratio,
              width: zoomed ? size.width : `min(100cqw, ${100 * ratio}cqh, ${size.width}px)`,
            }}
          >
            <div
              ref={frame}
              className={classes('absolute inset-0 *:overflow-hidden!', !driven && 'pointer-events-none')}
            />
            {driven && (
              <textarea
                ref={input.field}
                aria-label="Keyboard input for the screen"
                tabIndex={-1}
                autoCapitalize="off"
                autoComplete="off"
                autoCorrect="off"
                spellCheck={false}
                className="pointer-events-none absolute size-px resize-none text-[16px] opacity-0"
              />
            )}
            {shownMarks.map((mark) => (
              <TargetMark key={mark.id} mark={mark} screen={size} />
            ))}
          </div>
        </div>
        {driven && <div className="pointer-events-none absolute inset-0 border-2 border-brass" />}
        {input.composing && (
          <p className="foreign pointer-events-none absolute bottom-2 left-2 rounded bg-surface px-2 py-1 text-base underline">
            {input.composing}
          </p>
        )}
        {curtain}
      </div>
      {rest.children}
      {wheel.driving && wheel.status?.file_chooser && (
        <FileChooserBar browserId={wheel.status.id} multiple={wheel.status.file_chooser.multiple} />
      )}
      {driven && <DrivingTools rfb={driven} input={input} keyboardButton={keyboardButton} />}
    </section>
  );
}
