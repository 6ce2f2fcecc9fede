import { Mutex } from 'async-mutex';
import { messageOf, WheelhouseError } from '../../base/errors.ts';
import {
  type ActionOverlay,
  actionOverlaySchema,
  addChapter,
  MAX_CHAPTER_TITLE,
  prepareVideo,
  type Recording,
  setActionOverlay,
  setRecordings,
} from '../../protocol/commands/video.ts';
import { handle } from '../call.ts';
import type { Feature } from '../session/feature.ts';
import type { Recorder } from './recorder.ts';

/** In the profile, so that it outlasts a sleep. */
const OVERLAY_FILE = 'action-overlay';

/** What the hub last asked for. It outlasts a restart of Chromium; a new worker is told again. */
let wanted: Recording[] = [];

export const video: Feature = (session) => {
  const { host, views, onTab } = session;
  const mutex = new Mutex();
  let recorder: Recorder | undefined;

  const savedOverlay = (): ActionOverlay | null =>
    actionOverlaySchema.safeParse(JSON.parse(host.sealedFiles.read(OVERLAY_FILE) ?? 'null')).data ?? null;

  const apply = () =>
    mutex.runExclusive(async () => {
      if (wanted.length > 0) recorder ??= (await import('./recorder.ts')).createRecorder(session, savedOverlay());
      await recorder?.set(wanted);
    });
  if (wanted.length > 0) apply().catch((error) => host.log(`A video did not resume. ${messageOf(error)}`));

  return [
    handle(setRecordings, async ({ recordings }) => {
      wanted = recordings;
      await apply();
      return {};
    }),

    onTab(
      prepareVideo,
      { use: 'read', intent: () => ({ sentence: 'Start a video', showsAnyPage: true }) },
      async (_, { tab }) => {
        session.tabs.show(tab);
        const { width, height } = await views.of(tab.page).call('viewport');
        return { width: Math.max(1, Math.round(width)), height: Math.max(1, Math.round(height)) };
      },
    ),

    handle(addChapter, async ({ title, description = '', durationMs }) => {
      const { mask } = host.masker;
      await mutex.waitForUnlock();
      if (await recorder?.addChapter(mask(title).slice(0, MAX_CHAPTER_TITLE), mask(description), durationMs)) return {};
      throw new WheelhouseError('failed_precondition', 'No video is being recorded.', {
        next: 'Start one with browser_start_video.',
      });
    }),

    handle(setActionOverlay, async ({ overlay }) => {
      host.sealedFiles.write(OVERLAY_FILE, JSON.stringify(overlay));
      recorder?.setOverlay(overlay);
      return {};
    }),
  ];
};
