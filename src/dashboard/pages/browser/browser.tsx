import { useNavigate, useParams, useSearch } from '@tanstack/react-router';
import { Tabs } from 'radix-ui';
import { useState } from 'react';
import { z } from 'zod';
import { type BrowserView, getBrowser } from '../../../protocol/api/browsers.ts';
import type { RequestView } from '../../../protocol/api/requests.ts';
import { hasCode } from '../../api/client.ts';
import { useApi } from '../../api/queries.ts';
import { Stage } from '../../screen/stage.tsx';
import { useWheel } from '../../screen/use-wheel.ts';
import { useHasRole, useMe } from '../../shell/signed-in.tsx';
import { Badge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { humanize } from '../../ui/format.ts';
import { Loaded, useSteadyError } from '../../ui/loaded.tsx';
import { Failure } from '../../ui/notice.tsx';
import { Page, useTitle } from '../../ui/page.tsx';
import { TAB, TAB_ROW } from '../../ui/tabs.tsx';
import { MissingPage } from '../lost.tsx';
import { RequestCard } from '../requests/request-card.tsx';
import { BrowserMenu } from './browser-menu.tsx';
import { FilesPanel } from './files.tsx';
import { Health, isAwake, Traits } from './health.tsx';
import { LogsPanel } from './logs.tsx';
import { hasScreen, NoScreen } from './no-screen.tsx';
import { ReplayBar, ReplayFrame } from './replay.tsx';
import { SettingsPanel } from './settings.tsx';
import { SharingPanel } from './sharing.tsx';
import { TimelinePanel } from './timeline.tsx';
import { useReplay } from './use-replay.ts';
import { isOvertaken, marksOf, stepToDecideAt, useRequests } from './use-requests.ts';
import { useTimeline } from './use-timeline.ts';
import { usePlaceOfEntry, useVideo } from './use-video.ts';
import { VideoBar, VideoPlayer } from './video-player.tsx';
import { VideosPanel } from './videos.tsx';

const HEALTH_MS = 5000;

const OPEN_TABS = ['timeline', 'videos', 'files'];
const OWNER_TABS = [...OPEN_TABS, 'logs', 'settings', 'sharing'];

export const browserSearchSchema = z.object({
  tab: z.string().optional().catch(undefined),
  /** The timeline entry that the screen shows in place of the live picture. */
  step: z.number().optional().catch(undefined),
  /** The video that the screen plays in place of the live picture. */
  video: z.string().optional().catch(undefined),
  request: z.string().optional().catch(undefined),
});
type Search = z.infer<typeof browserSearchSchema>;

function Heading({ browser }: { browser: BrowserView }) {
  const navigate = useNavigate();
  useTitle(browser.name);
  return (
    <div className="flex min-h-12 items-center gap-3 py-1 pr-2 pl-4 [grid-area:name]">
      <h1 className="truncate font-bold text-lg tracking-tight">{browser.name}</h1>
      <span className="mr-auto flex flex-wrap items-center gap-x-2 text-muted">
        <Health browser={browser} />
        <Traits browser={browser} />
        {browser.owner.id !== useMe().id && <Badge tone="info">{browser.owner.display_name}'s</Badge>}
      </span>
      <BrowserMenu browser={browser} onRemoved={() => navigate({ to: '/' })} />
    </div>
  );
}

function Bridge({ browser }: { browser: BrowserView }) {
  const search = useSearch({ from: '/shell/browsers/$id' });
  const navigate = useNavigate({ from: '/browsers/$id' });
  const show = (change: Search) =>
    navigate({ search: (before: Search) => ({ ...before, ...change }), replace: true, resetScroll: false });

  const wheel = useWheel(browser.id);
  const requests = useRequests(browser.id, search.request);
  const timeline = useTimeline(browser.id, isAwake(browser));
  const owns = useHasRole('operator') && browser.access === 'own';
  const tabs = owns ? OWNER_TABS : OPEN_TABS;

  const entries = timeline.data ?? [];
  // Whoever drives must see the page that their keys go to.
  const replay = useReplay(browser.id, wheel.driving ? undefined : search.step, (step) =>
    show({ step, video: undefined }),
  );
  const stepPlace = usePlaceOfEntry(browser.id, replay.step?.entry);
  const chosenVideo = useVideo(browser.id, wheel.driving ? undefined : search.video);
  const video = chosenVideo.error ? undefined : chosenVideo.data;
  const [jump, setJump] = useState({ timeMs: 0, count: 0 });
  const jumpTo = (timeMs: number) => setJump(({ count }) => ({ timeMs, count: count + 1 }));
  function showVideo(id: string | undefined): void {
    replay.pause();
    jumpTo(0);
    show({ video: id, step: undefined });
  }
  const onReplay = timeline.pictured.size > 0 ? () => replay.play({ fromStart: true }) : undefined;

  /** Set while the screen shows something other than the page that a request is about. It brings that page up. */
  function showPageOf(request: RequestView): (() => void) | undefined {
    const step = wheel.driving || browser.headless ? undefined : stepToDecideAt(request, entries, hasScreen(browser));
    return !video && replay.step?.entry.id === step ? undefined : () => replay.select(step);
  }

  function coverOf() {
    const place = video ? { video, timeMs: jump.timeMs, key: String(jump.count) } : stepPlace;
    if (place) return <VideoPlayer key={place.video.id} browserId={browser.id} place={place} chosen={Boolean(video)} />;
    if (replay.step) return <ReplayFrame browser={browser} step={replay.step} pictured={timeline.pictured} />;
    return !hasScreen(browser) && <NoScreen browser={browser} onReplay={onReplay} />;
  }

  return (
    <div data-fills-window className="bridge min-h-0 flex-1 bg-surface">
      <Heading browser={browser} />
      <div className="flex flex-col gap-2 px-3 pb-3 [grid-area:requests] empty:hidden lg:max-h-[60dvh] lg:overflow-y-auto">
        {requests.map((request, place) => (
          <RequestCard
            key={request.id}
            place={place}
            request={request}
            wheel={wheel}
            overtaken={isOvertaken(request, entries)}
            onShowPage={showPageOf(request)}
          />
        ))}
      </div>
      <Stage
        wheel={wheel}
        mayForce={owns}
        marks={timeline.data && marksOf(requests, entries)}
        cover={coverOf()}
        className="[grid-area:screen] max-lg:max-h-dvh max-lg:border-y lg:border-r"
      >
        <ReplayBar browser={browser} replay={replay} />
        {video && <VideoBar browser={browser} video={video} onSeek={jumpTo} onClose={() => showVideo(undefined)} />}
        {chosenVideo.error && (
          <Failure error={chosenVideo.error} action={<Button onClick={() => showVideo(undefined)}>Close</Button>} />
        )}
      </Stage>
      <Tabs.Root
        value={tabs.find((tab) => tab === search.tab) ?? 'timeline'}
        onValueChange={(tab) => show({ tab: tab === 'timeline' ? undefined : tab })}
        className="flex min-h-0 flex-col [grid-area:panels]"
      >
        <Tabs.List aria-label="About this browser" className={`${TAB_ROW} shrink-0 gap-4! px-4`}>
          {tabs.map((tab) => (
            <Tabs.Trigger key={tab} value={tab} className={TAB}>
              {humanize(tab)}
            </Tabs.Trigger>
          ))}
        </Tabs.List>
        {Object.entries({
          timeline: <TimelinePanel browser={browser} timeline={timeline} replay={replay} />,
          videos: <VideosPanel browser={browser} owns={owns} shownId={video?.id} onShow={showVideo} />,
          files: <FilesPanel browser={browser} />,
          logs: <LogsPanel browser={browser} />,
          settings: <SettingsPanel browser={browser} />,
          sharing: <SharingPanel browser={browser} />,
        }).map(([tab, panel]) => (
          <Tabs.Content
            key={tab}
            value={tab}
            className="relative flex min-h-0 flex-1 flex-col gap-4 p-4 -outline-offset-2 *:shrink-0 lg:overflow-y-auto"
          >
            {panel}
          </Tabs.Content>
        ))}
      </Tabs.Root>
    </div>
  );
}

export function BrowserPage() {
  const { id } = useParams({ from: '/shell/browsers/$id' });
  const browser = useApi(getBrowser, { params: { id } }, { every: HEALTH_MS });
  if (hasCode(useSteadyError(browser), 'not_found')) {
    return (
      <MissingPage
        title="No such browser"
        about="It was removed, as a one-off browser is when it stops, or it is not shared with you."
      />
    );
  }
  if (browser.data) return <Bridge browser={browser.data} />;
  return (
    <Page title="Browser">
      <Loaded query={browser}>{() => null}</Loaded>
    </Page>
  );
}
