import { createListeners } from '../../base/listeners.ts';
import { pause, untilAborted, within } from '../../base/waiting.ts';
import { MAX_VIDEO_SIDE } from '../../protocol/commands/video.ts';
import type { SessionDeps } from '../session/feature.ts';
import type { Tab } from '../session/tab.ts';
import { showsInnerPage } from '../session/tab-command.ts';
import { ask } from '../view/documents.ts';
import { createCoverCheck } from './cover-check.ts';

export interface PageFrame {
  jpeg: string;
  at: number;
}

interface ScreencastEvent {
  data: string;
  sessionId: number;
  metadata: { timestamp?: number };
}

interface Consumer {
  /** The least time between two frames. Undefined while none are wanted. */
  intervalMs(): number | undefined;
  /** No further frame comes before this has resolved. With null, the tab shows what may not be recorded. */
  onFrame(frame: PageFrame | null): Promise<void>;
}

const CATCH_UP_MS = 2000;
const RETRY_MS = 100;

const OPTIONS = {
  format: 'jpeg',
  quality: 90,
  maxWidth: MAX_VIDEO_SIDE,
  maxHeight: MAX_VIDEO_SIDE,
  // Chromium then keeps only the newest frame until the one before is acknowledged.
  maxFramesInFlight: 1,
  sendLastFrame: true,
} as const;

/**
 * Gives the frames of the tab in front, and none that shows a secret.
 *
 * 1. A run begins once the tab's documents have covered their secrets and drawn that.
 * 2. Each frame waits for the cover check. If that fails the frame is dropped, and a new run begins.
 * 3. A run also ends when another tab comes to the front, and at once when a takeover turns private.
 */
export function createScreencast(session: SessionDeps, consumer: Consumer) {
  const { context, host, tabs, views } = session;
  const delivered = createListeners<void>();
  let current: { tab: Tab; check: ReturnType<typeof createCoverCheck> } | undefined;
  let run: AbortController | undefined;
  /** The worker does not hear of it when a person at the wheel changes tabs, but it hears them use one. */
  let touched: Tab | undefined;

  async function untilCoveredAndDrawn({ tab, check }: NonNullable<typeof current>): Promise<void> {
    const view = views.of(tab.page);
    const isNews = !(await check.wasCovered());
    const withSecrets = isNews ? view.documents().filter(({ site }) => host.masker.secrets.of([site]).length > 0) : [];
    // A frame that is out of sight never draws, so it is waited for only briefly.
    const frames = withSecrets.filter(({ isTop }) => !isTop);
    await Promise.all(frames.map((document) => ask(document, 'onFrame', 'drawn', [])));
    await ask(await view.document(), 'untilShown');
  }

  async function capture(followed: NonNullable<typeof current>, signal: AbortSignal): Promise<void> {
    const { tab, check } = followed;
    await untilAborted(untilCoveredAndDrawn(followed), signal);
    signal.throwIfAborted();
    const since = Date.now();

    async function take({ data, metadata }: ScreencastEvent): Promise<void> {
      const receivedAt = Date.now();
      const at = Math.ceil((metadata.timestamp ?? 0) * 1000);
      if (at < since) return;
      const covered = await check.wasCovered();
      if (signal.aborted) return;
      if (!covered) return restart();
      await consumer.onFrame(showsInnerPage(tab) ? null : { jpeg: data, at });
      if (!signal.aborted) delivered.emit();
      await pause(receivedAt + (consumer.intervalMs() ?? 0) - Date.now());
    }

    let taking = Promise.resolve();
    function onFrame(event: ScreencastEvent): void {
      taking = taking
        .then(() => (signal.aborted ? undefined : take(event)))
        .then(() => void tab.cdp.send('Page.screencastFrameAck', { sessionId: event.sessionId }).catch(() => {}))
        .catch(() => retry(signal));
    }
    tab.cdp.on('Page.screencastFrame', onFrame);
    signal.addEventListener('abort', () => {
      tab.cdp.off('Page.screencastFrame', onFrame);
      tab.cdp.send('Page.stopScreencast').catch(() => {});
    });
    await tab.cdp.send('Page.startScreencast', OPTIONS);
  }

  function retry(signal: AbortSignal): void {
    setTimeout(() => signal.aborted || restart(), RETRY_MS);
  }

  function stop(): void {
    run?.abort();
    run = undefined;
  }

  function restart(): void {
    stop();
    if (consumer.intervalMs() === undefined || host.takeover.mode === 'private' || tabs.list().length === 0) {
      current = undefined;
      return;
    }
    const tab = touched && tabs.find(touched.id) === touched ? touched : tabs.front();
    if (current?.tab !== tab) current = { tab, check: createCoverCheck(session, tab) };
    run = new AbortController();
    const { signal } = run;
    capture(current, signal).catch(() => retry(signal));
  }

  function follow(tab: Tab | undefined, byPerson: boolean): void {
    touched = byPerson ? tab : undefined;
    if (tab !== current?.tab) restart();
  }

  views.onDocument((document) => current?.check.note(document));
  tabs.onFrontChanged((tab) => follow(tab, false));
  tabs.onClosed((tab) => tab === current?.tab && restart());
  views.onTouch((_, page) => host.takeover.mode !== 'none' && follow(tabs.of(page), true));
  const stopFollowing = host.takeover.onChange(restart);
  context.once('close', () => {
    stopFollowing();
    stop();
  });

  return {
    restart,
    /** Resolves once the consumer has the page as it is now, or has waited for it long enough. */
    async catchUp(): Promise<void> {
      restart();
      if (!current || current.tab.dialog || current.tab.loading.destination) return;
      let stopWaiting = () => {};
      const arrived = new Promise<void>((resolve) => {
        stopWaiting = delivered.add(resolve);
      });
      await within(arrived, CATCH_UP_MS, () => new Error('The page does not draw.')).catch(() => {});
      stopWaiting();
    },
  };
}
