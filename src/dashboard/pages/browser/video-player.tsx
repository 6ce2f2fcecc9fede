import { Download, VideoOff } from 'lucide-react';
import { useEffect, useEffectEvent, useRef, useState } from 'react';
import type { BrowserView } from '../../../protocol/api/browsers.ts';
import { fetchVideo, type VideoView } from '../../../protocol/api/videos.ts';
import { urlOf } from '../../api/client.ts';
import { Curtain } from '../../screen/stage.tsx';
import { Button, buttonClasses } from '../../ui/button.tsx';
import { formatPlayTime } from '../../ui/format.ts';
import { hasScreen } from './no-screen.tsx';
import type { VideoPlace } from './use-video.ts';

export const videoUrl = (browserId: string, { id }: VideoView, version?: string) =>
  urlOf(fetchVideo, { params: { id: browserId, video: id }, query: { version } });

interface PlayerProps {
  browserId: string;
  place: VideoPlace;
  /** If true, the person asked for the video itself: it plays, and takes the keyboard. */
  chosen?: boolean;
}

/** Give it the video's id as its `key`. */
export function VideoPlayer({ browserId, place, chosen = false }: PlayerProps) {
  const { video } = place;
  const element = useRef<HTMLVideoElement>(null);
  /** A player cannot follow a file that grows, so it keeps one version until it needs a later part. */
  const [loaded, setLoaded] = useState(video);
  const [failedAt, setFailedAt] = useState<string>();
  const wanted = useRef({ seconds: 0, play: false });

  function applyWanted(): void {
    const player = element.current;
    if (!player || player.readyState < player.HAVE_METADATA) return;
    player.currentTime = wanted.current.seconds;
    if (wanted.current.play) player.play().catch(() => {});
    else player.pause();
  }

  function goTo(timeMs: number, play: boolean): void {
    // Half a millisecond in, so that rounding cannot pick the frame before.
    wanted.current = { seconds: (timeMs + 0.5) / 1000, play };
    if (video.version !== loaded.version && timeMs >= loaded.duration_ms - 1000) setLoaded(video);
    else applyWanted();
  }

  const goToPlace = useEffectEvent((_key: string) => {
    goTo(place.timeMs, chosen && !matchMedia('(prefers-reduced-motion: reduce)').matches);
    if (chosen) element.current?.focus({ preventScroll: true });
    // On a phone the lists lie below the screen.
    element.current?.scrollIntoView({ block: 'nearest' });
  });
  useEffect(() => goToPlace(place.key), [place.key]);

  function loadMore(): void {
    if (video.version !== loaded.version) goTo(loaded.duration_ms, true);
  }

  /** An agent's video is read from its file once it has been saved. */
  function recover(player: HTMLVideoElement): void {
    wanted.current.seconds = player.currentTime || wanted.current.seconds;
    setFailedAt(loaded.version);
  }
  if (failedAt === loaded.version) {
    if (video.version !== loaded.version) setLoaded(video);
    return (
      <Curtain icon={VideoOff} title="This video cannot be played here">
        <p className="max-w-md text-mist">It may be gone, or this browser cannot play VP9. Try downloading it.</p>
      </Curtain>
    );
  }

  return (
    <div className="absolute inset-0 bg-deep">
      <video
        ref={element}
        aria-label={`Video ${video.name}`}
        src={videoUrl(browserId, video, loaded.version)}
        controls
        muted
        playsInline
        preload="auto"
        onLoadedMetadata={applyWanted}
        onEnded={loadMore}
        onError={({ currentTarget }) => recover(currentTarget)}
        className="size-full scroll-mt-24 object-contain -outline-offset-2"
      />
    </div>
  );
}

function DownloadVideo({ browserId, video }: { browserId: string; video: VideoView }) {
  return (
    <a download href={videoUrl(browserId, video)} className={buttonClasses({ size: 'small' })}>
      <Download />
      Download video
    </a>
  );
}

interface BarProps {
  browser: BrowserView;
  video: VideoView;
  onSeek(timeMs: number): void;
  onClose(): void;
}

export function VideoBar({ browser, video, onSeek, onClose }: BarProps) {
  return (
    <section aria-label="Video" className="flex flex-col gap-2 border-t bg-sea-wash px-3 py-2">
      <div className="flex flex-wrap items-center gap-2 pl-2">
        <p className="foreign min-w-0 flex-1 basis-56 truncate font-semibold">{video.name}</p>
        <DownloadVideo browserId={browser.id} video={video} />
        <Button size="small" onClick={onClose}>
          {hasScreen(browser) ? 'Back to live' : 'Close video'}
        </Button>
      </div>
      {video.chapters.length > 0 && (
        <ol aria-label="Chapters" className="flex max-h-24 flex-wrap gap-2 overflow-y-auto p-1 pl-2">
          {video.chapters.map(({ title, time_ms }) => (
            <li key={time_ms} className="max-w-full">
              <Button size="small" className="max-w-full" onClick={() => onSeek(time_ms)}>
                <span className="text-muted tabular-nums">{formatPlayTime(time_ms)}</span>
                <span className="foreign truncate">{title}</span>
              </Button>
            </li>
          ))}
        </ol>
      )}
    </section>
  );
}
