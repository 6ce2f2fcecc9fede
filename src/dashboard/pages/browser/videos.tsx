import { Download, Play, Trash2, Video } from 'lucide-react';
import { useState } from 'react';
import type { BrowserView } from '../../../protocol/api/browsers.ts';
import { deleteVideo, listVideos, type VideoView } from '../../../protocol/api/videos.ts';
import { formatSize } from '../../../protocol/file-name.ts';
import { call } from '../../api/client.ts';
import { useList } from '../../api/queries.ts';
import { Badge } from '../../ui/badge.tsx';
import { buttonClasses, IconButton } from '../../ui/button.tsx';
import { classes } from '../../ui/classes.ts';
import { Confirm } from '../../ui/confirm.tsx';
import { formatPlayTime } from '../../ui/format.ts';
import { Listed } from '../../ui/loaded.tsx';
import { Empty } from '../../ui/page.tsx';
import { Relative } from '../../ui/time.tsx';
import { isAwake } from './health.tsx';
import { GROWTH_MS } from './use-video.ts';
import { videoUrl } from './video-player.tsx';

interface VideosPanelProps {
  browser: BrowserView;
  owns: boolean;
  shownId: string | undefined;
  onShow(id: string | undefined): void;
}

export function VideosPanel({ browser, owns, shownId, onShow }: VideosPanelProps) {
  const videos = useList(listVideos, { params: { id: browser.id } }, { every: isAwake(browser) && GROWTH_MS });
  const [deleting, setDeleting] = useState<VideoView>();

  async function remove({ id }: VideoView): Promise<void> {
    await call(deleteVideo, { params: { id: browser.id, video: id } });
    if (id === shownId) onShow(undefined);
  }

  const rowOf = (video: VideoView) => (
    <li key={video.id} className={classes('flex items-center gap-1 pr-2', video.id === shownId && 'bg-sea-wash')}>
      <button
        type="button"
        aria-pressed={video.id === shownId}
        onClick={() => onShow(video.id === shownId ? undefined : video.id)}
        className="flex min-w-0 flex-1 items-start gap-2.5 px-4 py-2 text-left -outline-offset-2 hover:bg-ink/4"
      >
        <Play className="mt-0.5 text-sea" />
        <span className="min-w-0 flex-1">
          <span className="foreign block font-semibold">{video.name}</span>
          <span className="flex flex-wrap items-center gap-x-2.5 text-muted text-xs">
            <span className="tabular-nums">{formatPlayTime(video.duration_ms)}</span>
            <span>{formatSize(video.size)}</span>
            <Relative at={video.created_at} />
            {video.recording && isAwake(browser) && <Badge tone="info">Recording</Badge>}
          </span>
          {video.cut_short && <span className="block text-bad text-xs">It ended early. {video.cut_short}</span>}
        </span>
      </button>
      <a
        download
        href={videoUrl(browser.id, video)}
        aria-label={`Download ${video.name}`}
        className={buttonClasses({ look: 'quiet', size: 'square' })}
      >
        <Download />
      </a>
      {owns && <IconButton label={`Delete ${video.name}`} icon={Trash2} onClick={() => setDeleting(video)} />}
    </li>
  );

  return (
    <>
      <Listed
        list={videos}
        empty={
          <Empty icon={Video} title="No videos">
            Ask an agent to record one{owns && ', or set this browser to record always under Settings'}.
          </Empty>
        }
      >
        {(items) => (
          <ul aria-label="Videos" className="-mx-4 divide-y border-y">
            {items.map(rowOf)}
          </ul>
        )}
      </Listed>
      {deleting && (
        <Confirm
          verb="Delete"
          subject={deleting.name}
          run={() => remove(deleting)}
          onClose={() => setDeleting(undefined)}
        >
          It cannot be brought back.
        </Confirm>
      )}
    </>
  );
}
